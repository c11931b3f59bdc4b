// Form controls, and actions that show when they are busy and why they failed.

import { el } from "./dom.js";
import { checkNumbers } from "./number-field.js";

export const option = ([value, text]) => el("option", { value }, text);
export const select = (options, properties) => el("select", properties, options.map(option));
export const seedInput = () => el("input", { name: "seed", placeholder: "random" });
export const folded = (title, ...body) => el("details", {}, el("summary", {}, title), ...body);
export const grid = (...fields) => el("div", { className: "fields" }, ...fields);

/** A control's `name` is its path in the API, by which the server's messages call it. */
export function field(label, control, hint) {
  return el("label", {}, label, control, hint && el("small", {}, hint));
}

export function seedIn(input) {
  const text = input.value.trim();
  return /^(0|[1-9]\d{0,14})$/.test(text) ? Number(text) : text || undefined;
}

export function checkbox(label, properties) {
  const input = el("input", { type: "checkbox", ...properties });
  return el("label", { className: "check" }, input, el("span", {}, label));
}

export function choices(legend, boxes, className = "") {
  const list = el("div", { className: `choices ${className}` }, boxes);
  return el("fieldset", {}, el("legend", {}, legend), list);
}

export const ticked = (group) => [...group.querySelectorAll(":checked")].map((box) => box.value);

async function perform(button, errors, work) {
  // A disabled button would lose the keyboard's focus.
  if (button.hasAttribute("aria-disabled")) return;
  button.setAttribute("aria-disabled", "true");
  errors.textContent = "";
  try {
    await work();
  } catch (error) {
    errors.textContent = error.message;
    errors.scrollIntoView({ block: "nearest" });
  } finally {
    button.removeAttribute("aria-disabled");
  }
}

/** A double click acts once, even where the first click has changed what the button does. */
export function action(label, errors, work) {
  const button = el("button", { type: "button" }, label);
  button.onclick = (event) => void (event.detail > 1 || perform(button, errors, work));
  return button;
}

export function form(label, errors, work, ...fields) {
  const button = el("button", { className: "primary" }, label);
  // The browser's own check says nothing about a field that is folded away.
  const node = el("form", { noValidate: true }, ...fields, errors, button);
  node.onsubmit = (event) => {
    event.preventDefault();
    perform(button, errors, async () => {
      refuseInvalid(node);
      await work().catch((error) => Promise.reject(inWordsOf(node, error)));
    });
  };
  return node;
}

const labelOf = (control) => `“${control.labels[0].firstChild.textContent}”`;

function reveal(control) {
  control.closest("details")?.setAttribute("open", "");
  control.focus();
}

function refuseInvalid(node) {
  checkNumbers(node);
  const control = node.querySelector("input:invalid");
  if (!control) return;
  reveal(control);
  throw new Error(`${labelOf(control)}: ${control.validationMessage}`);
}

function inWordsOf(node, error) {
  if (!error.status) return error;
  const message = error.message.replace(
    /\b(methods\[\d+\]\.)?(gp|sampling)\.\w+|^\w+(?=:)/g,
    (path) => {
      const control = node.querySelector(`[name="${path}"]`);
      if (!control) return path;
      reveal(control);
      return labelOf(control);
    },
  );
  return new Error(message);
}
