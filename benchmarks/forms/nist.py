"""`gp.formula` with default settings on NIST's certified problems of nonlinear regression."""

import os
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.forms.methods import fitted, key_of
from benchmarks.kept import kept
from benchmarks.measure import table

_DIGITS = 4


class Problem(NamedTuple):
    name: str
    difficulty: str
    text: str


def problems() -> list[Problem]:
    """`ROIDS_NIST` is a folder with the .dat files of NIST's Statistical Reference Datasets."""
    if not (paths := sorted(Path(os.environ.get("ROIDS_NIST", ".")).glob("*.dat"))):
        raise SystemExit("Set ROIDS_NIST to a folder with NIST's .dat files: see CONTRIBUTING.md.")
    texts = {path.stem: path.read_text() for path in paths}
    return [Problem(n, re.findall(r"(\w+) Level", t)[0].lower(), t) for n, t in texts.items()]


def agreeing_digits(problem: Problem) -> float:
    """Of the constant that agrees least. Terms of one shape may come in any order."""
    text = problem.text
    left, formula = re.findall(r"(\S+) += +([^=]+?)\+ +e\s", text.split("Model:")[1])[0]
    formula = " ".join(formula.split()).replace("x1", "x0").replace("x2", "x1")
    certified = [float(line.split()[4]) for line in re.findall(r"b\d += .*", text)]
    rows = np.loadtxt(text.splitlines()[60:])
    y = np.log(rows[:, 0]) if left == "log[y]" else rows[:, 0]
    model = fitted(rows[:, 1:], y, 0, formula=re.sub(r"\bx\b", "x0", formula))
    errors = np.sort(list(model.constants.values())) / np.sort(certified) - 1
    return float(-np.log10(np.abs(errors).max() + 1e-11))


def run() -> str:
    rows = []
    for difficulty in ("lower", "average", "higher"):
        digits = {
            each.name: kept(f"{key_of('ROIDS')} {each}", lambda own=each: agreeing_digits(own))  # type: ignore[misc]
            for each in problems()
            if each.difficulty == difficulty
        }
        missed = [name for name, count in digits.items() if count < _DIGITS]
        rows.append(
            [difficulty, f"{len(digits) - len(missed)} of {len(digits)}", ", ".join(missed)]
        )
    return table(["difficulty", f"all constants to {_DIGITS} digits", "missed"], rows)
