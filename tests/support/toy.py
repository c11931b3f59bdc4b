"""A small evolutionary system with planted outliers: a member is a polynomial in two inputs."""

import numpy as np


class Toy:
    def __init__(self, n_cases=400, outliers=0.05, size=60, seed=0):
        self.rng = rng = np.random.default_rng(seed)
        a, b = self.inputs = rng.uniform(-1, 1, (2, n_cases))
        self.terms = np.array([a**0, a, b, a * b, a * a, b * b])
        # No member can write the bump, so the cases on it stay hard.
        bump = np.exp(-((a - 0.5) ** 2 + (b - 0.5) ** 2) / 0.08)
        self.is_on_bump = bump > 0.6
        self.y = 2 * a - b * b + bump + rng.normal(0, 0.03, n_cases)
        self.wrong = np.sort(rng.permutation(n_cases)[: int(outliers * n_cases)])
        self.y[self.wrong] += rng.choice([-1, 1], len(self.wrong)) * rng.uniform(
            5, 15, len(self.wrong)
        )
        self.population = rng.normal(size=(size, len(self.terms)))
        self.measured = 0

    def residuals(self, cases, members=slice(None)):
        # Not a matrix product, whose last bits depend on the shapes.
        predictions = (self.population[members, :, None] * self.terms[:, cases]).sum(axis=1)
        return predictions - self.y[cases]

    def breed(self, cases):
        best = np.argsort((self.residuals(cases) ** 2).mean(axis=1))[:10]
        parents = self.population[self.rng.choice(best, len(self.population))]
        self.population = parents + self.rng.normal(0, 0.05, parents.shape)

    def run(self, session, generations, form=lambda values: values, flat=False, measures=True):
        """Gives the subsets, counted from 0. `form` turns residuals into what is sent."""
        base, subsets = session.settings.index_base, []

        def measure(members, cases):
            self.measured += len(members) * len(cases)
            return form(self.residuals(cases - base, members - base))

        for generation in generations:
            cases = np.array(session.cases(generation)) - base
            residuals = self.residuals(cases)
            told = (residuals**2).mean(axis=1) if flat else form(residuals)
            session.tell(generation, told, measure if measures else None)
            self.breed(cases)
            subsets.append(cases.tolist())
        return subsets
