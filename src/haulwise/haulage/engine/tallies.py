"""What a run adds up as it goes. The KPIs are worked out from these."""

from typing import Annotated

from haulwise.haulage import slots
from haulwise.kernel import Floats, Record


class StationTally(Record):
    loads: int
    tonnes: float  # dumped at it, or dumped from it
    queue: float  # truck minutes
    cycle: float  # from assignment to dump, of the loads dumped from it
    minutes: Annotated[Floats, 4]  # in each state
    bay_minutes: float  # at a depot
    fed: float  # minutes with any feed in the blend window
    in_spec: float


class LaneTally(Record):
    """What passed one way along a single lane, warm-up included."""

    trucks: int
    convoys: int  # how often the lane turned this way
    wait: float  # truck minutes


class FleetTally(Record):
    """Amounts are litres, or kWh of a battery."""

    minutes: Annotated[Floats, slots.COUNT]
    driving: Annotated[Floats, 2]  # drawn for work at the wheels, empty and full, less what braking gave back
    slept: float  # of the draw that those minutes stand for, what a gauged truck did not draw
    filled: float  # put in at depots, and after running flat
    grid_kwh: float  # that this took
    line_kwh: float  # from trolley lines
    stranded: int
    tyre_tkm: float
    most_tyre_tkm: float  # of any one truck


class RouteTally(Record):
    """The loads from one shovel to one dump, each from its assignment until it was dumped."""

    loads: int  # by diesel trucks
    litres: float


class Tally(Record):
    """What one run adds up to after its warm-up."""

    loads: int
    tonnes: float
    rehandle: float  # of those tonnes
    untargeted: float  # and those that count towards no target
    cycle_wall: float
    interaction_stops: int
    emergency_stops: int
    hardware_stops: int
    breakdowns: int
    repair: float
    decisions: int
    picture_age: float
    picture_age_max: float
    stale_trucks: int
    peak_kw: float
    lowest_charge: float  # percent, of any battery
    minutes: Annotated[Floats, slots.COUNT]
