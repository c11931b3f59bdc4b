"""The `robust` preset with one thing changed at a time, each given the default run's time."""

from collections.abc import Mapping, Sequence

from benchmarks.accuracy.dirty_data import Case
from benchmarks.accuracy.ours import Variant, fits, median_mse
from benchmarks.measure import table
from roids.study.output.tables import number

SMALL = (Case("friedman1-outliers", noise=0.1), Case("friedman3-outliers"), Case("yacht", 0.05))
LARGE = (Case("large 100000", 0.05, 0.2),)


INGREDIENTS = {
    "a nearly squared loss, 50 σ wide": Variant(constants={"LOSS_WIDTHS": (50.0, 50.0)}),
    "only linear weights, no Levenberg–Marquardt": Variant(
        constants={"TUNING_STEPS": 0, "REFIT_STEPS": 0}
    ),
    "one proposal a child": Variant(constants={"PROPOSALS": 1}),
    "no cost for nodes": Variant(constants={"SEARCH_NODE_COST": 0.0, "WORTH_OF_A_NODE": 0.0}),
    "no refit, and no linear start": Variant(constants={"REFIT_STEPS": 0}),
    "no crossover": Variant(gp={"crossover_rate": 0}),
    "ε-lexicase selection": Variant(gp={"selection": "lexicase"}),
}


def run() -> str:
    small = _table(SMALL, INGREDIENTS | _methods("roids", "ids", "rds", "none"))
    return f"{small}\n\n{_table(LARGE, _methods('roids', 'ids', 'none'))}"


def _methods(*names: str) -> dict[str, Variant]:
    return {f"`{name}`": Variant(sampling={"method": name}) for name in names}


def _table(cases: Sequence[Case], variants: Mapping[str, Variant]) -> str:
    columns = []
    for case in cases:
        runs = fits(case)
        seconds, usual = [run.seconds for run in runs], median_mse(runs)
        others = (median_mse(fits(case, variant, seconds)) for variant in variants.values())
        columns.append([number(usual), *(f"× {other / usual:.3g}" for other in others)])
    names = ["the default", *variants]
    return table(["", *(case.label for case in cases)], list(zip(names, *columns, strict=True)))
