"""How long loading and dumping take."""

import math

from haulwise.haulage.build.units import Units, look_up
from haulwise.haulage.scenario.equipment import Shovel
from haulwise.haulage.scenario.quantities import Duration

HANDSHAKE = 0.7  # of spotting and waiting for load, which full truck-to-shovel comms save
PASS_TOLERANCE = 0.02  # a last pass this small is not made


def passes(shovel: Shovel, payload: float) -> int | None:
    return max(1, math.ceil(payload / shovel.bucket - PASS_TOLERANCE)) if shovel.bucket else None


def work_times(units: Units) -> list[list[Duration | None]]:
    """Loading or dumping time by [fleet][station]; None where a shovel cannot load the fleet."""
    scenario = units.scenario
    return [
        [_loading(units, name, shovel, fleet) for name, shovel in scenario.shovels.items()]
        + [dump.dump for dump in scenario.dumps.values()]
        for fleet in scenario.fleets
    ]


def _loading(units: Units, name: str, shovel: Shovel, fleet: str) -> Duration | None:
    for listed in shovel.fleets or ():
        look_up(listed, units.fleets, f"shovels.{name}.fleets", "fleet")
    payload = units.scenario.fleets[fleet].payload.mean
    if shovel.fleets is not None and fleet not in shovel.fleets:
        return None
    if shovel.dig_rate:
        return Duration.model_construct(mean=60 * payload / shovel.dig_rate)
    if shovel.pass_time:
        return shovel.pass_time.model_copy(update={"mean": (passes(shovel, payload) or 1) * shovel.pass_time.mean})
    time = units.for_fleet(shovel.load, fleet, f"shovels.{name}.load")
    if time and (recorded := units.scenario.fleets[fleet].as_recorded):
        return time.model_copy(update={"mean": time.mean * payload / recorded.payload})
    return time
