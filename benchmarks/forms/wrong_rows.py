"""Fits of tables in which a fifth of the rows are wrong, beside the fit to the right rows alone."""

import itertools

import numpy as np

from benchmarks.forms.drawn import DEVELOPMENT, HELD_OUT, Cell, Truth, drawn, fit
from benchmarks.kept import engine_digest, kept, on_all_cores
from benchmarks.measure import table

CELLS = [
    Cell(n, "absolute", 0, 0.2, is_clustered) for n in (20, 60) for is_clustered in (False, True)
]
_N_TABLES = {True: 100, False: 30}  # By whether the form is given.


def outcome(truth: Truth, cell: Cell, seed: int, is_given: bool) -> tuple[bool, bool]:
    """Whether it comes within three standard errors, and whether just the wrong rows are suspects.

    A default fit may choose another form, and so its curve is compared, and not its constants.
    """
    x, rows, wrong = drawn(truth, cell, np.random.default_rng([seed, cell.n_rows]))
    _, found, own = fit(x, rows, formula=truth.text if is_given else None)
    right = np.delete(x, wrong), rows._replace(y=np.delete(rows.y, wrong))
    _, best, known = fit(*right, formula=truth.text, noise="absolute")
    assert found.model
    assert best.model
    assert best.model.uncertainty
    if is_given:
        pairs = zip(own.constants, known.constants, strict=True)
        gaps = [
            (one.value - other.value) / (other.standard_error or np.inf) for one, other in pairs
        ]
    else:
        inputs = right[0][:, None]
        errors = best.model.uncertainty.standard_errors(best.model.tree, inputs)
        gaps = list((found.model.of_inputs(inputs) - best.model.of_inputs(inputs)) / errors)
    return bool(np.abs(gaps).max() <= 3), sorted(
        each.row for each in own.suspects
    ) == wrong.tolist()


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
    return table(
        ["wrong rows", "rows", "form", "within 3 standard errors", "just those are suspects"], rows
    )
