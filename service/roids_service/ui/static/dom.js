// Building pages. Every string becomes a text node, so a user's text is never read as markup.

import { url } from "./paths.js";

const present = (children) => children.flat().filter((child) => child != null && child !== false);

/** `properties` with a dash in their name are set as attributes. */
export function el(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...present(children));
  return node;
}

export const fill = (node, ...children) => node.replaceChildren(...present(children));

/**
 * As `fill`, but it keeps the nodes that are there, and with them the focus and the scrolling.
 * A node that is kept has its old handlers, so one with handlers needs a `data-key` on or above it.
 */
export function update(node, ...children) {
  const fresh = el("div", {}, ...children).childNodes;
  const keyOf = (child, place) => `${child.nodeName} ${child.dataset?.key ?? place}`;
  const old = new Map([...node.childNodes].map((child, place) => [keyOf(child, place), child]));
  const wanted = [...fresh].map((child, place) => {
    const kept = old.get(keyOf(child, place));
    if (!kept || kept.isEqualNode(child)) return kept ?? child;
    if (child.nodeType === Node.TEXT_NODE) return child;
    for (const name of kept.getAttributeNames())
      child.hasAttribute(name) || kept.removeAttribute(name);
    for (const { name, value } of child.attributes) kept.setAttribute(name, value);
    update(kept, ...child.childNodes);
    return kept;
  });
  for (const child of [...node.childNodes]) wanted.includes(child) || child.remove();
  for (const [place, child] of wanted.entries())
    if (node.childNodes[place] !== child) node.insertBefore(child, node.childNodes[place] ?? null);
}

export const link = (path, text, query) => el("a", { href: url(path, query) }, text);
export const quiet = (...text) => el("p", { className: "quiet" }, ...text);
export const row = (...children) => el("div", { className: "row" }, ...children);
export const pair = (...cards) => el("div", { className: "pair" }, ...cards);
export const errorLine = () => el("p", { className: "error", role: "alert" });

export const notice = (lines) =>
  lines.length > 0 &&
  el(
    "div",
    { className: "notice" },
    lines.map((line) => el("p", {}, line)),
  );

/** Of a run or a study. A study has not simply succeeded if some of its runs failed. */
export function badge({ status, runs }) {
  if (!runs?.failed || status === "failed")
    return el("span", { className: `status ${status}` }, status);
  const text = `${status === "succeeded" ? "ended" : status}, ${count(runs.failed)} failed`;
  return el("span", { className: "status failed" }, text);
}

export function card(title, ...children) {
  return el("section", { className: "card" }, title && el("h2", {}, title), ...children);
}

export function heading(text) {
  document.title = `${text} · ROIDS`;
  return el("h1", {}, text);
}

/**
 * Columns from `firstNumber` on are set to the right. A row may have a `key`, for `update`.
 * On a phone the first column stays in view, or with the class "stacked" each row becomes a list.
 */
export function table(header, rows, className = "", firstNumber = Infinity) {
  const side = (column) => (column >= firstNumber ? { className: "number" } : {});
  const label = (column) => (className.includes("stacked") ? { "data-label": header[column] } : {});
  const cells = (values) =>
    el(
      "tr",
      values.key ? { "data-key": values.key } : {},
      values.map((value, column) => el("td", { ...side(column), ...label(column) }, value)),
    );
  const head = el(
    "tr",
    {},
    header.map((name, column) => el("th", { scope: "col", ...side(column) }, name)),
  );
  const whole = el("table", {}, el("thead", {}, head), el("tbody", {}, rows.map(cells)));
  return el("div", { className: `scroll ${className}`, tabIndex: 0 }, whole);
}

export function settingsCard(settings) {
  const flat = (object, prefix) =>
    Object.entries(object).flatMap(([name, value]) =>
      value?.constructor === Object ? flat(value, `${name}.`) : [[prefix + name, value]],
    );
  const rows = flat(settings, "").filter(([, value]) => value != null);
  const shown = table(
    ["setting", "value"],
    rows.map((each) => each.map(String)),
    "wrapped",
  );
  return card("", el("details", {}, el("summary", {}, "Settings"), shown));
}

/** Calls `draw` only with a value that differs from the last, which keeps focus and scrolling. */
export function onChange(draw) {
  let last;
  return async (value) => {
    const text = JSON.stringify(value);
    if (text !== last) await draw(value);
    last = text;
  };
}

/** No digit before the point is rounded away. */
export function figure(value, digits = 4) {
  if (value == null) return "–";
  const size = Math.abs(value);
  if (size >= 10 ** digits && size < 1e12) return String(Math.round(value));
  const rounded = Number(value.toPrecision(digits));
  return size && (size < 1e-4 || size >= 1e12) ? rounded.toExponential() : String(rounded);
}

export const count = (value) => value.toLocaleString("en");
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const some = (names) =>
  names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${count(names.length - 5)} more` : "");
export const when = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
