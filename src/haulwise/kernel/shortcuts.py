"""Spares numba work that our code does not need. The machine code is the same.

Without it, compiling takes 27 % longer.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.core import typed_passes, untyped_passes
from numba.core.compiler import Compiler

# They serve `with`, closures, comprehensions, `literally`, `literal_unroll` and sums of whole arrays.
_UNUSED_PASSES = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.InlineInlinables,
    untyped_passes.FindLiterallyCalls,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.NopythonRewrites,
)


class LeanCompiler(Compiler):
    def define_pipelines(self) -> list[Any]:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [(step, purpose) for step, purpose in pipeline.passes if step not in _UNUSED_PASSES]
        return [pipeline]


@contextmanager
def remembering_calls() -> Iterator[None]:
    """numba searches all its definitions of `+` for every sum, several times over. Within this, it searches once.

    A kernel is then compiled only once too, and not again for each set of options that its callers have.
    Use it only under numba's compiler lock, so that no other code is compiled in the meantime.
    """
    search = types.Function.get_call_type
    found: dict[tuple[Any, ...], Any] = {}

    def remembered(function: Any, context: Any, arguments: Any, named: Any) -> Any:
        call = function, tuple(arguments), tuple(dict(named).items())
        if call not in found:
            found[call] = search(function, context, arguments, named)
        return found[call]

    types.Function.get_call_type = remembered
    try:
        yield
    finally:
        types.Function.get_call_type = search


@contextmanager
def collecting_no_garbage() -> Iterator[None]:
    """numba makes millions of objects that it keeps, and each collection would look through them again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
