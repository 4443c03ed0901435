"""The keys of a haulage scenario. `build` turns them into arrays, and `plan` adds the mine's plan."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from haulwise.contract.about import Label, key
from haulwise.contract.schema import Scenario
from haulwise.errors import suggest
from haulwise.haulage.scenario import naming
from haulwise.haulage.scenario.calibration import Calibration, Habits
from haulwise.haulage.scenario.energy import Charger, Costs, Depot, Electricity, FuelStation, Substation
from haulwise.haulage.scenario.equipment import Dump, Ore, Shovel
from haulwise.haulage.scenario.fleets import MAX_TRUCKS, Fleet
from haulwise.haulage.scenario.geography import AXES, Position, Roads, Route, Traffic
from haulwise.haulage.scenario.library import TRUCKS, matched_loader
from haulwise.haulage.scenario.machines import library_name
from haulwise.haulage.scenario.operations import Dispatch, Drift, Outage, Shift, StopKeys, Telemetry, Weather
from haulwise.haulage.scenario.quantities import Period, Positive, Spread, Window

LAG = "telemetry.lag"
_LOADING_KEYS = {"load", "dig_rate", "model", "bucket", "pass_time"}
_USUAL_DUMP = {"spot": 0.5, "dump": 1.0}


class HaulageScenario(Scenario):
    SETTING_NAMES = naming.NAMES

    kind: Literal["haulage"]
    name: str = key("What reports call the mine.", "Unnamed", usual=True)
    cv: Spread = key(
        "How much any time varies, unless it has a spread of its own: its standard deviation over its mean.",
        0.25,
        title="Spread of times",
        unit="share",
    )
    shift: Shift = key("", Shift, usual=True)
    telemetry: Telemetry = key("", Telemetry, usual=True)
    dispatch: Dispatch = key("", Dispatch)
    fleets: dict[str, Fleet] = key("One row for each kind of truck.", sheet="Fleets", by=("Fleet",), max_length=50)
    shovel_defaults: dict[str, Any] = Field(default_factory=dict)
    shovels: dict[str, Shovel] = key(
        "One row for each shovel or loader. Give its model, or one way to time its loading.",
        sheet="Shovels",
        by=("Shovel",),
        defaults="shovel_defaults",
        max_length=500,
    )
    faces: dict[str, Ore] = key(
        "Places that shovels move between. A shovel that stays put needs none.",
        dict,
        sheet="Faces",
        by=("Face",),
        max_length=1000,
    )
    dumps: dict[str, Dump] = key(
        "One row for each crusher, stockpile or waste dump.", sheet="Dumps", by=("Dump",), max_length=200
    )
    chargers: dict[str, Charger] = key(
        "Where battery trucks charge or swap.", dict, sheet="Chargers", by=("Charger",), max_length=100
    )
    fuel_stations: dict[str, FuelStation] = key(
        "Where trucks refuel when their tanks are low.",
        dict,
        sheet="Fuel stations",
        by=("Fuel station",),
        max_length=100,
    )
    substations: dict[str, Substation] = key(
        "The substations that feed the trolley lines.", dict, sheet="Substations", by=("Substation",), max_length=100
    )
    electricity: Electricity = key("", Electricity)
    costs: Costs = key("", Costs, usual=True, title="Cost of")
    routes: dict[str, dict[str, Route]] = key(
        "One row for each haul. Give its times, or its length and lift. Use this sheet or Road segments, not both.",
        dict,
        sheet="Routes",
        by=("Dump", "Shovel or face"),
    )
    roads: Roads = key("", Roads, usual=True)
    places: dict[str, Position] = key(
        "Where each place is, for the map and for segments that give no length.",
        dict,
        sheet="Places",
        by=("Place",),
        parts=AXES,
    )
    traffic: Traffic = key("", Traffic)
    targets: dict[str, Positive] = key(
        "The mine plan: tonnes in a run, or in the target period of the Settings.",
        dict,
        sheet="Targets",
        by=(Label("Shovel, dump or material"),),
        each="Target",
        unit="t",
    )
    target_period: Period | None = key(
        "The time that the targets are for. Left empty, it is the run after its warm-up.", None, unit="min"
    )
    hours: dict[str, list[Window]] = key(
        "When a machine or fleet works. One that is not listed always works, and one may have several rows.",
        dict,
        sheet="Hours",
        by=("Machine or fleet",),
    )
    stops: list[StopKeys] = key(
        "Planned stops, which dispatchers know in advance.", list, sheet="Stops", max_length=20_000
    )
    outages: list[Outage] = key(
        "Stops at set times, of which dispatchers get no warning.", list, sheet="Outages", max_length=20_000
    )
    weather: list[Weather] = key("Spells in which trucks drive more slowly.", list, sheet="Weather", max_length=2000)
    drift: Drift = key("", Drift, title="Shift-to-shift spread of", unit="share")
    as_operated: Habits | None = key(
        "How the mine's own dispatching picks a shovel, as fitted to its export.", None, sheet="As operated"
    )
    calibration: Calibration | None = key(
        "What rosters, validation and reports know of the export. It changes no plain run.", None, sheet="Calibration"
    )
    notes: list[str] = key(
        "Sentences that are printed with every result.", list, sheet="Notes", each="Note", max_length=100
    )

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

    def without_delay(self) -> Self:
        return self if self.telemetry == Telemetry() else self.changed(telemetry=Telemetry())

    def without_outages(self) -> Self:
        """The mine that a dispatcher may prepare on. Nobody is told of a scripted outage beforehand."""
        return self.changed(outages=[]) if self.outages else self

    def setting_name(self, path: str, value: Any) -> str:
        return "no lag" if (path, value) == (LAG, 0) else naming.trucks_once(super().setting_name(path, value))

    def axis_title(self, path: str) -> str:
        return naming.trucks_once(super().axis_title(path))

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
