"""Runs a user's dispatcher as plain Python, on read-only views of what it is given."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Integral
from types import SimpleNamespace
from typing import Any

from haulwise.errors import MOST_LISTED, InputError
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import Rule, Scratch
from haulwise.haulage.dispatchers.users.declaration import SCORES, UserDispatcher
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.kernel import Bundle, Floats
from haulwise.kernel.read_only import ADVICE, read_only
from haulwise.policies.own_code.calling import Form


class ReadOnlyParams(SimpleNamespace):
    """All runs share them."""

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"params.{name} is read-only. {ADVICE}")


def python_rule(traits: Rule, own: UserDispatcher, form: Form, values: Mapping[str, Any]) -> Rule:
    params = ReadOnlyParams(**{name: read_only(value) for name, value in values.items()})
    return replace(traits, score=partial(_score, own.function, form, params), in_python=True)


def _score(
    function: Callable[..., Any],
    form: Form,
    params: ReadOnlyParams,
    picture: Picture,
    mine: PaperMine,
    request: Request,
    _: Bundle,
    memory: Scratch,
    out: Floats,
) -> None:
    given = picture.read_only(), mine.read_only(), request.read_only(), params, memory.values, out
    choice = function(*given[: len(form.arguments)])
    if form != SCORES:
        out[_station_chosen(mine, request, choice)] = 0.0


def _station_chosen(mine: PaperMine, request: Request, choice: Any) -> int:
    """A choice is a candidate's number or name."""
    station = choice
    if isinstance(choice, str) and choice in mine.station_names:
        station = mine.station_names.index(choice)
    if not isinstance(station, Integral) or isinstance(station, bool) or station not in request.candidates:
        known = ", ".join(f"{k} ({mine.station_names[k]})" for k in request.candidates[:MOST_LISTED])
        raise InputError(f"it returned {choice!r:.60}. Return one of request.candidates: {known}.")
    return int(station)
