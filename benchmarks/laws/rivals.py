"""Operon and RILS-ROLS on a table drawn from a law: the processor time in which each gets close.

Both are judged more kindly than we are. A formula counts whatever its size, any member of Operon's
front counts, and columns far from 1 are scaled for them.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from benchmarks.accuracy import operon
from benchmarks.laws.problems import Draw, is_close
from roids.search.fitting.noise import Floats

_SYMBOLS = "add,sub,mul,div,sqrt,square,exp,log,sin,cos,constant,variable"
_SINGLE_PRECISION = 1e-4  # Operon computes in float32, which can't get within 1e-6.
_SHORTEST_SECONDS = 0.1
_FIRST_CALLS = 500
_LM = operon.SET_UPS["LM"] | {"optimizer_iterations": 10}
_EXACT_SET_UPS = (_LM | {"population_size": 500}, _LM | {"objectives": ["mse", "length"]})
_NOISY_SET_UPS = (operon.SET_UPS["MAE"], _LM | {"objectives": ["mae", "length"]})


def operon_seconds(draw: Draw, is_noisy: bool, seed: int, seconds: float) -> float | None:
    """That of its best set-up for this draw. Each set-up gets the whole time."""
    set_ups = _NOISY_SET_UPS if is_noisy else _EXACT_SET_UPS
    times = (_least_seconds(draw, is_noisy, seed, seconds, set_up) for set_up in set_ups)
    return min((each for each in times if each is not None), default=None)


def _least_seconds(
    draw: Draw, is_noisy: bool, seed: int, seconds: float, set_up: dict[str, Any]
) -> float | None:
    """The least of `seconds`, a third of it, and so on, with which Operon gets close."""
    X, y, fresh_X, unit = _scaled(draw)
    least = None
    while seconds >= _SHORTEST_SECONDS:
        regressor = operon.fitted(X, y, seed, seconds, _SYMBOLS, set_up)
        front = (regressor.evaluate_model(m["tree"], fresh_X) for m in regressor.pareto_front_)
        if not any(
            is_close(unit * each.astype(float), draw, is_noisy, _SINGLE_PRECISION) for each in front
        ):
            break
        least, seconds = seconds, seconds / 3
    return least


def rils_rols_seconds(draw: Draw, is_noisy: bool, seed: int, seconds: float) -> float | None:
    """Its own limit goes by the clock, so it gets more and more fits until they take that long."""
    from rils_rols.rils_rols import rils_rols_cpp

    X, y, fresh_X, unit = _scaled(draw)
    calls = _FIRST_CALLS
    while True:
        # What RILSROLSRegressor does, with its defaults, but without SymPy's slow simplifying.
        search = rils_rols_cpp.rils_rols(False, calls, 10**6, 0.001, 50, 1.0, False, seed)
        started = time.process_time()
        search.fit(X.reshape(-1, 1), y, *X.shape)
        spent = time.process_time() - started
        predicted = np.array(search.predict(fresh_X.reshape(-1, 1), *fresh_X.shape))
        if is_close(unit * predicted, draw, is_noisy):
            return spent
        if spent >= seconds or search.get_fit_calls() < calls:
            return None
        calls = int(calls * min(8, 1.25 * seconds / spent))


RIVALS: dict[str, Callable[[Draw, bool, int, float], float | None]] = {
    "Operon": operon_seconds,
    "RILS-ROLS": rils_rols_seconds,
}


def _scaled(draw: Draw) -> tuple[Floats, Floats, Floats, float]:
    def units(values: Floats) -> Floats:
        sizes = np.median(np.abs(values), axis=0)
        return np.where((sizes > 0) & ((sizes < 0.01) | (sizes > 100)), sizes, 1.0)

    columns, unit = units(draw.X), float(units(draw.y))
    return draw.X / columns, draw.y / unit, draw.fresh_X / columns, unit
