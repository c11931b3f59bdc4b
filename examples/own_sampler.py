"""A sampling method of your own: it favours the cases on which the members differ most."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

import roids


@dataclass(frozen=True)
class Disagreement(roids.Sampler):
    floor: float = 0.2  # A setting: the least weight of a case, where the usual one is 1.
    weights: Any = ()  # What it has learnt, for each case.

    def ask(self, generation: int) -> Any:
        weights = self._weights() + self.floor
        random = self.random(generation)
        return random.choice(self.n_cases, self.size, replace=False, p=weights / weights.sum())

    def tell(self, generation: int, cases: Any, errors: Any) -> Self:
        low, high = np.nanquantile(np.abs(errors), [0.1, 0.5], axis=0)
        weights = self._weights()
        weights[cases] = np.nan_to_num((high - low) / (np.mean(high - low) or 1), nan=1)
        return replace(self, weights=weights)

    def _weights(self) -> Any:
        return np.append(self.weights, np.ones(self.n_cases - len(self.weights)))


if __name__ == "__main__":
    x, slopes = np.linspace(-1, 1, 200), np.linspace(-5, 5, 50)
    session = roids.Session(n_cases=200, method=Disagreement(0.1), transform="squared", seed=7)
    for generation in range(30):
        residuals = np.outer(slopes - 2, x[session.cases(generation)])
        fitness = session.tell(generation, residuals)
        slopes = slopes[fitness.argmin()] + np.linspace(-0.1, 0.1, 51)
    print(f"The slope is {slopes[25]:.2f}")
