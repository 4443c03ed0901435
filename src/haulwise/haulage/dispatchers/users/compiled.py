"""Compiles a user's dispatcher with numba, and explains why if it cannot."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from numbers import Real
from threading import Lock
from typing import Any, NamedTuple

import numba
from numba.core.errors import NumbaError

from haulwise.errors import InputError
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import Rule, Scratch, scratch
from haulwise.haulage.dispatchers.users.declaration import CHOOSES, SCORES, UserDispatcher
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.kernel import Bundle, Floats
from haulwise.kernel.fingerprint import fingerprint, recompile_callees
from haulwise.kernel.read_only import ADVICE, as_read_only
from haulwise.policies.own_code.calling import Form

MOST_COMPILED = 200


class MachineCode(NamedTuple):
    score: Callable[..., None]
    params_type: type[Bundle]


# By dispatcher and fingerprint. A cluster's worker gets a new copy with each task, and compiles it once.
_COMPILED: dict[tuple[Any, ...], MachineCode] = {}
_COMPILING = Lock()


def compiled_rule(traits: Rule, own: UserDispatcher, form: Form, values: Mapping[str, Any], label: str) -> Rule:
    for key, value in values.items():
        if not isinstance(value, Real):
            raise InputError(f"policy {label}: {key} must be a number.")
    code = _machine_code(own, form)
    rule = replace(traits, score=code.score, params=code.params_type(**values))
    try:
        rule.started()  # numba compiles on first use
    except Exception as error:  # not all that numba raises is a NumbaError
        if _compiles_unguarded(own, form):
            details = f"\n{error}".rstrip() if isinstance(error, NumbaError) else ""
            raise InputError(
                f"policy {label} writes to picture, mine, request or params, which are read-only. {ADVICE}{details}"
            ) from None
        raise InputError(
            f"policy {label} cannot be compiled. Mend it, or use dispatcher(compiled=False).\n{error}"
        ) from None
    return rule


def _machine_code(own: UserDispatcher, form: Form) -> MachineCode:
    """Compiled again whenever a function or global that it uses has changed."""
    key = own.serial, tuple(own.params), fingerprint(own.function)
    with _COMPILING:
        if key not in _COMPILED:
            if len(_COMPILED) >= MOST_COMPILED:
                oldest = next(iter(_COMPILED))
                del _COMPILED[oldest]
            recompile_callees(own.function)
            _COMPILED[key] = _compile(own, form, guard=as_read_only)
        return _COMPILED[key]


def _compiles_unguarded(own: UserDispatcher, form: Form) -> bool:
    """Whether its only fault is that it writes to what it is given. numba's own errors seldom say so."""
    try:
        code = _compile(own, form, guard=numba.njit(lambda bundle: bundle))
        Rule(code.score, code.params_type(), scratch(0)).started()
    except Exception:
        return False
    return True


def _compile(own: UserDispatcher, form: Form, guard: Any) -> MachineCode:
    """Ordinary numba, so that users may allocate, and with bounds checked, so that a slip is an error."""
    checked = numba.njit(boundscheck=True)
    function = checked(getattr(own.function, "py_func", own.function))
    choose = function
    if form == CHOOSES:
        choose = checked(lambda picture, mine, request, params, memory: function(picture, mine, request))

    def scores(picture: Picture, mine: PaperMine, request: Request, params: Any, memory: Scratch, out: Floats) -> None:
        function(guard(picture), guard(mine), guard(request), guard(params), memory.values, out)

    def chooses(picture: Picture, mine: PaperMine, request: Request, params: Any, memory: Scratch, out: Floats) -> None:
        choice = choose(guard(picture), guard(mine), guard(request), guard(params), memory.values)
        for station in request.candidates:
            if station == choice:
                out[station] = 0.0

    params_type = type("UserParams", (Bundle,), {"__annotations__": dict.fromkeys(own.params, float)})
    score = scores if form == SCORES else chooses
    score.__annotations__["params"] = params_type
    return MachineCode(numba.njit(nogil=True)(score), params_type)
