// The form that starts a study.

import { get, getAll, post } from "./api.js";
import { count, el, errorLine, fill, heading, quiet, row, some, when } from "./dom.js";
import { withSheet } from "./file-field.js";
import * as forms from "./forms.js";
import { numberIn, shareInput, wholeInput } from "./number-field.js";
import { go } from "./paths.js";
import { METHODS, searchSettings } from "./search-settings.js";
import { tableForm } from "./table-file.js";

const USUAL_METHODS = ["rds", "ids", "roids"];

export async function newStudyPage(main) {
  const [builtIn, uploaded] = await Promise.all([get("/problems"), getAll("/datasets")]);
  const problems = forms.choices(
    "Built-in problems",
    builtIn.items.map(({ name, description }) =>
      forms.checkbox(name, { value: name, title: description }),
    ),
    "long",
  );
  const datasets = forms.choices("Your data sets", uploaded.map(datasetBox), "wide");
  const dialog = el("dialog", { className: "card narrow", "aria-label": "Upload a data set" });
  const upload = () => askForDataset(dialog, add);
  datasets.append(row(el("button", { type: "button", onclick: upload }, "Upload a data set")));
  function add(dataset) {
    const box = datasetBox(dataset);
    uploaded.push(dataset);
    datasets.querySelector(".choices").prepend(box);
    box.control.checked = true;
    box.control.focus();
  }
  const methods = forms.choices(
    "Methods",
    Object.entries(METHODS).map(([value, label]) =>
      forms.checkbox(label, { value, checked: USUAL_METHODS.includes(value) }),
    ),
    "wide",
  );
  const errors = errorLine();
  const variants = variantList(errors);
  const name = el("input", { maxLength: 256, placeholder: "optional" });
  const repetitions = wholeInput(1, { name: "repetitions", value: 30, required: true });
  const preset = forms.select([
    ["paper", "paper: plain tree GP"],
    ["robust", "robust: the default search"],
  ]);
  const equalCost = forms.checkbox(
    "Equal cost: methods with larger subsets get fewer generations",
    { checked: true },
  );
  const shared = searchSettings(
    ...["rate", "outlier_rate", "parent_rate", "refresh_interval"].map(
      (each) => `sampling.${each}`,
    ),
    ...["population_size", "generations", "max_size", "selection"].map((each) => `gp.${each}`),
  );
  const testShare = shareInput({ name: "test_fraction", placeholder: "0.15" });
  const seed = forms.seedInput();

  async function submit() {
    const ids = forms.ticked(datasets);
    const own = uploaded.filter(({ id }) => ids.includes(id));
    const request = {
      name: name.value.trim() || undefined,
      problems: [...forms.ticked(problems), ...named(own, forms.ticked(problems))],
      methods: [...forms.ticked(methods), ...variants.values(forms.ticked(methods).length)],
      repetitions: numberIn(repetitions),
      preset: preset.value,
      equal_cost: equalCost.control.checked,
      ...shared.values(),
      test_fraction: numberIn(testShare),
      seed: forms.seedIn(seed),
    };
    if (!request.problems.length) throw new Error("Tick at least one problem or data set.");
    if (!request.methods.length) throw new Error("Tick at least one method.");
    await go(`/ui/studies/${(await post("/studies", request)).id}`);
  }
  const form = forms.form(
    "Start the study",
    errors,
    submit,
    forms.field("Name", name),
    problems,
    datasets,
    methods,
    variants.node,
    forms.grid(forms.field("Repetitions", repetitions), forms.field("Preset", preset)),
    equalCost,
    forms.folded(
      "More settings",
      quiet("These hold for every method, unless a variant has its own."),
      forms.grid(
        shared.fields,
        forms.field("Share of rows held out", testShare, "Where a problem has no test set."),
        forms.field("Seed", seed),
      ),
    ),
  );
  fill(main, heading("Start a study"), el("div", { className: "card narrow" }, form), dialog);
}

/** Over the study's form, which so keeps all that was entered. */
function askForDataset(dialog, add) {
  async function submit(store) {
    const dataset = await store();
    dialog.close();
    add(dataset);
  }
  fill(
    dialog,
    el("h2", {}, "Upload a data set"),
    tableForm("Upload", submit),
    row(el("button", { onclick: () => dialog.close() }, "Cancel")),
  );
  dialog.showModal();
}

function datasetBox(dataset) {
  const { id, target, features, n_rows, group, created_at } = dataset;
  const rows = `${count(n_rows)} rows${group ? `, grouped by ${group}` : ""}`;
  const about = `${target} from ${some(features)}; ${rows}; ${when(created_at)}`;
  return forms.checkbox([withSheet(dataset), el("small", {}, about)], { value: id });
}

/** Each data set under the shortest name that no other problem of the study has. */
function named(datasets, taken) {
  const namesOf = ({ id, name, target }) => {
    const [file, column] = [name.slice(0, 150), target.slice(0, 50)];
    return [name, `${file} (${column})`, `${file} (${column}, ${id.slice(0, 6)})`];
  };
  const all = [...taken, ...datasets.flatMap(namesOf)];
  return datasets.map((dataset) => ({
    dataset_id: dataset.id,
    name: namesOf(dataset).find((name) => all.indexOf(name) === all.lastIndexOf(name)),
  }));
}

/** Methods with settings of their own, such as roids with another share of outliers. */
function variantList(errors) {
  const list = el("div");
  const readers = new Map();
  const add = forms.action("Add a variant with its own settings", errors, () => {
    const name = el("input", { maxLength: 256, required: true });
    name.onchange = () => (name.value = name.value.trim());
    const own = searchSettings(
      "sampling.method",
      "sampling.rate",
      "sampling.outlier_rate",
      "gp.generations",
    );
    const node = el(
      "fieldset",
      { className: "variant" },
      forms.grid(forms.field("Variant's name", name), own.fields),
      forms.action("Remove", errors, () => node.remove()),
    );
    readers.set(node, (place) => ({ name: name.value, ...own.values(`methods[${place}].`) }));
    list.append(node);
    name.focus();
  });
  return {
    node: el("div", {}, list, row(add)),
    values: (first) => [...list.children].map((node, at) => readers.get(node)(first + at)),
  };
}
