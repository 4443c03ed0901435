"""The keys of routes, roads and traffic."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from haulwise.contract.about import About, key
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
from haulwise.tables.ratios import percent_of_ratio

MAX_SEGMENTS = 50_000
MAX_STRETCHES = 20_000  # in one profile
STEEPEST = 50
USUAL_RESISTANCE = 2.0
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


def _from_a_ratio(given: Any) -> Any:
    return (percent_of_ratio(given) or given) if isinstance(given, str) else given


Gradient = Annotated[float, Field(ge=-STEEPEST, le=STEEPEST), BeforeValidator(_from_a_ratio)]  # percent
Point = Annotated[tuple[Coordinate, ...], AfterValidator(_with_a_height)]
Position = Annotated[tuple[Coordinate, ...], AfterValidator(_on_the_map)]
AXES = (About("To the east.", "m", "X"), About("To the north.", "m", "Y"), About("Its height.", "m", "Z"))


class Surface(Keys):
    """Whatever is left out is that of the segment, or else of all the roads."""

    rolling_resistance: Resistance | None = key(
        "Left empty, it is the figure for all roads, in the Settings.", None, unit="%"
    )
    speed_limit: ByLoad | None = key("", None, unit="km/h")


class StretchKeys(Surface):
    """One line of a haul profile."""

    metres: Length = key("The length along the road.", title="Length", unit="m")
    gradient: Gradient = key("It is positive uphill, in the direction of the haul.", 0, unit="%", usual=True)
    trolley: bool | None = key("Whether a trolley line hangs over it.", None)


class Way(Surface):
    """What routes and segments share."""

    profile: list[StretchKeys] = key(
        "A haul profile: one row for each stretch, in order.", list, sheet="{} profiles", max_length=MAX_STRETCHES
    )
    profile_file: NamedFile | None = key("A file with its haul profile, in the same folder as this one.", None)
    points: list[Point] = key(
        "Points along a road, in order, in place of a profile.",
        list,
        sheet="{} points",
        parts=AXES,
        max_length=MAX_STRETCHES,
    )
    trolley: bool | str = key(
        "Yes if a line hangs over its climbs, or the name of the substation that feeds it.", False, refers=True
    )

    @classmethod
    def with_proper_keys(cls, given: dict[str, Any]) -> dict[str, Any]:
        """`profile` may name a file."""
        if isinstance(given.get("profile"), str | Path):
            return given | {"profile": [], "profile_file": given["profile"]}
        return given

    @model_validator(mode="before")
    @classmethod
    def _profile_may_name_a_file(cls, given: Any) -> Any:
        return cls.with_proper_keys(given) if isinstance(given, dict) else given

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

    empty: Duration | None = key(
        "The empty truck's time from the dump to the shovel.", None, title="Empty travel", usual=True
    )
    full: Duration | None = key(
        "The full truck's time from the shovel to the dump.", None, title="Full travel", usual=True
    )
    km: Length | None = key(
        "The distance one way, if both ways are as long.", None, title="Length", unit="km", usual=True
    )
    empty_km: Length | None = key("The distance from the dump to the shovel.", None, title="Empty length", unit="km")
    full_km: Length | None = key("The distance from the shovel to the dump.", None, title="Full length", unit="km")
    lift: Annotated[float, Field(ge=-5000, le=5000)] = key(
        "The climb from the shovel up to the dump. Downhill is negative.", 0, unit="m", usual=True
    )
    empty_predicted: Positive | None = key(
        "The physics' empty time when the real one was recorded. If the physics changes, the real time follows.",
        None,
        unit="min",
    )
    full_predicted: Positive | None = key(
        "The physics' full time when the real one was recorded. If the physics changes, the real time follows.",
        None,
        unit="min",
    )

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
    start: str = key("The shovel, face, dump or junction where it starts.", alias="from", refers=True)
    end: str = key("The shovel, face, dump or junction where it ends.", alias="to", refers=True)
    empty: Minutes | None = key(
        "An empty truck's time. If it is given, it holds for every truck.", None, title="Empty travel", unit="min"
    )
    full: Minutes | None = key(
        "A full truck's time. If it is given, it holds for every truck.", None, title="Full travel", unit="min"
    )
    metres: Length | None = key("The length along the road.", None, title="Length", unit="m", usual=True)
    gradient: Gradient = key("It is positive uphill, from the segment's start to its end.", 0, unit="%", usual=True)
    two_way: bool = key("Whether trucks drive it both ways.", False, usual=True)
    single_lane: bool = key("Whether trucks cannot meet on it.", False)
    max_trucks: int | None = key(
        "The most trucks that may be on it at once, each way.", None, unit="trucks", ge=1, le=1000
    )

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
    between: tuple[str, str] = key(
        "The two ends of a segment. Both directions close.",
        refers=True,
        parts=(About("One end.", title="Between"), About("The other end.", title="And")),
    )


class Approach(Keys):
    """The bench roads and tips at each end of a route that has a length, which are slower than the main roads."""

    metres: Length = key("The slower road at each end of a route that has a length.", title="Length", unit="m")
    speed_limit: ByLoad = key("", unit="km/h")


class Roads(Keys):
    segments: list[SegmentKeys] = key(
        "A network of roads, on which trucks take the quickest way. Use this sheet or Routes, not both.",
        list,
        sheet="Road segments",
        by=("from", "to"),
        max_length=MAX_SEGMENTS,
    )
    file: NamedFile | None = key("A table of segments, beside this file.", None)
    places_file: NamedFile | None = key("A table of places and their positions, beside this file.", None)
    centre_lines: NamedFile | None = key("A table of surveyed roads, beside this file.", None)
    join_within: float = key("Centre lines this near each other meet.", 10, unit="m", ge=5, le=50)
    snap_within: Length = key("A place this near a centre line is joined to it.", 200, unit="m")
    cv: Spread | None = key(
        "How much a whole trip on road segments varies. Left empty, it is the spread of times.",
        None,
        title="Spread",
        unit="share",
    )
    bunching: bool = key("Whether trucks cannot overtake on a segment.", True)
    headway: Minutes = key("The least time between two trucks leaving a segment.", 0, unit="min")
    closures: list[Closure] = key("Road segments that close for a time.", list, sheet="Road closures", max_length=2000)
    loaded_priority: bool = key("Whether empty trucks give way at single lanes and full segments.", False)

    # These hold for a route table too.
    rolling_resistance: Resistance = key(
        "For any road that has none of its own.", USUAL_RESISTANCE, unit="%", usual=True
    )
    speed_limit: ByLoad | None = key("For any road that has no limit of its own.", None, unit="km/h", usual=True)
    downhill_speed_limit: ByLoad = key(
        "For any descent that has no limit of its own.", ByLoad.model_construct(empty=40.0, full=40.0), unit="km/h"
    )
    approach: Approach | None = key("", None)
    decimal: Literal["point", "comma"] | None = key(
        "The decimal mark in the road files, if they leave it in doubt.", None, title="Decimal mark"
    )
    encoding: str | None = key("The encoding of road files that are not UTF-8, such as cp1252.", None)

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
    interaction_rate: PerMinute = key("Stops for other traffic, in each minute of driving.", 0, unit="a minute")
    comms_coverage: Chance = key("The share of those that are soft stops. The rest are hard.", 0, unit="share")
    soft_stop: Duration = key("How long one lasts.", NO_TIME)
    hard_stop: Duration = key("How long one lasts.", NO_TIME)
    emergency_stop: Occasional | None = key("An emergency stop takes the place of a hard stop.", None)
    hardware_rate: PerMinute = key("Stops for a fault, in each minute of driving.", 0, unit="a minute")
    hardware_stop: Duration = key("How long one lasts. It counts as downtime.", NO_TIME)
    handshake_gain: Chance = key("From 0 to 1. At 1, spotting and waiting for load are 70 % shorter.", 0, unit="share")

    @property
    def stretch(self) -> float:
        """Expected minutes on the road for each minute of driving."""
        hard, emergency = self.hard_stop.mean, self.emergency_stop
        if emergency:
            hard += emergency.chance * (emergency.lasts.mean - hard)
        interaction = self.comms_coverage * self.soft_stop.mean + (1 - self.comms_coverage) * hard
        return 1 + self.interaction_rate * interaction + self.hardware_rate * self.hardware_stop.mean
