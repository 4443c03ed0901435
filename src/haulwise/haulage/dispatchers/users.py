"""A user's own dispatcher: a plain Python function, or one that `dispatcher` compiles."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from numbers import Integral, Real
from threading import Lock
from types import SimpleNamespace
from typing import Any
from uuid import uuid4

import numba
import numpy as np
from numba.core.errors import NumbaError

from haulwise.contract.policy import Policy
from haulwise.errors import InputError, suggest
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import Rule, Scratch, scratch
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.kernel import Bundle, Floats
from haulwise.kernel.fingerprint import fingerprint, recompile_callees
from haulwise.kernel.read_only import ADVICE, as_read_only, read_only

FORMS = (
    "(picture, mine, request) and return a station, optionally with (params, memory) after them; "
    "or take (picture, mine, request, params, memory, out) and fill out[station] with scores"
)
MAX_MEMORY = 10_000_000
MOST_COMPILED = 200

# By dispatcher and fingerprint. A cluster's worker gets a new copy with each task, and compiles it once.
_COMPILED: dict[tuple[Any, ...], Callable[..., None]] = {}
_COMPILING = Lock()


class Params(SimpleNamespace):
    """All runs share them."""

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"params.{name} is read-only. {ADVICE}")


@dataclass
class UserDispatcher:
    function: Callable[..., Any]
    params: Mapping[str, float] = field(default_factory=dict)
    memory: int = 0
    central: bool = True
    patience: float = 1.0
    window: float | None = None
    compiled: bool = True

    def __post_init__(self) -> None:
        self.__name__ = getattr(self.function, "__name__", type(self.function).__name__)
        self.serial = uuid4().hex
        if not 0.1 <= self.patience < np.inf or not 0 <= self.memory <= MAX_MEMORY or not (self.window or 0) >= 0:
            raise InputError(
                f"{self.__name__}: patience is at least 0.1, window at least 0, and memory from 0 to {MAX_MEMORY:,}."
            )

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "params_type"}

    @cached_property
    def arity(self) -> int:
        arguments = inspect.signature(self.function).parameters.values()
        count = sum(each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD for each in arguments)
        if count not in (3, 5, 6):
            raise InputError(f"{self.__name__} takes {count} arguments. A dispatcher must take {FORMS}.")
        return count

    @cached_property
    def params_type(self) -> type[Bundle]:
        return type("Params", (Bundle,), {"__annotations__": dict.fromkeys(self.params, float)})

    def machine_code(self) -> Callable[..., None]:
        """Compiled again whenever a function or global that it uses has changed."""
        key = self.serial, tuple(self.params), fingerprint(self.function)
        with _COMPILING:
            if key not in _COMPILED:
                if len(_COMPILED) >= MOST_COMPILED:
                    del _COMPILED[next(iter(_COMPILED))]
                recompile_callees(self.function)
                _COMPILED[key] = self._compile()
            return _COMPILED[key]

    def compiles_unguarded(self) -> bool:
        """Whether its only fault is that it writes to what it is given. numba's own errors seldom say so."""
        try:
            Rule(self._compile(guard=numba.njit(lambda bundle: bundle)), self.params_type(), scratch(0)).started()
        except Exception:
            return False
        return True

    def _compile(self, guard: Any = as_read_only) -> Callable[..., None]:
        """Ordinary numba, so that users may allocate, and with bounds checked, so that a slip is an error."""
        function, arity = getattr(self.function, "py_func", self.function), self.arity
        own = numba.njit(boundscheck=True)(function)
        ask = numba.njit(
            (lambda picture, mine, request, params, memory: own(picture, mine, request)) if arity == 3 else function,
            boundscheck=True,
        )

        def scores(
            picture: Picture, mine: PaperMine, request: Request, params: Any, memory: Scratch, out: Floats
        ) -> None:
            own(guard(picture), guard(mine), guard(request), guard(params), memory.values, out)

        def chooses(
            picture: Picture, mine: PaperMine, request: Request, params: Any, memory: Scratch, out: Floats
        ) -> None:
            choice = ask(guard(picture), guard(mine), guard(request), guard(params), memory.values)
            for station in request.candidates:
                if station == choice:
                    out[station] = 0.0

        score = scores if arity == 6 else chooses
        score.__annotations__["params"] = self.params_type
        return numba.njit(nogil=True)(score)

    def in_python(
        self, params: Any, picture: Picture, mine: PaperMine, request: Request, _: Bundle, memory: Scratch, out: Floats
    ) -> None:
        given = picture.read_only(), mine.read_only(), request.read_only(), params, memory.values, out
        choice = self.function(*given[: self.arity])
        if self.arity == 6:
            return
        station = (
            mine.station_names.index(choice) if isinstance(choice, str) and choice in mine.station_names else choice
        )
        if not isinstance(station, Integral) or isinstance(station, bool) or station not in request.candidates:
            known = ", ".join(f"{k} ({mine.station_names[k]})" for k in request.candidates[:20])
            raise InputError(f"it returned {choice!r:.60}. Return one of request.candidates: {known}.")
        out[int(station)] = 0.0


def dispatcher(function: Callable[..., Any] | None = None, **traits: Any) -> Any:
    """Compile a dispatcher with numba. Use it bare, or with any of these:

    params: names and default values, which `-p file.py:name:key=value` can change.
    memory: the length of its scratch array, which is all zero at the start of each run.
    central: whether trucks are held in a dispatch outage.
    patience: minutes at a broken station before a truck asks again.
    window: how far back `recent` counts its own orders; the scenario's mean delay unless given.
    compiled: False leaves it in Python.
    """
    return UserDispatcher(function, **traits) if function else lambda later: UserDispatcher(later, **traits)


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    own = policy.source
    if not callable(own):
        raise InputError(f"policy {policy.label} is not a function. A dispatcher must take {FORMS}.")
    mine = scenario.layout.mine
    if not isinstance(own, UserDispatcher):
        own = UserDispatcher(own, policy.params, memory=len(mine.trucks) + len(mine.stations), compiled=False)
    for key, value in policy.params.items():
        if key not in own.params:
            raise InputError(f"policy {policy.label}: unknown parameter {key}. {suggest(key, own.params)}")
        if own.compiled and not isinstance(value, Real):
            raise InputError(f"policy {policy.label}: {key} must be a number.")
    values, window = {**own.params, **policy.params}, mine.mean_delay if own.window is None else own.window
    traits = Rule(own, memory=scratch(own.memory), central=own.central, patience=own.patience, window=window, own=True)
    if not own.compiled:
        _ = own.arity
        params = Params(**{name: read_only(value) for name, value in values.items()})
        return replace(traits, score=partial(own.in_python, params), in_python=True)
    rule = replace(traits, score=own.machine_code(), params=own.params_type(**values))
    try:
        rule.started()
    except Exception as error:  # not all that numba raises is a NumbaError
        if own.compiles_unguarded():
            raise InputError(
                f"policy {policy.label} writes to picture, mine, request or params, which are read-only. "
                f"{ADVICE}\n{error if isinstance(error, NumbaError) else ''}".strip()
            ) from None
        raise InputError(
            f"policy {policy.label} cannot be compiled. Mend it, or use dispatcher(compiled=False).\n{error}"
        ) from None
    return rule
