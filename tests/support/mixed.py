"""A table with a column of every kind, and a known formula behind it."""

import numpy as np
import pandas as pd

from roids.data.arrays import table_from
from roids.data.split import split
from roids.expression.model import Model
from roids.expression.operators import ADD, CONSTANT, MULTIPLY, VARIABLE
from roids.expression.trees import tree_of

SITES = [f"site {number}" for number in range(11)] + ['=a "b" \\ $ ?']


def animals(n_rows=120, seed=0):
    """The features, and mass = 3·length + 40·[sex = male] + 25·tagged + days/10 + 10·site."""
    generator = np.random.default_rng(seed)
    days, site = generator.integers(0, 400, n_rows), np.arange(n_rows) % len(SITES)
    frame = pd.DataFrame(
        {
            "length": generator.uniform(10, 50, n_rows).round(1),
            "sex": generator.choice(["female", "male"], n_rows),
            "tagged": generator.random(n_rows) < 0.5,
            "caught": pd.Timestamp("2023-01-01") + pd.to_timedelta(days, "D"),
            "site": np.array(SITES)[site],
            "age": np.where(np.arange(n_rows) % 7 == 3, np.nan, generator.integers(1, 9, n_rows)),
            "gears": pd.Categorical(generator.choice([3, 4, 5], n_rows)),
        }
    )
    mass = 3 * frame.length + 40 * (frame.sex == "male") + 25 * frame.tagged + days / 10 + 10 * site
    return frame, mass.to_numpy()


def model_of_every_input(frame, y):
    """The sum of each input times its position, counted from 1."""
    data = split(table_from(frame, y)[0], 0, 0)
    nodes = [(CONSTANT, 0.5)]
    for position in range(len(data.encoding.inputs)):
        nodes = [(ADD, 0), *nodes, (MULTIPLY, 0), (CONSTANT, position + 1), (VARIABLE, position)]
    return Model(tree_of(nodes), data.source.feature_names, data.encoding)
