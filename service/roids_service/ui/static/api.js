// Calls to the server. A failure is an Error whose message can be shown as it is.

async function call(path, options) {
  const reply = await fetch(path, options).catch(() => {
    throw new Error("The server can't be reached. Check that it is running.");
  });
  if (reply.status === 401) location.assign(`/ui/sign-in?next=${location.pathname}`);
  if (reply.ok) return reply.status === 204 ? null : reply.json();
  const problem = await reply.json().catch(() => ({}));
  const error = new Error(problem.detail ?? `The server answered with status ${reply.status}.`);
  throw Object.assign(error, { status: reply.status, code: problem.code });
}

export function url(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value ?? false));
  return given.size ? `${path}?${given}` : path;
}

export const get = (path, query) => call(url(path, query));
export const remove = (path) => call(path, { method: "DELETE" });

export function post(path, body) {
  if (!body || body instanceof FormData) return call(path, { method: "POST", body });
  const headers = { "Content-Type": "application/json" };
  return call(path, { method: "POST", headers, body: JSON.stringify(body) });
}

const PAUSE_MS = 700;

/**
 * Call `step` now, and again for as long as it returns true, or the server is away.
 * Gives a function that has it called again at once.
 */
export function poll(errors, step) {
  let timer;
  let turn = Promise.resolve();
  async function once() {
    clearTimeout(timer);
    const started = performance.now();
    let goesOn;
    try {
      goesOn = await step();
      errors.textContent = "";
    } catch (error) {
      goesOn = !(error.status < 500);
      errors.textContent = error.message + (goesOn ? " Trying again…" : "");
    }
    // A page that is slow to work out must not keep the server busy.
    if (goesOn) timer = setTimeout(again, Math.max(PAUSE_MS, 2 * (performance.now() - started)));
  }
  const again = () => (turn = turn.then(once));
  again();
  return again;
}
