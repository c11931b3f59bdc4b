"""The decorators for compiled code.

Compiled code here never allocates, so it runs without Numba's reference counting, and it never
uses fastmath, so its results are the same on every processor.
"""

import functools
import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from roids.compiled import on_long_compiling
from roids.compiled.kernel_cache import cache_on_disk
from roids.compiled.pipelines import CalleeCompiler, KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba's `int` keeps an integer's width and sign, and compiles a callee anew for each kind.
int64 = cast(Callable[[Any], int], np.int64)

_PACKAGE = Path(__file__).parents[1]
# Whose code and constants a subpackage's kernels take in, besides its own and those of `compiled`.
_ALSO_INLINES = {"search": ("expression",)}
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk.

    Numba keeps the cache beside the source or, where that is read-only, in the user's cache folder.
    """
    # Numba names a cache file after the function, and would miss a change to a callee in another
    # file. With a digest of all possible callees in the name, stale code is never found.
    function.__qualname__ += "_" + _source_digest(function.__module__.split(".")[1])
    compiled = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable.
        cache_on_disk(compiled, function)
    return cast(Function, compiled)


def routine(function: Function) -> Function:
    """Compile a large function that only compiled code calls."""
    return _callee(function)


def inlined(function: Function) -> Function:
    """Compile a small function that only compiled code calls, into each of its callers."""
    return _callee(function, forceinline=True)


def ir_inlined(function: Function) -> Function:
    """Copy a tiny function into its callers before they are compiled, which saves compiling it."""
    return _callee(function, inline="always")


def _callee(function: Function, **options: Any) -> Function:
    compiled = numba.njit(
        no_cpython_wrapper=True, pipeline_class=CalleeCompiler, **options, **_OPTIONS
    )(function)
    typed_for = compiled.get_call_template
    # Numba would compile it anew for each constant argument, and each counter that starts as one.
    compiled.get_call_template = lambda kinds, named: typed_for(
        tuple(map(numba.types.unliteral, kinds)), named
    )
    return cast(Function, compiled)


@functools.cache
def _source_digest(subpackage: str) -> str:
    digest = hashlib.sha256()
    for folder in ("compiled", *_ALSO_INLINES.get(subpackage, ()), subpackage):
        for path in sorted((_PACKAGE / folder).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


class _Watch(event.Listener):  # type: ignore[misc]
    """Numba tells it of each function that was not in the cache, and of each that those call."""

    _depth, _since = 0, 0.0

    def on_start(self, _: event.Event) -> None:
        self._since = self._since if self._depth else time.monotonic()
        self._depth += 1
        while on_long_compiling and time.monotonic() - self._since > 1:
            on_long_compiling.pop()()

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1


event.register("numba:compile", _Watch())
