// The fields for a search's settings. One that is left empty keeps the preset's value.

import { el } from "./dom.js";
import * as forms from "./forms.js";
import { numberIn, shareInput, wholeInput } from "./number-field.js";

export const METHODS = {
  rds: "rds: random cases",
  ids: "ids: informed down-sampling",
  roids: "roids: informed, without the worst cases",
  adaptive: "adaptive: hard cases, without the wrong ones",
  lof_ids: "lof_ids: informed, after an outlier filter",
  none: "none: all cases",
};

const placeholder = "default";
const whole = (min) => () => wholeInput(min, { placeholder });
const share = () => shareInput({ placeholder });
const oneOf = (options) => () => forms.select([["", placeholder], ...Object.entries(options)]);

const FIELDS = {
  "gp.formula": [
    "Your own form",
    () => el("input", { placeholder: "optional", maxLength: 2000 }),
    'Such as top*conc/(half + conc). It is fitted in place of a search. A name that is no column is a constant, and half[strain] is one for each label of the column strain. Put a name such as "dose (µM)" in quotes.',
  ],
  "gp.max_size": [
    "Most nodes in the formula",
    whole(1),
    "A node is a column, number or operation.",
  ],
  "gp.generations": ["Generations", whole(1)],
  "gp.noise": [
    "Noise",
    () =>
      forms.select([
        ["", "found from the data"],
        ["absolute", "absolute: alike in all rows"],
        ["relative", "relative: grows with the value"],
        ["counts", "counts: Poisson's"],
      ]),
    "With error bars or trials it is known, so leave this as it is.",
  ],
  "gp.population_size": ["Population size", whole(2)],
  "gp.selection": ["Selection", oneOf({ tournament: "tournament", lexicase: "ε-lexicase" })],
  "sampling.method": ["Down-sampling", oneOf(METHODS)],
  "sampling.rate": ["Share of cases in a subset", share, "0.1 is a tenth."],
  "sampling.outlier_rate": ["Share excluded as outliers", share, "The γ of roids."],
  "sampling.parent_rate": ["Share of parents measured", share, "For ids and roids."],
  "sampling.refresh_interval": ["Refresh interval", whole(1), "Generations between measurements."],
};

/** `values` gives the `gp` and `sampling` of a request, in which they stand at `prefix`. */
export function searchSettings(...paths) {
  const controls = paths.map((name) => Object.assign(FIELDS[name][1](), { name }));
  return {
    fields: controls.map((each) => forms.field(FIELDS[each.name][0], each, FIELDS[each.name][2])),
    values(prefix = "") {
      const values = { gp: {}, sampling: {} };
      for (const [at, control] of controls.entries()) {
        control.name = prefix + paths[at];
        if (control.value.trim() === "") continue;
        const [group, name] = paths[at].split(".");
        const isNumber = control.type === "text" && name !== "formula";
        values[group][name] = isNumber ? numberIn(control) : control.value;
      }
      return values;
    },
  };
}
