// What the pages of runs and studies share: a status, progress, and buttons to steer.

import { post, remove } from "./api.js";
import { badge, count, el, errorLine, fill, onChange, row } from "./dom.js";
import { action } from "./forms.js";
import { go } from "./paths.js";

export const ENDED = ["succeeded", "failed", "cancelled"];

/** A search may stop before its planned generations, or go on past them for a set time. */
export function generationsOf({ status, generation, settings: { gp } }) {
  const isPlanned = !ENDED.includes(status) && generation <= gp.generations && !gp.max_evaluations;
  return count(generation) + (isPlanned ? ` of up to ${count(gp.generations)}` : "");
}

export function deleteButton(section, id, errors) {
  return action("Delete", errors, async () => {
    if (!confirm("Delete this for good?")) return;
    await remove(`/${section}/${id}`);
    await go(`/ui/${section}`);
  });
}

/** `refresh` is called after each command. */
export function jobControls(section, id, refresh, ...buttons) {
  const errors = errorLine();
  const status = el("span", { role: "status" });
  const showStatus = onChange((state) => fill(status, badge(state)));
  const progress = el("progress", { "aria-label": "Progress" });
  const words = el("span", { className: "quiet" });
  const command = async (name) => {
    show(await post(`/${section}/${id}/${name}`));
    refresh();
  };
  const pause = action("Pause", errors, () => command(pause.textContent.toLowerCase()));
  const cancel = action("Cancel", errors, async () => {
    if (confirm("End it for good? What it has found so far is kept.")) await command("cancel");
  });
  const forget = deleteButton(section, id, errors);

  function show(job) {
    const hasEnded = ENDED.includes(job.status);
    showStatus({ status: job.status, runs: { failed: job.runs?.failed } });
    pause.textContent = job.status === "paused" ? "Resume" : "Pause";
    pause.hidden = cancel.hidden = progress.hidden = hasEnded;
    forget.hidden = !hasEnded || Boolean(job.study_id);
  }
  return {
    node: el("div", {}, row(status, progress, words, pause, cancel, buttons, forget), errors),
    update(job, value, max, text) {
      show(job);
      Object.assign(progress, { max, value });
      words.textContent = text;
    },
  };
}
