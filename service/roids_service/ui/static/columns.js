// A table's columns: how they are to be read before a fit, and how they were read after it.

import { plain } from "./api.js";
import { count, el, fill, quiet, table } from "./dom.js";
import * as forms from "./forms.js";

const KINDS = {
  number: "numbers",
  category: "categories",
  date: "dates",
  date_dmy: "dates, day first",
  date_mdy: "dates, month first",
  date_ymd: "dates, year first",
};
const READ_AS = { ...KINDS, boolean: "yes or no", unused: "left out" };
const MOST_LABELS_SHOWN = 8;

// By an upload's field: what such a column holds, the field's label, and its hint.
const ROLES = {
  target: ["to predict", "Column to predict"],
  group: [
    "groups",
    "Column of groups",
    "Such as subjects, batches or sites, each held out whole. Not for treatments to compare.",
  ],
  sigma: ["error bars", "Column of error bars", "Each value's known standard deviation, σ."],
  trials: ["trials", "Column of trials", "If you predict successes out of so many."],
  weights: ["weights", "Column of weights", "A row of weight 2 counts twice."],
};

/** A sentence for each role that a table has. One without a column's name is just `true`. */
export const rolesOf = (table) =>
  ["sigma", "trials", "weights", "group"]
    .filter((role) => table[role])
    .map(
      (role) => `With ${ROLES[role][0]}${table[role] === true ? "" : ` from “${table[role]}”`}. `,
    )
    .join("");

/**
 * The choices outlast a new preview of the same file. `reread` is called when a kind changes.
 * `earlier` has `entries()` to start from, or else names the columns, with the `features` to keep.
 */
export function columnChoices(reread, earlier = {}) {
  const node = el("div");
  let { roles = {}, features } = earlier;
  let kinds = new Map(earlier.kinds);
  const dropped = new Set(earlier.dropped);
  const selects = Object.keys(ROLES).map((role) => {
    const onchange = (event) => {
      roles[role] = event.target.value;
      draw();
    };
    return [role, forms.select([], { onchange })];
  });
  const fields = selects.map(([role, select]) =>
    forms.field(ROLES[role][1], select, ROLES[role][2]),
  );
  const rows = el("div");
  let columns = [];
  let changedKind;
  const roleOf = ({ selector }) =>
    ROLES[Object.keys(ROLES).find((is) => roles[is] === selector)]?.[0];
  const isFeature = (column) => !roleOf(column);
  const isTicked = (column) =>
    isFeature(column) && !column.left_out && !dropped.has(column.selector);

  function cellsOf(column) {
    const { name, selector, examples, left_out, problem } = column;
    const box = forms.checkbox(name, { checked: isTicked(column), disabled: Boolean(left_out) });
    box.onchange = () => dropped[box.control.checked ? "delete" : "add"](selector);
    const own = kinds.has(selector) ? "as the file suggests" : READ_AS[column.kind];
    const others = Object.entries(KINDS).filter(
      ([kind]) => kinds.has(selector) || kind !== column.kind,
    );
    const kind = forms.select([["", own], ...others], { "aria-label": `Read ${name} as` });
    kind.value = kinds.get(selector) ?? "";
    kind.onchange = () => {
      kind.value ? kinds.set(selector, kind.value) : kinds.delete(selector);
      changedKind = selector;
      reread();
    };
    if (changedKind === selector) queueMicrotask(() => kind.focus());
    const remark = selector !== roles.group && (problem ?? (isFeature(column) && left_out));
    return [
      isFeature(column) ? box : [el("strong", {}, name), el("small", {}, roleOf(column))],
      [
        el("span", { className: "quiet" }, examples.join(" · ")),
        remark && el("small", { className: problem ? "problem" : "" }, plain(remark)),
      ],
      kind,
    ];
  }

  function draw() {
    fill(rows, table(["use", "first values", "read as"], columns.map(cellsOf), "wrapped columns"));
    changedKind = undefined;
  }

  const selectorOf = (wanted) =>
    ["selector", "name"].map((by) => columns.find((each) => each[by] === wanted)).find(Boolean)
      ?.selector;
  return {
    node,
    entries: () => ({ roles, features, kinds: [...kinds], dropped: [...dropped] }),
    forget() {
      [roles, features] = [{}, undefined];
      kinds.clear();
      dropped.clear();
    },
    kinds: () => [...kinds].map((each) => each.join("=")),
    show(found) {
      columns = found;
      const options = columns.map(({ selector, name }) => [selector, name]);
      const usual = columns.find((column) => column.is_default_target) ?? columns.at(-1);
      for (const [role, select] of selects) {
        const isTarget = role === "target";
        fill(select, [...(isTarget ? [] : [["", "none"]]), ...options].map(forms.option));
        select.value = roles[role] = selectorOf(roles[role]) ?? (isTarget ? usual.selector : "");
      }
      kinds = new Map([...kinds].map(([name, kind]) => [selectorOf(name) ?? name, kind]));
      for (const column of features ? columns.filter(isFeature) : [])
        if (!features.includes(column.name)) dropped.add(column.selector);
      features = undefined;
      fill(node, forms.grid(...fields), rows);
      draw();
    },
    values() {
      if (!columns.some(isTicked)) throw new Error("Tick at least one column to predict from.");
      if ([roles.sigma, roles.trials, roles.weights].filter(Boolean).length > 1)
        throw new Error(
          "Error bars, trials and weights all say how much a row counts. Choose one.",
        );
      const drop = columns.filter((column) => isFeature(column) && dropped.has(column.selector));
      return { ...roles, drop: drop.map(({ selector }) => selector), kind: this.kinds() };
    },
  };
}

export function columnsOf({ columns, form }) {
  const rows = columns.map(({ name, kind, labels, unit, has_gaps, is_used }) => {
    const more = labels.length > MOST_LABELS_SHOWN ? `, … (${count(labels.length)} in all)` : "";
    const details = [
      kind === "category" && `: ${labels.slice(0, MOST_LABELS_SHOWN).join(", ")}${more}`,
      unit && `, in ${unit}`,
      has_gaps && "; some are missing",
    ];
    return [name, READ_AS[kind] + details.filter(Boolean).join(""), is_used ? "yes" : "no"];
  });
  return [
    table(["column", "read as", "in the formula"], rows, "wrapped"),
    form?.name !== null &&
      quiet("The search leaves out a column that does not improve the fit enough."),
  ];
}
