"""The keys that `haulwise calibrate` adds to a scenario."""

from typing import Annotated

from pydantic import BeforeValidator, Field, NaiveDatetime

from haulwise.contract.about import About, Label, key
from haulwise.contract.schema import Keys
from haulwise.haulage.scenario.geography import Coordinate, Route
from haulwise.haulage.scenario.quantities import Amount, Minutes, Recurring
from haulwise.wording import shifts_between

OF_THE_TWIN = "This twin"  # how a warning begins that is about the twin and not its export
MOST_ROAD_LINES = 5000
_ENDS = tuple(About("Of one end of a road.", "m", f"{end} {axis}") for end in ("From", "To") for axis in "xy")
_OF_THE_REST = (
    About("The export's tonnes, beside the twin's.", "times", "Tonnes"),
    About("How much more they vary than the twin's, as a share of themselves.", "share", "Spread"),
)

Weight = Annotated[float, Field(ge=-1000, le=1000)]
RecurringOrNever = Annotated[Recurring | None, BeforeValidator(lambda given: given or None)]


class Habits(Keys):
    """How the mine's own dispatching picks a shovel. Each weight is in log odds."""

    locked: bool = key("Whether trucks keep to the static plan, so that the weights do not apply.", False)
    travel: Weight = key("How much each minute of driving to a shovel counts against it.", 0.1, unit="log odds")
    backlog: Weight = key(
        "How much each minute of loading already sent to a shovel counts against it.", 0.1, unit="log odds"
    )
    loyalty: Weight = key("How much it counts for a shovel that the truck last loaded there.", 0, unit="log odds")
    liking: dict[str, Weight] = key(
        "How much the mine's own dispatching favours each shovel.",
        dict,
        sheet="Shovel likings",
        by=("Shovel",),
        each="Liking",
        unit="log odds",
    )
    tph: dict[str, Amount] = key(
        "What the mine moved, which is its plan; simulated, unless given.",
        dict,
        sheet="As-operated plan",
        by=(Label("Shovel, dump or material"),),
        each="Rate",
        unit="t/h",
    )


class ByDistance(Keys):
    fixed: Minutes = key("The part of a new route's time that does not depend on its length.", 0, unit="min")
    per_km: Minutes = key("What each km adds to a new route's time.", title="Pace", unit="min/km")


class FaceRoute(Route):
    hauled: bool = key("Whether loaded trucks drove it in the export. If not, its time is from the road file.", True)


class EmptyTravel(Keys):
    """Minutes a load in the export itself: as driven, and had trucks and faces been paired as well as they could."""

    recorded: Minutes = key("The empty travel for each load, as it was driven.", unit="min")
    paired_afresh: Minutes = key(
        "The empty travel for each load, had trucks and faces been paired as well as possible.", unit="min"
    )


class Misfit(Keys):
    """How far a shift's figures stray from the twin's, beyond chance."""

    loads: Amount = key("How far a shift strays beyond chance, times the square root of its loads.", 0, unit="factor")
    cycle_time: Amount = key("How far a shift strays beyond chance.", 0, unit="share")
    queue_at_source: Amount = key("How far a shift strays beyond chance.", 0, title="Queue", unit="share")


class Misfits(Keys):
    """For the intervals of validation. A twin that has none is given those of a real mine."""

    mine: Misfit = key("", Misfit(queue_at_source=0.25))
    mine_blind: Misfit = key("", Misfit(queue_at_source=0.5))
    shovels: Misfit = key("", Misfit(loads=1.4, cycle_time=0.17, queue_at_source=0.5))
    shovels_blind: Misfit = key("", Misfit(loads=2.4, cycle_time=0.17, queue_at_source=0.5))

    def of(self, blind: bool) -> tuple[Misfit, Misfit]:
        """That of the mine, and that of a shovel."""
        return (self.mine_blind, self.shovels_blind) if blind else (self.mine, self.shovels)


class Calibration(Keys):
    """What rosters, validation and reports need to know of the period that was fitted. It changes no plain run."""

    first_shift: NaiveDatetime = key("When the export's first shift began.")
    last_shift: NaiveDatetime = key("When the export's last shift began.")
    shifts: int = key("How many shifts the twin was fitted to.", unit="count", ge=1)
    timezone: str | None = key("The timezone of the export's clock.", None, title="Time zone")
    loads_per_shift: Amount = key("The mean loads in a shift of the export.", unit="loads")
    shift_spread: Amount | None = key(
        "The standard deviation of a shift's tonnes in the export, as a share of their mean.", None, unit="share"
    )
    loads_per_truck_hour: Amount = key("The loads in each truck-hour, with downtime left out.", unit="loads/h")
    loads_per_rostered_hour: Amount = key("The loads in each truck-hour, with downtime included.", unit="loads/h")
    load_to_load: Minutes = key("The time from one load to the next, for a truck that is not down.", unit="min")
    spare_trucks: Amount = key("Those in the export beyond a usual shift's, as a share of them.", 0, unit="share")
    lost_loads: Amount = key("Those that the export lost at shift changes, as a share of the rest.", 0, unit="share")
    lost_loads_added: bool = key("Whether the twin was fitted to make those loads too.", False)
    truck_gap: Minutes = key(
        "A truck with a longer gap than this between loads is taken to have been down.", 120, unit="min"
    )
    approach: Minutes = key("How long a truck has been at work before its first load.", unit="min")
    pace: list[Annotated[float, Field(ge=0.1, le=2)]] = key(
        "The pace of each shift of the day, as a multiple of the usual.", [1.0], unit="times", min_length=1
    )
    breakdowns_within_hours: Annotated[float, Field(ge=0.1, le=10)] = key(
        "The rate of breakdowns between a truck's first and last loads, as a multiple of the usual.", 1, unit="times"
    )
    stops_in_cycle: Amount = key("The downtime that the mine records between assignment and dump.", 0, unit="share")
    misfit: Misfits = key("", Misfits)
    rest_of_shift: list[tuple[Amount, Amount]] = key(
        "For forecasts: from each of evenly spaced points of a shift, until its end.",
        list,
        sheet="Rest of shift",
        parts=_OF_THE_REST,
        max_length=100,
    )
    crushers: list[str] = key("The dumps that are crushers.", list, refers=True)
    stockpiles: list[str] = key("The places from which a load is rehandle.", list, sheet="Stockpiles", each="Stockpile")
    warnings: list[str] = key(
        "What every answer from this twin must say of its export.", list, sheet="Export warnings", each="Warning"
    )
    empty_travel: EmptyTravel | None = key("", None)
    short_blockages: dict[str, RecurringOrNever] = key(
        "What is left of a machine's stops when a roster gives the long ones. A name alone means none.",
        dict,
        sheet="Short stops",
        by=("Machine",),
    )
    empty_by_distance: ByDistance | None = key("", None)
    full_by_distance: ByDistance | None = key("", None)
    crusher_approach: Minutes = key("The extra time that a loaded trip takes when it ends at a crusher.", 0, unit="min")
    heights: dict[str, float] = key(
        "The height of each place, and of each shovel's main face.",
        dict,
        sheet="Heights",
        by=(Label("Place"),),
        each="Height",
        unit="m",
    )
    routes: dict[str, dict[str, FaceRoute]] = key(
        "The export's routes face by face, for rosters and schedules.",
        dict,
        sheet="Face routes",
        by=("Dump", Label("Face")),
    )
    dug: dict[str, dict[str, dict[str, Amount]]] = key(
        "What each shovel dug in the export, and where it went.",
        dict,
        sheet="Loads dug",
        by=("Shovel", Label("Face"), "Dump"),
        each="Loads",
        unit="loads",
    )
    road_lines: list[tuple[Coordinate, Coordinate, Coordinate, Coordinate]] = key(
        "The mine's roads, for the map alone.", list, sheet="Map lines", parts=_ENDS, max_length=MOST_ROAD_LINES
    )

    @property
    def period(self) -> str:
        return shifts_between(self.shifts, self.first_shift, self.last_shift)

    @property
    def loads_left_out(self) -> float:
        """Those that the mine makes and the twin does not, as a share of the twin's."""
        return 0.0 if self.lost_loads_added else self.lost_loads

    @property
    def twins_loads_per_shift(self) -> float:
        return self.loads_per_shift * (1 + self.lost_loads - self.loads_left_out)

    def by_distance(self, way: str) -> ByDistance | None:
        """The "empty" or "full" line. Where an export has only loaded distances, theirs serves for both."""
        return (self.empty_by_distance if way == "empty" else None) or self.full_by_distance

    def pace_at(self, clock: float, length: float) -> float:
        """How fast trucks travel in the shift that starts `clock` minutes after midnight, as a share of the usual."""
        shifts = (clock - self.first_shift.hour * 60 - self.first_shift.minute) % 1440 // length
        return self.pace[int(shifts) % len(self.pace)]
