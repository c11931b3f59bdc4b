// Shows the page that the path names.

import { el, errorLine, fill, heading, link } from "./dom.js";
import { fitPage, uploadPage } from "./fit.js";
import { datasetsPage, runsPage, sessionsPage, studiesPage } from "./lists.js";
import { newStudyPage } from "./new-study.js";
import { here, url } from "./paths.js";
import { runPage } from "./run.js";
import { sessionPage } from "./session.js";
import { studyPage } from "./study.js";

const [section, id] = here.split("/").slice(2);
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
  datasets: uploadPage,
};
const main = document.querySelector("main");

document.querySelector(`nav a[href="${url(home)}"]`).setAttribute("aria-current", "page");
// Back may bring the page as it was left, with things that are gone. A form keeps what was entered.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted || !section || id === "new") return;
  fill(main);
  location.reload();
});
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
    error.status === 404 ? link(home, "Back to the list") : el("a", { href: "" }, "Try again"),
  );
}
