"""Finds the world that a scenario belongs to."""

from importlib import import_module
from typing import cast

from haulwise.contract.world import World


def world_of(kind: str) -> World:
    return cast(World, import_module(f"haulwise.{kind}.world"))
