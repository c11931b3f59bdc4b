"""Every sampler's final loss over that of `rds` at 10%, in every host."""

from collections import defaultdict

import numpy as np

from benchmarks.arena.contest import CONDITIONS
from benchmarks.arena.results import RANDOM, Entry, log_ratios, outcomes, with_interval
from benchmarks.measure import table

ADAPTIVE, ROIDS = Entry({"method": "adaptive"}), Entry({"method": "roids"})
ALL_CASES, ROBUST = (
    Entry({"method": "rds", "rate": 1}),
    Entry(RANDOM.settings, {"transform": "absolute"}),
)
HAMMING = Entry({"method": "ids", "metric": "hamming"})
_HEADER = ["host", "condition", "seeds", "`adaptive`", "`roids`"]
_HEADER += ["`rds`, our size", "`ids`", "all cases", "`rds`, robust fitness"]


def run() -> str:
    rows, by_kind = [], defaultdict(list)
    for number, (kind, name, _, _, problems) in enumerate(CONDITIONS):
        n_seeds, n_few = seeds_of(kind)
        ours = [log_ratios(entry, number, n_seeds) for entry in (ADAPTIVE, ROIDS)]
        by_kind[kind].append(np.mean(ours, axis=1))
        sizes = outcomes(ADAPTIVE, number, n_seeds)[..., 2].mean(axis=1).round().astype(int)
        same_size = Entry(RANDOM.settings, sizes=dict(zip(problems, sizes.tolist(), strict=True)))
        has_passes = kind.startswith(("synthesis", "classifier")) or name == "passes"
        rivals = [same_size, HAMMING if has_passes else Entry({"method": "ids"}), ALL_CASES]
        rivals += [ROBUST] * ("outliers" in name and "tournaments" in kind)
        cells = [f"{np.exp(log_ratios(entry, number, n_few).mean()):.2f}" for entry in rivals]
        seeds = f"{n_seeds}, {n_few}" if n_few < n_seeds else str(n_seeds)
        rows.append([kind, name, seeds, *map(with_interval, ours), *cells, ""][: len(_HEADER)])
    means = np.exp(np.mean([np.mean(each, axis=0) for each in by_kind.values()], axis=0))
    rows.append(
        ["**all six kinds**", "", "", *(f"**{each:.2f}**" for each in means), "", "", "", ""]
    )
    return f"{table(_HEADER, rows)}\n\n{_solved()}"


def seeds_of(kind: str) -> tuple[int, int]:
    """For our methods, and for the rivals."""
    return (6, 2) if kind.startswith("regression") else (12, 6)


def _solved() -> str:
    number = next(at for at, each in enumerate(CONDITIONS) if each.kind.startswith("synthesis"))
    entries = {"`adaptive`": ADAPTIVE, "Hamming `ids`": HAMMING, "`roids`": ROIDS, "`rds`": RANDOM}
    n_seeds, _ = seeds_of(CONDITIONS[number].kind)
    solved = {name: outcomes(entry, number, n_seeds)[..., 1] for name, entry in entries.items()}
    counts = ", ".join(f"{name} {each.sum():.0f}" for name, each in solved.items())
    return f"Synthesis runs that were solved, of {solved['`rds`'].size}: {counts}."
