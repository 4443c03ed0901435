"""The time-usage model: every minute of every truck lands in exactly one slot."""

from typing import NamedTuple

(
    TRAVELLING_EMPTY,
    QUEUING_AT_SOURCE,
    SPOTTING_AT_SOURCE,
    WAIT_FOR_LOAD,
    LOADING,
    TRAVELLING_FULL,
    QUEUING_AT_SINK,
    SPOTTING_AT_SINK,
    WAIT_FOR_DUMP,
    DUMPING,
    BREAKDOWN,
    REFUEL,
    HOLD,
    INTERACTION_STOP,
    EMERGENCY_STOP,
    HARDWARE_STOP,
    PROCESS_DELAY,
    ROAD_WAIT,
    SHIFT_CHANGE,
    MEAL,
    BLAST,
    MAINTENANCE,
    OFF,
    UNRECORDED,
) = range(24)


class Slot(NamedTuple):
    name: str
    label: str
    code: int | None  # in the time-usage standard that Mine A follows


SLOTS = (
    Slot("travelling_empty", "Travelling empty", 1010),
    Slot("queuing_at_source", "Queuing at source", 7010),
    Slot("spotting_at_source", "Spotting at source", 1010),
    Slot("wait_for_load", "Wait for load", 7000),
    Slot("loading", "Loading", 1010),
    Slot("travelling_full", "Travelling full", 1010),
    Slot("queuing_at_sink", "Queuing at sink", 7020),
    Slot("spotting_at_sink", "Spotting at sink", 1010),
    Slot("wait_for_dump", "Wait for dump", 7000),
    Slot("dumping", "Dumping", 1010),
    Slot("breakdown", "Breakdown", 5000),
    Slot("refuel", "Refuel", 2020),
    Slot("hold", "Hold for dispatch or approval", 4060),
    Slot("interaction_stop", "Interaction stop", 4070),
    Slot("emergency_stop", "Emergency stop", 4110),
    Slot("hardware_stop", "Autonomy hardware stop", 5060),
    Slot("process_delay", "Process delay", 4000),
    Slot("road_wait", "Held up on the road", None),
    Slot("shift_change", "Shift change", None),
    Slot("meal", "Meal break", None),
    Slot("blast", "Blast", None),
    Slot("maintenance", "Planned maintenance", None),
    Slot("off", "Not rostered", None),
    Slot("unrecorded", "Not recorded in the export", None),
)
COUNT = len(SLOTS)
BY_NAME = {slot.name: index for index, slot in enumerate(SLOTS)}

CYCLE = (*range(BREAKDOWN), ROAD_WAIT)
QUEUES = (QUEUING_AT_SOURCE, QUEUING_AT_SINK, ROAD_WAIT)
WAITS = (WAIT_FOR_LOAD, WAIT_FOR_DUMP)
SERVICE_AT_SOURCE = (SPOTTING_AT_SOURCE, WAIT_FOR_LOAD, LOADING)
DOWNTIME = (BREAKDOWN, HARDWARE_STOP, MAINTENANCE)
STANDBY = (SHIFT_CHANGE, MEAL)

# The states of a shovel or dump.
IDLE, BUSY, DOWN, STOPPED = range(4)
STATION_STATES = ("idle", "busy", "down", "planned_stop")
