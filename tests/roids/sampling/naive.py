"""The definition of a subset in plain Python: slow, and sharing no code with the library."""

import hashlib
import math
import statistics
from decimal import Decimal


def splitmix(state):
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        word = ((state ^ state >> 30) * 0xBF58476D1CE4E5B9) % 2**64
        word = ((word ^ word >> 27) * 0x94D049BB133111EB) % 2**64
        yield word ^ word >> 31


def random_order(purpose, seed, generation, n):
    text = f"{purpose}:{generation}:{seed}"
    stream = splitmix(int(hashlib.sha256(text.encode()).hexdigest()[:16], 16))
    keys = [next(stream) for _ in range(n)]
    return sorted(range(n), key=keys.__getitem__)


def distance(first, second, metric):
    total = 0.0
    for a, b in zip(first, second, strict=True):
        total += (a - b) * (a - b) if metric == "euclidean" else abs(a - b)
    return total


def traverse(points, order, size, metric):
    gaps = dict.fromkeys(order, math.inf)
    picks = []
    for _ in range(size):
        pick = max(gaps, key=gaps.get)  # The first of equals, and a dict keeps the order.
        picks.append(pick)
        del gaps[pick]
        for case in gaps:
            gaps[case] = min(gaps[case], distance(points[case], points[pick], metric))
    return picks


def mean(values):
    total = 0.0
    for value in values:
        total += value
    return total / len(values)


def downsample(
    errors,
    *,
    size,
    seed,
    generation=0,
    method="roids",
    outlier_rate=0.05,
    metric="euclidean",
    solved_threshold=0.0,
    transform="none",
    direction="minimize",
    failure_threshold=None,
):
    """(picks, excluded), for values of ordinary magnitude."""
    n = len(errors[0])
    order = random_order("cases", seed, generation, n)
    sign = 1 if direction == "minimize" else -1

    def read(value):
        if value is None or not math.isfinite(value):
            return None
        value = {"none": value, "absolute": abs(value), "squared": value * value}[transform]
        if failure_threshold is not None and sign * value >= sign * failure_threshold:
            return None
        return sign * value  # From here on, higher is worse.

    rows = [[read(value) for value in row] for row in errors]
    rows = [row for row in rows if any(value is not None for value in row)]
    if method == "rds" or not rows:
        return order[:size], []

    def filled(choose):
        spare = [choose([value for value in row if value is not None]) for row in rows]
        return [
            [spare[i] if row[case] is None else row[case] for i, row in enumerate(rows)]
            for case in range(n)
        ]

    means = [
        mean(values) if any(row[case] is not None for row in rows) else math.inf
        for case, values in enumerate(filled(statistics.median))
    ]
    count = int(Decimal(str(outlier_rate)) * n) if method == "roids" else 0
    excluded = set(sorted(random_order("ties", seed, 0, n), key=lambda c: -means[c])[:count])

    points = filled(max)
    if metric == "hamming":
        scores = [-value for row in rows for value in row if value is not None]
        if direction == "maximize" and solved_threshold == 0 and min(scores) >= 0:
            solved_threshold = max(scores) or 1
        points = [
            [row[case] is not None and row[case] <= sign * solved_threshold for row in rows]
            for case in range(n)
        ]
    kept = [case for case in order if case not in excluded]
    return traverse(points, kept, size, metric), sorted(excluded)
