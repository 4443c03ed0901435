"""`haulwise plan` for freight: post a schedule for known orders, or mend one that has been posted."""

from haulwise.freight.planning.planner import plan

__all__ = ["plan"]
