// What an adaptive session saves, and which cases it takes for hard and for wrong.

import { chart, drawCaseKinds, drawSavings } from "./charts.js";
import { card, count, el, fill, pair, quiet, row } from "./dom.js";
import { csv, save } from "./exports.js";

const MOST_LISTED = 200;

export function findingsView() {
  const [summary, hard, wrong] = [el("div"), el("div"), el("div")];
  const waiting = "No generation has been told yet.";
  const savings = chart("Evaluations made, and on all cases, over the run", waiting);
  const kinds = chart("The numbers of hard and wrong cases over the run", waiting);
  return {
    cards: [
      card("What it saves", summary),
      pair(card("Evaluations so far", savings), card("Hard and wrong cases", kinds)),
      pair(
        card(
          "Taken for hard",
          quiet(
            "The population has large errors on these and on similar cases, so there is something to learn. They are picked more often. The hardest come first.",
          ),
          hard,
        ),
        card(
          "Taken for wrong",
          quiet(
            "These are far from what similar cases give, as a wrong label would be. They are kept out of subsets. Check them in your data.",
          ),
          wrong,
        ),
      ),
    ],
    async show(findings) {
      fill(summary, findings.history.length ? savingsOf(findings) : quiet(waiting));
      fill(hard, caseList(findings.hard, "hard"));
      fill(wrong, caseList(findings.wrong, "wrong"));
      if (!findings.history.length) return;
      await drawSavings(savings, findings.history);
      await drawCaseKinds(kinds, findings.history);
    },
  };
}

function savingsOf({ evaluations, measured, saved, examined }) {
  const whole = evaluations + saved;
  const sentence =
    saved > 0
      ? `${count(evaluations)} in place of ${count(whole)} evaluations, which the same generations would have taken on all cases.`
      : `${count(evaluations)} evaluations so far.`;
  return [
    el("p", { className: "verdict" }, sentence),
    quiet(
      "An evaluation is of one member on one case. ",
      measured > 0 && `The count includes the ${count(measured)} that the session asked for. `,
      `It has examined ${count(examined)} cases, and knows nothing of any others.`,
    ),
  ];
}

function caseList(cases, kind) {
  if (!cases.length) return el("p", {}, "None at present.");
  const more = cases.length > MOST_LISTED ? `, and ${count(cases.length - MOST_LISTED)} more` : "";
  const onclick = () => save(`${kind}-cases.csv`, csv([["case"], ...cases.map((each) => [each])]));
  return [
    el("p", { className: "cases" }, cases.slice(0, MOST_LISTED).join(", ") + more),
    row(el("button", { onclick }, `Download the ${kind} cases`)),
  ];
}
