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

/** The choices outlast a new preview of the same file. `reread` is called when a kind changes. */
export function columnChoices(reread) {
  const node = el("div");
  const [kinds, dropped] = [new Map(), new Set()];
  const target = forms.select([], { onchange: () => draw() });
  const weights = forms.select([], { onchange: () => draw() });
  const group = forms.select([], { onchange: () => draw() });
  const roles = Object.entries({ "to predict": target, weights, groups: group });
  const rows = el("div");
  let columns = [];
  let changedKind;
  const roleOf = ({ selector }) => roles.find(([, field]) => field.value === selector)?.[0];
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
    const remark = selector !== group.value && (problem ?? (isFeature(column) && left_out));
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

  const groupField = forms.field(
    "Column of groups",
    group,
    "Such as subjects, batches or sites. Each is held out whole.",
  );
  const known = (selector) => columns.some((column) => column.selector === selector);
  return {
    node,
    weightsField: forms.field("Column of weights", weights, "A row of weight 2 counts twice."),
    forget() {
      kinds.clear();
      dropped.clear();
      for (const [, field] of roles) fill(field);
    },
    kinds: () => [...kinds].map((each) => each.join("=")),
    show(found) {
      columns = found;
      const wanted = target.value;
      const options = columns.map(({ selector, name }) => [selector, name]);
      fill(target, options.map(forms.option));
      for (const field of [weights, group]) {
        const chosen = field.value;
        fill(field, [["", "none"], ...options].map(forms.option));
        field.value = known(chosen) ? chosen : "";
      }
      const usual = columns.find((column) => column.is_default_target) ?? columns.at(-1);
      target.value = known(wanted) ? wanted : usual.selector;
      fill(node, forms.grid(forms.field("Column to predict", target), groupField), rows);
      draw();
    },
    values() {
      if (!columns.some(isTicked)) throw new Error("Tick at least one column to predict from.");
      const drop = columns.filter((column) => isFeature(column) && dropped.has(column.selector));
      return {
        target: target.value,
        weights: weights.value,
        group: group.value,
        drop: drop.map(({ selector }) => selector),
        kind: this.kinds(),
      };
    },
  };
}

export function columnsOf({ columns }) {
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
    quiet("The search leaves out a column that does not improve the fit enough."),
  ];
}
