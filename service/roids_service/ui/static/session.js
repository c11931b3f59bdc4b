// What a session has fed its GP system.

import { get, poll } from "./api.js";
import { chart, drawCases } from "./charts.js";
import {
  card,
  count,
  el,
  errorLine,
  fill,
  heading,
  onChange,
  pair,
  quiet,
  row,
  settingsCard,
  table,
} from "./dom.js";
import { deleteButton } from "./job.js";

const MOST_LISTED = 100;

export async function sessionPage(main, id) {
  const path = `/sessions/${id}`;
  const { name, settings, n_cases, population_size } = await get(path);
  const [errors, refusals] = [errorLine(), errorLine()];
  const state = el("span");
  const cases = el("div");
  const caseChart = chart("How often each case was included and excluded");
  const [picked, excluded] = [el("div"), el("div")];
  fill(
    main,
    heading(name || `Session ${id.slice(0, 8)}`),
    quiet(
      `${count(n_cases)} cases, a population of ${count(population_size)}, method ${settings.method}.`,
    ),
    row(state, deleteButton("sessions", id, refusals)),
    errors,
    refusals,
    card("Cases included and excluded", cases),
    pair(card("Most often picked", picked), card("Most often excluded", excluded)),
    settingsCard(settings),
  );
  const numbers = Array.from({ length: n_cases }, (_, index) => index + settings.index_base);
  const show = onChange(async ({ next_refresh }) => {
    const counts = await get(`${path}/cases`);
    const due = next_refresh
      ? ` Errors are next due at generation ${next_refresh.generation}.`
      : "";
    state.textContent = `Generations served: ${count(counts.generations)}.${due}`;
    fill(picked, mostOften("included", counts, numbers));
    fill(excluded, mostOften("excluded", counts, numbers));
    fill(cases, counts.generations ? caseChart : quiet("No generation has been served yet."));
    if (counts.generations) await drawCases(caseChart, counts, numbers, "case");
  });
  poll(errors, async () => {
    await show(await get(path));
    return true;
  });
}

function mostOften(what, counts, numbers) {
  const times = counts[what];
  const rows = [...times.keys()]
    .filter((index) => times[index])
    .sort((one, other) => times[other] - times[one])
    .slice(0, MOST_LISTED)
    .map((index) => [numbers[index], counts.included[index], counts.excluded[index]]);
  if (!rows.length) return quiet(`No case has been ${what}.`);
  return table(["case", "generations included", "generations excluded"], rows, "", 1);
}
