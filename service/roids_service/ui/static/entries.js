// What was entered in a form, for Back, Reload and "Change and fit again". It stays in this tab,
// until that is closed or its user signs out.

const [ENTRIES, FILE] = ["entries ", "file "];
const MOST_FILE_BYTES = 3_500_000; // A tab may store about 5 million characters.

/** A browser may forbid storage. The form then works without it. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

function forget(prefix) {
  withStorage((storage) => {
    for (const key of Object.keys(storage)) if (key.startsWith(prefix)) storage.removeItem(key);
  });
}

function store(key, text) {
  const put = () => withStorage((storage) => storage.setItem(key, text) ?? true);
  if (put()) return;
  forget(FILE);
  put();
}

const read = (key) => withStorage((storage) => storage.getItem(key));
export const keep = (key, entries) => store(ENTRIES + key, JSON.stringify(entries));
export const recall = (key) => JSON.parse(read(ENTRIES + key));

/** The key of this visit to the page, which Back and Reload come to again. */
export function visit() {
  if (!history.state?.visit) history.replaceState({ visit: String(Math.random()) }, "");
  return history.state.visit;
}

export const identityOf = ({ name, size, lastModified }) => ({ name, size, lastModified });
const keyOf = (file) => FILE + JSON.stringify(identityOf(file));

export function keepFile(file) {
  if (file.size > MOST_FILE_BYTES) return;
  const reader = new FileReader();
  reader.onload = () => store(keyOf(file), reader.result.split(",").at(-1));
  reader.readAsDataURL(file);
}

export function recallFile(identity) {
  const text = read(keyOf(identity));
  const bytes = text && Uint8Array.from(atob(text), (sign) => sign.charCodeAt(0));
  return text && new File([bytes], identity.name, { lastModified: identity.lastModified });
}

addEventListener("submit", ({ target }) => {
  if (target.getAttribute("action")?.includes("/sign-out")) [ENTRIES, FILE].forEach(forget);
});
