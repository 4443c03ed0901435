"""The keys of a freight scenario: either the article's open square, or airfields and aircraft."""

import math
from collections.abc import Iterable
from datetime import datetime, time
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NaiveDatetime, field_validator, model_validator

from haulwise.contract.schema import Keys, NamedFile, Scenario
from haulwise.errors import suggest
from haulwise.freight.airfields import Airfield, Airfields, locate
from haulwise.tables.headings import fold

MAX_PLANES = 1000
MAX_AIRFIELDS = 1200
MAX_DAYS = 366
MAX_ORDERS = 100_000
MAX_GOODS = 60  # kinds that some aircraft may not carry; each is one bit of an integer
MAX_PLANE_STEPS = 50_000_000
MAX_ROUTES = 20_000_000  # aircraft types times pairs of airfields
HOUR, DAY = 60.0, 1440.0  # among airfields, all times inside the package are minutes

PRIORITIES = ("low", "normal", "high", "urgent")
LOW, NORMAL, HIGH, URGENT = range(4)

Positive = Annotated[float, Field(gt=0, le=1e9)]
NotNegative = Annotated[float, Field(ge=0, le=1e9)]

DANGEROUS = "dangerous"


def goods_kind(name: str) -> str:
    """One spelling for each kind of goods."""
    return DANGEROUS if fold(name) in ("dangerousgoods", "dg", "hazmat", "hazardous") else fold(name)


class Square(Keys):
    side: Positive = 22.5
    steps: int = Field(default=10_000, ge=1)
    # Also ask the scheduler this often, not only when a plane lands.
    review: int = Field(default=0, ge=0, le=MAX_PLANE_STEPS)


class Planes(Keys):
    count: int = Field(default=4, ge=1, le=MAX_PLANES)
    speed: Positive = 1


class Aircraft(Keys):
    count: int = Field(default=1, ge=0, le=MAX_PLANES)
    base: str
    speed: float = Field(ge=1, le=1e4)
    payload: Positive
    range: Positive | None = None
    turnaround: float = Field(default=0, ge=0, le=DAY)
    hourly_cost: Positive = 1
    daily_cost: NotNegative = 0
    night_cost: NotNegative = 0
    volume: Positive | None = None
    runway: NotNegative = 0
    barred_airfields: list[str] = Field(default=[])
    barred_goods: list[str] = Field(default=[])
    useful_load: Positive | None = None
    burn: Positive | None = None
    reserve: NotNegative = 45

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = {key for key in ("useful_load", "burn") if getattr(self, key)} | self.model_fields_set & {"reserve"}
        if given and not (self.useful_load and self.burn):
            raise ValueError("to trade payload against fuel, give both useful_load (kg) and burn (kg an hour).")
        if self.lift <= 0:
            raise ValueError("the reserve of fuel weighs more than useful_load. Check burn, which is in kg an hour.")
        return self

    @property
    def lift(self) -> float:
        """The kg of cargo and fuel that it can take off with, besides its reserve."""
        return self.useful_load - self.burn * self.reserve / HOUR if self.useful_load and self.burn else math.inf


class Duty(Keys):
    starts: time = time(7)
    ends: time | None = None
    max_duty: float = Field(default=14, gt=0, le=24)
    max_flying: float = Field(default=8, gt=0, le=24)
    min_rest: float = Field(default=10, ge=0, lt=24)
    nights_away: bool = True

    @field_validator("starts", "ends")
    @classmethod
    def _on_the_local_clock(cls, given: time | None) -> time | None:
        # A bare number has a zone too: pydantic reads it as seconds from midnight in UTC.
        if given is not None and given.tzinfo:
            raise ValueError('write a time of day on the local clock, such as "07:00".')
        return given

    @property
    def window(self) -> tuple[float, float]:
        """Minutes from midnight between which a day's duty lies. It always leaves the rest before the next."""
        opens = HOUR * self.starts.hour + self.starts.minute
        closes = opens if self.ends is None else HOUR * self.ends.hour + self.ends.minute
        length = closes - opens if closes > opens else closes + DAY - opens
        return opens, opens + min(length, DAY - HOUR * self.min_rest)


class Shipments(Keys):
    live: int | None = Field(default=None, ge=1, le=5000)
    per_day: Positive | None = None
    weight: tuple[Positive, Positive] = (50, 300)
    window: tuple[Positive, Positive] | None = None
    priorities: dict[str, NotNegative] = Field(default={"normal": 1})
    revenue: Positive | None = None  # for each kg of an invented order
    penalty: NotNegative = 0  # for each hour that one is late
    notice: NotNegative = 0  # hours
    split: bool = False
    orders: NamedFile | None = None
    history: Literal["replay", "fit"] = "replay"
    sheet: str | None = None
    dates: Literal["day-first", "month-first"] | None = None
    decimal: Literal["point", "comma"] | None = None
    encoding: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key in ("weight", "window"):
            if (span := getattr(self, key)) and span[0] > span[1]:
                raise ValueError(f"{key} is [least, most]. Swap its two numbers.")
        for name in self.priorities:
            if name not in PRIORITIES:
                raise ValueError(f"the priority {name} is unknown. {suggest(name, PRIORITIES)}")
        if not sum(self.priorities.values()):
            raise ValueError("priorities are all 0. Give one of them a share.")
        return self


class StoppageRate(Keys):
    every: float | None = Field(default=None, ge=1, le=1e9)
    lasts: Positive | None = None
    history: NamedFile | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.history and not (self.every and self.lasts):
            raise ValueError("give both every and lasts, or a file in history to fit them from.")
        return self


class Weather(StoppageRate):
    days: Positive | None = None  # that the history covers


class Breakdowns(StoppageRate):
    flown: Positive | None = None  # the fleet's flying hours in the time that the history covers

    @model_validator(mode="after")
    def _check_flown(self) -> Self:
        if self.history and not (self.flown or self.every):
            raise ValueError("give flown: the hours that the whole fleet flew in the time that the history covers.")
        return self


class Closure(Keys):
    airfield: str
    start: NaiveDatetime
    end: NaiveDatetime


class FreightScenario(Scenario):
    SETTING_NAMES = (
        ("days", "Days", "{value} days"),
        ("planes.count", "Planes", "a fleet of {value}"),
        ("shipments.live", "Shipments at a time", "{value} shipments at a time"),
        ("shipments.per_day", "Shipments a day", "{value} shipments a day"),
    )

    kind: Literal["freight"] = "freight"
    square: Square = Field(default_factory=Square)
    planes: Planes = Field(default_factory=Planes)
    shipments: Shipments = Field(default_factory=Shipments)
    start: NaiveDatetime | None = None
    days: float = Field(default=7, gt=0, le=MAX_DAYS)
    timezone: str | None = None
    airfields: dict[str, Airfield] = Field(default={}, max_length=MAX_AIRFIELDS)
    aircraft: dict[str, Aircraft] = Field(default={})
    duty: Duty | None = None
    weather: Weather | None = None
    breakdowns: Breakdowns | None = None
    closures: list[Closure] = Field(default=[])

    @field_validator("airfields", mode="before")
    @classmethod
    def _codes_alone(cls, given: Any) -> Any:
        return {str(code): {} for code in given} if isinstance(given, list) else given

    @property
    def on_square(self) -> bool:
        return not self.airfields

    @property
    def live(self) -> int:
        return self.shipments.live or self.planes.count

    @cached_property
    def fleet(self) -> dict[str, int]:
        """Each aircraft's name, and the number of its type."""
        return dict(self._named_aircraft())

    def _named_aircraft(self) -> list[tuple[str, int]]:
        return [
            (name if each.count == 1 else f"{name}-{number + 1}", kind)
            for kind, (name, each) in enumerate(self.aircraft.items())
            for number in range(each.count)
        ]

    @cached_property
    def places(self) -> Airfields:
        return locate(tuple(self.airfields.items()))

    @cached_property
    def types(self) -> list[Aircraft]:
        """Of each aircraft in the fleet."""
        return [each for each in self.aircraft.values() for _ in range(each.count)]

    @property
    def nights_away(self) -> bool:
        return self.duty is not None and self.duty.nights_away

    @cached_property
    def barred_goods(self) -> list[str]:
        """The kinds that some aircraft may not carry."""
        return sorted({goods_kind(name) for each in self.aircraft.values() for name in each.barred_goods})

    def goods_bits(self, names: Iterable[str]) -> int:
        kinds = set(map(goods_kind, names))
        return sum(1 << bit for bit, kind in enumerate(self.barred_goods) if kind in kinds)

    def base_of(self, aircraft: Aircraft) -> int:
        return self.places.find(aircraft.base) or 0

    def find_aircraft(self, name: str) -> int | None:
        return self._aircraft_numbers.get(name.casefold())

    @cached_property
    def _aircraft_numbers(self) -> dict[str, int]:
        return {name.casefold(): number for number, name in enumerate(self.fleet)}

    def unusable(self, aircraft: Aircraft, airfield: int) -> str | None:
        """Why a type of aircraft cannot land there, if it cannot."""
        name = self.places.names[airfield]
        if (runway := self.airfields[name].runway or math.inf) < aircraft.runway:
            return f"the runway at {name} is {runway:,g} m, and it needs {aircraft.runway:,g} m"
        if airfield in map(self.places.find, aircraft.barred_airfields):
            return f"it is barred from {name}"
        return None

    @property
    def midnight(self) -> datetime | None:
        """The start of the first day, if the scenario gives one."""
        return None if self.start is None else datetime.combine(self.start.date(), time())

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.on_square:
            self._check_square()
        else:
            self._check_airfields()
        return self

    def _check_square(self) -> None:
        given = self.model_fields_set - {"kind", "name", "square", "planes", "shipments"}
        given |= {f"shipments.{key}" for key in self.shipments.model_fields_set - {"live"}}
        if given:
            raise ValueError(f"{min(given)} needs [airfields]. Add some, or start from `haulwise show alaska`.")
        if self.planes.count * self.square.steps > MAX_PLANE_STEPS:
            raise ValueError(f"planes.count times square.steps is at most {MAX_PLANE_STEPS:,}. Lower one of them.")

    def _check_airfields(self) -> None:
        if self.model_fields_set & {"square", "planes"} or self.shipments.live:
            raise ValueError(
                "square, planes and shipments.live describe the open square. "
                "With airfields, set aircraft.NAME.count and shipments.per_day instead."
            )
        if len(self.airfields) < 2:
            raise ValueError("airfields needs at least two. Add another.")
        if not 1 <= sum(each.count for each in self.aircraft.values()) <= MAX_PLANES:
            raise ValueError(f"give from 1 to {MAX_PLANES:,} aircraft, in tables such as [aircraft.Caravan].")
        if len({name.casefold() for name in self.fleet}) < len(self._named_aircraft()):
            raise ValueError("two aircraft have the same name, since a type's are numbered NAME-1, NAME-2. Rename one.")
        if len(self.aircraft) * len(self.airfields) ** 2 > MAX_ROUTES:
            raise ValueError(f"aircraft types times airfields squared is at most {MAX_ROUTES:,}. Remove some.")
        if (self.shipments.per_day or 0) * self.days > MAX_ORDERS:
            raise ValueError(f"shipments.per_day times days is at most {MAX_ORDERS:,}. Lower one of them.")
        places = self.places
        named = {f"aircraft.{name}.base": each.base for name, each in self.aircraft.items()}
        named |= {f"closures[{k}].airfield": each.airfield for k, each in enumerate(self.closures, start=1)}
        for name, each in self.aircraft.items():
            named |= {f"aircraft.{name}.barred_airfields[{k}]": at for k, at in enumerate(each.barred_airfields, 1)}
        for key, name in named.items():
            if places.find(name) is None:
                raise ValueError(f"{key}: {name} is not under [airfields]. {suggest(name, places.names)}")
        for name, each in self.aircraft.items():
            base = self.base_of(each)
            if why := self.unusable(each, base):
                raise ValueError(f"aircraft.{name} cannot use its own base: {why}. Correct one of them.")
            if not self.airfields[places.names[base]].fuel:
                raise ValueError(f"aircraft.{name} is based where no fuel is sold. Give {each.base} fuel = true.")
        if len(self.barred_goods) > MAX_GOODS:
            raise ValueError(f"barred_goods may name up to {MAX_GOODS} kinds in all. Remove some.")
        for k, closure in enumerate(self.closures, start=1):
            if closure.end <= closure.start:
                raise ValueError(f"closures[{k}] must end after it starts.")
