"""The keys of mines, piles and processes, of the links between them, and of their shutdowns."""

from datetime import date
from typing import Self

from pydantic import Field, model_validator

from haulwise.chain.scenario.quantities import MAX_LAYERS, MAX_TRANSIT, Day, Dollars, Grades, Names, Tonnes
from haulwise.contract.schema import Keys


class Layer(Keys):
    tonnes: Tonnes = Field(gt=0)
    cost: Dollars
    grade_mean: Grades
    grade_sd: Grades | None = None
    end_value: Dollars = 0


class Mine(Keys):
    daily_cap: Tonnes
    piles: Names = Field(default_factory=list)
    layers: list[Layer] = Field(min_length=1, max_length=MAX_LAYERS)


class Pile(Keys):
    capacity: Tonnes
    stock: Tonnes = 0
    grade: Grades | None = None
    reclaim_rate: Tonnes | None = None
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
    clients: Names = Field(default_factory=list)


class Link(Keys):
    """A route from each of `sources` to each of `targets`. They share the daily cap."""

    sources: Names = Field(alias="from", min_length=1)
    targets: Names = Field(alias="to", min_length=1)
    daily_cap: Tonnes | None = None
    cost: float = Field(default=0, ge=-1e8, le=1e8)  # below zero, a premium
    transit_days: int = Field(default=0, ge=0, le=MAX_TRANSIT)
    load_size: Tonnes = 0

    @model_validator(mode="after")
    def _check_load(self) -> Self:
        if self.daily_cap and self.load_size > self.daily_cap:
            raise ValueError("load_size is above daily_cap, so nothing could move. Give both in tonnes.")
        return self


class Shutdown(Keys):
    at: Names = Field(min_length=1)
    start: Day
    end: Day | None = None  # its last day; one day unless given
    available: float = Field(default=0, ge=0, le=100)  # per cent of the daily cap

    @property
    def last_day(self) -> int | date:
        return self.start if self.end is None else self.end


def daily_cap(table: Keys) -> float | None:
    """The tonnes a day of anything that can be shut down, under whichever key it has."""
    return next(
        (getattr(table, key) for key in ("daily_cap", "reclaim_rate", "loading_rate") if hasattr(table, key)), None
    )
