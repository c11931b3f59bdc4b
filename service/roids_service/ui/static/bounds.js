// The fields for bounds on the constants of the user's own form.

import { el } from "./dom.js";
import * as forms from "./forms.js";
import { numberIn, numberInput } from "./number-field.js";

/** `earlier` has the name, the lower and the upper end of each bound, as they were typed. */
export function boundFields(earlier = []) {
  const [list, rows] = [el("div"), []];
  function add([name = "", ...ends] = []) {
    const inputs = [
      el("input", { value: name, spellcheck: false, autocapitalize: "off" }),
      ...[0, 1].map((at) => numberInput({ value: ends[at] ?? "", placeholder: "any" })),
    ];
    const labels = ["Constant", "At least", "At most"];
    const fields = inputs.map((input, at) => forms.field(labels[at], input));
    list.append(el("div", { className: "bound" }, fields));
    rows.push(inputs);
    return inputs[0];
  }
  earlier.forEach((each) => add(each));
  const button = el("button", { type: "button", onclick: () => add().focus() }, "Add a bound");
  const filled = () => rows.filter((inputs) => inputs.some(({ value }) => value.trim()));
  return {
    node: el("div", {}, list, button),
    entries: () => filled().map((inputs) => inputs.map(({ value }) => value)),
    values() {
      const bounds = new Map();
      for (const [constant, ...ends] of filled()) {
        const name = constant.value.trim();
        if (!name || bounds.has(name)) {
          constant.focus();
          throw new Error(name ? `${name} is bounded twice.` : "Name the constant of each bound.");
        }
        bounds.set(
          name,
          ends.map((end) => numberIn(end) ?? null),
        );
      }
      return bounds.size ? Object.fromEntries(bounds) : undefined;
    },
  };
}
