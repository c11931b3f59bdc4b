"""How often the verdict says that a formula predicts pure noise."""

from collections import Counter

import numpy as np

from benchmarks.kept import engine_digest, kept, on_all_cores
from benchmarks.measure import table
from roids.data.arrays import table_from
from roids.data.split import split
from roids.report.assessment import assess
from roids.search.cross_validation import held_out
from roids.search.presets import resolve_settings
from roids.search.run import advance

# Conditions or subjects, and the rows of each.
KINDS = {
    "single rows": [(12, 1), (20, 1), (30, 1), (50, 1), (80, 1), (150, 1), (220, 1), (400, 1)],
    "replicates": [(8, 3), (10, 8), (15, 2), (20, 3), (25, 8), (40, 5), (60, 4), (250, 2)],
    "groups": [(10, 10), (20, 5), (25, 8), (40, 6)],
    "a law in triplicate": [(8, 3), (12, 3), (20, 3), (40, 3)],
}
_CLAIMS = ("predicts", "unproven", "Nothing")


def run() -> str:
    rows = []
    for kind, shapes in KINDS.items():
        verdicts = on_all_cores(_kept_verdict, [kind] * len(shapes), range(len(shapes)))
        counts = Counter(next((c for c in _CLAIMS if c in each), "Nothing") for each in verdicts)
        rows.append([kind, str(len(shapes)), *(str(counts[claim]) for claim in _CLAIMS)])
    return table(["tables", "count", "said to predict", "unproven", "nothing found"], rows)


def _kept_verdict(kind: str, number: int) -> str:
    return kept(f"noise {kind} {number} {engine_digest()}", lambda: _verdict(kind, number))


def _verdict(kind: str, number: int) -> str:
    (n_conditions, times), random = KINDS[kind][number], np.random.default_rng([number, len(kind)])
    owners = np.repeat(np.arange(n_conditions), times)
    X = random.uniform(1, 9, (n_conditions, 1 + number % 4))[owners]
    y = random.normal(size=n_conditions)[owners] + random.normal(0, 0.05, len(owners))
    if kind == "groups":
        X += random.normal(0, 0.02, X.shape)
    elif kind == "a law in triplicate":
        y = X[:, -1] ** 1.5 / (2 + X[:, 0]) * random.normal(1, 0.03, len(owners))
    data = split(table_from(X, y, groups=owners if kind == "groups" else None)[0], number)
    found = advance(data, resolve_settings(data, seed=number, folds="auto"), None)
    assert found.model is not None
    return assess(found.model, data, folds=held_out(found.checkpoint)).verdict
