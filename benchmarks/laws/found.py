"""The share of laws that a default run finds, its time, and how well it lists gross errors."""

import numpy as np

from benchmarks.laws.ours import kept_attempt
from benchmarks.laws.problems import SEED, law_sets
from benchmarks.measure import table

_HEADER = ("laws", "data", "found", "close", "seconds: median, most", "precision", "recall")


def run() -> str:
    rows = []
    for name, laws in law_sets().items():
        for is_noisy in (False, True) if name.endswith("report") else ():
            attempts = [kept_attempt(law, SEED, is_noisy) for law in laws]
            found = [each for each in attempts if each.is_found]
            seconds = [each.seconds for each in attempts]
            listed, right, gross = np.sum(
                [(each.n_listed, each.n_rightly_listed, each.n_gross) for each in found], axis=0
            )
            rows.append(
                [
                    name.removesuffix(", report"),
                    "noisy" if is_noisy else "exact",
                    f"**{len(found) / len(laws):.0%}** ({len(found)} of {len(laws)})",
                    str(sum(each.is_close for each in attempts)),
                    f"{np.median(seconds):.1f}, {max(seconds):.1f}",
                    *((f"{right / listed:.1%}", f"{right / gross:.1%}") if is_noisy else ("", "")),
                ]
            )
    return table(_HEADER, rows)
