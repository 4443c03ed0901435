"""What goes into compiled code. numba builds in every global and callee as it finds them, and never looks again."""

import hashlib
import sys
from collections.abc import Iterator
from enum import Enum, EnumMeta
from inspect import isfunction, ismodule
from pathlib import Path
from types import CellType, CodeType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.extending import is_jitted

_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names} - {"__main__"}
# The files that decide how code is compiled, which no function reaches by name.
_COMPILER_FILES = ["aliasing", "bundle", "compile", "indexing", "intrinsics", "linking", "lowering"]
_COMPILER_FILES += ["read_only", "records", "rows", "shortcuts"]
_COMPILER = b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in _COMPILER_FILES)


def fingerprint(function: Any) -> str:
    """A hash of a function, every function and constant that it reaches, and how they are compiled."""
    digest = hashlib.sha256(f"{numba.__version__} {llvmlite.__version__} {numba.config.BOUNDSCHECK}".encode())
    digest.update(_COMPILER)
    for thing in _reached(function, (), set()):
        digest.update(f"{_described(thing)},".encode())
    return digest.hexdigest()[:24]


def recompile_callees(function: Any) -> None:
    """Have the user's own numba functions that this one calls take up their globals as they now are."""
    for thing in _reached(function, (), set()):
        if is_jitted(thing) and not _is_from(thing, {"haulwise", *_LIBRARIES}):
            thing.recompile()
            # A worker that was sent the function before would recognise it by this, and keep its old code.
            thing._MemoMixin__uuid = None


def _reached(thing: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[Any]:
    """Each thing comes after those that it uses. In a module, only the `names` that its user mentions are followed."""
    visit = (id(thing), names) if ismodule(thing) else id(thing)
    if visit not in seen:
        if callable(thing) or ismodule(thing):
            seen.add(visit)
        names = _names(thing.__code__) if isfunction(thing) else names
        for used in _used_by(thing, names):
            yield from _reached(used, names, seen)
    yield thing


def _used_by(thing: Any, names: tuple[str, ...]) -> list[Any]:
    if isinstance(thing, tuple):
        return list(thing)
    if is_jitted(thing):
        return [thing.py_func]
    if isinstance(thing, np.ufunc | np.generic) or _is_from(thing, _LIBRARIES):
        return []
    if isfunction(thing):
        enclosed = [cell.cell_contents for cell in thing.__closure__ or () if _is_filled(cell)]
        named = [thing.__globals__[name] for name in names if name in thing.__globals__]
        return [*named, *enclosed, thing.__defaults__, *thing.__annotations__.values()]
    if ismodule(thing):
        return [vars(thing)[name] for name in names if name in vars(thing)]
    if isinstance(thing, type):
        members = [member for base in thing.__mro__ for member in vars(base).values()]
        nested = [hint for hint in getattr(thing, "__annotations__", {}).values() if hasattr(hint, "_numba_type_")]
        return [*(member.fget for member in members if isinstance(member, property)), *nested]
    return [thing.__wrapped__] if callable(thing) and hasattr(thing, "__wrapped__") else []


def _is_filled(cell: CellType) -> bool:
    try:
        _ = cell.cell_contents
    except ValueError:
        return False
    return True


def _is_from(thing: Any, packages: set[str]) -> bool:
    module = thing.__name__ if ismodule(thing) else getattr(thing, "__module__", None)
    return isinstance(module, str) and module.partition(".")[0] in packages


def _described(thing: Any) -> str:
    if isfunction(thing) and not _is_from(thing, _LIBRARIES):
        return repr(_instructions(thing.__code__))
    if isinstance(thing, EnumMeta):
        return repr(list(thing))
    if isinstance(thing, np.ndarray):
        return f"{thing.dtype} {thing.shape} {hashlib.sha256(thing.tobytes()).hexdigest()}"
    if isinstance(thing, int | float | complex | str | bytes | range | slice | Enum | np.generic | np.dtype):
        return repr(thing)
    if isinstance(thing, tuple):
        return f"{len(thing)} {getattr(thing, '_fields', '')}"
    if isinstance(thing, type):
        return f"{thing.__name__} {getattr(thing, '_fields', '')}"
    return str(getattr(thing, "__name__", type(thing).__name__))


def _names(code: CodeType) -> tuple[str, ...]:
    inner = [name for constant in code.co_consts if isinstance(constant, CodeType) for name in _names(constant)]
    return (*code.co_names, *inner)


def _instructions(code: CodeType) -> tuple[Any, ...]:
    """The code as it was loaded. Its file may have changed since."""
    constants = [_instructions(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    return code.co_code, code.co_names, code.co_argcount, constants
