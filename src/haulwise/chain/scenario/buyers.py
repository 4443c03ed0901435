"""The keys of clients, of ships and their berths, and of the terms on which both buy."""

from typing import Self

from pydantic import Field, model_validator

from haulwise.chain.scenario.quantities import MAX_DAYS, Day, Dollars, Grades, Names, Tonnes
from haulwise.contract.schema import Keys


class Quality(Keys):
    """Dollars a tonne for each `per` of grade: a penalty `above` or `below` a base, and a bonus on its other side."""

    above: float | None = Field(default=None, ge=0)
    below: float | None = Field(default=None, ge=0)
    penalty: Dollars
    bonus: Dollars = 0
    per: float = Field(default=1, ge=1e-6)

    @model_validator(mode="after")
    def _check_terms(self) -> Self:
        if (self.above is None) == (self.below is None):
            raise ValueError("give either above or below: the grade past which the penalty is paid.")
        if self.bonus > self.penalty:
            raise ValueError("bonus is above penalty, which the planners cannot weigh. Raise penalty or lower bonus.")
        return self


class Buyer(Keys):
    price: Dollars
    grade_min: Grades | None = None
    grade_max: Grades | None = None
    quality: dict[str, Quality] = Field(default_factory=dict)
    shortfall_penalty: Dollars = 0


class PriceChange(Keys):
    start: Day
    price: Dollars


class Client(Buyer):
    daily_cap: Tonnes
    contract: Tonnes
    contract_min: Tonnes | None = None
    min_shipment: Tonnes = 0
    blend: bool = False
    start: Day | None = None
    end: Day | None = None
    prices: list[PriceChange] = Field(default_factory=list)

    @model_validator(mode="after")
    def _check_tonnes(self) -> Self:
        if self.daily_cap > 0 and self.min_shipment > self.daily_cap:
            raise ValueError("min_shipment is above daily_cap, so nothing could be shipped. Change one.")
        if (self.contract_min or 0) > self.contract:
            raise ValueError("contract_min is above contract. Change one.")
        return self


class Berth(Keys):
    loading_rate: Tonnes
    piles: Names = Field(default_factory=list)


class Ship(Buyer):
    tonnes: Tonnes = Field(ge=1)
    tolerance: float = Field(default=0, ge=0, le=50)  # per cent more or less
    berth: str
    piles: Names | None = None  # in place of its berth's
    laycan: list[Day] = Field(min_length=2, max_length=2)
    arrives: Day | None = None
    laytime: int | None = Field(default=None, ge=1, le=MAX_DAYS)
    demurrage: Dollars = 0
    max_wait: int = Field(default=10, ge=0, le=MAX_DAYS)
