// Charts, drawn by Plotly. It reads tags in labels, so no user's text is ever passed to it.

import { count, el, fill, quiet } from "./dom.js";
import { url } from "./paths.js";

const [BLUE, SKY, RED, INK, GREY] = ["#0072b2", "#56b4e9", "#d55e00", "#1b1f24", "#999999"];
const MOST_BARS = 1500;
let library;

function plotly() {
  library ??= new Promise((resolve, reject) => {
    const onerror = () => {
      library = undefined;
      reject(new Error("The chart library could not be loaded."));
    };
    const onload = () => resolve(window.Plotly);
    document.head.append(el("script", { src: url("/ui/static/plotly.js"), onload, onerror }));
  });
  return library;
}

export function chart(description, placeholder = "Loading…") {
  const properties = { className: "chart", role: "img", "aria-label": description };
  return el("div", properties, quiet(placeholder));
}

export function clear(node, placeholder) {
  window.Plotly?.purge(node);
  fill(node, quiet(placeholder));
}

async function draw(node, traces, [xTitle, x], [yTitle, y], more = {}) {
  const Plotly = await plotly();
  const axis = (text, own) => ({
    title: { text },
    automargin: true,
    zeroline: false,
    exponentformat: "power",
    ...own,
  });
  const layout = {
    margin: { l: 55, r: 10, t: 30, b: 45 },
    font: { family: "system-ui, sans-serif", color: INK },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    xaxis: axis(xTitle, x),
    yaxis: axis(yTitle, y),
    uirevision: "kept",
    ...more,
  };
  node.querySelector(".quiet")?.remove();
  await Plotly.react(node, traces, layout, { responsive: true, displayModeBar: false });
}

const column = (items, name) => items.map((item) => item[name]);

function errorScale(values) {
  const known = values.filter((value) => value != null);
  const [low, high] = [Math.min, Math.max].map((pick) =>
    known.reduce((a, b) => pick(a, b), known[0]),
  );
  return low > 0 && high > 20 * low ? { type: "log", dtick: high < 1e5 * low ? 1 : undefined } : {};
}

function curve(history, key, name, color) {
  const x = column(history, "generation");
  return { x, y: column(history, key), name, mode: "lines", line: { color } };
}

export function drawErrors(node, history) {
  const traces = [
    curve(history, "subset_mse", "on its subset", SKY),
    curve(history, "validation_mse", "on a fixed part of the training rows", RED),
  ];
  return draw(node, traces, ["generation"], ["MSE", errorScale(traces.flatMap(({ y }) => y))]);
}

export function drawSizes(node, history) {
  const traces = [curve(history, "mean_size", "mean size", BLUE)];
  return draw(node, traces, ["generation"], ["mean nodes", { rangemode: "tozero" }]);
}

export function drawSavings(node, history) {
  const points = history.map((point) => ({ ...point, whole: point.evaluations + point.saved }));
  const traces = [
    curve(points, "whole", "on all cases", GREY),
    curve(points, "evaluations", "made", BLUE),
  ];
  return draw(node, traces, ["generation"], ["evaluations", { exponentformat: "SI" }]);
}

export function drawCaseKinds(node, history) {
  const traces = [curve(history, "n_hard", "hard", BLUE), curve(history, "n_wrong", "wrong", RED)];
  return draw(node, traces, ["generation"], ["cases", { rangemode: "tozero" }]);
}

/** Against the formula's only input, or else against its predictions. */
export function drawRows(node, { others, suspects, classes, band }) {
  const along = band?.input != null;
  const dots = (name, points, marker) => ({
    name,
    x: column(points, along ? "x" : "predicted"),
    y: column(points, "actual"),
    customdata: column(points, "row"),
    hovertemplate: `row %{customdata}<br>${along ? "input" : "predicted"} %{x}<br>actual %{y}`,
    mode: "markers",
    marker: { size: 5, ...marker },
  });
  const line = (y, more) => ({
    x: band.x,
    y,
    mode: "lines",
    line: { width: 0 },
    showlegend: false,
    hoverinfo: "skip",
    ...more,
  });
  const shading = { fill: "tonexty", fillcolor: `${SKY}4d`, showlegend: true };
  const lines = band && [
    line(band.lower),
    line(band.upper, { name: `${100 * band.level}% interval`, ...shading }),
    line(band.predicted, { name: "formula", line: { color: GREY, width: 1.5 } }),
  ];
  const [tested, fitted] = [true, false].map((is) => others.filter((each) => each.is_test === is));
  const traces = [
    ...(lines ?? []),
    dots("used in the fit", fitted, { color: BLUE }),
    dots("test", tested, { color: INK, symbol: "cross", size: 6 }),
    dots("suspect", suspects, { color: RED, symbol: "x", size: 8 }),
  ];
  const scale = (isLog) => (isLog ? { type: "log", dtick: 1 } : { type: "linear" });
  const x = along ? "input" : classes ? "predicted probability" : "predicted";
  // A zoom outlasts a change of formula, unless the axes change with it.
  const uirevision = `${along} ${band?.is_log_x} ${band?.is_log_y}`;
  return draw(node, traces, [x, scale(band?.is_log_x)], ["actual", scale(band?.is_log_y)], {
    uirevision,
  });
}

export async function drawFront(node, models, size, choose) {
  const points = (some) => ({ x: column(some, "size"), y: column(some, "fitted_mse") });
  const shown = points(models.filter((model) => model.size === size));
  const traces = [
    { ...points(models), name: "found", mode: "lines+markers", line: { color: BLUE } },
    { ...shown, name: "shown above", mode: "markers", marker: { color: RED, size: 12 } },
  ];
  await draw(node, traces, ["size in nodes"], ["training MSE", errorScale(traces[0].y)]);
  node.removeAllListeners("plotly_click");
  node.on("plotly_click", (event) => choose(event.points[0].x));
}

/** `numbers` label the cases, in rising order. Past MOST_BARS, a bar is the mean of neighbours. */
export function drawCases(node, counts, numbers, title) {
  const width = Math.ceil(numbers.length / MOST_BARS);
  const starts = Array.from({ length: Math.ceil(numbers.length / width) }, (_, i) => i * width);
  const bars = (name, color) => {
    const share = (start) => {
      const own = counts[name].slice(start, start + width);
      return own.reduce((sum, value) => sum + value) / own.length / counts.generations;
    };
    const x = starts.map((start) => numbers[start]);
    const marker = { color, line: { color, width: 0.5 } };
    return { name, type: "bar", x, y: starts.map(share), marker };
  };
  const traces = [bars("included", BLUE), bars("excluded", RED)];
  const label = width > 1 ? `${title} (a bar is the mean of ${count(width)} cases)` : title;
  const share = ["share of generations", { tickformat: ".0%", range: [0, 1] }];
  return draw(node, traces, [label], share, { barmode: "stack", showlegend: true });
}
