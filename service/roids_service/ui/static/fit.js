// From a file to a run, or to a data set alone.

import { post } from "./api.js";
import { el, errorLine, fill, heading, quiet } from "./dom.js";
import { withSheet } from "./file-field.js";
import * as forms from "./forms.js";
import { go } from "./paths.js";
import { searchSettings } from "./search-settings.js";
import { tableForm } from "./table-file.js";

const start = async (request) => go(`/ui/runs/${(await post("/runs", request)).id}`);
const nameInput = () => el("input", { maxLength: 256, placeholder: "the file's" });

export function fitPage(main) {
  const errors = errorLine();
  const name = nameInput();
  const preset = forms.select([
    ["robust", "robust: resists outliers"],
    ["paper", "paper: plain tree GP"],
  ]);
  const search = searchSettings(
    "gp.formula",
    "gp.max_size",
    "gp.generations",
    "gp.noise",
    "sampling.method",
  );
  const [ownForm, ...others] = search.fields;
  ownForm.classList.add("wide");
  const seed = forms.seedInput();

  async function submit(store) {
    const dataset = await store();
    await start({
      data: { dataset_id: dataset.id },
      name: name.value.trim() || withSheet(dataset).slice(0, 256),
      folds: "auto",
      preset: preset.value,
      seed: forms.seedIn(seed),
      ...search.values(),
    });
  }
  const settings = (weights) => [
    ownForm,
    forms.folded(
      "More settings",
      forms.grid(
        forms.field("Name of the run", name),
        forms.field("Preset", preset),
        weights,
        others,
        forms.field("Seed", seed, "The same seed gives the same formula."),
      ),
    ),
  ];
  const example = forms.action("Try an example", errors, () =>
    start({ data: { problem: "friedman1-outliers" } }),
  );
  fill(
    main,
    heading("Find a formula for a table"),
    tableForm("Find a formula", submit, settings),
    el("p", {}, "No file at hand? ", example),
    errors,
  );
}

export function uploadPage(main) {
  const name = nameInput();
  async function submit(store) {
    await store(name.value.trim());
    await go("/ui/datasets");
  }
  fill(
    main,
    heading("Upload a data set"),
    quiet("It is kept for studies. No fit is started."),
    tableForm("Upload", submit, (weights) => forms.grid(forms.field("Name", name), weights)),
  );
}
