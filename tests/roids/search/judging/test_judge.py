import itertools

import numpy as np
import pytest

from roids.data.table import Table
from roids.expression import operators
from roids.expression.trees import Tree, tree_of
from roids.search.judging.judge import Candidate, Judge
from roids.search.regression.stepwise import regressions
from roids.search.regression.terms import weighted_sum
from tests.roids.search.runs import prepare


def sum_of(columns):
    ops = [operators.ADD] * (len(columns) - 1) + [operators.VARIABLE] * len(columns)
    return Tree(np.array(ops, np.uint8), np.array([0.0] * (len(columns) - 1) + columns))


@pytest.mark.parametrize(("the_sum_fits_them", "chosen"), [(True, 1), (False, 0)])
def test_a_long_law_may_miss_only_the_rows_that_the_sum_misses_too(the_sum_fits_them, chosen):
    """Columns 0 and 1 are the two formulas' predictions, less a part that both have."""
    rng = np.random.default_rng(0)
    y, shared = rng.uniform(-1, 1, 400), rng.uniform(-1, 1, (400, 21))
    misses = rng.normal(0, [0.01, 0.02], (400, 2))
    misses[:8, 0] += 1
    misses[:8, 1] += not the_sum_fits_them
    X = np.column_stack([(y - shared.sum(axis=1))[:, None] + misses, shared])
    law, terms = (sum_of([own, *range(2, 23)]) for own in (0, 1))
    data, settings = prepare(Table.from_arrays(X, y), preset="robust", max_size=45)
    model = (
        Judge(data, settings.gp).decide([Candidate(law, "law"), Candidate(terms, "sum")])[0].tree
    )
    assert set(model.values[model.ops == operators.VARIABLE]) == {chosen, *range(2, 23)}


def test_a_long_sum_beats_a_regression_that_lacks_one_of_its_terms():
    """That term is a third of the regression's squared error."""
    rng = np.random.default_rng(0)
    X, weights = rng.uniform(-1, 1, (500, 6)), np.append(rng.uniform(1, 2, 11), 0.37)
    product = [(operators.MULTIPLY, 0.0)] * 2
    triples = itertools.islice(itertools.combinations(range(6), 3), len(weights))
    terms = [(*product, *((operators.VARIABLE, at) for at in each)) for each in triples]
    whole, part = (tree_of(weighted_sum(0.3, weights[:n], terms[:n])) for n in (12, 11))
    table = Table.from_arrays(X, whole.evaluate(X.T) + rng.normal(0, 0.1, len(X)))
    data, settings = prepare(table, preset="robust", max_size=100)
    judge, own = Judge(data, settings.gp), Candidate(whole, "sum")
    rivals = regressions(judge.seen, judge.trusted([own]), [part], settings.gp)
    assert judge.decide([own, *rivals])[0].origin == "sum"
