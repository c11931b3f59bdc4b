// From a file, by way of its columns, to a data set on the server.

import { post } from "./api.js";
import { columnChoices } from "./columns.js";
import { el, errorLine, quiet } from "./dom.js";
import { explained, fileField } from "./file-field.js";
import * as forms from "./forms.js";

/**
 * `work` gets a function that stores the data set, under a name. `more` is given the field for
 * weights, and gives the form's other fields.
 */
export function tableForm(label, work, more) {
  const [fileErrors, errors] = [errorLine(), errorLine()];
  const reading = el(
    "p",
    { className: "quiet", role: "status", hidden: true },
    "Reading the file…",
  );
  const stored = new Map(); // A second try with other settings does not store the file again.
  let [latest, source] = [0, ""];
  const columns = columnChoices(read);
  const file = fileField("Your file", () => {
    const now = JSON.stringify([file.name(), file.reading()]);
    if (now !== source) columns.forget();
    form.hidden = true;
    read();
  });

  async function store(name) {
    const fields = columns.values();
    const body = await file.upload(fields, name);
    const key = JSON.stringify([fields, name]);
    if (!stored.has(key)) stored.set(key, await post("/datasets", body));
    return stored.get(key);
  }
  const form = forms.form(
    label,
    errors,
    () => work(store),
    columns.node,
    more(columns.weightsField),
  );
  form.hidden = true;

  async function read() {
    const turn = ++latest;
    stored.clear();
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
    source = JSON.stringify([file.name(), file.reading()]);
    form.hidden = false;
    columns.show(outcome.columns);
  }
  addEventListener("pageshow", () => stored.clear()); // They may have been deleted since.
  return el(
    "div",
    { className: "card narrow" },
    quiet(
      "CSV, TSV, xlsx or Parquet, with a row for each case and a column for each quantity. Columns may hold numbers, categories, dates and gaps.",
    ),
    file.node,
    reading,
    fileErrors,
    form,
  );
}
