"""Fits a scenario to a dashboard's averages. That is calibration without validation: many mines have the same ones."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from haulwise.contract.figures import Grid
from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys, validated
from haulwise.errors import InputError, suggest
from haulwise.fms.fitting.averages.knobs import KNOBS, PHASES, plain_mine, spelt_out
from haulwise.fms.forecasting.forecast import Twin, open_twin
from haulwise.haulage.scenario.quantities import Positive
from haulwise.haulage.world import WORLD
from haulwise.kernel.streams import TRAINING_SEEDS
from haulwise.scenarios.documents import built_in_names
from haulwise.scenarios.syntax import read_toml

# Each average, and the KPI that it is.
AVERAGES = {phase: f"minutes.{phase}" for phase in PHASES} | {
    name: name
    for name in ("queue_at_source", "queue_at_sink", "cycle_time", "hang_time", "availability", "utilization", "tph")
}
AVERAGES["tph_productive"] = "tph_productive"
RELUCTANCE = 0.01  # to move a knob, against a miss of the same size
TRUCK_HOURS = 60_000  # simulated in each trial


class Dashboard(Keys):
    version: Literal[1] = 1
    scenario: str | None = None  # to start from, for what averages cannot say
    trucks: int | None = Field(None, ge=1, le=1000)
    shovels: int | None = Field(None, ge=1, le=200)  # that are active
    payload: Positive | None = None
    averages: dict[str, Positive] = Field(min_length=1)

    @field_validator("averages")
    @classmethod
    def _known(cls, averages: dict[str, float]) -> dict[str, float]:
        for name, value in averages.items():
            if name not in AVERAGES:
                raise ValueError(f"unknown key {name}. {suggest(name, AVERAGES)}")
            if name in ("availability", "utilization") and not 1 < value <= 100:
                raise ValueError(f"{name} is in percent, such as 85.")
        return averages


@dataclass(frozen=True)
class DashboardFit:
    document: dict[str, Any]
    answer: str
    notes: list[str]
    averages: dict[str, dict[str, float]]  # given and fitted
    grid: Grid


def fit_dashboard(path: Path, name: str) -> DashboardFit:
    given = validated(Dashboard, read_toml(path), str(path))
    start: dict[str, Any] = {"kind": "haulage"} | _starting_point(given, path) | {"name": name}
    # A plan that followed the times would jump by whole trucks as they change.
    homes = list(Twin(start, str(path)).scenario.layout.mine.trucks.home)
    for index, shovel in enumerate(start["shovels"].values()):
        if "planned_share" not in shovel:
            shovel["planned_trucks"] = homes.count(index)
    targets = np.array(list(given.averages.values()))
    knobs = [knob for average, moved in KNOBS.items() if average in given.averages for knob in moved]
    knobs = list(dict.fromkeys(knobs))

    def turned(steps: np.ndarray) -> dict[str, Any]:
        document = copy.deepcopy(start)
        for knob, step in zip(knobs, steps, strict=True):
            knob(document, float(np.exp(step)))
        return document

    def simulate(document: dict[str, Any], seed: int, scale: int = 1) -> np.ndarray:
        scenario = Twin(document, str(path)).scenario
        runs = scale * max(10, int(TRUCK_HOURS * 60 / (len(scenario.layout.mine.trucks) * scenario.shift.horizon)))
        kpis = WORLD.prepare(scenario, Policy("static", "static"))(TRAINING_SEEDS + seed, range(runs)).kpis
        return np.array([np.nan_to_num(kpis[AVERAGES[average]]).mean() for average in given.averages])

    def log_misses(steps: np.ndarray, scale: int) -> np.ndarray:
        return np.log(simulate(turned(steps), seed=0, scale=scale).clip(1e-3) / targets)

    steps = _least_squares(log_misses, len(knobs))
    document = turned(steps)
    fitted = simulate(document, seed=1, scale=10)  # on draws that the fit did not see
    misses = 100 * (fitted / targets - 1)
    rows = [
        [key, f"{want:,.2f}", f"{got:,.2f}", f"{miss:+z.1f} %"]
        for key, want, got, miss in zip(given.averages, targets, fitted, misses, strict=True)
    ]
    worst = int(np.abs(misses).argmax())
    return DashboardFit(
        document,
        f"Fitted to {len(targets)} dashboard averages under static, of which the worst miss is "
        f"{rows[worst][0]} by {rows[worst][3]}.",
        [
            *_on_hang_time(given.averages, document),
            "Averages cannot test a twin. Spreads, rates of failure and the layout are assumed.",
        ],
        {key: {"given": want, "fitted": got} for key, want, got in zip(given.averages, targets, fitted, strict=True)},
        Grid("Averages", ["", "Dashboard", "Twin", "Miss"], rows),
    )


def _starting_point(given: Dashboard, path: Path) -> dict[str, Any]:
    if given.scenario is None:
        needed = {"trucks": given.trucks, "shovels": given.shovels, "payload": given.payload}
        needed |= {
            f"averages.{key}": given.averages.get(key) for key in ("travelling_empty", "travelling_full", "loading")
        }
        if missing := [key for key, value in needed.items() if value is None]:
            raise InputError(
                f'{path}: {missing[0]} is missing. Add it, or a scenario to start from: scenario = "mine-a".'
            )
        return spelt_out(
            plain_mine(given.trucks or 0, given.shovels or 0, given.payload or 0, given.averages), given.averages
        )
    twin = open_twin(given.scenario if given.scenario.lower() in built_in_names() else path.parent / given.scenario)
    scenario, document = twin.scenario, copy.deepcopy(twin.document)
    plain_shovels = all(each.load and not each.faces for each in scenario.shovels.values())
    if scenario.roads.is_network or len(scenario.fleets) > 1 or not plain_shovels:
        raise InputError(
            f"{path}: averages can adjust a scenario with one fleet, a route table and a load time for each shovel."
        )
    active = given.shovels or len(scenario.shovels)
    if active > len(scenario.shovels):
        raise InputError(f"{path}: {given.scenario} has only {len(scenario.shovels)} shovels. Lower shovels.")
    for shovel in list(scenario.shovels)[active:]:
        for table in (document["shovels"], *document["routes"].values()):
            table.pop(shovel, None)
        for keys in document["shovels"].values():  # the old plan was for other shovels, so all are kept equally busy
            keys.pop("planned_trucks", None)
    for fleet in document["fleets"].values():
        fleet |= {key: value for key, value in (("count", given.trucks), ("payload", given.payload)) if value}
    return spelt_out(document, given.averages)


def _least_squares(misses: Callable[[np.ndarray, int], np.ndarray], count: int) -> np.ndarray:
    """Gauss-Newton. The slopes come from short trials with long steps, and are kept for a few rounds."""
    steps = np.zeros(count)
    if count == 0:
        return steps
    for round_ in range(9):
        if round_ % 3 == 0:
            here = misses(steps, 1)
            slopes = np.transpose([(misses(steps + 0.15 * turn, 1) - here) / 0.15 for turn in np.eye(count)])
        system = np.vstack([slopes, RELUCTANCE * np.eye(count)])
        change = np.linalg.lstsq(system, -np.r_[misses(steps, 4), RELUCTANCE * steps], rcond=None)[0]
        steps = (steps + change / max(1, np.abs(change).max() / 0.7)).clip(-4, 4)
        if np.abs(slopes @ change).max() < 0.002:
            break
    return steps


def _on_hang_time(averages: dict[str, float], document: dict[str, Any]) -> Iterator[str]:
    """A shovel at work is either serving a truck or hanging, so the averages fix how many are at work."""
    needed = {"hang_time", "availability", "utilization", "loading", "travelling_empty", "travelling_full"}
    if not needed <= averages.keys():
        return
    trucks = sum(fleet["count"] for fleet in document["fleets"].values())
    shovels = len(document["shovels"])
    productive = sum(averages.get(phase, 0) for phase in PHASES)
    loads_a_minute = trucks * averages["availability"] * averages["utilization"] / 100**2 / productive
    service = sum(averages.get(phase, 0) for phase, (kind, _) in PHASES.items() if kind == "shovels")
    working = loads_a_minute * (service + averages["hang_time"])
    opening = f"Whatever the dispatcher, these averages mean that {working:.2f} shovels are at work at any moment, so"
    if working < shovels:
        stopped = f"each of the {shovels} is stopped {1 - working / shovels:.0%} of the time"
        yield f"{opening} {stopped}. If that is too much, fewer are active."
    else:
        yield f"{opening} {shovels} are too few."
