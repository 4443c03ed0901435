"""The decorators of all compiled code. docs/compiled.md has the rules for writing it."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit
from numba.extending import register_jitable

from haulwise.kernel.cache import keep_compiled
from haulwise.kernel.linking import EntryCompiler, KernelCompiler
from haulwise.kernel.plain import IN_PLAIN_PYTHON, plain_entry
from haulwise.kernel.plain.arithmetic import with_machine_arithmetic

Function = TypeVar("Function", bound=Callable[..., Any])

# `_nrt` is numba's private switch for reference counting. With that on, compiling takes 4 % longer.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A small step, inlined into compiled callers. From Python it is still the plain function."""
    return _callable_when_compiled(function, forceinline=True)


def rare(function: Function) -> Function:
    """A kernel that is large or seldom reached, and so is called rather than inlined."""
    return _callable_when_compiled(function, forceinline=False)


def entry(function: Function) -> Function:
    """Where Python enters compiled code. It releases the interpreter lock, and is kept on disk."""
    if IN_PLAIN_PYTHON:
        return plain_entry(function)
    compiled = njit(**_OPTIONS, nogil=True, pipeline_class=EntryCompiler)(function)
    keep_compiled(compiled)
    compiled.__reduce_ex__ = lambda protocol: function.__qualname__  # by name, so a worker uses its own cache
    return compiled


def getter(function: Function) -> Function:
    """A bundle's property. Unlike a kernel it may return a view of an array, for which numba must count references."""
    return _callable_when_compiled(function, forceinline=True, _nrt=True)


def _callable_when_compiled(function: Function, **options: bool) -> Function:
    if IN_PLAIN_PYTHON:
        return with_machine_arithmetic(function)
    return register_jitable(**_OPTIONS | options, pipeline_class=KernelCompiler)(function)
