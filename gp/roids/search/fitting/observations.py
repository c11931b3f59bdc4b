"""The rows that a fit looks at, under each kind of noise that their targets may have."""

import math

import numpy as np

from roids.data.encoding import Floats
from roids.data.split import Dataset
from roids.data.table import Indices
from roids.expression.form import NoiseKind
from roids.search.fitting.noise import Noise, NoiseSetting, tied

MOST_ROWS = 4096  # More would cost time, and change no choice.
_KNEES = (0.1, 1.0)  # Of the median target.
_AGAINST_GROWING, _AGAINST_A_KNEE = 1.0, 1.0  # In nats.


class Observations:
    """`columns` is (inputs, rows). Of `noises`, an absolute one comes first."""

    def __init__(self, data: Dataset, rows: Indices, setting: NoiseSetting) -> None:
        table, given = data.table, data.source.weights
        self.rows, self.y, self.columns = rows, table.y[rows], np.ascontiguousarray(table.X[rows].T)
        distinct, conditions = np.unique(data.conditions[rows], return_inverse=True)
        self.n_conditions, roots = len(distinct), table.root_weights(rows)
        if given is not None and table.weighting != "weights":
            roots = np.sqrt(given[rows])

        def noise(kind: NoiseKind, unit: float = 1.0, knee: float | None = None) -> Noise:
            return Noise(kind, self.y, roots, conditions, unit, knee, bool(table.classes))

        if table.classes:
            self.noises = [noise("logistic")]
        elif table.weighting != "weights":
            self.noises = [noise("sigma" if table.weighting == "sigma" else "binomial")]
        elif setting == "counts":
            self.noises = [noise("counts")]
        else:
            y = table.y[data.fitted[:: 1 + len(data.fitted) // (8 * MOST_ROWS)]]
            sizes = np.abs(y[y != 0]) if y.any() else np.ones(1)
            unit, least = float(np.median(sizes)), max(sizes.max() * 1e-300, 1e-300)
            self._pure = max(1e-3 * float(sizes.min()), least)
            knees = [self._pure] * bool((y > 0).all() or (y < 0).all())
            # Many zeros are a floor, and no errors that shrink with the target.
            if setting == "relative" or (setting == "auto" and y.any() and y[tied(y)].all()):
                knees += [max(share * unit, least) for share in _KNEES]
            else:
                knees = []
            self.noises = [noise("absolute", unit)] * (setting != "relative")
            self.noises += [noise("relative", knee=each) for each in knees]

    def odds_against(self, noise: Noise) -> float:
        """In nats, before the residuals are seen."""
        return _AGAINST_GROWING + _AGAINST_A_KNEE * (noise.knee != self._pure) if noise.knee else 0

    def ranked(
        self, values: Floats, n_constants: float, kind: NoiseKind | None = None
    ) -> list[tuple[float, Noise]]:
        """The noises, or those of one kind, with their nats, from the likeliest."""

        def nats(noise: Noise) -> float:
            total = noise.misfit(values, n_constants).nats + self.odds_against(noise)
            return total + n_constants * math.log(noise.deviation)

        noises = [each for each in self.noises if each.kind == kind] or self.noises
        pairs = ((nats(each) if len(noises) > 1 else 0.0, each) for each in noises)
        return sorted(pairs, key=lambda pair: pair[0])

    def likeliest(self, values: Floats, n_constants: float, kind: NoiseKind | None = None) -> Noise:
        return self.ranked(values, n_constants, kind)[0][1]
