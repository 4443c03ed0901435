"""Haulwise decides what moves where next under uncertainty."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from typing import Any

__version__ = "0.2.0"

# Each name loads on first use, which keeps `haulwise --help` quick.
_HOMES = {
    "Advisor": "api.advisor",
    "InputError": "errors",
    "calibrate": "api.calibrate",
    "catalogue": "api.catalogue",
    "convert": "api.convert",
    "cycles": "api.cycles",
    "dispatcher": "haulage.dispatchers.users.declaration",
    "haul": "api.haul",
    "latency": "api.latency",
    "levers": "lever_study.run",
    "open": "workbench.server",
    "plan": "api.plan",
    "run": "api.run",
    "serve": "live.server",
    "show": "api.catalogue",
    "study": "latency_study.run",
    "train": "api.train",
    "validate": "api.validate",
}

__all__ = [name for name in _HOMES if name != "open"]  # `import *` must not hide Python's own


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'haulwise' has no attribute {name!r}")
    return getattr(import_module(f"haulwise.{_HOMES[name]}"), name)


def _register_environments(gymnasium: Any) -> None:
    haulage = "haulwise.haulage.learning.env"
    gymnasium.register("haulwise/Haulage-v0", f"{haulage}:HaulageEnv", vector_entry_point=f"{haulage}:HaulageVectorEnv")
    gymnasium.register("haulwise/Chain-v0", "haulwise.chain.env:ChainEnv")
    gymnasium.register("haulwise/Freight-v0", "haulwise.freight.env:FreightEnv")


class _GymnasiumWatcher:
    """Registers the environments once Gymnasium is imported. Importing it here would add 0.1 s to every command."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if spec := finder.find_spec(name, path, target):
                spec.loader = _RegisteringLoader(spec.loader)  # type: ignore[assignment]
                return spec
        return None


class _RegisteringLoader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, gymnasium: Any) -> None:
        self._loader.exec_module(gymnasium)
        _register_environments(gymnasium)


if "gymnasium" in sys.modules:
    _register_environments(import_module("gymnasium"))
else:
    sys.meta_path.insert(0, _GymnasiumWatcher())
