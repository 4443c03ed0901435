"""The keys of routes, roads and traffic."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from haulwise.contract.schema import Keys, NamedFile
from haulwise.haulage.scenario.quantities import NO_TIME, Chance, Duration, Minutes, Occasional, Spread, Window

MAX_SEGMENTS = 50_000
Length = Annotated[float, Field(ge=0, le=1e6)]
PerMinute = Annotated[float, Field(ge=0, le=10)]


class Route(Keys):
    """Between a dump or park-up and a shovel. Each way is a time or a distance, or is left out if not driven."""

    empty: Duration | None = None
    full: Duration | None = None
    empty_km: Length | None = None
    full_km: Length | None = None

    @model_validator(mode="after")
    def _time_or_distance(self) -> Self:
        if (self.empty and self.empty_km is not None) or (self.full and self.full_km is not None):
            raise ValueError("give each way a time or a distance, not both.")
        return self


class SegmentKeys(Keys):
    start: str = Field(alias="from")
    end: str = Field(alias="to")
    empty: Minutes | None = None
    full: Minutes | None = None
    metres: Length | None = None
    gradient: float = Field(0, ge=-50, le=50)  # percent, uphill from start to end
    two_way: bool = False
    single_lane: bool = False  # trucks cannot meet on it

    @model_validator(mode="after")
    def _has_a_time(self) -> Self:
        if self.metres is None and (self.empty is None or self.full is None):
            raise ValueError("give its empty and full times, or its length in metres.")
        return self


class Closure(Window):
    between: tuple[str, str]  # the two ends of a segment; both directions close


class Roads(Keys):
    segments: list[SegmentKeys] = Field(default_factory=list, max_length=MAX_SEGMENTS)
    file: NamedFile | None = None
    places_file: NamedFile | None = None
    decimal: Literal["point", "comma"] | None = None  # of those files, where they leave it in doubt
    encoding: str | None = None
    cv: Spread | None = None  # of a whole trip; the scenario's, unless given
    bunching: bool = True  # no overtaking
    headway: Minutes = 0  # between trucks leaving a segment
    closures: list[Closure] = Field(default_factory=list, max_length=2000)


class Traffic(Keys):
    interaction_rate: PerMinute = 0
    comms_coverage: Chance = 0
    soft_stop: Duration = NO_TIME
    hard_stop: Duration = NO_TIME
    emergency_stop: Occasional | None = None
    hardware_rate: PerMinute = 0
    hardware_stop: Duration = NO_TIME
    handshake_gain: Chance = 0

    @property
    def stretch(self) -> float:
        """Expected minutes on the road for each minute of driving."""
        hard, emergency = self.hard_stop.mean, self.emergency_stop
        if emergency:
            hard += emergency.chance * (emergency.lasts.mean - hard)
        interaction = self.comms_coverage * self.soft_stop.mean + (1 - self.comms_coverage) * hard
        return 1 + self.interaction_rate * interaction + self.hardware_rate * self.hardware_stop.mean
