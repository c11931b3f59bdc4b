// A study, followed until it ends.

import { get, poll } from "./api.js";
import {
  card,
  count,
  el,
  errorLine,
  fill,
  heading,
  link,
  notice,
  onChange,
  quiet,
  row,
  table,
  update,
} from "./dom.js";
import { folded } from "./forms.js";
import { ENDED, jobControls } from "./job.js";
import { url } from "./paths.js";

const EXPORTS = [
  ["markdown", "Markdown", "tables", "md"],
  ["latex", "LaTeX", "tables", "tex"],
  ["summary_csv", "Medians as CSV", "summary", "csv"],
  ["pairs_csv", "Tests as CSV", "pairs", "csv"],
  ["runs_csv", "Runs as CSV", "runs", "csv"],
];

export async function studyPage(main, id) {
  const path = `/studies/${id}`;
  const first = await get(path, { tables: "false" });
  const errors = errorLine();
  const controls = jobControls("studies", id, () => refresh());
  const results = el("div", {}, card("", quiet("Loading…")));
  const [downloads, settings] = [row(), el("div")];
  fill(
    main,
    heading(first.name?.trim() || "Unnamed study"),
    quiet(
      `Repetitions: ${first.repetitions}. Seed ${first.seed}. `,
      "In each repetition, all methods meet the same data and split. ",
      `Id ${id}.`,
    ),
    controls.node,
    errors,
    results,
    card(
      "Report",
      row(
        link(`${path}/report`, "Read the report"),
        link("/ui/runs", "See its runs", { study_id: id }),
      ),
      quiet(
        "The report adds box plots, and maps of the cases included. Drawing them can take minutes.",
      ),
      downloads,
    ),
    card("", folded("Settings", settings)),
  );
  const show = onChange(async (ended) => {
    const found = await get(`/ui/views${path}`);
    update(
      results,
      ended ? cardsOf(found) : card("", quiet("No run has ended, so there are no results.")),
    );
    update(settings, gridOf(found.settings));
    const part = ended < first.n_runs ? `-${ended}-of-${first.n_runs}-runs` : "";
    const links = EXPORTS.map(([format, label, name, ending]) =>
      el(
        "a",
        { href: url(`${path}/export`, { format }), download: `${name}${part}.${ending}` },
        label,
      ),
    );
    update(downloads, "Download:", links);
  });
  const refresh = poll(errors, async () => {
    const study = await get(path, { tables: "false" });
    const ended = study.runs.succeeded + study.runs.failed;
    const done = `${count(ended)} of ${count(study.n_runs)} runs done`;
    controls.update(study, study.progress, 1, `${Math.floor(100 * study.progress)}%, ${done}`);
    await show(ended);
    return !ENDED.includes(study.status);
  });
}

function cardsOf({ verdict, caveats, verdicts, grids: [medians, tests] }) {
  return [
    el("div", {}, notice(caveats)),
    card(
      "Verdict",
      el("p", { className: "verdict" }, verdict),
      verdicts.rows.length > 1 && gridOf(verdicts),
    ),
    card("Median test error and cost", gridOf(medians)),
    tests && card("Significance tests", gridOf(tests)),
  ];
}

function gridOf({ caption, header, rows, n_text_columns }) {
  const cell = ({ text, is_best, notes }) => [
    is_best ? el("strong", {}, text) : text,
    ...notes.map((note) => el("small", {}, note)),
  ];
  const cells = rows.map((each) => each.map(cell));
  return el(
    "div",
    {},
    table(header, cells, "long wrapped stacked", n_text_columns),
    quiet(caption),
  );
}
