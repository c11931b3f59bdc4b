// Whether a noisy series of estimates is improving, in words.

import { count, figure } from "./dom.js";

const FEWEST_POINTS = 8;
const CLEAR = 3; // Standard errors.
// The least change that counts, as a share of the value. The loss on the trusted cases is that
// of subsets, which may lean to hard cases more at one time than at another.
const [LEAST_CHANGE, LEAST_TRUSTED_CHANGE] = [0.005, 0.5];

export function median(values) {
  const sorted = values.toSorted((one, other) => one - other);
  return sorted[(sorted.length - 1) >> 1] / 2 + sorted[sorted.length >> 1] / 2;
}

export function runningMedian(values) {
  const reach = values.length < FEWEST_POINTS ? 0 : Math.max(2, Math.round(values.length / 40));
  return values.map((_, at) => median(values.slice(Math.max(at - reach, 0), at + reach + 1)));
}

/** Mann and Kendall's statistic in standard errors. It is positive if the values tend to rise. */
function tendencyOf(values) {
  const n = values.length;
  let sum = 0;
  for (const [at, value] of values.entries())
    for (const later of values.slice(at + 1)) sum += Math.sign(later - value);
  return sum / Math.sqrt((n * (n - 1) * (2 * n + 5)) / 18);
}

/** `way` is 1 for a clear rise, -1 for a clear fall, and otherwise 0. */
function changeOf(values, least) {
  const trend = runningMedian(values);
  const [start, end] = [trend[0], trend.at(-1)];
  const [way, size] = [Math.sign(end - start), Math.abs(end - start)];
  // A run that gains all at its start has no steady tendency, but a step beyond its noise.
  // Early on, only the steps against the trend show that noise.
  const steps = values.slice(1).map((value, at) => value - values[at]);
  const setbacks = steps.slice(0, FEWEST_POINTS).map((step) => Math.max(-way * step, 0));
  const early = (2 * setbacks.reduce((sum, step) => sum + step, 0)) / setbacks.length;
  const noise = Math.max(early, median(steps.slice(steps.length >> 1).map(Math.abs)));
  const isClear =
    values.length >= FEWEST_POINTS &&
    size > least * Math.max(Math.abs(start), Math.abs(end)) &&
    (size > CLEAR * noise || way * tendencyOf(values) > CLEAR);
  return { way: isClear ? way : 0, span: `from ${figure(start, 3)} to ${figure(end, 3)}` };
}

/** `quantity` is "loss" or "score". */
export function verdictOf(points, quantity) {
  const values = points.map((point) => point.estimate);
  const subject = `The estimated ${quantity} on all cases`;
  const { span } = changeOf(values, LEAST_CHANGE);
  if (values.length < FEWEST_POINTS) {
    const so = values.length > 1 ? `went ${span}` : `is ${figure(values[0], 3)}`;
    return `${subject} ${so}. It is too early for a trend.`;
  }
  // Outliers can hide all progress. But excluding them is none, so this starts once they are found.
  const nWrong = points.at(-1).n_wrong ?? 0;
  const first = points.findLastIndex((point) => point.n_wrong < 0.9 * nWrong) + 1;
  const trusted = points.slice(first).map((point) => point.trusted_estimate);
  const since = `Since generation ${count(points[first].generation)}, the ${quantity} on the trusted cases`;
  return (
    clearVerdict(
      since,
      trusted.filter((value) => value != null),
      quantity,
      LEAST_TRUSTED_CHANGE,
    ) ??
    clearVerdict(subject, values, quantity, LEAST_CHANGE) ??
    `No clear change. ${subject} went ${span}, which may be noise.`
  );
}

function clearVerdict(subject, values, quantity, least) {
  const { way, span } = changeOf(values, least);
  if (!way) return null;
  const better = quantity === "score" ? 1 : -1;
  const moved = `${subject} has ${way > 0 ? "risen" : "fallen"} ${span}.`;
  if (way !== better) return `The run has got worse. ${moved}`;
  const late = values.slice(values.length >> 1);
  if (late.length < FEWEST_POINTS) return `The run has improved. ${moved}`;
  const lately = changeOf(late, least).way;
  if (lately === better) return `The run is improving. ${moved}`;
  const rest = lately ? "got worse again" : "shown no clear change";
  return `The run has improved. ${moved} In the second half of that time it has ${rest}.`;
}
