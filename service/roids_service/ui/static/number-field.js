// Fields for numbers. A browser's own number field drops the keys it doesn't expect, so that 2,5
// becomes 25. These take either decimal mark, and refuse what could be read in two ways.

import { el } from "./dom.js";

const NUMBER = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i;
const LIKE_THOUSANDS = /^[-+]?[1-9]\d{0,2}([.,])\d{3}$/;
const OWN_MARK = (0.5).toLocaleString(navigator.language).includes(",") ? "," : ".";
const rules = new WeakMap();

export function numberInput(properties, rule = {}) {
  const input = el("input", { autocomplete: "off", spellcheck: false, ...properties });
  rules.set(input, rule);
  return input;
}

export const wholeInput = (min, properties) =>
  numberInput({ inputMode: "numeric", ...properties }, { min, isWhole: true });
export const shareInput = (properties) =>
  numberInput({ inputMode: "decimal", ...properties }, { min: 0, max: 1 });

const typed = (input) => input.value.trim().replaceAll("−", "-");

/** Of a field that passed `checkNumbers`. An empty one gives undefined. */
export const numberIn = (input) =>
  typed(input) ? Number(typed(input).replace(",", ".")) : undefined;

/** Marks each number field of a form as valid or not, with the reason. */
export function checkNumbers(form) {
  for (const input of form.querySelectorAll("input"))
    if (rules.has(input)) input.setCustomValidity(fault(input, rules.get(input)));
}

function fault(input, { min = -Infinity, max = Infinity, isWhole }) {
  const [text, value] = [typed(input), numberIn(input)];
  if (!text) return input.required ? "Enter a number." : "";
  const mark = LIKE_THOUSANDS.exec(text)?.[1];
  if (!NUMBER.test(text) || !Number.isFinite(value))
    return `${text} is not a number. Write it without a unit or marks between thousands.`;
  if (isWhole && (mark || !Number.isInteger(value)))
    return `Write a whole number, without a point or a comma, in place of ${text}.`;
  if (mark && mark !== OWN_MARK) {
    const [whole, decimal] = ["", OWN_MARK].map((each) => text.replace(mark, each));
    return `The mark in ${text} could set off thousands or decimals. Write ${whole} or ${decimal}.`;
  }
  if (value < min) return `The value must be at least ${min}.`;
  return value > max ? `The value must be at most ${max}.` : "";
}
