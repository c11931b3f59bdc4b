// A session's page: whether its run is improving, and what it knows of the cases.

import { get, poll } from "./api.js";
import {
  card,
  count,
  counted,
  el,
  errorLine,
  fill,
  heading,
  notice,
  onChange,
  quiet,
  row,
  settingsCard,
  update,
} from "./dom.js";
import { csv, save } from "./exports.js";
import { findingsView, hardCases, outlierWarning } from "./findings.js";
import { deleteButton } from "./job.js";
import { historyOf, progressView } from "./progress.js";

export async function sessionPage(main, id) {
  const path = `/sessions/${id}`;
  const { name, settings } = await get(path);
  const [errors, refusals] = [errorLine(), errorLine()];
  const [about, reach, warnings] = [quiet(), el("span"), el("div", { role: "status" })];
  const views = [progressView(settings), findingsView()];
  let state;
  const download = (label, file, rowsOf) =>
    el("button", { onclick: () => state && save(file, csv(rowsOf(state))) }, label);
  fill(
    main,
    heading(name?.trim() || "Unnamed session"),
    about,
    row(reach, deleteButton("sessions", id, refusals)),
    errors,
    refusals,
    warnings,
    views.flatMap((view) => view.cards),
    card(
      "Downloads",
      row(
        download("The history as CSV", "history.csv", historyRows),
        download("The cases as CSV", "cases.csv", caseRows),
      ),
      quiet("The cases' file says of each how often it was picked, and if it is excluded or hard."),
    ),
    settingsCard(settings),
  );
  const show = onChange(async ([info]) => {
    const overview = await get(`/ui/views${path}`);
    state = { info, findings: overview.findings, overview };
    const members = info.population_size ? `a population of ${count(info.population_size)}, ` : "";
    about.textContent = `${counted(info.n_cases, "case")}, ${members}method ${settings.method}. Id ${id}.`;
    reach.textContent = reachOf(state);
    update(warnings, notice([...outlierWarning(state), ...state.overview.warnings]));
    for (const view of views) await view.show(state);
  });
  // The findings are cheap to ask for, and show when the overview has changed.
  poll(errors, async () => {
    await show([await get(path), await get(`${path}/findings`)]);
    return true;
  });
}

/** A client fetches subsets ahead, so only a tell or a refresh shows how far its run has come. */
function reachOf({ info, overview: { told_up_to, parents } }) {
  if (told_up_to != null) return `Told up to generation ${count(told_up_to)}.`;
  if (info.latest_generation == null) return "No subset has been asked for yet.";
  const reached = parents.length
    ? `Errors last came at generation ${count(parents.at(-1)[0])}. `
    : "";
  return `${reached}Subsets are drawn up to generation ${count(info.latest_generation)}, which may be ahead of the run.`;
}

function historyRows(state) {
  const names = ["generation", "evaluations", "cost", "estimate", "trusted_estimate", "size"];
  names.push("reliability", "n_wrong", "n_hard");
  return [names, ...historyOf(state).map((point) => names.map((name) => point[name]))];
}

function caseRows(state) {
  const { counts, losses } = state.overview;
  const wrong = new Set(state.findings.wrong);
  const ranks = new Map(hardCases(state).map((number, place) => [number, place + 1]));
  const header = ["case", "generations_included", "generations_excluded", "excluded", "hard_rank"];
  const rows = counts.included.map((included, index) => {
    const number = index + state.info.settings.index_base;
    const own = [
      number,
      included,
      counts.excluded[index],
      Number(wrong.has(number)),
      ranks.get(number),
    ];
    return losses.length ? [...own, losses[index]] : own;
  });
  return [losses.length ? [...header, "parents_median"] : header, ...rows];
}
