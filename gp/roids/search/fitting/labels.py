"""The rows whose label looks wrong."""

import math

import numpy as np

from roids.data.encoding import Floats

_ODDS_AGAINST = 9.0


def doubts(probabilities: Floats, y: Floats) -> Floats:
    """Over 1 where the odds are 9 to 1 against a row's label.

    For the rarer class they must be that much worse than its own rarity makes them anyway.
    """
    rarity = math.log((len(y) - y.sum() + 1) / (y.sum() + 1))
    cuts = math.log(_ODDS_AGAINST) + np.maximum(np.where(y == 1, rarity, -rarity), 0)
    p = np.clip(probabilities, 1e-15, 1 - 1e-15)
    log_odds = np.log(p / (1 - p))
    return np.nan_to_num(np.where(y == 1, -log_odds, log_odds) / cuts)
