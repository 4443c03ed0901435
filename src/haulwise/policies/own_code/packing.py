"""Pickles a task for a cluster with the user's own modules inside it, so that no worker uses a copy of its own."""

import functools
import io
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import cloudpickle

from haulwise.errors import InputError
from haulwise.policies.own_code.origins import own_modules

_CACHED_FUNCTION = type(functools.cache(print))
_LOCKS = {type(threading.Lock()): threading.Lock, type(threading.RLock()): threading.RLock}


@contextmanager
def packer() -> Iterator[Callable[[Any], bytes]]:
    """cloudpickle already sends what is not in sys.modules. This adds what the user's own program has imported."""
    already = cloudpickle.list_registry_pickle_by_value()
    own = [module for name, module in own_modules().items() if name == module.__name__ and name not in already]
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield _pack
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)


def _pack(task: Any) -> bytes:
    packed = io.BytesIO()
    try:
        _Pickler(packed).dump(task)
    except (pickle.PicklingError, TypeError, ValueError) as error:
        raise InputError(
            f"Your policy cannot be sent to the cluster: {error}. Make that object inside a function, "
            "or put it in a package and install that on every machine."
        ) from None
    return packed.getvalue()


def _travels(name: str, module: Any) -> bool:
    """Whether it goes inside the task, and not by its name."""
    return sys.modules.get(name) is not module or name in cloudpickle.list_registry_pickle_by_value()


class _Pickler(cloudpickle.Pickler):
    """Also takes what helper modules often hold and cloudpickle refuses: each other, cached functions and locks."""

    def reducer_override(self, thing: Any) -> Any:
        if type(thing) is ModuleType and _travels(thing.__name__, thing):
            names = {name: value for name, value in vars(thing).items() if name != "__builtins__"}
            return ModuleType, (thing.__name__,), names
        if type(thing) is _CACHED_FUNCTION:
            name, module = thing.__module__, sys.modules.get(thing.__module__)
            is_there = getattr(module, thing.__qualname__.partition(".")[0], None) is not None
            if name == "__main__" or not is_there or _travels(name, module):
                return _cached, (thing.__wrapped__, thing.cache_parameters())
        if type(thing) in _LOCKS:
            return _LOCKS[type(thing)], ()
        return super().reducer_override(thing)


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)
