// A run's model, or another from its front: the formula, its errors, its suspects, its exports.

import { get } from "./api.js";
import { constantsOf, errorsOf, headlineOf, rivalsOf, suspectsOf } from "./assessment.js";
import { chart, drawFront } from "./charts.js";
import { columnsOf } from "./columns.js";
import { card, counted, el, errorLine, figure, fill, onChange, pair, quiet } from "./dom.js";
import { exportsView } from "./exports.js";
import { field, option, select } from "./forms.js";
import { formulaView } from "./formula.js";
import { invertView } from "./invert.js";
import { ENDED } from "./job.js";
import { asked, here, url } from "./paths.js";
import { pictureView } from "./picture.js";
import { predictView } from "./predict.js";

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
  const [predictor, inverter, picture] = [predictView(id), invertView(id), pictureView(id)];
  const sizes = select([], { autocomplete: "off" });
  const [headline, legend, errorTable, suspects, columns, constants, rivals] = Array.from(
    { length: 7 },
    () => el("div"),
  );
  const frontChart = chart("Training error against size");
  const sizeChoice = el(
    "div",
    {},
    el("div", { className: "filter" }, field("Size", sizes)),
    quiet(
      "Each column, number and operation is a node. MSE is the mean squared error on the training rows. A smaller formula is easier to read, and mostly fits less closely.",
    ),
  );
  const frontCard = card(
    "Size against error",
    frontChart,
    quiet("Click a point to see its formula."),
  );
  const found = el(
    "div",
    { hidden: true },
    card("", headline),
    card("Formula", formula.node, legend, sizeChoice, errors, exported.node),
    pair(card("Rows and formula", ...picture.node), card("Constants", constants)),
    rivals,
    inverter.node,
    predictor.node,
    pair(card("Largest residuals", suspects), card("Errors", errorTable)),
    pair(card("Columns", columns), frontCard),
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
    inverter.show(fit);
    picture.show(fit, size);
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
    fill(rivals, rivalsOf(fit));
    sizeChoice.hidden = frontCard.hidden = front.length < 2;
    if (frontCard.hidden) return;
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
