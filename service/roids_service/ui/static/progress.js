// Whether a session's run is improving: its estimated loss against its cost, and its subsets.

import { chart, drawEstimate, drawOverRun } from "./charts.js";
import { card, count, counted, el, figure, pair, quiet, update } from "./dom.js";
import { median, runningMedian, verdictOf } from "./trend.js";

export function progressView(settings) {
  const [summary, notes] = [el("div"), el("div")];
  const quantity = settings.direction === "maximize" ? "score" : "loss";
  const estimate = chart(`The estimated ${quantity} on all cases against the cost`);
  const sizes = chart("The subset's size over the run");
  const reliabilities = chart("The subset's reliability over the run");
  const sizeCard = card("Subset size", quiet("The cases that a generation was scored on."), sizes);
  const reliabilityCard = card(
    "Reliability",
    quiet("How well a subset ranked the members: 0 is by luck alone, and 1 as all cases would."),
    reliabilities,
  );
  estimate.hidden = sizeCard.hidden = reliabilityCard.hidden = true;
  update(summary, quiet("Loading…"));
  return {
    cards: [card("Is it helping?", summary, estimate, notes), pair(sizeCard, reliabilityCard)],
    async show(state) {
      const all = historyOf(state);
      const points = all.filter((point) => point.estimate != null);
      const trend = runningMedian(points.map((point) => point.estimate));
      const verdict = points.length ? verdictOf(points, quantity) : absenceOf(state);
      update(
        summary,
        el("p", { className: "verdict" }, verdict),
        el("div", { className: "tiles" }, tilesOf(state, all, trend, quantity)),
      );
      update(notes, points.length > 0 && quiet(caveatsOf(state)));
      estimate.hidden = !points.length;
      sizeCard.hidden = !all.some((point) => point.size);
      reliabilityCard.hidden = !all.some((point) => point.reliability != null);
      const cost = state.overview.counts.costs && !isOfParents(state) ? "cost" : "evaluations";
      if (points.length) await drawEstimate(estimate, points, trend, cost, `mean ${quantity}`);
      if (!sizeCard.hidden) await drawOverRun(sizes, all, "size", "cases", { rangemode: "tozero" });
      if (!reliabilityCard.hidden)
        await drawOverRun(reliabilities, all, "reliability", "reliability", { range: [0, 1.03] });
    },
  };
}

const isOfParents = ({ overview }) => overview.parents.length > 0;

/** In the paper's loop nothing is told. Its parents stand for the population, whose cost follows. */
export function historyOf({ info, findings, overview: { parents, counts, trusted } }) {
  const picks = counts.included.reduce((sum, times) => sum + times);
  const size = Math.round(picks / (counts.generations || 1));
  const ofParents = parents.map(([generation, measured, estimate]) => {
    const cost = measured + (generation - info.first_generation) * info.population_size * size;
    return { generation, evaluations: cost, cost, estimate, size };
  });
  return (parents.length ? ofParents : findings.history).map((point) => ({
    ...point,
    trusted_estimate: findings.wrong.length ? trusted[point.generation] : null,
  }));
}

function absenceOf({ findings }) {
  if (findings.history.length && !findings.history.some((point) => point.size))
    return "There is no estimate, since these generations were told to an earlier release.";
  return findings.evaluations
    ? "There is no estimate, since no member has a usable result."
    : "No generation has been told yet. Once your loop calls tell, this shows whether the run is improving.";
}

function tilesOf(state, history, trend, quantity) {
  const { evaluations, measured, saved, cost } = state.findings;
  const tile = (value, label, note) =>
    el("div", {}, el("strong", {}, value), label, note && el("small", {}, note));
  const percent = (share) => `${figure(100 * share, 2)}%`;
  const size = history.findLast((point) => point.size)?.size;
  const known = (key) => history.map((point) => point[key]).filter((value) => value != null);
  const [trusted, reliabilities] = [
    runningMedian(known("trusted_estimate")).at(-1),
    known("reliability"),
  ];
  const made = isOfParents(state) ? history.at(-1).evaluations : evaluations;
  return [
    trend.length > 0 && tile(figure(trend.at(-1), 3), `${quantity} on all cases`, "estimated"),
    trusted != null && tile(figure(trusted, 3), "on the trusted cases", "those not excluded"),
    made > 0 &&
      tile(
        count(made),
        "evaluations",
        measured > 0 && `${count(measured)} asked for by the session`,
      ),
    state.overview.counts.costs && cost > 0 && tile(figure(cost), "cost", "in your units"),
    saved > 0 &&
      tile(
        percent(evaluations / (evaluations + saved)),
        "of a run on all cases",
        `which would take ${count(evaluations + saved)}`,
      ),
    size && tile(count(size), "cases in the subset", `of ${counted(state.info.n_cases, "case")}`),
    reliabilities.length > 0 &&
      tile(median(reliabilities.slice(-5)).toFixed(2), "reliability", "lately, from 0 to 1"),
  ];
}

function caveatsOf(state) {
  const { method, outlier_rate } = state.info.settings;
  const isInformed = method === "ids" || (method === "roids" && outlier_rate !== "auto");
  return [
    isOfParents(state)
      ? "Nothing is told, so a point is the mean of the few parents that were measured on all cases. The evaluations assume that the whole population met each subset. "
      : "A point is the mean of a generation's members, without failed or wild ones. An evaluation is of one member on one case. ",
    isInformed &&
      !isOfParents(state) &&
      "This method picks extreme cases, so the estimate is worse than the truth. ",
    state.findings.wrong.length > 0 &&
      "Wrong cases put a floor under the estimate on all cases, so the trusted cases have a line of their own. ",
    "To see what a method gains, run your loop with another, and compare the two at equal cost.",
  ];
}
