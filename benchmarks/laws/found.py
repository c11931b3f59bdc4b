"""The share of laws that a default run matches, its time, and how well it lists gross errors."""

from functools import partial

import numpy as np

from benchmarks.kept import on_all_cores
from benchmarks.laws.judging import has_the_form, log_line_is_close
from benchmarks.laws.ours import kept_attempt
from benchmarks.laws.problems import SEED, law_sets
from benchmarks.measure import table

_HEADER = ("laws", "data", "matched", "right form", "log-log line", "seconds: median, most")


def run() -> str:
    rows, suspects = [], []
    for name, laws in law_sets().items():
        for is_noisy in (False, True) if name.endswith("report") else ():
            attempts = on_all_cores(partial(kept_attempt, seed=SEED, is_noisy=is_noisy), laws)
            counts = np.zeros(3, int)
            for law, each in zip(laws, attempts, strict=True):
                draw = law.draw(SEED, is_noisy)
                is_right = each.is_matched and has_the_form(each.formula, law, draw)
                counts += each.is_matched, is_right, log_line_is_close(draw, is_noisy)
                suspects += [(each.n_listed, each.n_rightly_listed, each.n_gross)] * (
                    is_noisy and each.is_matched
                )
            seconds = [each.seconds for each in attempts]
            rows.append(
                [
                    f"{name.removesuffix(', report')} ({len(laws)})",
                    "noisy" if is_noisy else "exact",
                    *(f"{count / len(laws):.0%} ({count})" for count in counts),
                    f"{np.median(seconds):.1f}, {max(seconds):.1f}",
                ]
            )
    listed, right, gross = np.sum(suspects, axis=0)
    return (
        f"{table(_HEADER, rows)}\n\nOn the noisy laws that were matched, {right / listed:.1%} of "
        f"the suspect rows had a gross error, and {right / gross:.1%} of such rows were listed."
    )
