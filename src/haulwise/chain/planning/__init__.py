"""`haulwise plan` for a chain: today's flows, and the outlook if the same planner carries on."""

from haulwise.chain.planning.today import plan

__all__ = ["plan"]
