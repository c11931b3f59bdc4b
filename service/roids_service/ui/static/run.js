// A run, followed until it ends.

import { get, poll } from "./api.js";
import { chart, drawCases, drawErrors, drawSizes } from "./charts.js";
import {
  card,
  count,
  el,
  errorLine,
  figure,
  fill,
  heading,
  onChange,
  pair,
  quiet,
  settingsCard,
} from "./dom.js";
import { ENDED, jobControls } from "./job.js";
import { modelView } from "./model.js";

export async function runPage(main, id) {
  const path = `/runs/${id}`;
  const first = await get(path);
  const dataset = await get(`/ui/views${path}/dataset`);
  const [errors, failure] = [errorLine(), errorLine()];
  const controls = jobControls("runs", id, () => refresh());
  const model = modelView(id, dataset?.target ?? "y");
  const waiting = "No generation is complete.";
  const errorChart = chart("The error in each generation", waiting);
  const sizeChart = chart("The mean size in each generation", waiting);
  const caseChart = chart("How often each case was included and excluded", waiting);
  const { preset, seed, sampling } = first.settings;
  const source = dataset && `${count(dataset.n_rows)} rows, ${dataset.features.length} features. `;
  const warnings = (dataset?.warnings ?? []).map((warning) => el("p", {}, warning.detail));
  fill(
    main,
    heading(first.name || first.problem || `Run ${id.slice(0, 8)}`),
    quiet(source, `Preset ${preset}, down-sampling ${sampling.method}, seed ${seed}.`),
    controls.node,
    errors,
    failure,
    warnings.length > 0 && el("div", { className: "notice" }, warnings),
    model.formulaCard,
    model.charts,
    pair(card("Error of each generation's best", errorChart), card("Size", sizeChart)),
    model.tables,
    card(
      "Cases included and excluded",
      quiet(
        sampling.method === "none" && "This run does not down-sample. ",
        "Validation and test rows have no bar.",
      ),
      caseChart,
    ),
    settingsCard(first.settings),
  );

  const history = [];
  const drawProgress = onChange(async (generation) => {
    if (generation === 0) return;
    for (let cursor = String(history.length); cursor;) {
      const page = await get(`${path}/history`, { cursor });
      history.push(...page.items);
      cursor = page.next_cursor;
    }
    await drawErrors(errorChart, history);
    await drawSizes(sizeChart, history);
    const counts = await get(`${path}/cases`);
    const title = counts.file_rows ? "row in the file" : "row, from 0";
    await drawCases(caseChart, counts, counts.file_rows ?? counts.rows, title);
  });
  const refresh = poll(errors, async () => {
    const run = await get(path);
    const total = run.settings.gp.generations;
    const time = run.result ? `, ${figure(Number(run.result.seconds.toFixed(1)))} s` : "";
    controls.update(
      run,
      run.generation,
      total,
      `${count(run.generation)} of ${count(total)} generations${time}`,
    );
    failure.textContent = run.error?.detail ?? "";
    await model.update(run);
    await drawProgress(run.generation);
    return !ENDED.includes(run.status);
  });
}
