"""The keys of a chain scenario. Tonnes, dollars and days."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from haulwise.contract.schema import Keys, Scenario
from haulwise.errors import suggest

MAX_NODES = 60  # of each kind
MAX_LAYERS = 30  # in one mine
MAX_ELEMENTS = 20
MAX_DAYS = 3660

Tonnes = Annotated[float, Field(ge=0, le=1e11)]
Dollars = Annotated[float, Field(ge=0, le=1e8)]
Grades = list[Annotated[float, Field(ge=0, le=1e9)]]  # one for each element


class Noise(Keys):
    layer_theta: float = Field(default=0.15, gt=0)
    process_theta: float = Field(default=0.3, gt=0)
    clip_sd: float = Field(default=3.0, gt=0)
    scale: float = Field(default=1.0, ge=0, le=100)  # multiplies every standard deviation


class Layer(Keys):
    tonnes: Tonnes = Field(gt=0)
    cost: Dollars
    grade_mean: Grades
    grade_sd: Grades | None = None
    end_value: Dollars = 0


class Mine(Keys):
    daily_cap: Tonnes
    piles: list[str] = Field(min_length=1)
    layers: list[Layer] = Field(min_length=1, max_length=MAX_LAYERS)


class Pile(Keys):
    capacity: Tonnes
    stock: Tonnes = 0
    grade: Grades | None = None
    holding_cost: Dollars = 0
    end_value: Dollars = 0

    @model_validator(mode="after")
    def _check_stock(self) -> Self:
        if self.stock > self.capacity:
            raise ValueError(f"stock is {self.stock:,.10g} t, above its capacity, {self.capacity:,.10g} t. Change one.")
        if self.stock and self.grade is None:
            raise ValueError("it has stock, so add its grade.")
        return self


class Process(Keys):
    daily_cap: Tonnes
    cost: Dollars
    yield_mean: float = Field(default=1.0, gt=0, le=1)
    yield_sd: float = Field(default=0.0, ge=0, le=1)
    factor_mean: Grades | None = None
    factor_sd: Grades | None = None
    clients: list[str]


class Client(Keys):
    price: Dollars
    daily_cap: Tonnes
    contract: Tonnes
    grade_min: Grades | None = None
    grade_max: Grades | None = None
    min_shipment: Tonnes = 0
    shortfall_penalty: Dollars = 0

    @model_validator(mode="after")
    def _check_shipment(self) -> Self:
        if self.daily_cap > 0 and self.min_shipment > self.daily_cap:
            raise ValueError("min_shipment is above daily_cap, so nothing could be shipped. Change one.")
        return self


class ChainScenario(Scenario):
    SETTING_NAMES = (("days", "Days", "{value} days"),)

    kind: Literal["chain"]
    days: int = Field(ge=1, le=MAX_DAYS)
    gamma: float = Field(default=1.0, gt=0.5, le=1)
    elements: list[str] = Field(min_length=1, max_length=MAX_ELEMENTS)
    units: list[str] | None = None
    noise: Noise = Field(default_factory=Noise)
    mines: dict[str, Mine] = Field(min_length=1, max_length=MAX_NODES)
    piles: dict[str, Pile] = Field(min_length=1, max_length=MAX_NODES)
    processes: dict[str, Process] = Field(min_length=1, max_length=MAX_NODES)
    clients: dict[str, Client] = Field(min_length=1, max_length=MAX_NODES)

    @property
    def names(self) -> list[list[str]]:
        """Of the mines, piles, processes and clients."""
        return [list(self.mines), list(self.piles), list(self.processes), list(self.clients)]

    @property
    def size(self) -> int:
        """Roughly the number of ways in which ore can reach a client, which is what solving costs depend on."""
        ores = len(self.piles) + sum(len(mine.layers) for mine in self.mines.values())
        return ores * sum(len(process.clients) + 1 for process in self.processes.values())

    @model_validator(mode="after")
    def _check_links(self) -> Self:
        if len({element.casefold() for element in self.elements}) < len(self.elements):
            raise ValueError("elements names one element twice. Remove or rename it.")
        self._check_lists("", self, ["units"])
        for name, mine in self.mines.items():
            _check_names(f"mines.{name}.piles", mine.piles, self.piles)
            for number, layer in enumerate(mine.layers, start=1):
                self._check_lists(f"mines.{name}.layers[{number}].", layer, ["grade_mean", "grade_sd"])
        for name, pile in self.piles.items():
            self._check_lists(f"piles.{name}.", pile, ["grade"])
        for name, process in self.processes.items():
            _check_names(f"processes.{name}.clients", process.clients, self.clients)
            self._check_lists(f"processes.{name}.", process, ["factor_mean", "factor_sd"])
        for name, client in self.clients.items():
            self._check_lists(f"clients.{name}.", client, ["grade_min", "grade_max"])
            for element, low, high in zip(self.elements, client.grade_min or (), client.grade_max or (), strict=False):
                if low > high:
                    raise ValueError(f"clients.{name}: grade_min of {element} is {low:g}, above grade_max. Change one.")
        return self

    def _check_lists(self, where: str, table: Keys, keys: Iterable[str]) -> None:
        for key in keys:
            values = getattr(table, key)
            if values is not None and len(values) != len(self.elements):
                raise ValueError(
                    f"{where}{key} has {len(values)} entries. Give one for each of {', '.join(self.elements)}."
                )


def _check_names(where: str, names: Iterable[str], known: Mapping[str, Any]) -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{where} names {name}, which is not in the scenario. {suggest(name, known)}")
