// The form that starts a study.

import { get, post } from "./api.js";
import { el, errorLine, fill, heading, link, quiet } from "./dom.js";
import * as forms from "./forms.js";

const METHODS = {
  rds: "rds: at random",
  ids: "ids: informed",
  roids: "roids: informed, no outliers",
  lof_ids: "lof_ids: LOF, then informed",
  none: "none: all cases",
};

export async function newStudyPage(main) {
  const [builtIn, uploaded] = await Promise.all([get("/problems"), get("/datasets")]);
  const problems = forms.choices(
    "Built-in problems",
    builtIn.items.map(({ name, description }) =>
      forms.checkbox(name, { value: name, title: description }),
    ),
  );
  const labels = new Map();
  for (const { id, name, target } of uploaded.items) {
    const isAlone = uploaded.items.filter((other) => other.name === name).length === 1;
    labels.set(
      id,
      isAlone ? name : `${name.slice(0, 150)} (${target.slice(0, 50)}, ${id.slice(0, 6)})`,
    );
  }
  const datasets = forms.choices(
    "Your data sets",
    [...labels].map(([value, label]) => forms.checkbox(label, { value })),
  );
  if (!labels.size)
    datasets.append(quiet("None yet. ", link("/ui", "Fit a table"), " to upload one."));
  const methods = forms.choices(
    "Methods",
    Object.entries(METHODS).map(([value, label], place) =>
      forms.checkbox(label, { value, checked: place < 3 }),
    ),
  );
  const name = el("input", { maxLength: 256, placeholder: "optional" });
  const repetitions = forms.wholeNumber({ value: 30, required: true });
  const preset = forms.select([
    ["paper", "paper: to compare down-sampling"],
    ["robust", "robust"],
  ]);
  const seed = forms.seedInput();

  async function submit() {
    const own = forms.ticked(datasets).map((id) => ({ dataset_id: id, name: labels.get(id) }));
    const request = {
      name: name.value || undefined,
      problems: [...forms.ticked(problems), ...own],
      methods: forms.ticked(methods),
      repetitions: forms.numberIn(repetitions),
      preset: preset.value,
      seed: forms.seedIn(seed),
    };
    if (!request.problems.length) throw new Error("Tick at least one problem or data set.");
    if (!request.methods.length) throw new Error("Tick at least one method.");
    location.assign(`/ui/studies/${(await post("/studies", request)).id}`);
  }
  const form = forms.form(
    "Start the study",
    errorLine(),
    submit,
    forms.field("Name", name),
    problems,
    datasets,
    methods,
    forms.field("Repetitions", repetitions),
    forms.field("Preset", preset),
    forms.field("Seed", seed),
  );
  fill(main, heading("Start a study"), el("div", { className: "card narrow" }, form));
}
