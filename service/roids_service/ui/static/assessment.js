// How good a formula is: its errors beside a baseline's, its constants, and the rows it fits worst.

import { card, count, el, figure, quiet, row, table } from "./dom.js";
import { url } from "./paths.js";

const FIGURES = {
  r2: [
    "R²",
    "the share of the variance that is explained; 1 is perfect, and 0 is no better than the mean",
  ],
  median: [
    "typical error",
    "the median distance between prediction and value, in the target's units, which outliers hardly move",
  ],
  mse: ["MSE", "the mean squared error, which a few outliers can rule"],
  auc: [
    "AUC",
    "the chance that a yes row gets a higher probability than a no row; 0.5 is guessing",
  ],
  log_loss: ["log-loss", "how far the probabilities are off; lower is better"],
};
const PARTS = {
  training: "The formula was fitted to the training rows.",
  test: "The search never saw the test rows.",
  "cross-validation":
    "Cross-validation repeats the whole search, each time without the rows that it then predicts.",
};

const figuresOf = ({ classes }) => (classes ? ["auc", "log_loss"] : ["r2", "median", "mse"]);
const baselineOf = ({ classes }) => (classes ? "logistic regression" : "linear fit");

/** The two main figures, on the rows that judge most fairly. */
export function headlineOf(fit) {
  const order = ["cross-validation", "test", "training"];
  const errors = order.map((name) => fit.errors.find(({ part }) => part === name)).find(Boolean);
  const { part, n_rows, ruled } = errors;
  const { model, linear } = (!fit.classes && ruled) || errors;
  const tiles = figuresOf(fit)
    .slice(0, 2)
    .map((name) =>
      el(
        "div",
        { title: FIGURES[name][1] },
        FIGURES[name][0],
        el("strong", {}, shown(name, model[name])),
        el("small", {}, `${baselineOf(fit)}: ${shown(name, linear[name])}`),
      ),
    );
  const rows =
    part === "cross-validation"
      ? `By cross-validation on ${count(n_rows)} rows`
      : `On the ${count(n_rows)} ${part} rows`;
  const without =
    model === errors.model
      ? ""
      : `, without row${ruled.rows.length > 1 ? "s" : ""} ${ruled.rows.join(", ")}`;
  return [
    el("p", { className: "verdict" }, fit.verdict),
    el("div", { className: "tiles" }, tiles),
    quiet(`${rows}${without}${fit.is_weighted ? ", weighted" : ""}.`),
  ];
}

/** A share near 1 keeps the digits that tell it from 1. */
function shown(name, value) {
  if (value == null || !["r2", "auc"].includes(name) || value < -10) return figure(value, 3);
  return value.toFixed(Math.min(6, Math.max(3, Math.ceil(-Math.log10(1 - value)))));
}

export function errorsOf(fit) {
  const names = figuresOf(fit);
  const rows = fit.errors.map(({ part, n_rows, model, linear }) => [
    `${part} (${count(n_rows)})`,
    ...names.map((name) => [shown(name, model[name]), el("small", {}, shown(name, linear[name]))]),
  ]);
  return [
    table(["rows", ...names.map((name) => FIGURES[name][0])], rows, "", 1),
    quiet(
      `The small figures are those of a ${baselineOf(fit)}. `,
      fit.errors.map(({ part }) => PARTS[part]).join(" "),
    ),
    el(
      "ul",
      { className: "quiet" },
      names.map((name) => el("li", {}, `${FIGURES[name].join(": ")}.`)),
    ),
  ];
}

/** The server has rounded each to the digits that its error leaves. */
export function constantsOf({ constants, constant_rows, form, left_side, noise_text }) {
  if (!constants.length) return quiet("The formula has none that was fitted.");
  const rows = constant_rows.map(([value, ends, meaning]) => [
    [value, meaning && el("small", {}, meaning)],
    ends,
  ]);
  const differences = rows.splice(constants.length);
  const formula = form && el("code", {}, `${left_side} = ${form.formula}`);
  return [
    form && el("p", {}, `The form is ${form.name ? `“${form.name}”` : "your own"}: `, formula),
    table(["constant ± standard error", "95% interval"], rows, "wrapped long"),
    differences.length > 0 &&
      table(["difference between labels", "95% interval"], differences, "wrapped long found"),
    quiet(
      "The errors and intervals assume that the formula has the right form. ",
      differences.length > 0 && "Two labels differ clearly where their interval leaves out 0. ",
      noise_text,
    ),
  ];
}

export function rivalsOf({ form, rival_constants }) {
  const rows = (form?.ranking ?? []).map(({ name, formula, odds }, at) => [
    [name, el("small", {}, `odds of ${odds.toFixed(1)} to 1 against it`)],
    [el("code", {}, formula), el("small", {}, rival_constants[at].join(", "))],
  ]);
  return (
    rows.length > 0 &&
    card("Forms that fit about as well", table(["form", "formula"], rows, "wrapped long stacked"))
  );
}

/** Enough to show two digits of `difference`. */
export function digitsFor(value, difference) {
  const needed = Math.ceil(Math.log10(Math.abs(value / difference))) + 2;
  return Number.isFinite(needed) ? Math.min(15, Math.max(4, needed)) : 4;
}

export function suspectsOf(id, fit) {
  const { suspects, n_suspects, largest, classes } = fit;
  const listed = new Set(suspects.map((point) => point.row));
  const points = [...suspects, ...largest.filter((point) => !listed.has(point.row))];
  const rows = points.map(({ row, actual, predicted, score }) => {
    const residual = predicted == null ? null : actual - predicted;
    return [
      listed.has(row) ? el("strong", { className: "problem" }, `${row}, suspect`) : row,
      classes ? classes[actual] : String(actual),
      figure(predicted, classes ? 3 : digitsFor(predicted, residual)),
      figure(residual, 3),
      ...(n_suspects ? [listed.has(row) ? figure(score, 3) : ""] : []),
    ];
  });
  const header = [
    fit.has_file_rows ? "row in the file" : "row, from 0",
    "actual",
    classes ? `P(${classes[1]})` : "predicted",
    "residual",
    ...(n_suspects ? ["score"] : []),
  ];
  const cut =
    n_suspects > suspects.length ? `, of which the worst ${count(suspects.length)} are listed` : "";
  const href = url(`/runs/${id}/suspects`, { size: fit.size });
  return [
    el(
      "p",
      {},
      n_suspects
        ? `Suspect rows: ${count(n_suspects)}${cut}.`
        : "No row is suspect. These have the largest residuals.",
    ),
    table(header, rows, "", 1),
    quiet(
      "A residual is the actual value less the prediction. ",
      n_suspects > 0 &&
        "A score over 1 makes a row suspect: the higher, the less noise can explain it. The row may be right and the formula wrong, so look before you delete.",
    ),
    n_suspects > 0 &&
      row(
        el("a", { href, download: `suspects-${fit.size}-nodes.csv` }, "Download the suspect rows"),
      ),
  ];
}
