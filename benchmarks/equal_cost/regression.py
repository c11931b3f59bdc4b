"""The final test errors of `adaptive` over those of its rivals."""

from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.equal_cost.problems import DEVELOPMENT, HELD_OUT, Floats
from benchmarks.equal_cost.race import Entry
from benchmarks.equal_cost.results import ADAPTIVE, CONDITIONS, RANDOM, log_errors, ratio
from benchmarks.measure import table

N_SEEDS, FEW_SEEDS = 30, 3
DEFAULTS = [Entry(method, 0.1) for method in ("rds", "ids", "roids")]
TUNED = [Entry("rds", 0.01), *(e._replace(rate=r) for e in DEFAULTS for r in (0.02, 0.04, 0.1))]
_DEVELOPMENT_SEEDS, _LEXICASE_SEEDS = 5, 10


def run() -> str:
    header = ["test MSE of `adaptive` over that of", "seeds", *CONDITIONS]
    over_random = _final(ADAPTIVE, N_SEEDS) - _final(RANDOM, N_SEEDS)
    by_problem = [
        [condition, *(f"{each:.2f}" for each in np.exp(logs.mean(axis=1)))]
        for condition, logs in zip(CONDITIONS, over_random, strict=True)
    ]
    return "\n\n".join(
        [
            "Unless a row says otherwise, these are the held-out problems in the `paper` engine.",
            table(header, _rows()),
            "A best rival is chosen for each condition on these very runs, which favours it. `rds` "
            "was tried at 1%, and all three at 2%, 4% and 10%.",
            table(["over `rds` at 10%", *HELD_OUT], by_problem),
            "The slow hosts have one run for each condition of the three synthetic held-out "
            "problems. Their intervals are over those nine runs.",
            table(["host", "test MSE of `adaptive` over `rds` at 10%", "runs won"], _slow_rows()),
        ]
    )


def _rows() -> Iterator[list[str]]:
    unsigned, unmeasured = ADAPTIVE._replace(signed=False), ADAPTIVE._replace(measure_rate=0.0)
    yield _row("`rds` at 10%", ADAPTIVE, [RANDOM], N_SEEDS)
    yield _row(
        "`rds` at 10%, development problems", ADAPTIVE, [RANDOM], _DEVELOPMENT_SEEDS, DEVELOPMENT
    )
    yield _row("all cases", ADAPTIVE, [Entry("all")], N_SEEDS)
    yield _row("the best rival at its best rate", ADAPTIVE, TUNED, FEW_SEEDS)
    yield _row("the best rival at 10%, when told squared errors", unsigned, DEFAULTS, FEW_SEEDS)
    yield _row("`rds` at 10%, with `measure_rate` 0", unmeasured, [RANDOM], FEW_SEEDS)
    ours, theirs = (each._replace(lexicase=True) for each in (ADAPTIVE, RANDOM))
    yield _row("`rds` at 10%, under ε-lexicase", ours, [theirs], _LEXICASE_SEEDS)
    yield _row("the same, with `size` 20", ours._replace(size=20), [theirs], _LEXICASE_SEEDS)


def _slow_rows() -> Iterator[list[str]]:
    for host, name in (("deap", "DEAP"), ("gplearn", "gplearn")):
        ours, theirs = (_final(e._replace(host=host), 1, HELD_OUT[:3]) for e in (ADAPTIVE, RANDOM))
        logs = (ours - theirs).reshape(1, -1)
        yield [name, ratio(logs), f"{(logs < 0).sum()} of {logs.size}"]


def _row(
    name: str, ours: Entry, rivals: list[Entry], n_seeds: int, problems: Sequence[str] = HELD_OUT
) -> list[str]:
    own, others = _final(ours, n_seeds, problems), [_final(e, n_seeds, problems) for e in rivals]
    cells = []
    for condition in range(len(CONDITIONS)):
        best = int(np.argmin([each[condition].mean() for each in others]))
        which = f", `{rivals[best].method}` {rivals[best].rate:.0%}" if len(rivals) > 1 else ""
        cells.append(ratio(own[condition] - others[best][condition]) + which)
    return [name, str(n_seeds), *cells]


def _final(entry: Entry, n_seeds: int, problems: Sequence[str] = HELD_OUT) -> Floats:
    return log_errors(entry, problems, n_seeds)[..., -1]
