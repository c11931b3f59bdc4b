// An adaptive session's evaluations, and which cases it takes for hard and for wrong.

import { chart, clear, drawCaseKinds, drawSavings } from "./charts.js";
import { card, count, counted, el, fill, pair, quiet, row } from "./dom.js";
import { csv, save } from "./exports.js";

const MOST_LISTED = 200;

export function findingsView() {
  const [summary, hard, wrong] = [el("div"), el("div"), el("div")];
  const waiting = "No generation has been told yet.";
  const savings = chart("Evaluations made, and on all cases, over the run", waiting);
  const kinds = chart("The numbers of hard and wrong cases over the run", waiting);
  return {
    cards: [
      card("Evaluations", summary),
      pair(card("Evaluations over the run", savings), card("Hard and wrong cases", kinds)),
      pair(
        card(
          "Taken for hard",
          quiet(
            "The population has large errors on these, and may still learn them. The hardest come first.",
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
    async show(findings, nCases) {
      fill(summary, findings.history.length ? evaluationsOf(findings) : quiet(waiting));
      fill(hard, caseList(findings, "hard", nCases));
      fill(wrong, caseList(findings, "wrong", nCases));
      if (!findings.history.length) return [savings, kinds].forEach((each) => clear(each, waiting));
      await drawSavings(savings, findings.history);
      await drawCaseKinds(kinds, findings.history);
    },
  };
}

function evaluationsOf({ evaluations, measured, saved }) {
  return [
    el("p", { className: "verdict" }, `${counted(evaluations, "evaluation")} so far.`),
    quiet(
      "An evaluation is of one member on one case. ",
      measured > 0 && `The count includes the ${count(measured)} that the session asked for. `,
      saved > 0 &&
        `On all cases, the same generations would have taken ${count(evaluations + saved)}, though fewer might have been enough.`,
    ),
  ];
}

function caseList(findings, kind, nCases) {
  const { examined, [kind]: cases } = findings;
  if (!examined) return el("p", {}, "No case has been examined yet.");
  const among = `${count(cases.length)}, of the ${counted(examined, "case")} that it has examined.`;
  const others = examined < nCases ? ` Nothing is known of the other ${count(nCases - examined)}.` : "";
  const cut = cases.length > MOST_LISTED ? ` The first ${MOST_LISTED} are listed.` : "";
  const onclick = () => save(`${kind}-cases.csv`, csv([["case"], ...cases.map((each) => [each])]));
  return [
    el("p", {}, el("strong", {}, among), others, cut),
    cases.length > 0 && el("p", { className: "cases" }, cases.slice(0, MOST_LISTED).join(", ")),
    cases.length > 0 && row(el("button", { onclick }, `Download the ${kind} cases`)),
  ];
}
