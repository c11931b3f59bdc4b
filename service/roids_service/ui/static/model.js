// A run's model, or another from its front: the formula, its errors, its suspects, its exports.

import { get, url } from "./api.js";
import { chart, drawFront, drawPredictions } from "./charts.js";
import {
  card,
  count,
  el,
  errorLine,
  figure,
  fill,
  onChange,
  pair,
  quiet,
  row,
  table,
} from "./dom.js";
import { field, option, select } from "./forms.js";
import { ENDED } from "./job.js";

const EXPORTS = [
  ["text", "Text", "formula.txt"],
  ["latex", "LaTeX", "formula.tex"],
  ["python", "Python", "formula.py"],
  ["sympy", "SymPy", "formula_sympy.py"],
  ["c", "C", "formula.c"],
  ["json", "Model for roids predict", "model.json"],
];

export function modelView(id, target) {
  const errors = errorLine();
  const none = quiet();
  const formula = el("div", { className: "scroll formula", tabIndex: 0 });
  const exact = el("code");
  const downloads = row();
  const sizes = select([]);
  const tools = el(
    "div",
    { hidden: true },
    formula,
    el("details", {}, el("summary", {}, "At full precision"), exact),
    el("div", { className: "filter" }, field("Size", sizes)),
    downloads,
  );
  const [errorTable, suspects] = [el("div"), el("div")];
  const predictions = chart("Predicted against actual values");
  const frontChart = chart("Validation error against size");
  const charts = pair(
    card("Predicted against actual", predictions),
    card("Size against error", frontChart),
  );
  const tables = pair(card("Errors", errorTable), card("Suspect rows", suspects));
  charts.hidden = tables.hidden = true;
  let front = [];
  let latest = 0;

  async function show() {
    const turn = ++latest;
    const size = Number(sizes.value) || undefined;
    const fit = await get(`/ui/views/runs/${id}/fit`, { size });
    if (turn !== latest) return;
    none.hidden = true;
    tools.hidden = charts.hidden = tables.hidden = false;
    formula.innerHTML = `<math><mtext></mtext><mo form="infix">=</mo></math> ${fit.mathml}`; // Escaped by the server.
    formula.querySelector("mtext").textContent = target;
    exact.textContent = fit.text;
    const links = EXPORTS.map(([format, label, download]) =>
      el("a", { href: url(`/runs/${id}/export`, { format, size }), download }, label),
    );
    fill(downloads, "Download:", links);
    fill(errorTable, errorsOf(fit));
    fill(suspects, suspectsOf(fit));
    await drawPredictions(predictions, fit);
    await drawFront(
      frontChart,
      front,
      size ?? front.find((model) => model.is_chosen).size,
      (chosen) => {
        sizes.value = front.some((model) => model.size === chosen && !model.is_chosen)
          ? chosen
          : "";
        sizes.onchange();
      },
    );
  }
  sizes.onchange = () => {
    errors.textContent = "";
    show().catch((error) => (errors.textContent = error.message));
  };

  const showResult = onChange(async () => {
    front = (await get(`/runs/${id}/front`)).items;
    const picked = sizes.value;
    const options = front.map(({ size, is_chosen, validation_mse }) =>
      option([
        is_chosen ? "" : size,
        `${size} nodes, MSE ${figure(validation_mse)}${is_chosen ? " (the run's choice)" : ""}`,
      ]),
    );
    fill(sizes, options);
    sizes.value = options.some(({ value }) => value === picked) ? picked : "";
    // A running search may have dropped that size from its front since.
    await show().catch((error) => {
      if (error.code !== "unknown_size") throw error;
      sizes.value = "";
      return show();
    });
  });
  return {
    formulaCard: card("Formula", errors, none, tools),
    charts,
    tables,
    async update(run) {
      const hasEnded = ENDED.includes(run.status);
      if (run.result) return showResult([run.result.formula, hasEnded]);
      none.textContent = hasEnded
        ? "The run ended before it had a formula."
        : "No formula yet. A server's very first run compiles the engine, which takes about a minute.";
    },
  };
}

function errorsOf(fit) {
  const rows = fit.errors.map(({ part, n_rows, model, linear }) => [
    `${part} (${count(n_rows)})`,
    ...[model.mse, linear.mse, model.median, linear.median].map(figure),
  ]);
  return [
    table(["rows", "MSE", "linear MSE", "median miss", "linear median miss"], rows, "numbers"),
    quiet(
      "The search never saw the test rows. The baseline is a linear least-squares fit. A few outliers can rule an MSE; they hardly move the median miss.",
    ),
  ];
}

function suspectsOf({ suspects, n_suspects, has_file_rows }) {
  if (!n_suspects) return quiet("None: the formula misses no row by far.");
  const rows = suspects.map((point) => [
    point.row,
    ...[point.actual, point.predicted, point.score].map(figure),
  ]);
  const cut =
    n_suspects > suspects.length ? `, of which the worst ${count(suspects.length)} are listed` : "";
  return [
    table(
      [has_file_rows ? "row in the file" : "row, from 0", "actual", "predicted", "score"],
      rows,
      "numbers",
    ),
    quiet(
      `Missed by far: ${count(n_suspects)}${cut}. A row may be right and the formula wrong: look before you delete.`,
    ),
  ];
}
