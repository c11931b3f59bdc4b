// The lists of runs, sessions, studies and data sets, a page at a time.

import { get, poll, remove } from "./api.js";
import {
  badge,
  card,
  count,
  counted,
  el,
  errorLine,
  fill,
  heading,
  link,
  onChange,
  quiet,
  row,
  some,
  table,
  update,
  when,
} from "./dom.js";
import { withSheet } from "./file-field.js";
import { action, field, select } from "./forms.js";
import { ENDED, generationsOf } from "./job.js";
import { asked, go, here, url } from "./paths.js";

const PAGE_SIZE = 50;

/** `cells` gives a row's cells, to the first of which the item's id is added. */
function listPage(main, { title, kind, header, cells, empty, filters = {}, controls, tools }) {
  const errors = errorLine();
  const [summary, list, pages] = [
    el("p", { className: "quiet" }, "Loading…"),
    el("div"),
    el("div"),
  ];
  const cursor = asked.get("cursor");
  const query = { ...filters, search: asked.get("search") };
  const search = el("input", {
    type: "search",
    name: "search",
    maxLength: 256,
    value: query.search,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    go(here, { ...query, ...Object.fromEntries(new FormData(event.target)) });
  };
  const page = (text, from) => link(here, text, { ...query, cursor: from });
  const show = onChange(({ items, total, n_newer, next_cursor, datasets }) => {
    const rows = items.map((item) => {
      const [name, ...rest] = cells(item, { reload, datasets });
      const id = el("small", { title: item.id }, item.id.slice(0, 8));
      return Object.assign([[name, id], ...rest], { key: item.id });
    });
    const part =
      items.length < total && `${count(n_newer + 1)} to ${count(n_newer + items.length)} of `;
    update(
      summary,
      items.length > 0 && [part || "", count(total), query.search ? " found" : " in all"],
    );
    const none = cursor
      ? "There are no older ones."
      : query.search
        ? `Nothing matches “${query.search}”.`
        : empty;
    update(list, items.length ? table(header, rows, "long wrapped stacked") : el("p", {}, none));
    update(
      pages,
      (cursor || next_cursor) &&
        row(cursor && page("Newest"), next_cursor && page("Older", next_cursor)),
    );
  });
  const form = el(
    "form",
    { className: "row filter", role: "search", onsubmit },
    field("Search", search),
    controls,
    el("button", {}, "Filter"),
    tools,
  );
  fill(main, heading(title), form, errors, card("", summary, list, pages));
  const reload = poll(errors, async () => {
    await show(await get(`/ui/views/lists/${kind}`, { ...query, cursor, limit: PAGE_SIZE }));
    return true;
  });
}

const named = (section, item, name) => link(`/ui/${section}/${item.id}`, name?.trim() || "Unnamed");

export function runsPage(main) {
  const filters = { status: asked.get("status"), study_id: asked.get("study_id") };
  const statuses = ["queued", "running", "paused", ...ENDED].map((name) => [name, name]);
  const status = select([["", "any"], ...statuses], { name: "status" });
  status.value = filters.status ?? "";
  listPage(main, {
    title: filters.study_id ? "A study's runs" : "Runs",
    kind: "runs",
    filters,
    controls: field("Status", status),
    tools:
      filters.study_id &&
      link(`/ui/studies/${encodeURIComponent(filters.study_id)}`, "See the study"),
    // Errors are left to a run's page, since one bad test row can rule them.
    header: ["run", "data", "model", "status", "generations", "suspect rows", "created"],
    cells: (run, { datasets }) => [
      named("runs", run, run.name || run.problem),
      [
        run.problem ??
          (run.dataset_id ? (datasets[run.dataset_id] ?? "a deleted data set") : "arrays"),
        run.target && el("small", {}, `target ${run.target}`),
      ],
      [
        run.settings.gp.formula
          ? el("code", {}, run.settings.gp.formula)
          : `${run.settings.preset} search`,
        run.result && el("small", {}, counted(run.result.size, "node")),
      ],
      badge(run),
      generationsOf(run),
      run.result ? count(run.result.n_outliers) : "–",
      when(run.created_at),
    ],
    empty: filters.status
      ? `No run is ${filters.status}.`
      : ["No runs yet. ", link("/ui", "Fit a table"), " to start one."],
  });
}

export const sessionsPage = (main) =>
  listPage(main, {
    title: "Sessions",
    kind: "sessions",
    header: ["session", "method", "cases", "drawn up to", "created"],
    cells: (session) => [
      named("sessions", session, session.name),
      session.settings.method,
      count(session.n_cases),
      session.latest_generation == null ? "–" : `generation ${count(session.latest_generation)}`,
      when(session.created_at),
    ],
    empty: [
      "No sessions yet. A session picks each generation's training cases for an evolutionary system of your own, and shows here which cases look wrong. To open one from Python:",
      el(
        "code",
        { className: "block" },
        `from roids_client import Client\n\nsession = Client("${location.origin}${url("")}").sessions.create(n_cases=1000, name="first try")\ncases = session.cases(0)`,
      ),
      "The README leads to a tutorial with the whole loop. Other languages use ",
      link("/docs", "the HTTP API"),
      ".",
    ],
  });

export const studiesPage = (main) =>
  listPage(main, {
    title: "Studies",
    kind: "studies",
    tools: link("/ui/studies/new", "Start a study"),
    header: ["study", "status", "problems", "methods", "runs done", "created"],
    cells: (study) => [
      named("studies", study, study.name),
      badge(study),
      some(study.problems),
      some(study.methods),
      `${count(study.runs.succeeded + study.runs.failed)} of ${count(study.n_runs)}`,
      when(study.created_at),
    ],
    empty: "No studies yet. A study compares down-sampling methods over many runs.",
  });

export const datasetsPage = (main) =>
  listPage(main, {
    title: "Data sets",
    kind: "datasets",
    tools: link("/ui/datasets/new", "Upload a data set"),
    header: ["name", "target", "from", "rows", "uploaded", "action"],
    cells: (dataset, { reload }) => [
      withSheet(dataset),
      dataset.target,
      some(dataset.features),
      count(dataset.n_rows),
      when(dataset.created_at),
      datasetDeletion(dataset, reload),
    ],
    empty: "No data sets yet. Fitting a table keeps it here too.",
  });

/** A refusal stands beside the button, with links to what needs the data set. */
function datasetDeletion({ id, name }, reload) {
  const errors = errorLine();
  const button = action("Delete", errors, async () => {
    if (!confirm(`Delete ${name}? Its runs keep their own copy.`)) return;
    try {
      await remove(`/datasets/${id}`);
      await reload();
    } catch (error) {
      if (error.code !== "dataset_in_use") throw error;
      const jobs = await get(`/ui/views/datasets/${id}/jobs`);
      const links = jobs.flatMap((job) => [named(job.section, job, job.name), ", "]).slice(0, -1);
      fill(errors, "It is needed by ", links, ". Let that end, or cancel it.");
      errors.scrollIntoView({ block: "nearest" });
    }
  });
  return [button, errors];
}
