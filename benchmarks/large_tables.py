"""What down-sampling and threads gain on 100,000 rows, and the memory of a million."""

from functools import partial
from typing import Any

from benchmarks.measure import figure, isolated, ratios, spread, table
from benchmarks.workloads import Outcome, our_run

SEEDS = (101, 102, 103)
ROWS = 100_000


def run() -> str:
    runs = {
        (method, variant): list[Outcome]()
        for variant in ("paper", "two threads", "50 nodes")
        for method in ("none", "roids")
    }
    changes: dict[str, dict[str, Any]] = {
        "two threads": {"threads": 2},
        "50 nodes": {"max_size": 50},
    }
    for seed in SEEDS:
        for (method, variant), own in runs.items():
            gp = changes.get(variant, {})
            own.append(isolated(partial(our_run, ROWS, seed, method, **gp), gp.get("threads", 1)))
    million = isolated(partial(our_run, 1_000_000, SEEDS[0], generations=50))
    return "\n\n".join(
        [
            _sampling_table(runs),
            _threads_table(runs),
            f"A ROIDS run of 50 generations on 1,000,000 rows × 10 columns took "
            f"{figure(million.seconds)} s, with a peak of **{million.peak_mib:.0f} MiB**.",
        ]
    )


def _sampling_table(runs: dict[tuple[str, str], list[Outcome]]) -> str:
    rows = []
    for variant in ("paper", "50 nodes"):
        per_node = {m: [o.seconds / o.nodes for o in runs[m, variant]] for m in ("none", "roids")}
        for method, times in per_node.items():
            own = runs[method, variant]
            share = f"**{ratios(times, per_node['none'])}**" if method == "roids" else ""
            seconds, errors = spread(o.seconds for o in own), spread(o.test_mse for o in own)
            rows.append([variant, f"`{method}`", seconds, errors, spread(times, 1e9), share])
    return table(
        ["settings", "method", "seconds", "test MSE", "ns a node scored", "over `none`"], rows
    )


def _threads_table(runs: dict[tuple[str, str], list[Outcome]]) -> str:
    rows = []
    for method in ("none", "roids"):
        one, two = runs[method, "paper"], runs[method, "two threads"]
        assert [o.test_mse for o in one] == [o.test_mse for o in two]
        gain = ratios((o.seconds for o in one), (o.seconds for o in two))
        rows.append([f"`{method}`", spread(o.seconds for o in two), f"**{gain}**"])
    return table(["method", "seconds on two threads", "speed over one thread"], rows)
