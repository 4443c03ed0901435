"""The keys of a chain scenario. Tonnes, dollars and days."""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from haulwise.chain.scenario.buyers import Berth, Buyer, Client, Ship
from haulwise.chain.scenario.checks import check
from haulwise.chain.scenario.places import Link, Mine, Pile, Process, Shutdown
from haulwise.chain.scenario.quantities import MAX_DAYS, MAX_ELEMENTS, MAX_NODES, MAX_ROUTES, MAX_SHIPS, NO_CEILING, Day
from haulwise.contract.schema import Keys, Scenario
from haulwise.errors import suggest


class Noise(Keys):
    layer_theta: float = Field(default=0.15, gt=0)
    process_theta: float = Field(default=0.3, gt=0)
    clip_sd: float = Field(default=3.0, gt=0)
    scale: float = Field(default=1.0, ge=0, le=100)  # multiplies every standard deviation


class ChainScenario(Scenario):
    SETTING_NAMES = (("days", "Days", "{value} days"),)

    kind: Literal["chain"]
    start: Day | None = None  # the date of day 0
    days: int = Field(ge=1, le=MAX_DAYS)
    gamma: float = Field(default=1.0, gt=0.5, le=1)
    elements: list[str] = Field(min_length=1, max_length=MAX_ELEMENTS)
    units: list[str] | None = None
    noise: Noise = Field(default_factory=Noise)
    mines: dict[str, Mine] = Field(min_length=1, max_length=MAX_NODES)
    piles: dict[str, Pile] = Field(default_factory=dict, max_length=MAX_NODES)
    processes: dict[str, Process] = Field(default_factory=dict, max_length=MAX_NODES)
    clients: dict[str, Client] = Field(default_factory=dict, max_length=MAX_NODES)
    berths: dict[str, Berth] = Field(default_factory=dict, max_length=MAX_NODES)
    ships: dict[str, Ship] = Field(default_factory=dict, max_length=MAX_SHIPS)
    links: dict[str, Link] = Field(default_factory=dict, max_length=MAX_ROUTES)
    shutdowns: list[Shutdown] = Field(default_factory=list, max_length=MAX_DAYS)

    @property
    def buyers(self) -> list[Buyer]:
        return [*self.clients.values(), *self.ships.values()]

    def day_number(self, day: int | date) -> int:
        if isinstance(day, int):
            return day
        if not isinstance(self.start, date):
            raise ValueError(f"{day} is a date, so add start, the date of day 0, at the top of the scenario.")
        return (day - self.start).days

    def date_of(self, day: int) -> date | None:
        return self.start + timedelta(int(day)) if isinstance(self.start, date) else None

    def day_name(self, day: int) -> str:
        """Such as "14 Mar", or with no calendar "day 13"."""
        dated = self.date_of(day)
        return f"{dated.day} {dated:%b}" if dated else f"day {day}"

    def find(self, name: str, tables: Iterable[str], where: str = "") -> tuple[str, str]:
        """The table that has this name, and the name. "piles.north" tells a pile from a mine that is called north."""
        tables = list(tables)
        found = [(table, name) for table in tables if name in getattr(self, table)]
        table, _, rest = name.partition(".")
        if not found and table in tables and rest in getattr(self, table):
            return table, rest
        if not found:
            known = [each for table in tables for each in getattr(self, table)]
            raise ValueError(
                f"{where} names {name}, which is not among the {', '.join(tables)}. {suggest(name, known)}"
            )
        if len(found) > 1:
            raise ValueError(f"{where} names {name}. Say which: {' or '.join('.'.join(each) for each in found)}.")
        return found[0]

    @field_validator("clients", "ships", mode="before")
    @classmethod
    def _limits_as_lists(cls, buyers: Any, info: ValidationInfo) -> Any:
        """Limits may be given by element, as in grade_min = { Fe = 61 }."""
        if not isinstance(buyers, Mapping) or "elements" not in info.data:
            return buyers
        elements, buyers = info.data["elements"], dict(buyers)
        for name in buyers:
            for key, open_limit in (("grade_min", 0), ("grade_max", NO_CEILING)):
                if isinstance(buyers[name], Mapping) and isinstance(limits := buyers[name].get(key), Mapping):
                    for element in limits.keys() - elements:
                        raise ValueError(f"{name}.{key} has no element {element}. {suggest(element, elements)}")
                    buyers[name] = {**buyers[name], key: [limits.get(element, open_limit) for element in elements]}
        return buyers

    @model_validator(mode="after")
    def _check_across_tables(self) -> Self:
        check(self)
        return self
