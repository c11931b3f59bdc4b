// A run's model, or another from its front: the formula, its errors, its suspects, its exports.

import { get } from "./api.js";
import { constantsOf, errorsOf, headlineOf, suspectsOf } from "./assessment.js";
import { chart, drawFront, drawRows } from "./charts.js";
import { columnsOf } from "./columns.js";
import { card, counted, el, errorLine, figure, fill, onChange, pair, quiet } from "./dom.js";
import { exportsView } from "./exports.js";
import { field, option, select } from "./forms.js";
import { formulaView } from "./formula.js";
import { ENDED } from "./job.js";
import { asked, here, url } from "./paths.js";
import { predictView } from "./predict.js";

function captionOf({ band, target, classes }) {
  const axes = `${target} against ${band?.input ?? "its prediction"}.`;
  if (!band) return axes;
  const held = classes ? `the probability of ${classes[1]}` : "a new row";
  return `${axes} The band holds ${held} with ${100 * band.level}% confidence, if the formula has the right form.`;
}

const NOTATION = {
  label: "A condition in square brackets is 1 in the rows where it holds, and 0 in the others.",
  groups: "effect(…) stands for one constant for each label of that column, as listed.",
};

function notationOf({ classes, inputs }) {
  const forms = new Set(inputs.map((form) => (form === "gap" ? "label" : form)));
  const odds =
    classes &&
    `The log-odds are 0 where ${classes[1]} and ${classes[0]} are equally likely, and each 1 more makes the odds of ${classes[1]} 2.7 times as high. Its probability is 1/(1 + exp(−log-odds)).`;
  return [odds, ...[...forms].map((form) => NOTATION[form])].filter(Boolean);
}

export function modelView(id) {
  const errors = errorLine();
  const none = quiet();
  const formula = formulaView();
  const exported = exportsView();
  const predictor = predictView(id);
  const sizes = select([], { autocomplete: "off" });
  const [headline, legend, errorTable, suspects, columns, constants] = Array.from(
    { length: 6 },
    () => el("div"),
  );
  const predictions = chart("The rows beside the formula");
  const caption = quiet();
  predictions.classList.add("tall");
  const frontChart = chart("Training error against size");
  const found = el(
    "div",
    { hidden: true },
    card("", headline),
    card(
      "Formula",
      formula.node,
      legend,
      el("div", { className: "filter" }, field("Size", sizes)),
      errors,
      quiet(
        "Each column, number and operation is a node. MSE is the mean squared error on the training rows. A smaller formula is easier to read, and mostly fits less closely.",
      ),
      exported.node,
    ),
    pair(card("Rows and formula", predictions, caption), card("Largest residuals", suspects)),
    predictor.node,
    pair(
      card("Errors", errorTable),
      card("Size against error", frontChart, quiet("Click a point to see its formula.")),
    ),
    pair(card("Columns", columns), card("Constants", constants)),
  );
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
    found.hidden = false;
    formula.show(fit.classes ? fit.left_side : fit.target, fit.mathml);
    exported.show(fit);
    predictor.show(fit);
    fill(headline, headlineOf(fit));
    fill(
      legend,
      fit.form?.name && el("p", {}, `A standard form: ${fit.form.name}.`),
      fit.legend.length > 0 && el("p", { className: "legend" }, fit.legend.join("\n")),
      notationOf(fit).map((line) => quiet(line)),
    );
    fill(errorTable, errorsOf(fit));
    fill(suspects, suspectsOf(id, fit));
    fill(columns, columnsOf(fit));
    fill(constants, constantsOf(fit));
    caption.textContent = captionOf(fit);
    await drawRows(predictions, fit);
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
    const options = front.map(({ size, is_chosen, fitted_mse }) =>
      option([
        is_chosen ? "" : size,
        `${counted(size, "node")}, MSE ${figure(fitted_mse)}${is_chosen ? " (the run's choice)" : ""}`,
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
    node: el("div", {}, none, found),
    async update(run) {
      const hasEnded = ENDED.includes(run.status);
      if (run.result) return showResult([run.result.formula, hasEnded]);
      none.textContent = hasEnded
        ? "The run ended before it had a formula."
        : "No formula yet. A server's very first run compiles the engine, which takes 15 to 30 seconds.";
    },
  };
}
