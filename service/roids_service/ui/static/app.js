// Shows the page that the path names.

import { errorLine, fill, heading, link } from "./dom.js";
import { fitPage } from "./fit.js";
import { datasetsPage, runsPage, sessionsPage, studiesPage } from "./lists.js";
import { newStudyPage } from "./new-study.js";
import { runPage } from "./run.js";
import { sessionPage } from "./session.js";
import { studyPage } from "./study.js";

const [section, id] = location.pathname.split("/").slice(2);
const home = section ? `/ui/${section}` : "/ui";
const lists = {
  runs: runsPage,
  sessions: sessionsPage,
  studies: studiesPage,
  datasets: datasetsPage,
};
const items = {
  runs: runPage,
  sessions: sessionPage,
  studies: id === "new" ? newStudyPage : studyPage,
};
const main = document.querySelector("main");

document.querySelector(`nav a[href="${home}"]`).setAttribute("aria-current", "page");
try {
  await ((id ? items : lists)[section] ?? fitPage)(main, id);
} catch (error) {
  const line = errorLine();
  line.textContent = error.message;
  const title = error.status === 404 ? "Not found" : "This page could not be loaded";
  fill(
    main,
    heading(title),
    line,
    error.status === 404 ? link(home, "Back to the list") : link("", "Try again"),
  );
}
