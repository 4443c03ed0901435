"""From a mine schedule to the fleet that each of its periods needs."""

from haulwise.haulage.planning.planner import plan

__all__ = ["plan"]
