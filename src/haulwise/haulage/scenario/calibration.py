"""The keys that `haulwise calibrate` adds to a scenario."""

from typing import Annotated, Any

from pydantic import Field, NaiveDatetime

from haulwise.contract.schema import Keys
from haulwise.haulage.scenario.geography import Coordinate, Route
from haulwise.haulage.scenario.quantities import Amount, Minutes

OF_THE_TWIN = "This twin"  # how a warning begins that is about the twin and not its export
MOST_ROAD_LINES = 5000

Weight = Annotated[float, Field(ge=-1000, le=1000)]


class Habits(Keys):
    """How the mine's own dispatching picks a shovel. Each weight is in log odds."""

    locked: bool = False  # trucks keep to the static plan, and the weights do not apply
    travel: Weight = 0.1  # against each minute of driving to it
    backlog: Weight = 0.1  # against each minute of loading already sent to it
    loyalty: Weight = 0  # for the one that the truck last had
    liking: dict[str, Weight] = Field(default_factory=dict)  # for each shovel
    tph: dict[str, Amount] = Field(default_factory=dict)  # the plan, by shovel and dump; simulated, unless given


class ByDistance(Keys):
    fixed: Minutes = 0
    per_km: Minutes


class FaceRoute(Route):
    hauled: bool = True  # false where its loaded time is only the road file's


class EmptyTravel(Keys):
    """Minutes a load in the export itself: as driven, and had trucks and faces been paired as well as they could."""

    recorded: Minutes
    paired_afresh: Minutes


class Misfit(Keys):
    """How far a shift's figures stray from the twin's, beyond chance."""

    loads: Amount = 0  # times the square root of the loads
    cycle_time: Amount = 0  # as a share
    queue_at_source: Amount = 0


class Misfits(Keys):
    """For the intervals of validation. A twin that has none is given those of a real mine."""

    mine: Misfit = Misfit(queue_at_source=0.25)
    mine_blind: Misfit = Misfit(queue_at_source=0.5)
    shovels: Misfit = Misfit(loads=1.4, cycle_time=0.17, queue_at_source=0.5)
    shovels_blind: Misfit = Misfit(loads=2.4, cycle_time=0.17, queue_at_source=0.5)

    def of(self, blind: bool) -> tuple[Misfit, Misfit]:
        """That of the mine, and that of a shovel."""
        return (self.mine_blind, self.shovels_blind) if blind else (self.mine, self.shovels)


class Calibration(Keys):
    """What rosters, validation and reports need to know of the period that was fitted. It changes no plain run."""

    first_shift: NaiveDatetime
    last_shift: NaiveDatetime
    shifts: int = Field(ge=1)
    timezone: str | None = None
    loads_per_shift: Amount
    loads_per_truck_hour: Amount  # net of downtime
    loads_per_rostered_hour: Amount  # downtime included
    load_to_load: Minutes  # of a truck that is not down
    spare_trucks: Amount = 0  # those in the export beyond a usual shift's, as a share of them
    truck_gap: Minutes = 120  # between loads, beyond which a truck was down
    approach: Minutes  # for which a truck has been at work before its first load
    pace: list[Annotated[float, Field(ge=0.1, le=2)]] = Field([1.0], min_length=1)  # of each shift of the day
    breakdowns_within_hours: Annotated[float, Field(ge=0.1, le=10)] = 1  # their rate from first to last load
    stops_in_cycle: Amount = 0  # the share of downtime that the mine records between assignment and dump
    misfit: Misfits = Field(default_factory=Misfits)
    crushers: list[str] = Field(default_factory=list)
    stockpiles: list[str] = Field(default_factory=list)  # a load from one is rehandle
    warnings: list[str] = Field(default_factory=list)  # what every answer from this twin must say of its export
    empty_travel: EmptyTravel | None = None
    # What is left of a unit's blockages or breakdowns when a roster gives the long ones; {} for none.
    short_blockages: dict[str, dict[str, Any]] = Field(default_factory=dict)
    # The times of new routes, in a twin that has no physics.
    empty_by_distance: ByDistance | None = None
    full_by_distance: ByDistance | None = None
    crusher_approach: Minutes = 0  # that a loaded trip to a crusher takes beyond its physics
    heights: dict[str, float] = Field(default_factory=dict)  # metres, of each place and each shovel's main face
    routes: dict[str, dict[str, FaceRoute]] = Field(default_factory=dict)  # by dump and face
    dug: dict[str, dict[str, dict[str, Amount]]] = Field(default_factory=dict)  # loads, by shovel, face and dump
    # For the map: the x and y of each road's start, and then of its end.
    road_lines: list[tuple[Coordinate, Coordinate, Coordinate, Coordinate]] = Field([], max_length=MOST_ROAD_LINES)

    def by_distance(self, way: str) -> ByDistance | None:
        """The "empty" or "full" line. Where an export has only loaded distances, theirs serves for both."""
        return (self.empty_by_distance if way == "empty" else None) or self.full_by_distance

    def pace_at(self, clock: float, length: float) -> float:
        """How fast trucks travel in the shift that starts `clock` minutes after midnight, as a share of the usual."""
        shifts = (clock - self.first_shift.hour * 60 - self.first_shift.minute) % 1440 // length
        return self.pace[int(shifts) % len(self.pace)]
