"""The built-in problems, by name."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from roids.data.problems import synthetic
from roids.data.problems.real import Source, real_table
from roids.data.problems.sources import SOURCES
from roids.data.table import Table
from roids.errors import InvalidInputError, shortened


@dataclass(frozen=True)
class Problem:
    name: str
    kind: Literal["synthetic", "real"]
    description: str
    n_features: int
    n_rows: int
    generations: int  # What the paper gives it.
    make: Callable[[int | str], Table]


def _clean_and_corrupted(
    name: str,
    description: str,
    n_features: int,
    generations: int,
    make: Callable[[int | str], Table],
) -> Iterator[Problem]:
    clean = Problem(
        name, "synthetic", f"{description}.", n_features, 2 * synthetic.N_ROWS, generations, make
    )
    yield clean
    yield replace(
        clean,
        name=f"{name}-outliers",
        description=f"{description}, with {synthetic.OUTLIER_SHARE:.0%} outliers in training.",
        make=lambda seed: synthetic.with_outliers(make(seed), seed),
    )


def _real(source: Source) -> Problem:
    description = f"{source.subject}. Data: {source.credit}."
    shape = len(source.features), source.n_rows
    return Problem(source.name, "real", description, *shape, 500, lambda _: real_table(source))


_SYNTHETIC = (
    ("nguyen6-even", "sin(x) + sin(x + x²), evenly sampled", 1, 100, synthetic.nguyen6_even),
    ("nguyen6-uneven", "sin(x) + sin(x + x²), sparse under 0", 1, 100, synthetic.nguyen6_uneven),
    ("friedman1", "Friedman's first function", 5, 500, synthetic.friedman1),
    ("friedman2", "The impedance of an AC circuit", 4, 500, synthetic.friedman2),
    ("friedman3", "The phase shift of an AC circuit", 4, 500, synthetic.friedman3),
)

PROBLEMS: Mapping[str, Problem] = {
    problem.name: problem for family in _SYNTHETIC for problem in _clean_and_corrupted(*family)
} | {source.name: _real(source) for source in SOURCES}


def find_problem(name: str) -> Problem:
    if name not in PROBLEMS:
        raise InvalidInputError(
            "unknown_problem",
            f'There is no problem "{shortened(name)}". Choose one of {", ".join(PROBLEMS)}.',
        )
    return PROBLEMS[name]


def problem_table(name: str, seed: int | str) -> Table:
    """The problem's data: the same for the same seed."""
    return find_problem(name).make(seed)
