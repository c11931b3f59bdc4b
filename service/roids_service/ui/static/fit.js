// From a file to a run, or to a data set alone.

import { get, post } from "./api.js";
import { boundFields } from "./bounds.js";
import { el, errorLine, fill, heading, quiet } from "./dom.js";
import { keep, recall, visit } from "./entries.js";
import { withSheet } from "./file-field.js";
import * as forms from "./forms.js";
import { asked, go } from "./paths.js";
import { searchSettings } from "./search-settings.js";
import { entriesOfDataset, tableForm } from "./table-file.js";

const nameInput = () => el("input", { name: "name", maxLength: 256, placeholder: "the file's" });

/** Fills the named controls within `node`, and gives a function that reads them. */
function restored(node, values = {}) {
  const controls = [...node.querySelectorAll("[name]")];
  for (const control of controls) {
    const value = String(values[control.name] ?? control.value);
    if (value !== control.value) control.closest("details")?.setAttribute("open", "");
    control.value = value;
  }
  return () => Object.fromEntries(controls.map(({ name, value }) => [name, value]));
}

/** For a run that was not started in this tab. It has the values that its preset filled in. */
async function entriesOfRun(id) {
  const { name, dataset_id, settings } = await get(`/runs/${id}`);
  const { preset, seed, gp, sampling } = settings;
  const search = {
    "gp.max_size": gp.max_size,
    "gp.generations": gp.stop_when_found ? "" : gp.generations,
    "sampling.method": sampling.method,
  };
  const noise = gp.noise === "auto" ? "" : gp.noise;
  const own = gp.formula ? { "gp.formula": gp.formula } : search;
  // Just three decimals could be taken for thousands.
  const shown = (end) => String(end ?? "").replace(/\.\d{3}$/, "$&0");
  return {
    ...(dataset_id && (await entriesOfDataset(dataset_id))),
    settings: { name, preset, seed, "gp.noise": noise, ...own },
    bounds: Object.entries(gp.bounds ?? {}).map(([key, ends]) => [key, ...ends.map(shown)]),
  };
}

export async function fitPage(main) {
  const from = asked.get("from");
  const earlier = recall(visit()) ?? (from && (recall(from) ?? (await entriesOfRun(from))));
  const errors = errorLine();
  const name = nameInput();
  const preset = forms.select(
    [
      ["robust", "robust: resists outliers"],
      ["paper", "paper: plain tree GP"],
    ],
    { name: "preset" },
  );
  const search = searchSettings(
    "gp.formula",
    "gp.noise",
    "gp.max_size",
    "gp.generations",
    "sampling.method",
  );
  const [ownForm, noise, ...others] = search.fields;
  ownForm.classList.add("wide");
  const bounds = boundFields(earlier?.bounds);
  const seed = forms.seedInput();
  const node = el(
    "div",
    {},
    ownForm,
    bounds.node,
    noise,
    forms.folded(
      "More settings",
      forms.grid(
        forms.field("Name of the run", name),
        forms.field("Preset", preset),
        others,
        forms.field("Seed", seed, "The same seed gives the same formula."),
      ),
    ),
  );
  const typed = restored(node, earlier?.settings);
  ownForm.oninput = () => (bounds.node.hidden = !ownForm.control.value.trim());
  ownForm.oninput();

  async function submit(store, entries) {
    const { gp, sampling } = search.values();
    if (gp.formula) gp.bounds = bounds.values();
    const dataset = await store();
    const run = await post("/runs", {
      data: { dataset_id: dataset.id },
      name: name.value.trim() || withSheet(dataset).slice(0, 256),
      folds: "auto",
      preset: preset.value,
      seed: forms.seedIn(seed),
      gp,
      sampling,
    });
    keep(run.id, entries());
    await go(`/ui/runs/${run.id}`);
  }
  const example = forms.action("Try an example", errors, async () => {
    const run = await post("/runs", { data: { problem: "friedman1-outliers" } });
    await go(`/ui/runs/${run.id}`);
  });
  const entries = () => ({ settings: typed(), bounds: bounds.entries() });
  fill(
    main,
    heading("Find a formula for a table"),
    tableForm("Find a formula", submit, { node, entries, takesStored: true }, earlier || undefined),
    el("p", {}, "No file at hand? ", example),
    errors,
  );
}

export function uploadPage(main) {
  const [name, earlier] = [nameInput(), recall(visit())];
  const node = forms.grid(forms.field("Name", name));
  const typed = restored(node, earlier?.settings);
  async function submit(store) {
    await store(name.value.trim());
    await go("/ui/datasets");
  }
  fill(
    main,
    heading("Upload a data set"),
    quiet("It is kept for studies. No fit is started."),
    tableForm("Upload", submit, { node, entries: () => ({ settings: typed() }) }, earlier),
  );
}
