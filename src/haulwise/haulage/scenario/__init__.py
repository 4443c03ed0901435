"""The keys of a haulage scenario. `build` turns them into arrays, and `plan` adds the mine's plan."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from haulwise.contract.schema import Scenario
from haulwise.errors import suggest
from haulwise.haulage.scenario import naming
from haulwise.haulage.scenario.calibration import Calibration, Habits
from haulwise.haulage.scenario.energy import Charger, Costs, Depot, Electricity, FuelStation, Substation
from haulwise.haulage.scenario.equipment import Dump, Ore, Shovel
from haulwise.haulage.scenario.fleets import MAX_TRUCKS, Fleet
from haulwise.haulage.scenario.geography import Position, Roads, Route, Traffic
from haulwise.haulage.scenario.library import TRUCKS, matched_loader
from haulwise.haulage.scenario.machines import library_name
from haulwise.haulage.scenario.operations import Dispatch, Drift, Outage, Shift, StopKeys, Telemetry, Weather
from haulwise.haulage.scenario.quantities import Period, Positive, Spread, Window

LAG = "telemetry.lag"
_LOADING_KEYS = {"load", "dig_rate", "model", "bucket", "pass_time"}
_USUAL_DUMP = {"spot": 0.5, "dump": 1.0}


class HaulageScenario(Scenario):
    kind: Literal["haulage"]
    cv: Spread = 0.25
    shift: Shift = Field(default_factory=Shift)
    telemetry: Telemetry = Field(default_factory=Telemetry)
    dispatch: Dispatch = Field(default_factory=Dispatch)
    fleets: dict[str, Fleet] = Field(max_length=50)
    shovel_defaults: dict[str, Any] = Field(default_factory=dict)
    shovels: dict[str, Shovel] = Field(max_length=500)
    faces: dict[str, Ore] = Field(default_factory=dict, max_length=1000)
    dumps: dict[str, Dump] = Field(max_length=200)
    chargers: dict[str, Charger] = Field(default_factory=dict, max_length=100)
    fuel_stations: dict[str, FuelStation] = Field(default_factory=dict, max_length=100)
    substations: dict[str, Substation] = Field(default_factory=dict, max_length=100)
    electricity: Electricity = Field(default_factory=Electricity)
    costs: Costs = Field(default_factory=Costs)
    routes: dict[str, dict[str, Route]] = Field(default_factory=dict)
    roads: Roads = Field(default_factory=Roads)
    places: dict[str, Position] = Field(default_factory=dict)
    traffic: Traffic = Field(default_factory=Traffic)
    targets: dict[str, Positive] = Field(default_factory=dict)  # tonnes, by shovel, dump or material
    target_period: Period | None = None  # the minutes that they are for; the run after its warm-up, unless given
    hours: dict[str, list[Window]] = Field(default_factory=dict)  # when a unit or fleet works; always, unless given
    stops: list[StopKeys] = Field(default_factory=list, max_length=20_000)
    outages: list[Outage] = Field(default_factory=list, max_length=20_000)
    weather: list[Weather] = Field(default_factory=list, max_length=2000)
    drift: Drift = Field(default_factory=Drift)
    as_operated: Habits | None = None
    calibration: Calibration | None = None
    notes: list[str] = Field(default_factory=list, max_length=100)  # printed with every result

    @model_validator(mode="before")
    @classmethod
    def _apply_defaults(cls, given: Any) -> Any:
        return _with_matched_equipment(_with_shovel_defaults(given)) if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _has_its_parts(self) -> Self:
        trucks = sum(fleet.count for fleet in self.fleets.values())
        if not 1 <= trucks <= MAX_TRUCKS:
            raise ValueError(f"the fleets have {trucks:,} trucks. Set their count to total from 1 to {MAX_TRUCKS:,}.")
        for table in ("shovels", "dumps"):
            if not getattr(self, table):
                raise ValueError(f"there are no {table}. Add one under [{table}].")
        if self.routes and self.roads.is_network:
            raise ValueError(
                "[routes] and [roads] are alternatives. Remove one, or keep only the roads' rolling_resistance and "
                "speed limits."
            )
        return self

    @property
    def has_physics(self) -> bool:
        """Whether any fleet's speeds follow from its mass and power."""
        return any(fleet.has_physics for fleet in self.fleets.values())

    @property
    def fleet_capacity(self) -> float:
        """The tonnes that all its trucks can carry at once."""
        return sum(fleet.count * fleet.payload.mean for fleet in self.fleets.values())

    @property
    def depots(self) -> dict[str, Depot]:
        return {**self.chargers, **self.fuel_stations}

    @property
    def target_minutes(self) -> float:
        return self.target_period or self.shift.counted_minutes

    def targets_for_run(self) -> dict[str, float]:
        """Tonnes after the warm-up."""
        scale = self.shift.counted_minutes / self.target_minutes
        return {name: tonnes * scale for name, tonnes in self.targets.items()}

    def changed(self, **keys: Any) -> Self:
        """A copy with these keys replaced, which are not checked."""
        return self.model_construct(**{name: getattr(self, name) for name in type(self).model_fields} | keys)

    def without_outages(self) -> Self:
        """The mine that a dispatcher may prepare on. Nobody is told of a scripted outage beforehand."""
        return self.changed(outages=[]) if self.outages else self

    def axis_title(self, path: str) -> str:
        return naming.axis_title(path) or path

    def setting_name(self, path: str, value: Any) -> str:
        return naming.setting_name(path, value) or super().setting_name(path, value)

    def describe(self, settings: Mapping[str, Any]) -> str:
        if LAG not in settings:
            return super().describe(settings)
        lag_first = super().describe({LAG: self.telemetry.lag} | {p: v for p, v in settings.items() if p != LAG})
        return lag_first.replace("With", "At", 1) if self.telemetry.lag else lag_first


def _with_shovel_defaults(given: dict[str, Any]) -> dict[str, Any]:
    defaults, shovels = given.get("shovel_defaults"), given.get("shovels")
    if not isinstance(defaults, dict) or not isinstance(shovels, dict):
        return given
    if unknown := defaults.keys() - Shovel.model_fields.keys():
        key = min(unknown)
        raise ValueError(f"shovel_defaults: unknown key {key}. {suggest(key, Shovel.model_fields)}")
    return given | {"shovels": {name: _with_defaults(own, defaults) for name, own in shovels.items()}}


def _with_matched_equipment(given: dict[str, Any]) -> dict[str, Any]:
    """With trucks from the library, a shovel or dump that gives no time is one that suits the largest of them."""

    def tables(key: str) -> dict[str, dict[str, Any]]:
        rows = given.get(key)
        return rows if isinstance(rows, dict) and all(isinstance(row, dict) for row in rows.values()) else {}

    models = [library_name(fleet["model"], TRUCKS) for fleet in tables("fleets").values() if "model" in fleet]
    if not (models and tables("shovels") and tables("dumps")):
        return given
    loader = {"model": matched_loader(max(TRUCKS[model].payload for model in models))}
    shovels = {name: own if own.keys() & _LOADING_KEYS else loader | own for name, own in tables("shovels").items()}
    dumps = {name: own if "dump" in own else _USUAL_DUMP | own for name, own in tables("dumps").items()}
    return given | {"shovels": shovels, "dumps": dumps}


def _with_defaults(own: Any, defaults: dict[str, Any]) -> Any:
    if not isinstance(own, dict):
        return own
    overruled = set(Ore.model_fields) if "faces" in own else set()
    if "model" in own:
        overruled |= {"bucket", "pass_time"}
    for way in ({"load"}, {"dig_rate"}, {"model", "bucket", "pass_time"}):
        if own.keys() & way:
            overruled |= _LOADING_KEYS - way
    return {key: value for key, value in defaults.items() if key not in overruled} | own
