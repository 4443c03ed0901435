"""Simulates one shift from its roster, and measures it as an export would."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from haulwise.contract.policy import Policy
from haulwise.contract.schema import validated
from haulwise.errors import InputError
from haulwise.fms.forecasting.blind_stops import usual_shovel_stops
from haulwise.fms.forecasting.rosters import Roster, as_duties
from haulwise.haulage import slots
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.ledger import Ledger, ratio
from haulwise.haulage.roster.applying import rostered
from haulwise.haulage.roster.route_book import RouteBook
from haulwise.scenarios.documents import Document, Source, open_document

EARLY = 120  # minutes before the shift at which the run begins, for trucks that are already on their way
LATE = 180  # and after it at which it ends, by when every truck has dumped
APPROACH = 15.0  # for a scenario that was not calibrated

Part = tuple[str, str]  # of the mine: "shovels", "materials" or "crushers", and its name
FiguresByRun = dict[str, np.ndarray]  # each figure, by run

# Where a truck's available time goes.
TIME_USES = {
    "travel": (slots.TRAVELLING_EMPTY, slots.TRAVELLING_FULL, slots.ROAD_WAIT),
    "queues": (slots.QUEUING_AT_SOURCE, slots.QUEUING_AT_SINK, slots.WAIT_FOR_DUMP),
    "holds": (*slots.SHORT_STOPS, slots.MEAL, slots.BLAST),
    "service": (*slots.SERVICE_AT_SOURCE, slots.SPOTTING_AT_SINK, slots.DUMPING),
}


class Twin:
    """A scenario, with the document that it was read from."""

    def __init__(self, source: Mapping[str, Any] | Document, origin: str = "the fitted scenario") -> None:
        opened = source if isinstance(source, Document) else Document(source, origin, Path())
        self.document, self.folder = dict(opened.contents), opened.folder
        self.scenario = opened.read(PlannedScenario)
        self.usual_policy = "as-operated" if self.scenario.as_operated else "static"

    @cached_property
    def route_book(self) -> RouteBook:
        """A forecast needs no fuel, so lengths matter only where they tell fleets apart."""
        return RouteBook(self.scenario, times_only=len(self.scenario.fleets) == 1)


def open_twin(source: Source) -> Twin:
    return Twin(open_document(source).require("haulage", "A twin"))


def play(scenario: PlannedScenario, policy: Policy, seed: int, runs: range) -> Ledger:
    return Ledger(scenario, Simulator(scenario.layout, rule_for(scenario, policy)).play(seed, runs))


def scenario_for(twin: Twin, roster: Roster, blind: bool) -> PlannedScenario:
    document, scenario = twin.document, twin.scenario
    calibration = scenario.calibration
    duties = as_duties(roster, scenario, calibration.approach if calibration else APPROACH, EARLY)
    if blind:
        duties += usual_shovel_stops(roster, scenario, EARLY)
    # The roster's first and last loads already show the shift change, and the time that trucks stood round it.
    stops = [
        stop | {"start": stop["start"] + EARLY, "every": None}
        for stop in document.get("stops", [])
        if stop["kind"] == "meal"
    ]
    try:
        worked = rostered(document | {"stops": stops, "outages": [], "hours": {}}, scenario, duties, twin.route_book)
    except ValueError as error:
        raise InputError(f"The export does not suit the scenario: {error}") from None
    worked["shift"] = {"length": scenario.shift.length + EARLY + LATE}
    for fleet in worked["fleets"].values():
        if refuel := fleet.get("refuel"):
            between = refuel["between"]
            edges = between.values() if isinstance(between, dict) else between
            refuel["between"] = [edge + EARLY for edge in edges]
        if calibration and (breakdown := fleet.get("breakdown")):
            breakdown["every"] /= calibration.breakdowns_within_hours
    if not blind:
        _keep_only_short_stops(worked, document.get("calibration", {}).get("short_blockages", {}))
    pace = calibration.pace_at(roster.clock, scenario.shift.length) if calibration else 1
    worked["weather"] = [{"start": 0, "end": worked["shift"]["length"], "speed": pace}]
    _drop_unused_stations(worked, set(roster.flows["shovel"]), set(roster.flows["dump"]))
    return validated(PlannedScenario, worked, "the scenario under a shift's roster", twin.folder)


def _keep_only_short_stops(worked: dict[str, Any], short_stops: Mapping[str, Any]) -> None:
    """A roster's downtime takes the place of chance breakdowns, but for those too short to show between loads."""
    for unit in (*worked["fleets"].values(), *worked["shovels"].values(), worked.get("shovel_defaults", {})):
        unit.pop("breakdown", None)
    machines = worked["fleets"] | worked["shovels"]
    for name, stops in short_stops.items():
        if name in worked["dumps"]:
            worked["dumps"][name]["blockage"] = stops or None
        if name in machines:
            machines[name]["breakdown"] = stops or None


def _drop_unused_stations(worked: dict[str, Any], shovels: set[str], dumps: set[str]) -> None:
    """Laying a scenario out takes longer than running it, so what the shift does not use is left out."""
    unused = (worked["shovels"].keys() - shovels) | (worked["dumps"].keys() - dumps)
    for table in ("shovels", "dumps", "hours", "routes"):
        worked[table] = {name: keys for name, keys in worked[table].items() if name not in unused}
    faces = {posting["face"] for shovel in worked["shovels"].values() for posting in shovel["faces"]}
    worked["routes"] = {
        origin: {face: route for face, route in row.items() if face in faces}
        for origin, row in worked["routes"].items()
    }
    for key in ("calibration", "targets"):
        worked.pop(key, None)


def as_exported(ledger: Ledger, stops_in_cycle: float) -> tuple[FiguresByRun, dict[Part, FiguresByRun]]:
    """The figures of the whole shift, and of each shovel, dump and material."""
    shovels, mine = ledger.shovels, ledger.mine
    # Many systems keep a truck assigned while it is down, which the engine does not.
    stopped = stops_in_cycle * ledger.per_load(slots.BREAKDOWN)

    def figures(chosen: Any) -> dict[str, np.ndarray]:
        loads, tonnes, cycle, queue = (
            shovels[key][:, chosen].sum(axis=1) for key in ("loads", "tonnes", "cycle", "queue")
        )
        return {
            "loads": loads.astype(float),
            "tonnes": tonnes,
            "cycle_time": ratio(cycle, loads) + stopped,
            "queue_at_source": ratio(queue, loads),
        }

    whole = figures(slice(None)) | {part: ledger.per_load(*chosen) for part, chosen in TIME_USES.items()}
    parts = {("shovels", name): figures([k]) for k, name in enumerate(mine.shovel_names)}
    for k, name in zip(mine.dumps, mine.dump_names, strict=True):
        parts["crushers", name] = {key: ledger.stations[key][:, k].astype(float) for key in ("loads", "tonnes")}
    for name, tonnes in zip(mine.material_names, ledger.materials.T, strict=True):
        parts["materials", name] = {
            "loads": np.nan_to_num(ratio(tonnes * ledger.loads, ledger.tonnes)),
            "tonnes": tonnes,
        }
    return whole, parts


def observed(loads: pl.DataFrame, crushers: Collection[str] = ()) -> tuple[dict[str, Any], dict[Part, dict[str, Any]]]:
    """The same figures of an export's shift. They are None where it does not record them."""
    cycle = pl.col("dumped") - pl.col("assigned")
    amounts = {"loads": pl.len(), "tonnes": pl.col("payload").sum()}
    measures = amounts | {"cycle_time": cycle.filter(cycle >= 0).mean(), "queue_at_source": pl.col("queue").mean()}
    groups = {
        "shovels": loads.group_by(name="shovel").agg(**measures),
        "crushers": loads.filter(pl.col("dump").is_in(list(crushers))).group_by(name="dump").agg(**amounts),
        "materials": loads.drop_nulls("material").group_by(name="material").agg(**amounts),
    }
    parts = {(kind, row.pop("name")): row for kind, rows in groups.items() for row in rows.to_dicts()}
    return loads.select(**measures).row(0, named=True), parts
