"""What `roids fit` prints of a formula."""

import textwrap

from roids.expression.curves import Solution
from roids.expression.model import Model
from roids.report.assessment import (
    Assessment,
    RankedForm,
    constant_table,
    error_table,
    figure,
    suspect_table,
)
from roids.report.measures.constants import CAVEAT
from roids_service.cli.terminal import columns, printable

_WIDTH = 100
_MOST_SUSPECTS, _MOST_LEGEND_LINES = 10, 12


def paragraphs(model: Model, assessment: Assessment) -> list[str]:
    return [
        printable(assessment.verdict),
        # With a constant for each label, the form and its table are far easier to read.
        *([] if assessment.differences else [_formula(model, assessment)]),
        *([_constants(assessment)] if assessment.constants else []),
        *(
            [_rivals(assessment.form.ranking)]
            if assessment.form and assessment.form.ranking
            else []
        ),
        f"{columns(error_table(assessment))}\n{assessment.noise_text}".rstrip(),
        _suspects(assessment),
    ]


def _formula(model: Model, assessment: Assessment) -> str:
    formula, *legend = model.without_link().export("text", digits=assessment.digits).split("\n")
    if len(legend) > _MOST_LEGEND_LINES:
        legend[_MOST_LEGEND_LINES:] = ["  … --report and --save have the rest."]
    return "\n".join(map(printable, [f"{assessment.left_side} = {formula}", *legend]))


def _constants(assessment: Assessment) -> str:
    if form := assessment.form:
        title = f"{form.name or 'Your form'}: {assessment.left_side} = {form.formula}"
        rows = [list(map(printable, row)) for row in constant_table(assessment)]
        table = columns(rows if form.name else [row[:2] for row in rows], texts=3)
        return "\n".join(
            [printable(title[0].upper() + title[1:]), textwrap.indent(table, "  "), CAVEAT]
        )
    # No line ends inside a pair.
    pairs = ", ".join(str(each).replace(" ", "\0") for each in assessment.constants)
    lines = textwrap.fill(f"Constants: {pairs}.", _WIDTH, break_on_hyphens=False)
    return "\n".join([lines.replace("\0", " "), CAVEAT])


def _rivals(ranking: list[RankedForm]) -> str:
    lines = ["Forms that fit about as well:"]
    for each in ranking:
        lines.append(f"  {each.name}, with odds of {each.odds:.1f} to 1 against it: {each.formula}")
        lines.append(f"    {', '.join(map(str, each.constants))}")
    return "\n".join(map(printable, lines))


def inversions(targets: list[float], solutions: list[Solution]) -> list[str]:
    def ends(*both: float | None) -> str:
        return " to ".join("past the data" if each is None else figure(each) for each in both)

    rows = [["target", "input", "95% for one measurement", "for the true curve"]]
    for e in solutions:
        name = f"{e.target:g}" + f" for {printable(e.label or '')}" * bool(e.label)
        rows.append([name, figure(e.x), ends(e.lower, e.upper), ends(e.curve_lower, e.curve_upper)])
    missed = [f"{each:g}" for each in targets if all(each != one.target for one in solutions)]
    note = f"No input within the data's range gives {', '.join(missed)}."
    return [columns(rows)] * bool(solutions) + [note] * bool(missed)


def _suspects(assessment: Assessment) -> str:
    if not assessment.suspects:
        return "Suspect rows: none."
    cause = "whose label looks wrong" if assessment.classes else "which the formula misses by far"
    title = f"Suspect rows, {cause}: {assessment.n_suspects:,}."
    if assessment.n_suspects > _MOST_SUSPECTS:
        title += " These are the worst; --report and --json list more."
    return f"{title}\n{columns(suspect_table(assessment)[: 1 + _MOST_SUSPECTS], texts=0)}"
