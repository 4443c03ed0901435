"""The decorators of all compiled code.

Reference counting is most of the cost of small numba functions, so it is off. Nothing compiled here can
allocate: not `np.zeros`, `a + 1` or `a[:] = b`. Python allocates and kernels fill.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit
from numba.extending import register_jitable

from haulwise.kernel.cache import keep_compiled

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """A small step, inlined into compiled callers. From Python it is still the plain function."""
    return register_jitable(**_OPTIONS, forceinline=True)(function)


def rare(function: Function) -> Function:
    """A kernel that is large or seldom reached, and so is called rather than inlined."""
    return register_jitable(**_OPTIONS, forceinline=False)(function)


def entry(function: Function) -> Function:
    """Where Python enters compiled code. It releases the interpreter lock, and is kept on disk."""
    compiled = njit(**_OPTIONS, nogil=True)(function)
    keep_compiled(compiled)
    compiled.__reduce_ex__ = lambda protocol: function.__qualname__  # by name, so a worker uses its own cache
    return compiled
