// From a file, by way of its columns, to a data set on the server.

import { get, post } from "./api.js";
import { columnChoices, rolesOf } from "./columns.js";
import { el, errorLine, fill, notice, quiet } from "./dom.js";
import { keep, visit } from "./entries.js";
import { explained, fileField, withSheet } from "./file-field.js";
import * as forms from "./forms.js";

const findDataset = (id) =>
  get(`/datasets/${id}`).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

/** As `tableForm` would have kept them, for a data set that was made elsewhere. */
export async function entriesOfDataset(id) {
  const found = await findDataset(id);
  if (!found) return {};
  const { name, sheet, target, weights, sigma, trials, group, features } = found;
  const categories = found.columns.filter(({ kind }) => kind === "category");
  const kinds = categories.map((column) => [column.name, column.kind]);
  const columns = { roles: { target, weights, sigma, trials, group }, kinds, features };
  return { file: { name, sheet: sheet ?? "" }, columns, stored: { id } };
}

/**
 * `work` gets a function that stores the data set, under a name, and one that gives all entries.
 * `settings` has the form's other fields as `node`, and gives their `entries()`.
 * `earlier` are entries to start from.
 */
export function tableForm(label, work, settings = {}, earlier) {
  const [fileErrors, errors] = [errorLine(), errorLine()];
  const reading = el(
    "p",
    { className: "quiet", role: "status", hidden: true },
    "Reading the file…",
  );
  const withoutFile = el("div");
  let stored = earlier?.stored; // A second try with other settings does not store the file again.
  let [latest, source] = [0, earlier?.file];
  const columns = columnChoices(read, earlier?.columns);
  const file = fileField("Your file", () => {
    const { name, sheet } = file.entries() ?? {};
    if (name !== source?.name || sheet !== source?.sheet) columns.forget();
    fill(withoutFile);
    form.hidden = true;
    read();
  });
  const entries = () => ({
    file: source,
    columns: columns.entries(),
    stored,
    ...settings.entries?.(),
  });
  const remember = () => keep(visit(), entries());

  async function store(name) {
    if (withoutFile.hasChildNodes()) return get(`/datasets/${stored.id}`);
    const fields = columns.values();
    const body = await file.upload(fields, name);
    const key = JSON.stringify([file.entries(), fields, name]);
    const dataset =
      (stored?.key === key && (await findDataset(stored.id))) || (await post("/datasets", body));
    stored = { key, id: dataset.id };
    remember();
    return dataset;
  }
  const form = forms.form(label, errors, () => work(store, entries), columns.node, settings.node);
  Object.assign(form, { hidden: true, autocomplete: "off", oninput: remember, onchange: remember });

  async function read() {
    const turn = ++latest;
    fileErrors.textContent = errors.textContent = "";
    reading.hidden = !file.name();
    if (!file.name()) return;
    const outcome = await file
      .upload({ kind: columns.kinds() })
      .then((body) => post("/datasets/preview", body))
      .catch(explained);
    if (turn !== latest) return;
    reading.hidden = true;
    if (outcome instanceof Error) {
      fileErrors.textContent = outcome.message;
      return file.expectMending();
    }
    file.showSheets(outcome);
    if (file.name() !== source?.name) stored = undefined;
    source = file.entries();
    form.hidden = false;
    columns.show(outcome.columns);
    file.keepCopy();
    remember();
  }

  /** The server keeps the table but not the file, so only the settings can change. */
  async function offerStored() {
    const dataset = stored && settings.takesStored && (await findDataset(stored.id));
    if (file.name()) return;
    const again = `choose ${source.name} again. Your entries are kept.`;
    const kept = dataset && `${withSheet(dataset)}, for “${dataset.target}”. ${rolesOf(dataset)}`;
    const text = kept ? `The table is ${kept}To change its columns, ${again}` : `Please ${again}`;
    fill(withoutFile, notice([text]));
    form.hidden = !dataset;
  }
  if (source && !file.restore(source))
    offerStored().catch((error) => (fileErrors.textContent = error.message));
  return el(
    "div",
    { className: "card narrow" },
    quiet(
      "CSV, TSV, xlsx or Parquet, with a row for each case and a column for each quantity. Columns may hold numbers, categories, dates and gaps.",
    ),
    file.node,
    reading,
    fileErrors,
    withoutFile,
    form,
  );
}
