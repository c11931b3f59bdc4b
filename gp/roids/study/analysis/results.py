"""What a study has found so far: the input of its statistics and its report."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from roids.study.analysis.inclusion import Inclusion

_UNEQUAL_COST = 1.25


@dataclass(frozen=True)
class Trial:
    """A run that succeeded or failed. The results of a failed one are None."""

    problem: str
    method: str
    repetition: int
    seed: int | str
    run_id: str
    status: str
    train_mse: float | None = None
    validation_mse: float | None = None
    test_mse: float | None = None
    size: int | None = None
    evaluations: int | None = None
    node_evaluations: int | None = None
    seconds: float | None = None
    formula: str | None = None


@dataclass(frozen=True)
class StudyResults:
    """Every method meets every problem `repetitions` times; `trials` are those that have ended."""

    name: str
    problems: Sequence[str]
    methods: Sequence[str]
    repetitions: int
    trials: Sequence[Trial]
    inclusion: Mapping[str, Inclusion] = field(default_factory=dict)  # By problem.
    # By problem and method: a run's settings, under names such as "gp.generations".
    settings: Mapping[tuple[str, str], Mapping[str, Any]] = field(default_factory=dict)
    # Likewise: the median number of generations that its runs completed.
    generations: Mapping[tuple[str, str], int] = field(default_factory=dict)

    @property
    def n_runs(self) -> int:
        return len(self.problems) * len(self.methods) * self.repetitions

    @property
    def caveats(self) -> list[str]:
        """What a reader must know before trusting a figure."""
        caveats = []
        if len(self.trials) < self.n_runs:
            caveats.append(
                f"The study is unfinished: the figures rest on {len(self.trials):,} "
                f"of its {self.n_runs:,} runs."
            )
        if n_failed := sum(trial.test_mse is None for trial in self.trials):
            caveats.append(
                f"{n_failed:,} of {len(self.trials):,} runs failed or have no finite test MSE. "
                "They count as infinitely bad."
            )
        if (unequal := self._most_unequal_cost()) is not None:
            caveats.append(unequal)
        return caveats

    def evaluations(self, problem: str, method: str) -> int | None:
        """The median of its runs that succeeded."""
        return self._evaluations.get((problem, method))

    @cached_property
    def _evaluations(self) -> dict[tuple[str, str], int]:
        counts: dict[tuple[str, str], list[int]] = {}
        for trial in self.trials:
            if trial.evaluations is not None:
                counts.setdefault((trial.problem, trial.method), []).append(trial.evaluations)
        return {cell: round(np.median(each)) for cell, each in counts.items()}

    def _most_unequal_cost(self) -> str | None:
        gaps = []
        for problem in self.problems:
            costs = [(n, m) for m in self.methods if (n := self.evaluations(problem, m))]
            if costs:
                (least, cheap), (most, dear) = min(costs), max(costs)
                gaps.append((most / least, problem, dear, cheap))
        if not gaps or max(gaps)[0] < _UNEQUAL_COST:
            return None
        return (
            "The costs are not equal: on {1}, {2} made {0:.1f} times the evaluations of {3}."
        ).format(*max(gaps))

    def unequal_lengths(self, problem: str) -> tuple[float, str] | None:
        """The ratio of the methods' generations and a sentence on it, if they were meant to differ.

        At equal cost, a method with large subsets may get too few generations to find anything.
        """
        ran = sorted((n, m) for m in self.methods if (n := self.generations.get((problem, m))))
        planned = {self.settings.get((problem, m), {}).get("gp.generations") for _, m in ran}
        if len(planned) < 2 or (ratio := ran[-1][0] / ran[0][0]) < _UNEQUAL_COST:
            return None
        (fewest, short), (most, long) = ran[0], ran[-1]
        costs = [self.evaluations(problem, method) or 0 for method in (short, long)]
        why = "To even out the cost" if max(costs) < ratio**0.5 * min(costs) else "In this study"
        count = f"{fewest:,} generation{'s' * (fewest > 1)}"
        return ratio, f"{why}, {short} ran only {count} on {problem}, and {long} ran {most:,}."

    def test_errors(self, problem: str, method: str) -> NDArray[np.float64]:
        """A run without a finite test MSE counts as infinitely bad, so that failing never pays."""
        return np.array(self._test_errors.get((problem, method), []))

    @cached_property
    def _test_errors(self) -> dict[tuple[str, str], list[float]]:
        errors: dict[tuple[str, str], list[float]] = {}
        for trial in sorted(self.trials, key=lambda trial: trial.repetition):
            error = math.inf if trial.test_mse is None else trial.test_mse
            errors.setdefault((trial.problem, trial.method), []).append(error)
        return errors
