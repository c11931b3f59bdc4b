// Addresses on the server, which a proxy may serve under a prefix.

const ROOT = new URL("../..", import.meta.url).pathname.slice(0, -1);

/** This page's path, without the prefix. */
export const here = location.pathname.slice(ROOT.length);
export const asked = new URLSearchParams(location.search);

export function url(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value ?? false));
  return ROOT + (given.size ? `${path}?${given}` : path);
}

/** Resolves only if the user comes back, so the button that led away stays busy until then. */
export function go(path, query) {
  location.assign(url(path, query));
  return new Promise((resolve) => addEventListener("pageshow", resolve, { once: true }));
}
