"""One run's events, as a table and as the article's animation."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from haulwise.contract.figures import Replay
from haulwise.errors import InputError
from haulwise.freight.engine.state import Event
from haulwise.freight.scenario import HOUR, FreightScenario
from haulwise.freight.simulation import Simulation

if TYPE_CHECKING:
    import polars as pl

MOST_LISTED = 5_000_000
MOST_ANIMATED = 60_000


def _plane_names(scenario: FreightScenario) -> list[str]:
    return list(scenario.fleet) or [str(number) for number in range(scenario.planes.count)]


def events(simulation: Simulation, seed: int) -> "pl.DataFrame":
    import polars as pl

    scenario, run = simulation.setting.scenario, simulation.logged(seed, MOST_LISTED)
    if run.logged == MOST_LISTED:
        raise InputError(f"The run has over {MOST_LISTED:,} events. Shorten it to list them.")
    log = np.asarray(run.log)[: run.logged]
    heading = np.isin(log["event"], (Event.APPEARS, Event.DEPARTS))

    def named(numbers: np.ndarray, names: Any) -> pl.Series:
        """A negative number has no name."""
        return pl.Series([*names, None], dtype=pl.String).gather(np.where(numbers < 0, len(names), numbers))

    def known(values: np.ndarray, where: np.ndarray) -> pl.Series:
        return pl.Series(np.where(where, values, np.nan), nan_to_null=True)

    columns = {
        "time": log["time"].copy(),
        "event": named(log["event"], [event.name.lower().replace("_", " ") for event in Event]),
        "plane": named(log["plane"], _plane_names(scenario)),
        "shipment": known(log["shipment"], log["shipment"] >= 0).cast(pl.Int64),
    }
    if scenario.on_square:
        columns |= {axis: log["at"][axis].copy() for axis in "xy"}
        columns |= {f"to_{axis}": known(log["to"][axis], heading) for axis in "xy"}
    else:
        columns["at"] = named(log["at"]["airfield"], scenario.airfields)
        columns["to"] = named(np.where(heading, log["to"]["airfield"], -1), scenario.airfields)
    return pl.DataFrame(columns)


def replay(simulation: Simulation, seed: int) -> Replay:
    setting, run = simulation.setting, simulation.logged(seed, MOST_ANIMATED)
    scenario, log = setting.scenario, np.asarray(run.log)[: run.logged]
    start, per_unit = (setting.demand.start, HOUR) if setting.demand else (0.0, 1.0)
    end = log["time"][-1] if run.logged == MOST_ANIMATED else run.end
    extent = scenario.square.side if scenario.on_square else max(np.ptp(scenario.places.drawn, axis=0).max(), 1e-6)
    decimals = 4 - int(np.log10(extent))
    columns = [((log[key] - start) / per_unit).round(3) for key in ("time", "until")]
    columns += [log[key] for key in ("event", "plane", "shipment")]
    columns += [log[spot][axis].round(decimals) for spot in ("at", "to") for axis in "xy"]
    ground = setting.routes.turnaround[setting.planes.kind] / HOUR if setting.demand else [0] * len(setting.planes)
    data = {
        "events": list(zip(*(column.tolist() for column in columns), strict=True)),
        "kinds": {event.name: event.value for event in Event},
        "planes": _plane_names(scenario),
        "homes": [] if scenario.on_square else setting.planes.at[["x", "y"]].tolist(),
        "turnarounds": list(ground),
        "speed": scenario.planes.speed if scenario.on_square else None,
        "side": scenario.square.side if scenario.on_square else None,
        "airfields": [] if scenario.on_square else scenario.places.drawn.round(decimals).tolist(),
        "labels": list(scenario.airfields),
    }
    text = "Waiting shipments are green and those aboard are red, each from its pickup (dot) to its drop-off (ring)."
    if not scenario.on_square:
        text += " Closed airfields and broken aircraft are crossed out."
    if end < run.end:
        text += f" Only the first {MOST_ANIMATED:,} events are shown."
    unit, speed = ("steps", setting.trip / 1.5) if scenario.on_square else ("h", 1.0)
    title = f"{scenario.name}: {simulation.policy.label}"
    return Replay(title, text, Path(__file__).with_name("replay.js"), data, (end - start) / per_unit, unit, speed)
