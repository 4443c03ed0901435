"""The keys of a freight scenario: either the article's open square, or airfields and aircraft."""

from datetime import datetime, time
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NaiveDatetime, field_validator, model_validator

from haulwise.contract.schema import Keys, NamedFile, Scenario
from haulwise.errors import suggest
from haulwise.freight.airfields import Airfield, Airfields, locate

MAX_PLANES = 1000
MAX_AIRFIELDS = 1200
MAX_DAYS = 366
MAX_ORDERS = 100_000
MAX_PLANE_STEPS = 50_000_000
MAX_ROUTES = 20_000_000  # aircraft types times pairs of airfields
HOUR, DAY = 60.0, 1440.0  # among airfields, all times inside the package are minutes

PRIORITIES = ("low", "normal", "high", "urgent")
LOW, NORMAL, HIGH, URGENT = range(4)

Positive = Annotated[float, Field(gt=0, le=1e9)]
NotNegative = Annotated[float, Field(ge=0, le=1e9)]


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


class Duty(Keys):
    starts: time = time(7)
    ends: time | None = None
    max_duty: float = Field(default=14, gt=0, le=24)
    max_flying: float = Field(default=8, gt=0, le=24)
    min_rest: float = Field(default=10, ge=0, lt=24)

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
    every: float = Field(ge=1, le=1e9)
    lasts: Positive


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
    weather: StoppageRate | None = None
    breakdowns: StoppageRate | None = None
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
        for key, name in named.items():
            if places.find(name) is None:
                raise ValueError(f"{key}: {name} is not under [airfields]. {suggest(name, places.names)}")
        for k, closure in enumerate(self.closures, start=1):
            if closure.end <= closure.start:
                raise ValueError(f"closures[{k}] must end after it starts.")
