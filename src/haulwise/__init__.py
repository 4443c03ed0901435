"""Haulwise decides what moves where next under uncertainty."""

from importlib import import_module
from typing import Any

# Each name loads on first use, which keeps `haulwise --help` quick.
_HOMES = {
    "InputError": "errors",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'haulwise' has no attribute {name!r}")
    return getattr(import_module(f"haulwise.{_HOMES[name]}"), name)
