"""A scenario together with its plan. This is what the commands read a haulage document as."""

from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any, Self

from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.model.mine_plan import MinePlan
from haulwise.haulage.plan.source import plan_of, tph_as_operated


class PlannedScenario(BuiltScenario):
    @cached_property
    def plan(self) -> MinePlan | None:
        return plan_of(self)

    @classmethod
    def held_fixed(
        cls, contents: Mapping[str, Any], paths: Collection[str], read: Callable[[], Self]
    ) -> dict[str, Any]:
        """Settings change the mine and not its plan, so that every cell of a sweep is judged on the same one."""
        if contents.get("targets"):
            return {"target_period": read().target_minutes} if any(path.startswith("shift") for path in paths) else {}
        if "as_operated" in contents and not all(path.startswith(("telemetry", "targets")) for path in paths):
            habits = read().as_operated
            return {"as_operated.tph": (habits and habits.tph) or tph_as_operated(read())}
        return {}
