// Charts, drawn by Plotly. It reads tags in labels, so no user's text is ever passed to it.

import { count, el, quiet } from "./dom.js";
import { url } from "./paths.js";

// These show on light and on dark. The text and the grid take their colours from style.css.
const [BLUE, SKY, RED] = ["#1480c4", "#56b4e9", "#d55e00"];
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

async function draw(node, traces, [xTitle, x], [yTitle, y], more = {}) {
  const Plotly = await plotly();
  const axis = (text, own) => ({
    title: { text },
    automargin: true,
    zeroline: false,
    ticklabelstandoff: 4,
    exponentformat: "power",
    ...own,
  });
  const layout = {
    margin: { l: 55, r: 10, t: 30, b: 45 },
    font: { family: "system-ui, sans-serif" },
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    xaxis: axis(xTitle, x),
    yaxis: axis(yTitle, y),
    uirevision: "kept",
    // A finger on a chart scrolls the page.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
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
  if (!(low > 0 && high > 20 * low)) return {};
  const dtick = high < 300 * low ? "D2" : high < 1e5 * low ? 1 : undefined;
  const exponentformat = low > 1e-4 && high < 1e5 ? "none" : "power";
  return { type: "log", dtick, exponentformat, minorloglabels: "complete" };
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

export function drawEstimate(node, points, trend, costTitle, title) {
  const [x, y] = [column(points, "cost"), column(points, "estimate")];
  const dots = {
    name: "on all cases",
    mode: "markers",
    marker: { color: SKY, size: 5 },
    customdata: column(points, "generation"),
    hovertemplate: "generation %{customdata}<br>%{y}<extra></extra>",
  };
  const line = {
    name: "its running median",
    mode: "lines",
    line: { color: BLUE },
    hoverinfo: "skip",
  };
  const traces = [
    { x, y, ...dots },
    { x, y: trend, ...line },
  ];
  const trusted = column(points, "trusted_estimate");
  if (trusted.some((value) => value != null))
    traces.push({
      x,
      y: trusted,
      name: "on the trusted cases",
      mode: "lines",
      line: { color: RED },
    });
  const cost = [costTitle, { exponentformat: "SI", rangemode: "tozero" }];
  return draw(node, traces, cost, [title, errorScale([...y, ...trusted])]);
}

export function drawOverRun(node, history, key, title, scale) {
  const mode = history.length > 1 ? "lines" : "markers";
  return draw(node, [{ ...curve(history, key, key, BLUE), mode }], ["generation"], [title, scale]);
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
