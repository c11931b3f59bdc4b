// Copying and saving what the page holds, so that it is what the user sees.

import { el, errorLine, quiet, row } from "./dom.js";
import { action, field, select } from "./forms.js";

const FORMATS = {
  text: ["Text", ".txt"],
  spreadsheet: ["Spreadsheet formula", "-spreadsheet.txt"],
  latex: ["LaTeX", ".tex"],
  python: ["Python", ".py"],
  sympy: ["SymPy", "-sympy.py"],
  c: ["C", ".c"],
  json: ["Model for roids predict", ".json"],
};

export function save(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// With either decimal mark, and perhaps with marks between thousands.
const NUMBER =
  /^ *[-+]?(?=[.,]?\d)(\d{1,3}([., '\u00a0\u202f]\d{3})+|\d*)([.,]\d*)?(e[-+]?\d+)?( ?%)? *$/i;

/** No text in it can be taken for a spreadsheet's formula. The first sign tells Excel it is UTF-8. */
export function csv(rows, separator = ",", mark = ".") {
  function cell(value) {
    const text = typeof value === "number" ? String(value).replace(".", mark) : (value ?? "");
    if (!text || NUMBER.test(text)) return text.includes(separator) ? `"${text}"` : text;
    return `"${text.replace(/^\s*[=+\-@]./s, "'$&").replaceAll('"', '""')}"`;
  }
  return `\ufeff${rows.map((values) => values.map(cell).join(separator)).join("\r\n")}\r\n`;
}

/** The one that most of a file's `cells` show. 1,234 shows none, and then the separator decides. */
export function decimalMarkOf(cells, separator) {
  const votes = { ".": 0, ",": 0 };
  for (const cell of cells) {
    if (!NUMBER.test(cell) || /^ *[-+]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*\D*$/.test(cell)) continue;
    const mark = cell.match(/[.,]/g)?.at(-1);
    if (mark) votes[mark]++;
  }
  return (votes[","] - votes["."] || (separator === ";" ? 1 : -1)) > 0 ? "," : ".";
}

/** The Clipboard API is missing from pages served by plain HTTP, as a lab's server often is. */
function copy(node) {
  const oncopy = (event) => {
    event.clipboardData.setData("text/plain", node.textContent);
    event.preventDefault();
  };
  getSelection().selectAllChildren(node);
  document.addEventListener("copy", oncopy, { once: true });
  return document.execCommand("copy");
}

export function exportsView() {
  const errors = errorLine();
  const format = select([]);
  const text = el("code");
  const done = el("span", { className: "quiet", role: "status" });
  const hint = quiet("Paste it beside the first row of your data, and fill it down.");
  let shown;
  const buttons = [
    action("Copy", errors, () => {
      done.textContent = copy(text) ? "Copied." : "Press Ctrl+C to copy.";
    }),
    action("Download", errors, () =>
      save(`formula-${shown.size}-nodes${FORMATS[format.value][1]}`, text.textContent),
    ),
  ];
  format.onchange = () => {
    const { content = "", refusal = "" } = shown.exports[format.value];
    [text.textContent, errors.textContent, done.textContent] = [content, refusal, ""];
    for (const each of [...buttons, text.parentNode]) each.hidden = Boolean(refusal);
    hint.hidden = Boolean(refusal) || format.value !== "spreadsheet";
  };
  return {
    node: el(
      "div",
      { className: "filter" },
      row(field("Export as", format), buttons, done),
      errors,
      hint,
      el("pre", { tabIndex: 0 }, text),
    ),
    show(fit) {
      if (!shown)
        for (const [name, [label]] of Object.entries(FORMATS))
          if (name in fit.exports) format.add(new Option(label, name));
      shown = fit;
      format.onchange();
    },
  };
}
