"""What `roids fit` prints of a formula."""

import textwrap

from roids.expression.model import Model
from roids.report.assessment import Assessment, constant_texts, error_table, suspect_table
from roids.report.measures.constants import CAVEAT
from roids_service.cli.terminal import columns, printable

_NOISE = {
    "absolute": "The errors are absolute: alike for small and large targets.",
    "relative": "The errors are relative: they grow with the target.",
}
_WIDTH = 100
_MOST_SUSPECTS, _MOST_LEGEND_LINES = 10, 12


def paragraphs(model: Model, assessment: Assessment) -> list[str]:
    return [
        printable(assessment.verdict),
        _formula(model, assessment),
        *([_constants(assessment)] if assessment.constants else []),
        _errors(assessment),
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
        texts = constant_texts(assessment)
        rows = zip(texts, (each.meaning or "" for each in assessment.constants), strict=True)
        named = (f"  {text:{max(map(len, texts))}}   {meaning}".rstrip() for text, meaning in rows)
        return "\n".join([*map(printable, [title[0].upper() + title[1:], *named]), CAVEAT])
    # No line ends inside a pair.
    pairs = ", ".join(text.replace(" ", "\0") for text in constant_texts(assessment))
    lines = textwrap.fill(f"Constants: {pairs}.", _WIDTH, break_on_hyphens=False)
    return "\n".join([lines.replace("\0", " "), CAVEAT])


def _errors(assessment: Assessment) -> str:
    table = columns(error_table(assessment))
    return table if assessment.classes else f"{table}\n{_NOISE[assessment.noise]}"


def _suspects(assessment: Assessment) -> str:
    if not assessment.suspects:
        return "Suspect rows: none."
    cause = "whose label looks wrong" if assessment.classes else "which the formula misses by far"
    title = f"Suspect rows, {cause}: {assessment.n_suspects:,}."
    if assessment.n_suspects > _MOST_SUSPECTS:
        title += " These are the worst; --report and --json list more."
    return f"{title}\n{columns(suspect_table(assessment)[: 1 + _MOST_SUSPECTS], texts=0)}"
