"""The sampling methods. A new one is a module here, and its name in `settings.MethodName`."""

import functools
from importlib import import_module

from roids.sampling.methods.base import Method
from roids.sampling.methods.stratified import Stratified
from roids.sampling.order import Indices
from roids.sampling.settings import SamplingSettings


def method_for(settings: SamplingSettings, n_cases: int, strata: Indices | None = None) -> Method:
    """The method that `settings` names, before it has learnt anything."""
    kind = kind_of(settings.method)
    if kind.listens or (strata is None and not settings.always):
        return kind(settings, n_cases, strata)
    return Stratified(settings, n_cases, strata, kind=kind)


@functools.cache
def kind_of(name: str) -> type[Method]:
    kind: type[Method] = import_module(f"{__name__}.{name}").METHOD
    return kind
