// The lists of runs, sessions, studies and data sets, a page at a time.

import { get, poll, remove } from "./api.js";
import {
  badge,
  card,
  count,
  el,
  errorLine,
  fill,
  heading,
  link,
  onChange,
  quiet,
  row,
  table,
  when,
} from "./dom.js";
import { action, field, select } from "./forms.js";
import { ENDED, generationsOf } from "./job.js";
import { asked, go, here, url } from "./paths.js";

const PAGE_SIZE = 50;

function listPage(main, { title, path, header, cells, empty, filters = {}, tools }) {
  const errors = errorLine();
  const body = card("", quiet("Loading…"));
  const cursor = asked.get("cursor");
  const page = (text, from) => link(here, text, { ...filters, cursor: from });
  const show = onChange(({ items, next_cursor }) =>
    fill(
      body,
      items.length
        ? table(
            header,
            items.map((item) => cells(item, reload)),
            "long",
          )
        : el("p", {}, empty),
      (cursor || next_cursor) &&
        row(cursor && page("Newest"), next_cursor && page("Older", next_cursor)),
    ),
  );
  fill(main, heading(title), tools, errors, body);
  const reload = poll(errors, async () => {
    await show(await get(path, { ...filters, cursor, limit: PAGE_SIZE }));
    return true;
  });
}

const named = (section, item, name) => link(`/ui/${section}/${item.id}`, name || "Unnamed");

export function runsPage(main) {
  const filters = { status: asked.get("status"), study_id: asked.get("study_id") };
  const statuses = ["queued", "running", "paused", ...ENDED];
  const status = select([["", "any"], ...statuses.map((name) => [name, name])]);
  status.value = filters.status ?? "";
  const onsubmit = (event) => {
    event.preventDefault();
    go(here, { ...filters, status: status.value });
  };
  listPage(main, {
    title: filters.study_id ? "A study's runs" : "Runs",
    path: "/runs",
    filters,
    tools: el(
      "form",
      { className: "row filter", onsubmit },
      field("Status", status),
      el("button", {}, "Filter"),
    ),
    // Errors are left to a run's page, since one bad test row can rule them.
    header: ["run", "target", "status", "generations", "nodes", "suspect rows", "created"],
    cells: (run) => [
      named("runs", run, [...new Set([run.problem, run.name])].filter(Boolean).join(", ")),
      run.target ?? "–",
      badge(run),
      generationsOf(run),
      run.result?.size ?? "–",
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
    path: "/sessions",
    header: ["session", "method", "cases", "latest generation", "created"],
    cells: (session) => [
      named("sessions", session, session.name),
      session.settings.method,
      count(session.n_cases),
      session.latest_generation ?? "–",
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
    path: "/studies",
    tools: row(link("/ui/studies/new", "Start a study")),
    header: ["study", "status", "problems", "methods", "runs done", "created"],
    cells: (study) => [
      named("studies", study, study.name),
      badge(study),
      study.problems.join(", "),
      study.methods.join(", "),
      `${count(study.runs.succeeded + study.runs.failed)} of ${count(study.n_runs)}`,
      when(study.created_at),
    ],
    empty: "No studies yet. A study compares down-sampling methods over many runs.",
  });

export const datasetsPage = (main) =>
  listPage(main, {
    title: "Data sets",
    path: "/datasets",
    tools: row(link("/ui/datasets/new", "Upload a data set")),
    header: ["name", "target", "from", "rows", "uploaded", "action"],
    cells: (dataset, reload) => [
      dataset.name,
      dataset.target,
      el("span", { title: dataset.features.join(", ") }, dataset.features.join(", ")),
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
