// A study, followed until it ends.

import { get, poll, url } from "./api.js";
import {
  card,
  count,
  el,
  errorLine,
  figure,
  fill,
  heading,
  link,
  onChange,
  quiet,
  row,
  table,
} from "./dom.js";
import { ENDED, jobControls } from "./job.js";

const EXPORTS = [
  ["runs_csv", "Runs as CSV", "runs.csv"],
  ["summary_csv", "Summary as CSV", "summary.csv"],
  ["markdown", "Markdown", "tables.md"],
  ["latex", "LaTeX", "tables.tex"],
];

export async function studyPage(main, id) {
  const path = `/studies/${id}`;
  const first = await get(path, { tables: "false" });
  const errors = errorLine();
  const controls = jobControls("studies", id, () => refresh());
  const results = el("div", {}, card("", quiet("Loading…")));
  const downloads = EXPORTS.map(([format, label, download]) =>
    el("a", { href: url(`${path}/export`, { format }), download }, label),
  );
  fill(
    main,
    heading(first.name || `Study ${id.slice(0, 8)}`),
    quiet(`Repetitions: ${first.repetitions}. Seed ${first.seed}.`),
    controls.node,
    errors,
    results,
    card(
      "Report",
      row(
        link(`${path}/report`, "Read the report"),
        link(url("/ui/runs", { study_id: id }), "See its runs"),
      ),
      quiet(
        "The report adds box plots, and maps of the cases included. Drawing them can take minutes.",
      ),
      row("Download:", downloads),
    ),
  );
  const show = onChange(async () => fill(results, cardsOf(await get(path))));
  const refresh = poll(errors, async () => {
    const study = await get(path, { tables: "false" });
    const ended = study.runs.succeeded + study.runs.failed;
    const failed = study.runs.failed ? `, ${count(study.runs.failed)} of them failed` : "";
    controls.update(
      study,
      ended,
      study.n_runs,
      `${count(ended)} of ${count(study.n_runs)} runs done${failed}`,
    );
    await show(ended);
    return !ENDED.includes(study.status);
  });
}

function cardsOf({ problems, methods, tables: { medians, comparisons, mean_ranks } }) {
  if (!medians.length) return card("", quiet("No run has ended, so there are no results."));
  const cell = (problem, method) => {
    const found = medians.find((each) => each.problem === problem && each.method === method);
    if (!found) return "–";
    const interval = el(
      "small",
      { className: "quiet" },
      ` (${figure(found.low)} to ${figure(found.high)})`,
    );
    return [figure(found.median), interval];
  };
  const rows = problems.map((problem) => [
    problem,
    ...methods.map((method) => cell(problem, method)),
  ]);
  const ranks = [
    "mean rank",
    ...methods.map((method) =>
      figure(Object.hasOwn(mean_ranks, method) ? mean_ranks[method] : null),
    ),
  ];
  const tests = comparisons.map(({ problem, method, rival, p, p_holm, effect }) => [
    problem,
    `${method} against ${rival}`,
    ...[p, p_holm, effect].map(figure),
  ]);
  return [
    card(
      "Median test MSE, with its 95% interval",
      table(["problem", ...methods], [...rows, ranks], "numbers long"),
    ),
    tests.length > 0 &&
      card(
        "Mann-Whitney U tests",
        table(["problem", "methods", "p", "Holm's p", "effect"], tests, "numbers long"),
        quiet("The effect is the chance that a run of the first method has the lower error."),
      ),
  ];
}
