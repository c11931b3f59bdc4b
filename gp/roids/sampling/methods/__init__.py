"""The sampling methods. A new one is a module here, and its name in `settings.MethodName`."""

import functools
from importlib import import_module

from roids.sampling.methods.base import Method
from roids.sampling.settings import SamplingSettings


def method_for(settings: SamplingSettings, n_cases: int) -> Method:
    """The method that `settings` names, before it has learnt anything."""
    return kind_of(settings.method)(settings, n_cases)


@functools.cache
def kind_of(name: str) -> type[Method]:
    kind: type[Method] = import_module(f"{__name__}.{name}").METHOD
    return kind
