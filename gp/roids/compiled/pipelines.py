"""Numba's compiler, without the work that kernels have no use for.

Numba optimises each function together with all that it calls, and makes machine code of the whole.
A function four calls under a kernel so goes through LLVM five times, though only the kernel's copy
ever runs. Here a callee stays in LLVM's intermediate form, until a kernel takes it in.
"""

import gc
from graphlib import TopologicalSorter
from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

# They are for comprehensions and for arithmetic on whole arrays, both of which allocate.
_NEEDLESS_PASSES = (InlineClosureLikes, NopythonRewrites)


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _Callee(_Library):
    """Code that a kernel can link, and nobody can run."""

    # Numba would write the address of the function's Python objects into its machine code.
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def finalize(self) -> None:
        self._finalized = True


class _Kernel(_Library):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith("_ZN7cpython"):  # It only unpacks the arguments.
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def finalize(self) -> None:
        """LLVM links only what is already called, so each callee comes after all its callers."""
        calls: dict[Any, list[Any]] = {}
        waiting = list(self._linking_libraries)
        for library in waiting:
            if library not in calls:
                calls[library] = library._linking_libraries if isinstance(library, _Callee) else []
                waiting += calls[library]
        self._linking_libraries: list[Any] = list(TopologicalSorter(calls).static_order())[::-1]
        super().finalize()

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class CalleeCompiler(Compiler):  # type: ignore[misc]
    _library: type[_Library] = _Callee

    def define_pipelines(self) -> list[Any]:
        [pipeline] = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0] not in _NEEDLESS_PASSES]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self._library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        was_collecting = gc.isenabled()
        gc.disable()  # The compiler makes millions of objects, and keeps most.
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class KernelCompiler(CalleeCompiler):
    _library = _Kernel
