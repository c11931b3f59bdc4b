// A run, followed until it ends.

import { get, getAll, patch, plain, poll, post } from "./api.js";
import { chart, drawCases, drawErrors, drawSizes } from "./charts.js";
import { rolesOf } from "./columns.js";
import {
  card,
  count,
  el,
  errorLine,
  figure,
  fill,
  heading,
  link,
  notice,
  row,
  onChange,
  pair,
  quiet,
  settingsCard,
} from "./dom.js";
import * as forms from "./forms.js";
import { ENDED, generationsOf, jobControls } from "./job.js";
import { modelView } from "./model.js";
import { go } from "./paths.js";

export async function runPage(main, id) {
  const path = `/runs/${id}`;
  const first = await get(path);
  const table = await get(`/ui/views${path}/table`);
  const [errors, failure] = [errorLine(), errorLine()];
  const longer = forms.action("Search a minute longer", errors, async () => {
    await go(`/ui/runs/${(await post(`${path}/extend`, { seconds: 60 })).id}`);
  });
  const again = forms.action("Change and fit again", errors, () => go("/ui", { from: first.id }));
  again.hidden = !first.dataset_id || Boolean(first.study_id);
  const controls = jobControls("runs", id, () => refresh(), again, longer);
  const model = modelView(id);
  const waiting = first.generation ? "Loading…" : "No generation is complete.";
  const errorChart = chart("The error in each generation", waiting);
  const sizeChart = chart("The mean size in each generation", waiting);
  const caseChart = chart("How often each case was included and excluded", waiting);
  const { preset, seed, sampling, gp } = first.settings;
  const name = first.problem ?? table.name;
  const source = `${name ? `${name}, ` : ""}${count(table.n_rows)} rows. ${rolesOf(table)}${boundsOf(gp)}`;
  const canGoOn = preset === "robust" && !gp.formula && !first.study_id;
  const isSampled = sampling.method !== "none";
  const search = el(
    "div",
    { hidden: wasNoSearch(first) },
    el("h2", { className: "part" }, "How the search went"),
    pair(
      // For two classes the search aims at smoothed log-odds, so its errors are not the labels'.
      !table.has_classes && card("Error of each generation's best", errorChart),
      card("Mean size of the population", sizeChart),
    ),
    isSampled &&
      card(
        "Cases included and excluded",
        quiet("Only the rows that the search draws its subsets from have a bar."),
        caseChart,
      ),
  );
  fill(
    main,
    renamable(first),
    quiet(
      source,
      gp.formula ? "Your own form" : `Preset ${preset}, down-sampling ${sampling.method}`,
      `, seed ${seed}. `,
      first.study_id && link(`/ui/studies/${first.study_id}`, "See its study"),
      first.origin_id && link(`/ui/runs/${first.origin_id}`, "See the run that it goes on from"),
    ),
    controls.node,
    errors,
    failure,
    notice(table.warnings.map(plain)),
    model.node,
    search,
    settingsCard(first.settings),
  );

  let history = [];
  const drawProgress = onChange(async (generation) => {
    if (generation === 0 || search.hidden) return;
    history = history.concat(await getAll(`${path}/history`, String(history.length)));
    if (!table.has_classes) await drawErrors(errorChart, history);
    await drawSizes(sizeChart, history);
    if (!isSampled) return;
    const counts = await get(`${path}/cases`);
    const title = counts.file_rows ? "row in the file" : "row, from 0";
    await drawCases(caseChart, counts, counts.file_rows ?? counts.rows, title);
  });
  const refresh = poll(errors, async () => {
    const run = await get(path);
    controls.update(run, run.generation, run.settings.gp.generations, progressOf(run));
    longer.hidden = run.status !== "succeeded" || !canGoOn;
    failure.textContent = plain(run.error?.detail ?? "");
    search.hidden = wasNoSearch(run);
    await model.update(run);
    await drawProgress(run.generation);
    return !ENDED.includes(run.status);
  });
}

/** A standard form, or the user's own, is fitted in one step. */
const wasNoSearch = ({ generation, status }) => generation === 1 && ENDED.includes(status);

function boundsOf({ bounds }) {
  const each = Object.entries(bounds ?? {}).map(([name, [low, high]]) =>
    [low, name, high].filter((part) => part != null).join(" ≤ "),
  );
  return each.length ? `Bounds: ${each.join(", ")}. ` : "";
}

function progressOf(run) {
  if (run.settings.gp.formula) return "";
  const time = run.result ? `, in ${figure(Number(run.result.seconds.toFixed(1)))} s` : "";
  return `Generations: ${generationsOf(run)}${time}`;
}

/** The run's name as the page's heading, with the means to change it. */
function renamable(run) {
  const node = el("div");
  const name = el("input", { name: "name", maxLength: 256, required: true, pattern: ".*\\S.*" });
  const errors = errorLine();
  const rename = forms.action("Rename", errors, () => {
    name.value = run.name ?? "";
    form.hidden = false;
    name.select();
  });
  const form = forms.form(
    "Save the name",
    errors,
    async () => {
      run = await patch(`/runs/${run.id}`, { name: name.value.trim() });
      show();
      rename.focus();
    },
    forms.field("New name", name),
  );
  form.onkeydown = ({ key }) => void (key === "Escape" && show());
  function show() {
    form.hidden = true;
    fill(node, row(heading(run.name || run.problem || "Unnamed run"), rename), form);
  }
  show();
  return node;
}
