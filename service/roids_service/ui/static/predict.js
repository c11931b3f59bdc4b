// Predicting with the formula shown: for typed values, or for the rows of a file.

import { plain, post } from "./api.js";
import {
  card,
  counted,
  el,
  errorLine,
  figure,
  fill,
  notice,
  onChange,
  pair,
  quiet,
  row,
  table,
} from "./dom.js";
import { csv, decimalMarkOf, save } from "./exports.js";
import { explained, fileField } from "./file-field.js";
import * as forms from "./forms.js";
import { numberIn, numberInput } from "./number-field.js";

const [DIGITS, MOST_ROWS_SHOWN] = [6, 5];

const OWN_NOISE = { sigma: "Its error bar, σ", binomial: "Its trials" };

export function predictView(id) {
  const [typed, filed] = [typedValues(id), fileRows(id)];
  const forget = onChange(() => [typed, filed].forEach(({ result }) => fill(result)));
  return {
    node: pair(card("Predict from values", typed.node), card("Predict for a file", filed.node)),
    show(fit) {
      forget(fit.exports.json);
      typed.show(fit);
      filed.show(fit);
    },
  };
}

export const quantity = ({ classes, target, noise }) =>
  classes
    ? `probability of ${classes[1]}`
    : target + (noise === "binomial" ? " (share of the trials)" : "");
const levelOf = ({ interval }) => `${100 * interval}%`;
const warningsOf = (reply, reworded = String) =>
  notice(reply.warnings.map(({ detail }) => reworded(plain(detail))));
const withoutRow = (text) =>
  text.replace(/^weights row 0/, "The last field").replace(/,? in row 0\b|(?<=^|\. )Row 0, /g, "");

function controlFor({ kind, labels, has_gaps }) {
  const required = !has_gaps;
  if (kind === "number") return numberInput({ required });
  if (kind === "date") return el("input", { placeholder: "2024-03-14", required });
  const options =
    kind === "boolean"
      ? [
          ["true", "yes"],
          ["false", "no"],
        ]
      : labels.map((label) => [label, label]);
  return forms.select([...options, ...(has_gaps ? [["", "missing"]] : [])]);
}

function valueIn(control, kind) {
  if (control.value === "") return null;
  if (kind === "boolean") return control.value === "true";
  return kind === "number" ? (numberIn(control) ?? null) : control.value;
}

function typedValues(id) {
  const [fields, result] = [forms.grid(), el("div", { role: "status" })];
  const controls = new Map(); // What was typed outlasts a change of formula.
  const weight = numberInput({ placeholder: "as in similar rows" });
  const weightField = el("div");
  let fit;
  const used = () => fit.columns.filter((column) => column.is_used);
  const showFields = onChange((columns) => {
    for (const column of columns)
      if (!controls.has(column.name)) controls.set(column.name, controlFor(column));
    fill(
      fields,
      columns.map(({ name, unit }) => forms.field(name, controls.get(name), unit)),
    );
  });

  async function predict() {
    fill(result);
    const [asked, columns] = [fit, used()];
    const reply = await post(`/runs/${id}/predict`, {
      X: [columns.map(({ name, kind }) => valueIn(controls.get(name), kind))],
      feature_names: columns.map(({ name }) => name),
      size: asked.size,
      interval: asked.interval,
      weights: weight.isConnected && weight.value.trim() ? [numberIn(weight)] : undefined,
    }).catch((error) => Promise.reject(new Error(withoutRow(error.message))));
    const value = reply.y[0] == null ? "not finite" : figure(reply.y[0], DIGITS);
    const label = reply.labels?.[0] ? `, so ${reply.labels[0]}` : "";
    const ends = [reply.lower?.[0], reply.upper?.[0]].map((end) => figure(end, DIGITS));
    const held = asked.classes ? "the probability" : "a new row";
    fill(
      result,
      el("p", { className: "verdict" }, `${quantity(asked)} = ${value}${label}`),
      reply.lower?.[0] != null &&
        el("p", {}, `${levelOf(asked)} interval for ${held}: ${ends.join(" to ")}`),
      warningsOf(reply, withoutRow),
    );
  }
  const form = forms.form("Predict", errorLine(), predict, fields, weightField);
  form.oninput = () => fill(result);
  const constant = quiet("This formula uses no column, so it gives the same value for every row.");
  return {
    node: [form, constant, result],
    result,
    show(shown) {
      if (!fit && shown.is_weighted && shown.interval && !shown.classes)
        fill(
          weightField,
          forms.field(OWN_NOISE[shown.noise] ?? "Its weight", weight, "For the interval."),
        );
      fit = shown;
      form.hidden = !used().length;
      constant.hidden = !form.hidden;
      showFields(used());
    },
  };
}

function fileRows(id) {
  const [errors, result] = [errorLine(), el("div", { role: "status" })];
  const file = fileField("File with new rows", () => {
    errors.textContent = "";
    fill(result);
  });
  let fit;

  async function predict() {
    fill(result);
    const asked = fit;
    const body = await file.upload({
      size: asked.size,
      interval: asked.interval,
      with_columns: true,
    });
    const reply = await post(`/runs/${id}/predict/file`, body).catch((error) =>
      Promise.reject(explained(error)),
    );
    const ends = reply.lower ? ["lower", "upper"] : [];
    const header = [
      "row",
      asked.classes ? quantity(asked) : `predicted ${quantity(asked)}`,
      ...ends.map((end) => `${end} ${levelOf(asked)}`),
      ...(reply.labels ? [`predicted ${asked.target}`] : []),
    ];
    const rows = reply.y.map((y, index) => [
      reply.file_rows[index],
      y,
      ...ends.map((end) => reply[end][index]),
      ...(reply.labels ? [reply.labels[index]] : []),
    ]);
    const first = rows
      .slice(0, MOST_ROWS_SHOWN)
      .map(([at, ...cells]) => [
        at,
        ...cells.map((cell) => (typeof cell === "string" ? cell : figure(cell, DIGITS))),
      ]);
    function onclick() {
      const own = reply.column_names.map((name) => reply.columns[name]);
      const withCells = ([at, ...rest], cells) => [at, ...cells, ...rest];
      const whole = [
        withCells(header, reply.column_names),
        ...rows.map((each, index) =>
          withCells(
            each,
            own.map((cells) => cells[index]),
          ),
        ),
      ];
      // Between spaces, an empty cell would be lost.
      const separator = reply.separator?.replace(" ", "\t") ?? ",";
      const text = csv(whole, separator, decimalMarkOf(own.flat(), separator));
      save(`predictions-${asked.size}-nodes.${separator === "\t" ? "tsv" : "csv"}`, text);
    }
    const total = el(
      "span",
      { className: "quiet" },
      `${counted(rows.length, "row")}, each with its cells from your file.`,
    );
    fill(
      result,
      warningsOf(reply),
      table(header, first, "", 1),
      row(el("button", { onclick }, "Download the predictions"), total),
    );
  }
  const hint = quiet("Columns are matched by name, in any order. Others are only copied.");
  return {
    node: [forms.form("Predict its rows", errors, predict, file.node, hint), result],
    result,
    show: (shown) => (fit = shown),
  };
}
