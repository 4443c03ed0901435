"""The keys of routes, roads and traffic."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from haulwise.contract.schema import Keys, NamedFile
from haulwise.haulage.scenario.quantities import (
    NO_TIME,
    ByLoad,
    Chance,
    Duration,
    Minutes,
    Occasional,
    Positive,
    Spread,
    Window,
)

MAX_SEGMENTS = 50_000
MAX_STRETCHES = 20_000  # in one profile
STEEPEST = 50
USUAL_RESISTANCE = 2.0
Gradient = Annotated[float, Field(ge=-STEEPEST, le=STEEPEST)]  # percent
Resistance = Annotated[float, Field(ge=0, le=30)]  # percent
Length = Annotated[float, Field(ge=0, le=1e6)]
PerMinute = Annotated[float, Field(ge=0, le=10)]
Coordinate = Annotated[float, Field(ge=-1e9, le=1e9)]  # metres


def _with_a_height(point: tuple[float, ...]) -> tuple[float, ...]:
    if len(point) != 3:
        raise ValueError("give it as [x, y, z], in metres.")
    return point


def _on_the_map(point: tuple[float, ...]) -> tuple[float, ...]:
    if len(point) not in (2, 3):
        raise ValueError("give it as [x, y] or [x, y, z], in metres.")
    return point


Point = Annotated[tuple[Coordinate, ...], AfterValidator(_with_a_height)]
Position = Annotated[tuple[Coordinate, ...], AfterValidator(_on_the_map)]


class Surface(Keys):
    """Whatever is left out is that of the segment, or else of all the roads."""

    rolling_resistance: Resistance | None = None
    speed_limit: ByLoad | None = None  # km/h


class StretchKeys(Surface):
    """One line of a haul profile."""

    metres: Length
    gradient: Gradient = 0
    trolley: bool | None = None  # whether a line hangs over it


class Way(Surface):
    """What routes and segments share."""

    profile: list[StretchKeys] = Field(default_factory=list, max_length=MAX_STRETCHES)
    profile_file: NamedFile | None = None  # where `profile` is the name of a table
    points: list[Point] = Field(default_factory=list, max_length=MAX_STRETCHES)  # along it, in place of a profile
    trolley: bool | str = False  # a line hangs over its climbs. A name is that of the substation which feeds it

    @model_validator(mode="before")
    @classmethod
    def _profile_may_name_a_file(cls, given: Any) -> Any:
        if isinstance(given, dict) and isinstance(given.get("profile"), str | Path):
            return given | {"profile": [], "profile_file": given["profile"]}
        return given

    @model_validator(mode="after")
    def _has_one_profile(self) -> Self:
        if sum(map(bool, (self.profile, self.profile_file, self.points))) > 1:
            raise ValueError("it has more than one of profile, profile_file and points. Keep one.")
        return self

    @property
    def has_profile(self) -> bool:
        """In any form. `build.survey` turns a file or points into the lines of `profile`."""
        return bool(self.profile or self.profile_file or self.points)


class Route(Way):
    """Between a dump or park-up and a shovel. A way with no time, distance or profile is not driven.

    Its profile and lift are from the shovel. Where a way has a time too, that stands, and the rest gives its energy.
    """

    empty: Duration | None = None
    full: Duration | None = None
    km: Length | None = None  # both ways
    empty_km: Length | None = None
    full_km: Length | None = None
    lift: Annotated[float, Field(ge=-5000, le=5000)] = 0  # metres
    # The minutes that the physics gave when a time was recorded. That time then changes in step with the physics.
    empty_predicted: Positive | None = None
    full_predicted: Positive | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        lengths = [km for km in (self.km, self.empty_km, self.full_km) if km is not None]
        if self.has_profile and (lengths or self.lift):
            raise ValueError("a profile already gives its length and lift. Remove them, or the profile.")
        if self.lift and not lengths:
            raise ValueError("a lift needs the route's length. Add its km.")
        if self.lift and abs(self.lift) > 1000 * min(lengths) * STEEPEST / 100:
            raise ValueError(f"it cannot lift {self.lift:g} m in {min(lengths):g} km. The lift is in metres.")
        return self

    def length(self, way: str) -> float | None:
        """In km, "empty" or "full"."""
        own = getattr(self, f"{way}_km")
        return self.km if own is None else own


class SegmentKeys(Way):
    start: str = Field(alias="from")
    end: str = Field(alias="to")
    empty: Minutes | None = None
    full: Minutes | None = None
    metres: Length | None = None
    gradient: Gradient = 0  # uphill from start to end
    two_way: bool = False
    single_lane: bool = False  # trucks cannot meet on it
    max_trucks: int | None = Field(None, ge=1, le=1000)  # on it at once, each way

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.has_profile and (self.metres is not None or self.gradient):
            raise ValueError("a profile already gives its length and gradients. Remove them, or the profile.")
        return self

    @property
    def is_timed(self) -> bool:
        return self.empty is not None and self.full is not None

    @property
    def needs_its_ends(self) -> bool:
        """Whether only their x, y and z can say how long it takes."""
        return not self.is_timed and self.metres is None and not self.has_profile


class Closure(Window):
    between: tuple[str, str]  # the two ends of a segment; both directions close


class Approach(Keys):
    """The bench roads and tips at each end of a route that has a length, which are slower than the main roads."""

    metres: Length
    speed_limit: ByLoad  # km/h


class Roads(Keys):
    segments: list[SegmentKeys] = Field(default_factory=list, max_length=MAX_SEGMENTS)
    file: NamedFile | None = None
    places_file: NamedFile | None = None
    centre_lines: NamedFile | None = None
    join_within: float = Field(default=10, ge=5, le=50)  # metres, at which centre lines meet
    snap_within: Length = 200  # metres from a centre line, at which a place is still joined to it
    cv: Spread | None = None  # of a whole trip; the scenario's, unless given
    bunching: bool = True  # no overtaking
    headway: Minutes = 0  # between trucks leaving a segment
    closures: list[Closure] = Field(default_factory=list, max_length=2000)
    loaded_priority: bool = False  # at single lanes and full segments

    # These hold for a route table too.
    rolling_resistance: Resistance = USUAL_RESISTANCE
    speed_limit: ByLoad | None = None  # km/h
    downhill_speed_limit: ByLoad = ByLoad.model_construct(empty=40.0, full=40.0)  # where a descent has no limit
    approach: Approach | None = None  # for a route table only
    decimal: Literal["point", "comma"] | None = None  # of the files that are named, where they leave it in doubt
    encoding: str | None = None

    @model_validator(mode="after")
    def _approach_has_routes(self) -> Self:
        if self.approach and self.is_network:
            raise ValueError("approach is for a route table. Give the segments their own speed_limit.")
        return self

    @property
    def is_network(self) -> bool:
        of_routes_too = {*Surface.model_fields, "downhill_speed_limit", "approach", "decimal", "encoding"}
        return bool(self.model_fields_set - of_routes_too)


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
