// Form controls, and actions that show when they are busy and why they failed.

import { el } from "./dom.js";

export const field = (label, control) => el("label", {}, label, control);
export const option = ([value, text]) => el("option", { value }, text);
export const select = (options) => el("select", {}, options.map(option));
export const wholeNumber = (properties) => el("input", { type: "number", min: 1, ...properties });
export const numberIn = (input) => (input.value === "" ? undefined : input.valueAsNumber);
export const seedInput = () => el("input", { placeholder: "random" });

export function seedIn(input) {
  const text = input.value.trim();
  return /^(0|[1-9]\d{0,14})$/.test(text) ? Number(text) : text || undefined;
}

export function checkbox(label, properties) {
  const input = el("input", { type: "checkbox", ...properties });
  return el("label", { className: "check" }, input, label);
}

export function choices(legend, boxes) {
  return el("fieldset", {}, el("legend", {}, legend), el("div", { className: "choices" }, boxes));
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
  } finally {
    button.removeAttribute("aria-disabled");
  }
}

export function action(label, errors, work) {
  const button = el("button", { type: "button" }, label);
  button.onclick = () => perform(button, errors, work);
  return button;
}

export function form(label, errors, work, ...fields) {
  const button = el("button", { className: "primary" }, label);
  const onsubmit = (event) => {
    event.preventDefault();
    perform(button, errors, work);
  };
  return el("form", { onsubmit }, ...fields, errors, button);
}
