"""A lever, and the mine that it is pulled in."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any, NamedTuple

from haulwise.contract.policy import Policy
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.scenarios.documents import Document

Settings = dict[str, Any]  # by path, as for --set
PLAN_KEEPERS = ("predictive", "lp", "rollout", "neural")  # the dispatchers that rehearse prices to keep to a plan


class Part(Enum):
    """The parts of a twin that a lever may rest on, and that may be weak."""

    SHOVEL_QUEUES = auto()
    DUMP_CAPACITY = auto()
    BREAKDOWNS = auto()
    SHIFT_CHANGE = auto()
    DISPATCHING = auto()
    RESISTANCE = auto()


@dataclass(frozen=True)
class Lever:
    name: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    policy: Policy | None = None  # the mine's, unless given
    price: float | None = None  # of the equipment that it needs
    rests_on: Collection[Part] = ()
    remark: str = ""  # what the reader should know of how it was tried
    against: "Lever | None" = None  # the mine as it is, unless given


class LeftOut(NamedTuple):
    lever: str
    reason: str


@dataclass(frozen=True)
class Mine:
    document: Document
    scenario: PlannedScenario
    policy: Policy
    # as-operated was fitted with today's delay in it. So under it, the [telemetry] table is kept here and not applied.
    delay_in_habits: Mapping[str, Any] | None = None

    @property
    def as_operated(self) -> bool:
        return self.policy.source == "as-operated"

    def changed(self, settings: Mapping[str, Any]) -> "Mine":
        """Its plan stays as it was."""
        document = self.document.with_settings(PlannedScenario, settings)
        return replace(self, document=document, scenario=document.read(PlannedScenario))


def path(table: str, name: str, *keys: str) -> str:
    """The path of a key of a fleet, shovel or dump, whose name may hold dots."""
    return ".".join([table, name if name.replace("-", "_").isidentifier() else f'"{name}"', *keys])
