"""Haulwise decides what moves where next under uncertainty."""

from importlib import import_module
from typing import Any

from wrapt import when_imported

__version__ = "0.1.0"

# Each name loads on first use, which keeps `haulwise --help` quick.
_HOMES = {
    "Advisor": "api.advisor",
    "InputError": "errors",
    "calibrate": "api.calibrate",
    "catalogue": "api.catalogue",
    "convert": "api.convert",
    "cycles": "api.cycles",
    "dispatcher": "haulage.dispatchers.users.declaration",
    "latency": "api.latency",
    "plan": "api.plan",
    "run": "api.run",
    "serve": "live.server",
    "show": "api.catalogue",
    "study": "latency_study.run",
    "train": "api.train",
    "validate": "api.validate",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'haulwise' has no attribute {name!r}")
    return getattr(import_module(f"haulwise.{_HOMES[name]}"), name)


@when_imported("gymnasium")
def _register_environments(gymnasium: Any) -> None:
    haulage = "haulwise.haulage.learning.env"
    gymnasium.register("haulwise/Haulage-v0", f"{haulage}:HaulageEnv", vector_entry_point=f"{haulage}:HaulageVectorEnv")
    gymnasium.register("haulwise/Chain-v0", "haulwise.chain.env:ChainEnv")
    gymnasium.register("haulwise/Freight-v0", "haulwise.freight.env:FreightEnv")
