"""From the archive to the run's model and its front."""

import numpy as np

from roids.data.split import Dataset
from roids.expression.model import Model
from roids.expression.operators import VARIABLE
from roids.expression.trees import Forest, Tree, forest_of
from roids.search.archive import unbeaten
from roids.search.robust import constants
from roids.search.robust.cases import Units, cases_of
from roids.search.robust.fitter import Fitter
from roids.search.robust.genome import Genes
from roids.search.robust.writing import written


def choose(
    candidates: Genes, data: Dataset, units: Units, sigma: float, fitter: Fitter
) -> tuple[Forest, Forest]:
    """The best candidate, and the front of size against validation loss. Tunes `candidates`.

    A small validation set is a poor judge, and the training loss a partial one, so both are heard.
    Only then are the constants fitted to both sets of rows.
    """
    train, validation = (
        cases_of(data.table, units, rows) for rows in (data.train, data.validation)
    )
    width = constants.loss_width(train.n_cases) * sigma
    seen = fitter.score(candidates, train, width, constants.TUNING_STEPS)
    unseen = fitter.score(candidates, validation, width)["loss"]
    losses = (
        seen["loss"] * train.n_cases + constants.VALIDATION_WEIGHT * unseen * validation.n_cases
    )
    full_costs = (
        constants.LINEAR_NODE_COST if _is_linear(genome) else constants.CHOICE_NODE_COST
        for genome in candidates
    )
    costs = [constants.node_cost(train.n_cases, cost) for cost in full_costs]
    evidence = losses / sigma**2 + seen["size"] * costs

    both = cases_of(data.table, units, np.concatenate([data.train, data.validation]))

    def refitted(position: int) -> Tree:
        genomes = candidates[position : position + 1].copy()
        fitter.score(genomes, both, constants.REFIT_WIDENING * width, constants.REFIT_STEPS)
        return written(genomes[0], units)

    ranked = (refitted(position) for position in np.argsort(evidence, kind="stable"))
    best = next((tree for tree in ranked if _is_finite(tree, data)), None)
    front = (refitted(position) for position in unbeaten(seen["size"], unseen))
    return (
        forest_of([] if best is None else [best]),
        forest_of([tree for tree in front if np.isfinite(tree.values).all()]),
    )


def _is_linear(genome: Genes) -> bool:
    return bool((genome["op"][1 : genome[0]["length"]] == VARIABLE).all())


def _is_finite(tree: Tree, data: Dataset) -> bool:
    """In the data's own units, and also on the rows that the search never saw."""
    table = data.table
    is_finite = np.isfinite(Model(tree, table.feature_names).predict(table.X))
    is_finite[data.test] = True
    return bool(is_finite.all() and np.isfinite(tree.values).all())
