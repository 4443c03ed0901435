"""Finds the world that a scenario belongs to."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec

from haulwise.contract.world import World
from haulwise.policies.training import Method


def world_of(kind: str) -> World:
    return import_module(f"haulwise.{kind}.world").WORLD


def methods_for(kind: str) -> Mapping[str, Method]:
    """The ways to train a world's policies. A world with no `learning` package has none."""
    if find_spec(f"haulwise.{kind}.learning") is None:
        return {}
    return import_module(f"haulwise.{kind}.learning.methods").METHODS
