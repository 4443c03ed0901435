"""The time-usage model: every minute of every truck lands in exactly one slot. A truck's phase is its present slot.

What a slot means is in the table `SLOTS`. Nothing may be read from the order of their numbers.
"""

from typing import NamedTuple

import numpy as np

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
    QUEUING_AT_DEPOT,
    CHARGING,
    STRANDED,
) = range(27)

# Where a truck is in its round. It is off the round in every delay and stop, whether or not it has a load.
ON_THE_ROAD, IN_QUEUE, IN_BAY, OFF_THE_ROUND = range(4)

# What its engine is doing.
SWITCHED_OFF, IDLING, RUNNING = range(3)


class Slot(NamedTuple):
    name: str
    label: str
    code: int | None  # in the time-usage standard that Mine A follows
    counts_as: str  # in the KPIs: work, wait, queue, delay, downtime, standby or unrostered
    stage: int = OFF_THE_ROUND
    loaded: bool = False
    service_left: float = 0.0  # the share of its time in the bay that is usually still to come, as the phase begins
    planned: bool = False  # it comes from the calendar
    halts: bool = False  # it stops trucks wherever they are. Other planned stops are taken between loads
    away: bool = False  # the truck has left, and is no longer expected at any station
    engine: int = IDLING

    @property
    def doing(self) -> str:
        """What follows "The truck is"."""
        return _DOING[self.name]


SLOTS = (
    Slot("travelling_empty", "Travelling empty", 1010, "work", ON_THE_ROAD, engine=RUNNING),
    Slot("queuing_at_source", "Queuing at source", 7010, "queue", IN_QUEUE),
    Slot("spotting_at_source", "Spotting at source", 1010, "work", IN_BAY, service_left=1.0),
    Slot("wait_for_load", "Wait for load", 7000, "wait", IN_BAY, service_left=0.75),
    Slot("loading", "Loading", 1010, "work", IN_BAY, service_left=0.5),
    Slot("travelling_full", "Travelling full", 1010, "work", ON_THE_ROAD, loaded=True, engine=RUNNING),
    Slot("queuing_at_sink", "Queuing at sink", 7020, "queue", IN_QUEUE, loaded=True),
    Slot("spotting_at_sink", "Spotting at sink", 1010, "work", IN_BAY, loaded=True, service_left=1.0),
    Slot("wait_for_dump", "Wait for dump", 7000, "wait", IN_BAY, loaded=True, service_left=0.75),
    Slot("dumping", "Dumping", 1010, "work", IN_BAY, loaded=True, service_left=0.5),
    Slot("breakdown", "Breakdown", 5000, "downtime", away=True, engine=SWITCHED_OFF),
    Slot("refuel", "Refuel", 2020, "delay", away=True, engine=SWITCHED_OFF),
    Slot("hold", "Hold for dispatch or approval", 4060, "delay"),
    Slot("interaction_stop", "Interaction stop", 4070, "delay"),
    Slot("emergency_stop", "Emergency stop", 4110, "delay"),
    Slot("hardware_stop", "Autonomy hardware stop", 5060, "downtime"),
    Slot("process_delay", "Process delay", 4000, "delay"),
    Slot("road_wait", "Held up on the road", None, "queue"),
    Slot("shift_change", "Shift change", None, "standby", planned=True, halts=True, engine=SWITCHED_OFF),
    Slot("meal", "Meal break", None, "standby", planned=True, engine=SWITCHED_OFF),
    Slot("blast", "Blast", None, "delay", planned=True, halts=True),
    Slot("maintenance", "Planned maintenance", None, "downtime", planned=True, away=True, engine=SWITCHED_OFF),
    Slot("off", "Not rostered", None, "unrostered", planned=True, away=True, engine=SWITCHED_OFF),
    Slot("unrecorded", "Not recorded in the export", None, "unrostered", planned=True, away=True, engine=SWITCHED_OFF),
    Slot("queuing_at_depot", "Waiting to charge or refuel", None, "delay", IN_QUEUE, engine=SWITCHED_OFF),
    Slot("charging", "Charging or swapping", None, "delay", IN_BAY, service_left=1.0, engine=SWITCHED_OFF),
    Slot("stranded", "Stranded", None, "downtime", engine=SWITCHED_OFF),
)
_DOING = {
    "travelling_empty": "driving empty",
    "queuing_at_source": "queuing to be loaded",
    "spotting_at_source": "reversing in to be loaded",
    "wait_for_load": "waiting to be loaded",
    "loading": "being loaded",
    "travelling_full": "hauling a load",
    "queuing_at_sink": "queuing to tip",
    "spotting_at_sink": "reversing in to tip",
    "wait_for_dump": "waiting to tip",
    "dumping": "tipping",
    "breakdown": "broken down",
    "refuel": "refuelling",
    "hold": "waiting for an order, or for its approval",
    "interaction_stop": "stopped for other traffic",
    "emergency_stop": "at an emergency stop",
    "hardware_stop": "stopped by a fault in its autonomy hardware",
    "process_delay": "delayed",
    "road_wait": "held up on the road",
    "shift_change": "stopped for the shift change",
    "meal": "on a meal break",
    "blast": "stopped for a blast",
    "maintenance": "in planned maintenance",
    "off": "not rostered",
    "unrecorded": "in time that the export does not record",
    "queuing_at_depot": "queuing to charge or refuel",
    "charging": "charging or swapping its battery",
    "stranded": "stranded with no charge or fuel",
}
COUNT = len(SLOTS)
BY_NAME = {slot.name: index for index, slot in enumerate(SLOTS)}

# Columns of the table, which compiled code can read too: `STAGE[phase]`.
STAGE = np.array([slot.stage for slot in SLOTS])
LOADED = np.array([slot.loaded for slot in SLOTS])
IS_QUEUING, IS_IN_BAY = STAGE == IN_QUEUE, STAGE == IN_BAY
SERVICE_LEFT = np.array([slot.service_left for slot in SLOTS])
AWAY = np.array([slot.away for slot in SLOTS])
ENGINE = np.array([slot.engine for slot in SLOTS])
TAKEN_BETWEEN_LOADS = np.array([slot.planned and not slot.halts for slot in SLOTS])


def _counted_as(*uses: str) -> tuple[int, ...]:
    return tuple(index for index, slot in enumerate(SLOTS) if slot.counts_as in uses)


CYCLE = _counted_as("work", "wait", "queue")
QUEUES = _counted_as("queue")
WAITS = _counted_as("wait")
DOWNTIME = _counted_as("downtime")
STANDBY = _counted_as("standby")
ROSTERED = _counted_as("work", "wait", "queue", "delay", "downtime", "standby")
SHORT_STOPS = (REFUEL, HOLD, INTERACTION_STOP, EMERGENCY_STOP, HARDWARE_STOP, PROCESS_DELAY)
AT_A_DEPOT = (QUEUING_AT_DEPOT, CHARGING)
WITH_A_GAUGE = (*AT_A_DEPOT, STRANDED)

# The three steps in a bay, in order.
SERVICE_AT_SOURCE = (SPOTTING_AT_SOURCE, WAIT_FOR_LOAD, LOADING)
SERVICE_AT_SINK = (SPOTTING_AT_SINK, WAIT_FOR_DUMP, DUMPING)

# The states of a shovel or dump.
IDLE, BUSY, DOWN, STOPPED = range(4)
STATION_STATES = ("idle", "busy", "down", "planned_stop")
