// Calls to the server. A failure is an Error whose message can be shown as it is.

import { here, url } from "./paths.js";

const PAGE_WORDS = [
  [/\bdate_dmy\b/g, "“dates, day first”"],
  [/\bdate_mdy\b/g, "“dates, month first”"],
  [/\bdate_ymd\b/g, "“dates, year first”"],
  [/\bset (?:the column's|its) kind to number\b/g, "read it as “numbers”"],
  [/\bset (?:the column's|its) kind to category\b/g, "read it as “categories”"],
  [/\bset (?:the column's|its) kind to/g, "read it as"],
  [/\bInput should be\b/g, "it must be"],
  [/\bis part of study [0-9a-f]{32}/g, "is part of a study"],
  [/ Ask again once GET .*/g, ""],
];

/** A message of the server, in the words that the pages use. */
export const plain = (text) => PAGE_WORDS.reduce((all, pair) => all.replace(...pair), text);

async function call(address, options) {
  // After Back, the browser would answer from its cache.
  const reply = await fetch(address, { cache: "no-store", ...options }).catch(() => {
    throw new Error("The server can't be reached. Check that it is running.");
  });
  if (reply.status === 401) location.assign(url("/ui/sign-in", { next: here + location.search }));
  if (reply.ok) return reply.status === 204 ? null : reply.json();
  const problem = await reply.json().catch(() => ({}));
  const gone = /^(\w+)_not_found$/.exec(problem.code)?.[1].replace("dataset", "data set");
  const error = new Error(
    gone && gone !== "route"
      ? `There is no such ${gone}. It may have been deleted.`
      : plain(problem.detail ?? `The server answered with status ${reply.status}.`),
  );
  throw Object.assign(error, { status: reply.status, code: problem.code });
}

export const get = (path, query) => call(url(path, query));
export const remove = (path) => call(url(path), { method: "DELETE" });
export const post = (path, body) => send("POST", path, body);
export const patch = (path, body) => send("PATCH", path, body);

function send(method, path, body) {
  if (!body || body instanceof FormData) return call(url(path), { method, body });
  const headers = { "Content-Type": "application/json" };
  return call(url(path), { method, headers, body: JSON.stringify(body) });
}

/** The items of every page of a list. */
export async function getAll(path, cursor) {
  const items = [];
  do {
    const page = await get(path, { cursor });
    items.push(...page.items);
    cursor = page.next_cursor;
  } while (cursor);
  return items;
}

const PAUSE_MS = 700;

/**
 * Call `step` now, and again for as long as it returns true, or the server is away.
 * A hidden tab asks nothing more. Gives a function that has it called again at once.
 */
export function poll(errors, step) {
  let timer;
  let hasShown = false;
  let turn = Promise.resolve();
  async function once() {
    clearTimeout(timer);
    const started = performance.now();
    let goesOn;
    try {
      goesOn = document.hidden && hasShown ? true : await step();
      hasShown = true;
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
