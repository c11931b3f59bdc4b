"""How near a default run comes to the true curve behind a small, noisy table."""

import itertools
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from benchmarks.forms import baselines
from benchmarks.forms.methods import METHODS, key_of, lines_of
from benchmarks.kept import kept
from benchmarks.laws.problems import values_of
from benchmarks.measure import table
from roids.data.encoding import Floats
from roids.data.split import frozen_generator

SEEDS = range(101, 105)  # Not used in development.
_CAP = 30
_GRID = 200


class Experiment(NamedTuple):
    name: str
    formula: str  # Its constants are in braces.
    low: float
    high: float
    is_geometric: bool
    noises: list[str]

    def spaced(self, count: int) -> Floats:
        return (np.geomspace if self.is_geometric else np.linspace)(self.low, self.high, count)

    def draw(self, seed: int) -> tuple[Floats, Floats, bool, float]:
        """x, y, whether the noise is relative, and its standard deviation."""
        random = frozen_generator(f"curve {self.name}", seed)
        x = self.spaced(round(10 * 8 ** random.uniform()))
        y, errors = self.truth(x), random.normal(size=len(x))
        if random.choice(self.noises) == "relative":
            sigma = random.uniform(0.04, 0.35)
            return x, y * np.exp(sigma * errors), True, sigma
        sigma = random.uniform(0.02, 0.12) * y.std()
        return x, y + sigma * errors, False, sigma

    @property
    def constants(self) -> list[float]:
        return [float(part.partition("}")[0]) for part in self.formula.split("{")[1:]]

    def truth(self, x: Floats, *constants: float) -> Floats:
        """A constant that stands twice is one."""
        text = self.formula
        own = list(dict.fromkeys(part.partition("}")[0] for part in text.split("{")[1:]))
        for written, value in zip(own, constants or map(float, own), strict=True):
            text = text.replace(f"{{{written}}}", f"({float(value)!r})")
        return values_of(
            text.replace("exp", "EXP").replace("x", "x0").replace("EXP", "exp"), x[:, None]
        )


class Score(NamedTuple):
    inside: float
    beyond: float
    has_wave: bool
    has_pole: bool
    form: str
    covered: float | None  # The share of fresh rows inside the data that its intervals hold.


def experiments(half: str) -> list[Experiment]:
    found = []
    for name, formula, ends, noises in lines_of("curves.txt", half):
        low, high = map(float, ends.replace("~", "..").split(".."))
        found.append(Experiment(name, formula, low, high, "~" in ends, noises.split()))
    return found


@np.errstate(all="ignore")
def score(experiment: Experiment, seed: int, method: str) -> Score:
    x, y, is_relative, sigma = experiment.draw(seed)
    name, curve, has_pole, ends = METHODS[method](x, y, is_relative, seed)
    start = list(dict.fromkeys(experiment.constants))
    constants, _ = baselines.fitted(experiment.truth, [start], x, y, is_relative)
    past = np.linspace(x[-1], x[-1] + (x[-1] - x[0]) / 4, _GRID)
    ratios = []
    for grid in experiment.spaced(_GRID), past:
        truth = experiment.truth(grid)
        own, least = (
            np.sqrt(np.mean(((values - truth) / (truth if is_relative else 1)) ** 2))
            for values in (curve(grid), experiment.truth(grid, *constants))
        )
        ratios.append(float(np.fmin(own / least, _CAP)))
    grid, covered = experiment.spaced(_GRID), None
    if ends:
        covered = _share_within(np.array(ends(grid)), experiment.truth(grid), is_relative, sigma)
    return Score(ratios[0], ratios[1], _is_wave(name), has_pole, name, covered)


def _share_within(ends: Floats, truth: Floats, is_relative: bool, sigma: float) -> float:
    """Exactly, from the noise's distribution. `ends` has a row of lower and one of upper ones."""
    errors = np.log(np.maximum(ends / truth, 0)) if is_relative else ends - truth
    return float(np.nan_to_num(np.ptp(ndtr(errors / sigma), axis=0)).mean())


def _is_wave(text: str) -> bool:
    return any(word in text for word in ("sin(", "cos(", "wave"))


def kept_score(experiment: Experiment, seed: int, method: str) -> Score:
    key = f"{key_of(method)} {experiment} {seed} {method}"
    return Score(*kept(key, lambda: score(experiment, seed, method)))


def summary(draws: list[tuple[Experiment, int]], scores: list[Score]) -> list[str]:
    inside, beyond = np.exp(np.log([each[:2] for each in scores]).mean(axis=0))
    is_true = np.array([_is_wave(experiment.formula) for experiment, _ in draws])
    is_found = np.array([each.has_wave for each in scores])
    return [
        f"{inside:.2f}",
        f"{beyond:.2f}",
        f"{(is_found & ~is_true).sum()} of {(~is_true).sum()}",
        f"{(~is_found & is_true).sum()} of {is_true.sum()}",
        str(sum(each.has_pole for each in scores)),
        f"{np.mean([each.covered or 0 for each in scores]):.1%}",
    ]


def run() -> str:
    rows, every = [], experiments("report")
    sets = {
        "all": every,
        "with a standard form": [each for each in every if not each.name.endswith("*")],
        "without": [each for each in every if each.name.endswith("*")],
    }
    for (name, chosen), method in itertools.product(sets.items(), METHODS):
        draws = [(each, seed) for each in chosen for seed in SEEDS]
        cells = summary(draws, [kept_score(*draw, method) for draw in draws])
        shown = {"ROIDS": 6, "smoothing spline": 2}.get(method, 4)
        rows.append([f"{name} ({len(chosen)})", method, *cells[:shown], *[""] * (6 - shown)])
    header = ["curves", "method", "inside", "beyond", "false waves", "waves lost"]
    return table([*header, "poles", "covered"], rows)
