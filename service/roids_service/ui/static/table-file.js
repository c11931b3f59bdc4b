// Choosing a file and how to read it, up to the data set on the server.

import { post } from "./api.js";
import { el, errorLine, fill, quiet } from "./dom.js";
import * as forms from "./forms.js";

/** A browser refuses to read a file that has changed since it was chosen. */
export async function upload(input, fields, name) {
  const [file] = input.files;
  if (!file) throw new Error("Choose the file again.");
  const content = await file.arrayBuffer().catch(() => {
    input.value = ""; // Or the same file would count as no change.
    throw new Error(`${file.name} has changed since you chose it. Choose it again.`);
  });
  const body = new FormData();
  body.append("file", new Blob([content]), name || file.name);
  for (const [field, values] of Object.entries(fields))
    for (const value of [values].flat().filter(Boolean)) body.append(field, value);
  return body;
}

/** A form with `more` fields. `work` gets a function that stores the data set, under a name. */
export function tableForm(label, work, ...more) {
  const [fileErrors, errors] = [errorLine(), errorLine()];
  const input = el("input", { type: "file" });
  const reading = el(
    "p",
    { className: "quiet", role: "status", hidden: true },
    "Reading the file…",
  );
  const columns = columnChoices();
  const stored = new Map(); // A second try with other settings does not store the file again.
  let latest = 0;

  async function store(name) {
    const fields = columns.values();
    const body = await upload(input, fields, name);
    const key = JSON.stringify([fields, name]);
    if (!stored.has(key)) stored.set(key, await post("/datasets", body));
    return stored.get(key);
  }
  const form = forms.form(label, errors, () => work(store), columns.node, ...more);
  form.hidden = true;

  async function read() {
    const turn = ++latest;
    stored.clear();
    fileErrors.textContent = errors.textContent = "";
    form.hidden = true;
    reading.hidden = !input.files.length;
    if (!input.files.length) return;
    const outcome = await upload(input, {})
      .then((body) => post("/ui/views/columns", body))
      .catch((error) => error);
    if (turn !== latest) return;
    reading.hidden = true;
    if (outcome instanceof Error) {
      fileErrors.textContent = outcome.message;
      input.value = "";
      return;
    }
    columns.show(outcome);
    form.hidden = false;
  }
  input.onchange = read;
  // After Back, the browser puts the file into the field again without an event of its own.
  addEventListener("pageshow", () => setTimeout(() => (form.hidden ? read() : stored.clear())));
  return el(
    "div",
    { className: "card narrow" },
    forms.field("Your file", input),
    quiet("CSV, TSV, xlsx or Parquet, with a row for each case and a column for each quantity."),
    reading,
    fileErrors,
    form,
  );
}

function columnChoices() {
  const node = el("div");
  let target;
  let boxes = [];
  const dropped = () =>
    boxes.filter((box) => !box.hidden && !box.control.checked).map((box) => box.control.value);
  return {
    node,
    show(columns) {
      const [wanted, unwanted] = [target?.value, dropped()];
      const usable = columns.filter((column) => !column.left_out);
      target = forms.select(columns.map((column) => [column.selector, column.name]));
      target.value = (
        columns.find(({ selector }) => selector === wanted) ??
        usable.at(-1) ??
        columns.at(-1)
      ).selector;
      boxes = usable.map(({ name, selector }) =>
        forms.checkbox(name, { value: selector, checked: !unwanted.includes(selector) }),
      );
      target.onchange = () =>
        boxes.forEach((box) => (box.hidden = box.control.value === target.value));
      target.onchange();
      const reasons = columns.filter((column) => column.left_out).slice(0, 20);
      fill(
        node,
        forms.field("Column to predict", target),
        forms.choices("From these columns", boxes),
        reasons.map((column) => quiet(column.left_out)),
      );
    },
    values() {
      if (!boxes.some((box) => !box.hidden && box.control.checked))
        throw new Error("Tick at least one column to predict from.");
      return { target: target.value, drop: dropped() };
    },
  };
}
