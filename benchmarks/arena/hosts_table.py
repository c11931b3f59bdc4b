"""A default session's loss over that of random tenths, in every host."""

import numpy as np

from benchmarks.arena.conditions import CONDITIONS, LIBRARIES
from benchmarks.arena.contest import Entry
from benchmarks.arena.results import (
    best_fixed_rate,
    log_ratios,
    outcomes,
    random_subsets,
    with_interval,
)
from benchmarks.measure import table

ADAPTIVE = Entry({"method": "adaptive"})
_HEADER = ["host", "told", "runs", "at a tenth of the budget", "at its end", "mean size"]
_HEADER += ["best fixed share, in hindsight"]


def run() -> str:
    rows, of_libraries, solved = [], [], []
    for number, (kind, name, *_) in enumerate(CONDITIONS):
        ours, rate = log_ratios(ADAPTIVE, number), best_fixed_rate(number)
        fixed, own = log_ratios(random_subsets(rate), number)[..., 1], outcomes(ADAPTIVE, number)
        cells = [*map(with_interval, ours.transpose(2, 0, 1)), f"{own[..., 3].mean():.0f}"]
        rows.append(
            [kind, name, str(fixed.size), *cells, f"{np.exp(fixed.mean()):.2f} at {rate:.0%}"]
        )
        if kind in LIBRARIES:
            of_libraries.append([*ours.mean(axis=(0, 1)), fixed.mean()])
        if own[..., 2].any():
            rivals = (
                outcomes(each, number)[..., 2].sum() for each in map(random_subsets, (0.1, rate))
            )
            counts = own[..., 2].sum(), fixed.size, *rivals
            solved.append("{}: {:.0f} of {} runs, beside {:.0f} and {:.0f}".format(kind, *counts))
    early, late, best = (f"**{each:.2f}**" for each in np.exp(np.mean(of_libraries, axis=0)))
    rows.append(["**the three libraries**", "", "", early, late, "", best])
    return (
        f"{table(_HEADER, rows)}\n\nPrograms that pass every case, beside random tenths and the "
        f"best fixed share. For {'; for '.join(solved)}."
    )
