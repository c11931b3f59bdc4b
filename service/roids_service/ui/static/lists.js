// The lists of runs, sessions, studies and data sets, a page at a time.

import { get, poll, remove, url } from "./api.js";
import {
  badge,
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
  when,
} from "./dom.js";
import { action, field, select } from "./forms.js";
import { ENDED, isActive } from "./job.js";

const PAGE_SIZE = 50;
const asked = new URLSearchParams(location.search);

function listPage(main, { title, path, header, cells, empty, filters = {}, tools }) {
  const [errors, refusals] = [errorLine(), errorLine()];
  const body = card("", quiet("Loading…"));
  const cursor = asked.get("cursor");
  const here = (from) => url(location.pathname, { ...filters, cursor: from });
  const show = onChange(({ items, next_cursor }) =>
    fill(
      body,
      items.length
        ? table(
            header,
            items.map((item) => cells(item, refusals, reload)),
            "long",
          )
        : el("p", {}, empty),
      (cursor || next_cursor) &&
        row(cursor && link(here(null), "Newest"), next_cursor && link(here(next_cursor), "Older")),
    ),
  );
  fill(main, heading(title), tools, errors, refusals, body);
  const reload = poll(errors, async () => {
    const page = await get(path, { ...filters, cursor, limit: PAGE_SIZE });
    await show(page);
    return page.items.some(isActive);
  });
}

const named = (section, item, name) =>
  link(`/ui/${section}/${item.id}`, name || item.id.slice(0, 8));

export function runsPage(main) {
  const filters = { status: asked.get("status"), study_id: asked.get("study_id") };
  const statuses = ["queued", "running", "paused", ...ENDED];
  const status = select([["", "any"], ...statuses.map((name) => [name, name])]);
  status.value = filters.status ?? "";
  const onsubmit = (event) => {
    event.preventDefault();
    location.assign(url(location.pathname, { ...filters, status: status.value }));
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
    header: ["run", "status", "generation", "size", "test MSE", "created"],
    cells: (run) => [
      named("runs", run, [...new Set([run.problem, run.name])].filter(Boolean).join(", ")),
      badge(run.status),
      `${run.generation} of ${run.settings.gp.generations}`,
      run.result?.size ?? "–",
      figure(run.result?.test_mse),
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
    empty:
      "No sessions yet. Your own GP system opens one with POST /sessions, and what it is fed shows here.",
  });

export const studiesPage = (main) =>
  listPage(main, {
    title: "Studies",
    path: "/studies",
    tools: row(link("/ui/studies/new", "Start a study")),
    header: ["study", "status", "problems", "methods", "runs", "created"],
    cells: (study) => [
      named("studies", study, study.name),
      badge(study.status),
      study.problems.join(", "),
      study.methods.join(", "),
      count(study.n_runs),
      when(study.created_at),
    ],
    empty: "No studies yet. A study compares down-sampling methods over many runs.",
  });

export const datasetsPage = (main) =>
  listPage(main, {
    title: "Data sets",
    path: "/datasets",
    header: ["file", "target", "rows", "features", "uploaded", "action"],
    cells: (dataset, errors, reload) => [
      dataset.name,
      dataset.target,
      count(dataset.n_rows),
      dataset.features.length,
      when(dataset.created_at),
      action("Delete", errors, async () => {
        if (!confirm(`Delete ${dataset.name}? Its runs keep their own copy.`)) return;
        await remove(`/datasets/${dataset.id}`);
        await reload();
      }),
    ],
    empty: ["No data sets yet. ", link("/ui", "Fit a table"), " to upload one."],
  });
