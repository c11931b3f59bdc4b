"""Fits of tables in which a fifth of the rows are wrong, beside the fit to the right rows alone."""

import itertools

import numpy as np

from benchmarks.forms.drawn import DEVELOPMENT, HELD_OUT, Cell, Truth, drawn, fit
from benchmarks.kept import engine_digest, kept, on_all_cores
from benchmarks.measure import table
from roids.report.assessment import Assessment
from roids.search.run import Slice

CELLS = [
    Cell(n, "absolute", 0, 0.2, is_clustered) for n in (20, 60) for is_clustered in (False, True)
]
_N_TABLES = {True: 100, False: 30}  # By whether the form is given.


def outcome(truth: Truth, cell: Cell, seed: int, is_given: bool) -> list[bool]:
    """Whether it comes within three standard errors of the true form's fit to the right rows, and
    of the same command's, and whether just the wrong rows are suspects.

    A default fit may choose another form, and so its curve is compared, and not its constants.
    """
    x, rows, wrong = drawn(truth, cell, np.random.default_rng([seed, cell.n_rows]))
    formula = truth.text if is_given else None
    _, found, own = fit(x, rows, formula=formula)
    right = np.delete(x, wrong), rows._replace(y=np.delete(rows.y, wrong))
    true, same = fit(*right, formula=truth.text, noise="absolute"), fit(*right, formula=formula)

    def is_near(best: Slice, known: Assessment) -> bool:
        model, inputs = best.model, right[0][:, None]
        assert found.model
        assert model
        assert model.uncertainty
        if is_given:
            pairs = zip(own.constants, known.constants, strict=True)
            return all(abs(a.value - b.value) <= 3 * (b.standard_error or 0) for a, b in pairs)
        gaps = np.abs(found.model.of_inputs(inputs) - model.of_inputs(inputs))
        return bool((gaps <= 3 * model.uncertainty.standard_errors(model.tree, inputs)).all())

    suspects = sorted(each.row for each in own.suspects)
    return [is_near(*true[1:]), is_near(*same[1:]), suspects == wrong.tolist()]


def _shares(cell: Cell, is_given: bool) -> list[float]:
    draws = zip(
        itertools.cycle([DEVELOPMENT[0], *HELD_OUT]), range(1000, 1000 + _N_TABLES[is_given])
    )
    return kept(
        f"wrong rows {engine_digest()} {cell!r} {is_given}",
        lambda: list(
            np.mean([outcome(truth, cell, seed, is_given) for truth, seed in draws], axis=0)
        ),
    )


def run() -> str:
    cases = list(itertools.product(CELLS, (True, False)))
    rows = [
        [
            "clustered" if cell.is_clustered else "scattered",
            str(cell.n_rows),
            "given" if is_given else "chosen",
            *(f"{each:.0%}" for each in shares),
        ]
        for (cell, is_given), shares in zip(
            cases, on_all_cores(_shares, *zip(*cases, strict=True)), strict=True
        )
    ]
    header = ["wrong rows", "rows", "form", "near the true form's fit", "near the same command's"]
    return table([*header, "just those are suspects"], rows)
