// A run's model, or another from its front: the formula, its errors, its suspects, its exports.

import { get } from "./api.js";
import { chart, drawFront, drawPredictions } from "./charts.js";
import { card, count, el, errorLine, figure, fill, onChange, pair, quiet, table } from "./dom.js";
import { exportsView } from "./exports.js";
import { field, option, select } from "./forms.js";
import { formulaView } from "./formula.js";
import { ENDED } from "./job.js";
import { asked, here, url } from "./paths.js";

export function modelView(id, target) {
  const errors = errorLine();
  const none = quiet();
  const formula = formulaView();
  const exported = exportsView();
  const sizes = select([], { autocomplete: "off" });
  const tools = el(
    "div",
    { hidden: true },
    formula.node,
    el("div", { className: "filter" }, field("Size", sizes)),
    exported.node,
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
  let picked = asked.get("size") ?? ""; // The size of the formula shown, or "" for the run's choice.

  async function show(size) {
    const turn = ++latest;
    const fit = await get(`/ui/views/runs/${id}/fit`, { size });
    if (turn !== latest) return;
    sizes.value = picked = size;
    history.replaceState(null, "", url(here, { size }));
    none.hidden = true;
    tools.hidden = charts.hidden = tables.hidden = false;
    formula.show(target, fit.mathml);
    exported.show(fit);
    fill(errorTable, errorsOf(fit));
    fill(suspects, suspectsOf(fit));
    await drawPredictions(predictions, fit);
    await drawFront(frontChart, front, fit.size, (clicked) => pick(offered(String(clicked))));
  }
  const offered = (size) => ([...sizes.options].some(({ value }) => value === size) ? size : "");

  function pick(size) {
    errors.textContent = "";
    show(size).catch((error) => {
      errors.textContent = error.message;
      sizes.value = picked;
    });
  }
  sizes.onchange = () => pick(sizes.value);

  const showResult = onChange(async () => {
    front = (await get(`/runs/${id}/front`)).items;
    const wanted = sizes.length ? sizes.value : picked;
    const options = front.map(({ size, is_chosen, validation_mse }) =>
      option([
        is_chosen ? "" : size,
        `${size} nodes, MSE ${figure(validation_mse)}${is_chosen ? " (the run's choice)" : ""}`,
      ]),
    );
    fill(sizes, options);
    sizes.value = offered(wanted);
    // A running search may have dropped that size from its front since.
    await show(sizes.value).catch((error) => {
      if (error.code !== "unknown_size") throw error;
      return show("");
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
    table(["rows", "MSE", "linear MSE", "median miss", "linear median miss"], rows, "", 1),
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
      "",
      1,
    ),
    quiet(
      `Missed by far: ${count(n_suspects)}${cut}. A row may be right and the formula wrong: look before you delete.`,
    ),
  ];
}
