// Which input gives a target, for a formula of one column.

import { post } from "./api.js";
import { digitsFor } from "./assessment.js";
import { card, el, errorLine, figure, fill, onChange, quiet, table } from "./dom.js";
import * as forms from "./forms.js";
import { numberIn, numberInput } from "./number-field.js";
import { quantity } from "./predict.js";

const DAY_MS = 86_400_000;

export function invertView(id) {
  const [fields, result] = [forms.grid(), el("div", { role: "status" })];
  const target = numberInput({ required: true });
  let fit;

  async function invert() {
    fill(result);
    const { size, interval, classes, columns, along } = fit;
    const { name, kind } = columns[along];
    const targets = [numberIn(target)];
    const { solutions } = await post(`/runs/${id}/invert`, { targets, size, interval });
    const rows = solutions.map(({ label, x, lower, upper, curve_lower, curve_upper }) => {
      const digits = digitsFor(x, (curve_lower ?? curve_upper ?? 0) - x);
      const shown = (value) => {
        if (value == null) return "past the data";
        return kind === "date"
          ? new Date(value * DAY_MS).toISOString().slice(0, 10)
          : figure(value, digits);
      };
      const ends = [[curve_lower, curve_upper], ...(classes ? [] : [[lower, upper]])];
      return [
        `${name} = ${shown(x)}${label ? ` for ${label}` : ""}`,
        ...ends.map((both) => both.map(shown).join(" to ")),
      ];
    });
    const level = `${100 * interval}%`;
    const header = [
      "input",
      `${level} for the true curve`,
      ...(classes ? [] : [`${level} for one measurement`]),
    ];
    fill(
      result,
      rows.length
        ? table(header, rows, "wrapped stacked found")
        : el("p", {}, `No ${name} within the data's range gives ${targets[0]}.`),
    );
  }
  const form = forms.form("Find the input", errorLine(), invert, fields);
  form.oninput = () => fill(result);
  const hint = quiet("As for an EC50, or to read a sample off a calibration curve.");
  const node = card("Which input gives a target", hint, form, result);
  const forget = onChange(() => fill(result));
  return {
    node,
    show(shown) {
      if (!fit) fill(fields, forms.field(`Target: ${quantity(shown)}`, target));
      fit = shown;
      forget(fit.exports.json);
      node.hidden = fit.along == null || !fit.interval;
    },
  };
}
