// What a session knows of its cases: which it excludes, which are hard, and which it picks most.

import { chart, drawCases } from "./charts.js";
import { card, count, counted, el, figure, pair, quiet, table, update } from "./dom.js";

const [MOST_LISTED, MOST_ROWS, MOST_PICKED] = [200, 100, 30];

export function findingsView() {
  const [excluded, hard, often] = [el("div"), el("div"), el("div")];
  const bars = chart("How often each case was included and excluded");
  const barCard = card("Cases included and excluded", bars);
  barCard.hidden = true;
  return {
    cards: [pair(card("Excluded cases", excluded), card("Hard cases", hard)), barCard, often],
    async show(state) {
      const { counts } = state.overview;
      const numbers = counts.included.map((_, index) => index + state.info.settings.index_base);
      update(excluded, excludedOf(state));
      update(hard, hardOf(state));
      update(
        often,
        counts.generations > 0 &&
          pair(
            card("Most often picked", mostOften("included", state, numbers)),
            counts.excluded.some(Boolean) &&
              card("Most often excluded", mostOften("excluded", state, numbers)),
          ),
      );
      barCard.hidden = !counts.generations;
      if (counts.generations) await drawCases(bars, counts, numbers, "case");
    },
  };
}

/** `adaptive` names its own. For `ids` and `roids` they are those over twice the mean loss. */
export function hardCases({ info: { settings }, findings, overview: { losses } }) {
  if (!losses.length) return findings.hard;
  const wrong = new Set(findings.wrong);
  const sign = settings.direction === "maximize" ? -1 : 1;
  const kept = losses
    .map((loss, index) => [index + settings.index_base, loss == null ? null : sign * loss])
    .filter(([number, loss]) => loss != null && !wrong.has(number));
  const least = kept.reduce((low, [, loss]) => Math.min(low, loss), 0); // Scores count from the best.
  const mean = kept.reduce((sum, [, loss]) => sum + (loss - least) / kept.length, 0);
  return kept
    .filter(([, loss]) => loss - least > 2 * mean)
    .sort((one, other) => other[1] - one[1])
    .map(([number]) => number);
}

/** A warning, if cases with extreme errors are picked far more often than the others. */
export function outlierWarning({ info: { settings }, findings, overview: { counts, extreme } }) {
  const wrong = new Set(findings.wrong);
  const kept = new Set(extreme.filter((index) => !wrong.has(index + settings.index_base)));
  const { included } = counts;
  const picks = [...kept].reduce((sum, index) => sum + included[index], 0);
  const share = picks / included.reduce((sum, times) => sum + times);
  if (picks < 10 || share < (2 * kept.size) / included.length) return [];
  const top = byFrequency(included).slice(0, MOST_PICKED);
  const percent = (value) => `${figure(100 * value, 2)}%`;
  const remedy = settings.method === "roids" ? "raise outlier_rate, or use" : "use";
  return [
    `The subsets favour cases that may be outliers. ${top.filter((index) => kept.has(index)).length} of the ` +
      `${top.length} most picked cases have extreme errors. Such cases are ` +
      `${percent(kept.size / included.length)} of all, but ${percent(share)} of the picks. ` +
      `Check them in your data. If they are wrong, ${remedy} the method adaptive.`,
  ];
}

/** Why the session does not look for wrong cases, or nothing if it does. */
function whyUnchecked({ info: { settings }, findings, overview }) {
  const { method, outlier_rate, direction } = settings;
  if (method === "rds" || method === "ids") return `The method ${method} excludes none.`;
  if (outlier_rate === 0) return "The setting outlier_rate is 0.";
  if (method === "roids" && outlier_rate !== "auto") return;
  if (overview.are_passes && findings.examined && !findings.wrong.length)
    return "With passes and failures, a wrong case looks just like a hard one.";
  if (method !== "adaptive") return;
  if (direction === "maximize") return "Scores have no outliers to find.";
  if (overview.counts.costs === "values")
    return "The values are costs, and a slow case is no mistake.";
  if (overview.n_members === 1 && !findings.measured)
    return "That takes several members in one tell.";
}

function whyUnexamined({ info: { settings }, findings, overview }) {
  if (settings.method === "rds") return "The method rds keeps nothing about single cases.";
  if (overview.losses.length) return "Cases were added, and it waits for errors on all of them.";
  if (overview.told_up_to == null || !findings.history.some((point) => point.estimate != null))
    return "No case has been examined yet.";
  return settings.method === "adaptive"
    ? "No case has been examined. That takes each member's value on each case, and not only its fitness."
    : "No case has been examined. That takes a function measure in the call of tell.";
}

function excludedOf(state) {
  const reason = whyUnchecked(state);
  if (reason) return el("p", {}, "Cases are not checked for being wrong. ", reason);
  const rate = state.info.settings.outlier_rate;
  const meaning =
    state.info.settings.method === "roids" && rate !== "auto"
      ? `The ${figure(100 * rate)}% with the worst errors are kept out of subsets, as outlier_rate says, whether or not they are wrong.`
      : "A case is excluded if its error is far beyond the others', as a wrong label's would be. Check these in your data before you delete them.";
  return caseList(state, state.findings.wrong, meaning);
}

function hardOf(state) {
  const whose = state.overview.losses.length ? "The latest parents'" : "The good members'";
  const isScore = state.info.settings.direction === "maximize";
  const what = isScore ? "shortfall from the best score" : "error";
  const meaning = `${whose} ${what} on these is over twice the mean. The hardest come first.`;
  return caseList(state, hardCases(state), meaning);
}

function caseList(state, cases, meaning) {
  const { examined } = state.findings;
  if (!examined) return el("p", {}, whyUnexamined(state));
  const unknown = state.info.n_cases - examined;
  const among = `${count(cases.length)}, of the ${counted(examined, "case")} that it has examined.`;
  return [
    el(
      "p",
      {},
      el("strong", {}, among),
      unknown > 0 && ` Nothing is known of the other ${count(unknown)}.`,
      cases.length > MOST_LISTED && ` The first ${MOST_LISTED} are listed.`,
    ),
    quiet(meaning),
    cases.length > 0 &&
      el("p", { className: "cases", tabIndex: 0 }, cases.slice(0, MOST_LISTED).join(", ")),
  ];
}

const byFrequency = (times) =>
  [...times.keys()].filter((index) => times[index]).sort((one, other) => times[other] - times[one]);

function mostOften(what, { info, overview: { counts, losses, extreme } }, numbers) {
  const [all, isExtreme] = [byFrequency(counts[what]), new Set(extreme)];
  const lossOf = (index) =>
    isExtreme.has(index)
      ? el("span", { className: "problem" }, `extreme: ${figure(losses[index], 3)}`)
      : figure(losses[index], 3);
  const rows = all
    .slice(0, MOST_ROWS)
    .map((at) => [numbers[at], count(counts[what][at]), ...(losses.length ? [lossOf(at)] : [])]);
  const quantity = info.settings.direction === "maximize" ? "score" : "loss";
  const header = ["case", "generations", ...(losses.length ? [`parents' ${quantity}`] : [])];
  const cut = all.length > rows.length ? ` These are the first ${rows.length}.` : "";
  return [
    quiet(`Cases ${what} at least once: ${count(all.length)}.${cut}`),
    table(header, rows, "", 1),
  ];
}
