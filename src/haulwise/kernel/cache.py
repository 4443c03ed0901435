"""Keeps compiled entries on disk, keyed by everything that went into them.

numba's own cache watches only an entry's file, so an edit to a callee would give stale results.
"""

import hashlib
import os
import sys
from contextlib import suppress
from enum import EnumMeta
from functools import cache
from inspect import isfunction, ismodule
from pathlib import Path
from types import CodeType
from typing import Any

import numba
import numpy as np
from numba.core import caching
from platformdirs import user_cache_path

_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names} - {"__main__"}
_COMPILER = b"".join(
    Path(__file__).with_name(f"{name}.py").read_bytes()
    for name in ("aliasing", "bundle", "compile", "indexing", "intrinsics", "linking", "lowering", "records", "rows")
)


def cache_folder() -> Path:
    return Path(os.environ.get("HAULWISE_CACHE") or user_cache_path("haulwise"))


def fingerprint(function: Any) -> str:
    """A hash of a function, every function and constant that it reaches, and how they are compiled."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    digest.update(_COMPILER)
    seen: set[int] = set()

    def visit(thing: Any, names: tuple[str, ...] = ()) -> None:
        thing = getattr(thing, "py_func", thing)
        if isfunction(thing):
            if id(thing) not in seen and thing.__module__.split(".")[0] not in _LIBRARIES:
                seen.add(id(thing))
                digest.update(repr((_instructions(thing.__code__), thing.__defaults__)).encode())
                names = _names(thing.__code__)
                for used in [thing.__globals__[name] for name in names if name in thing.__globals__]:
                    visit(used, names)
                for cell in thing.__closure__ or ():
                    visit(cell.cell_contents, names)
                for hint in thing.__annotations__.values():
                    visit(hint)
        elif ismodule(thing):
            for name in names if thing.__name__.startswith("haulwise") else ():
                if not ismodule(member := vars(thing).get(name)):
                    visit(member)
        elif isinstance(thing, EnumMeta):
            digest.update(repr(list(thing)).encode())
        elif isinstance(thing, type):
            digest.update(repr(getattr(thing, "_fields", None)).encode())
            for member in vars(thing).values():
                if isinstance(member, property):
                    visit(member.fget)
        elif isinstance(thing, np.ndarray):
            digest.update(thing.tobytes())
        elif isinstance(thing, int | float | str | tuple | np.generic):
            digest.update(f"{thing!r},".encode())

    visit(function)
    return digest.hexdigest()[:24]


def _names(code: CodeType) -> tuple[str, ...]:
    inner = [name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant)]
    return (*code.co_names, *inner)


def _instructions(code: CodeType) -> tuple[Any, ...]:
    """What is loaded, and not its file, which may have changed since."""
    constants = [_instructions(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    return code.co_code, code.co_names, code.co_argcount, constants


@cache
def _announce() -> None:
    print("Compiling for this machine. This is done once, and takes up to a minute.", file=sys.stderr)


def keep_compiled(dispatcher: Any) -> None:
    dispatcher._cache = _LazyCache(dispatcher.py_func)


class _Locator(caching._CacheLocator):
    def __init__(self, function: Any) -> None:
        self._py_file = function.__code__.co_filename
        self.stamp = fingerprint(function)

    def get_cache_path(self) -> str:
        return str(cache_folder() / "compiled")

    def get_source_stamp(self) -> str:
        return self.stamp

    get_disambiguator = get_source_stamp

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function)


class _Store(caching.FunctionCache):
    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = (_Locator,)


class _LazyCache(caching.NullCache):
    """Takes the fingerprint at the first call, when all callees exist. With nowhere to write, it compiles afresh."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            if (compiled := _Store(self.function).load_overload(signature, context)) is not None:
                return compiled
        _announce()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            _Store(self.function).save_overload(signature, compiled)
