// What a session has fed its GP system.

import { get, poll } from "./api.js";
import { chart, drawCases } from "./charts.js";
import {
  card,
  count,
  counted,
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
import { findingsView } from "./findings.js";
import { deleteButton } from "./job.js";

const MOST_LISTED = 100;

export async function sessionPage(main, id) {
  const path = `/sessions/${id}`;
  const { name, settings } = await get(path);
  const [errors, refusals] = [errorLine(), errorLine()];
  const [about, state] = [quiet(), el("span")];
  const findings = settings.method === "adaptive" ? findingsView() : null;
  const caseChart = chart("How often each case was included and excluded");
  const [cases, picked, excluded] = [el("div"), el("div"), el("div")];
  fill(
    main,
    heading(name || "Unnamed session"),
    about,
    row(state, deleteButton("sessions", id, refusals)),
    errors,
    refusals,
    findings?.cards,
    card("Cases included and excluded", cases),
    pair(card("Most often picked", picked), card("Most often excluded", excluded)),
    settingsCard(settings),
  );
  const show = onChange(async ([{ n_cases, population_size, next_refresh }, found]) => {
    const counts = await get(`${path}/cases`);
    const numbers = counts.included.map((_, index) => index + settings.index_base);
    const due =
      next_refresh && !findings
        ? ` Errors are next due at generation ${next_refresh.generation}.`
        : "";
    const members = population_size ? `a population of ${count(population_size)}, ` : "";
    about.textContent = `${counted(n_cases, "case")}, ${members}method ${settings.method}.`;
    state.textContent = `Generations served: ${count(counts.generations)}.${due}`;
    fill(picked, mostOften("included", counts, numbers));
    fill(excluded, mostOften("excluded", counts, numbers));
    fill(cases, counts.generations ? caseChart : quiet("No generation has been served yet."));
    await findings?.show(found, n_cases);
    if (counts.generations) await drawCases(caseChart, counts, numbers, "case");
  });
  poll(errors, async () => {
    await show([await get(path), findings && (await get(`${path}/findings`))]);
    return true;
  });
}

function mostOften(what, counts, numbers) {
  const times = counts[what];
  const all = [...times.keys()].filter((index) => times[index]);
  const rows = all
    .sort((one, other) => times[other] - times[one])
    .slice(0, MOST_LISTED)
    .map((index) => [numbers[index], counts.included[index], counts.excluded[index]]);
  if (!rows.length) return quiet(`No case has been ${what}.`);
  const cut = all.length > rows.length ? ` These are the first ${rows.length}.` : "";
  return [
    quiet(`Cases ${what} at least once: ${count(all.length)}.${cut}`),
    table(["case", "generations included", "generations excluded"], rows, "", 1),
  ];
}
