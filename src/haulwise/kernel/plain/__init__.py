"""Runs compiled code as plain Python, with the same results, for debuggers and coverage: set NUMBA_DISABLE_JIT=1."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic

from haulwise.kernel.plain.arithmetic import with_machine_arithmetic
from haulwise.kernel.plain.views import view_of

IN_PLAIN_PYTHON = bool(numba.config.DISABLE_JIT)


def plain_entry(function: Callable[..., Any]) -> Any:
    """Hands the function its arguments as compiled code would see them."""
    with_machine_arithmetic(function)

    @wraps(function)
    def enter(*arguments: Any, **named: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*map(view_of, arguments), **{name: view_of(value) for name, value in named.items()})

    return enter


def intrinsic_or(plain: Callable[..., Any]) -> Callable[[Any], Any]:
    """Decorates a numba intrinsic, which `plain` stands in for when nothing is compiled."""
    return lambda definition: plain if IN_PLAIN_PYTHON else intrinsic(definition)
