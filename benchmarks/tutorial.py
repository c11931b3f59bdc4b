"""What the tutorial's session saves at equal error, on the tutorial's own system."""

import re
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

import roids
from benchmarks.arena.hosts import Floats
from benchmarks.measure import figure

_DOCS = Path(__file__).parents[1] / "docs"
_SEEDS, _GOAL = range(15), 1e-3
_SPENT = np.geomspace(2e4, 1e7, 200)
_SESSION, _RANDOM, _ALL, _RIGHT = "session", "random tenths", "all cases", "all right cases"
_FEW = "16 random cases, absolute errors"
_COLOURS = {_ALL: "#555555", _RANDOM: "#0072b2", _RIGHT: "#009e73", _FEW: "#cc79a7"}
_COLOURS |= {_SESSION: "#d55e00"}


def run() -> str:
    curves = {way: np.median([_errors(way, seed) for seed in _SEEDS], axis=0) for way in _COLOURS}
    drawing = Figure(figsize=(5.6, 3.4), layout="constrained")
    axes = drawing.subplots()
    for way, colour in _COLOURS.items():
        axes.loglog(_SPENT, curves[way], color=colour, label=way)
    axes.set(xlabel="evaluations", ylabel="squared error against the true cubic")
    axes.legend(frameon=False, loc="lower left")
    drawing.savefig(_DOCS / "images" / "savings.png", dpi=110)
    needed = {way: _SPENT[each < _GOAL].min(initial=np.inf) for way, each in curves.items()}
    assert np.isinf([needed[_RANDOM], needed[_ALL]]).all()
    return (
        "![The error against the evaluations](images/savings.png)\n\n"
        f"To reach a squared error of {_GOAL}, the session takes {figure(needed[_SESSION])} "
        f"evaluations. If you know that there are outliers, 16 random cases with the mean absolute "
        f"error take {figure(needed[_FEW])}. With the squared error, the right cases alone take "
        f"{figure(needed[_RIGHT])}, and all cases or random tenths never get there. These are "
        "medians of "
        f"{len(_SEEDS)} seeds."
    )


def _errors(way: str, seed: int) -> Floats:
    """Of the latest generation's best member, at each count of evaluations."""
    system: dict[str, Any] = {}
    code = re.findall(r"```python\n(.*?)```", (_DOCS / "own-system.md").read_text(), re.DOTALL)[0]
    exec(code.replace("default_rng(0)", f"default_rng({seed})"), system)
    session, spent = roids.Session(n_cases=1000, transform="squared", seed=seed), 0
    counts, errors = [0], [np.nan]

    def measure(members: Any, cases: Any) -> Any:
        nonlocal spent
        spent += len(members) * len(cases)
        return system["measure"](members, cases)

    while spent < _SPENT[-1]:
        generation, cases = len(counts) - 1, np.arange(1000)
        if way == _SESSION:
            cases = np.array(session.cases(generation))
        elif way == _FEW:
            cases = system["rng"].permutation(1000)[:16]
        elif way != _ALL:
            cases = (
                cases[cases % 10 > 0] if way == _RIGHT else system["rng"].permutation(1000)[:100]
            )
        residuals = measure(range(200), cases)
        if way == _SESSION:
            fitness = session.tell(generation, residuals, measure)
        else:
            fitness = (np.abs(residuals) if way == _FEW else residuals**2).mean(axis=1)
        excess = system["population"][fitness.argmin()] - [2, 0, -1, 0.5]
        counts.append(spent)
        errors.append(np.mean((system["powers"] @ excess) ** 2))
        system["population"] = system["breed"](system["population"], fitness)
    return np.array(errors)[np.searchsorted(counts, _SPENT, "right") - 1]
