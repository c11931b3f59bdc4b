// From a file to a run.

import { post } from "./api.js";
import { el, errorLine, fill, heading, quiet } from "./dom.js";
import * as forms from "./forms.js";

export function fitPage(main) {
  const errors = errorLine();
  const rest = el("div");
  const input = el("input", { type: "file" });
  input.onchange = async () => {
    const [file] = input.files;
    errors.textContent = "";
    fill(rest, file && el("p", { className: "quiet", role: "status" }, "Reading the file…"));
    if (!file) return;
    const outcome = await post("/ui/views/columns", upload(file)).catch((error) => error);
    if (input.files[0] !== file) return;
    if (outcome instanceof Error) {
      errors.textContent = outcome.message;
      input.value = ""; // Or the mended file, having the same name, would count as no change.
    }
    fill(rest, outcome instanceof Error ? null : runForm(file, outcome));
  };
  const example = forms.action("Try an example", errors, () =>
    start({ data: { problem: "friedman1-outliers" } }),
  );
  fill(
    main,
    heading("Find a formula for a table"),
    el(
      "div",
      { className: "card narrow" },
      forms.field("Your file", input),
      quiet("CSV, TSV, xlsx or Parquet, with a row for each case and a column for each quantity."),
      errors,
      rest,
    ),
    el("p", {}, "No file at hand? ", example),
  );
}

function upload(file, target, drop = []) {
  const body = new FormData();
  body.append("file", file);
  if (target) body.append("target", target);
  for (const selector of drop) body.append("drop", selector);
  return body;
}

async function start(request) {
  location.assign(`/ui/runs/${(await post("/runs", request)).id}`);
}

function runForm(file, columns) {
  const usable = columns.filter((column) => !column.left_out);
  const target = forms.select(columns.map((column) => [column.selector, column.name]));
  target.value = (usable.at(-1) ?? columns.at(-1)).selector;
  const boxes = usable.map(({ name, selector }) =>
    forms.checkbox(name, { value: selector, checked: true }),
  );
  target.onchange = () => boxes.forEach((box) => (box.hidden = box.control.value === target.value));
  target.onchange();

  const preset = forms.select([
    ["robust", "robust: accurate, and resists outliers"],
    ["paper", "paper: the recipe of the ROIDS paper"],
  ]);
  const method = forms.select([
    ["", "the preset's"],
    ...["roids", "ids", "rds", "none"].map((name) => [name, name]),
  ]);
  const [maxSize, generations] = [0, 1].map(() =>
    forms.wholeNumber({ placeholder: "the preset's" }),
  );
  const seed = forms.seedInput();

  const uploaded = new Map(); // A second try with other settings does not store the file again.
  async function submit() {
    const drop = boxes
      .filter((box) => !box.hidden && !box.control.checked)
      .map((box) => box.control.value);
    const choice = JSON.stringify([target.value, drop]);
    if (!uploaded.has(choice))
      uploaded.set(choice, await post("/datasets", upload(file, target.value, drop)));
    const dataset = uploaded.get(choice);
    await start({
      data: { dataset_id: dataset.id },
      name: dataset.name,
      preset: preset.value,
      seed: forms.seedIn(seed),
      sampling: { method: method.value || undefined },
      gp: { max_size: forms.numberIn(maxSize), generations: forms.numberIn(generations) },
    });
  }
  return forms.form(
    "Find a formula",
    errorLine(),
    submit,
    forms.field("Column to predict", target),
    forms.choices("From these columns", boxes),
    columns
      .filter((column) => column.left_out)
      .slice(0, 20)
      .map((column) => quiet(column.left_out)),
    el(
      "details",
      {},
      el("summary", {}, "More settings"),
      forms.field("Preset", preset),
      forms.field("Most nodes in the formula", maxSize),
      forms.field("Generations", generations),
      forms.field("Down-sampling", method),
      forms.field("Seed", seed),
    ),
  );
}
