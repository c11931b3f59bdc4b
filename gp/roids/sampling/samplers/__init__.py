"""The sampling methods. A new one is a module here, and its name in `settings.MethodName`."""

import functools
from importlib import import_module

from roids.sampling.order import Indices
from roids.sampling.samplers.method import Costs, Method
from roids.sampling.samplers.stratified import Stratified
from roids.sampling.settings import SamplingSettings


def sampler_for(
    settings: SamplingSettings, n_cases: int, strata: Indices | None = None, costs: Costs = None
) -> Method:
    """The one that `settings` names, before it has learnt anything."""
    kind = kind_of(settings.method)
    if kind.learns or (strata is None and not settings.always):
        return kind(settings=settings, n_cases=n_cases, strata=strata, costs=costs)
    return Stratified(settings=settings, n_cases=n_cases, strata=strata, kind=kind)


@functools.cache
def kind_of(name: str) -> type[Method]:
    kind: type[Method] = import_module(f"{__name__}.{name}").SAMPLER
    return kind
