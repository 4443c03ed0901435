"""One haul on its own: its speed, time and energy, as tables and a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from haulwise.api.plan import PlanResult
from haulwise.contract.figures import Section
from haulwise.errors import InputError
from haulwise.haulage.build.plausibility import unusual_figures
from haulwise.haulage.haul import tables
from haulwise.haulage.haul.answer import answer, caveats
from haulwise.haulage.haul.charts import charts
from haulwise.haulage.haul.lone_mine import BY_PAYLOAD, ROUTE, fleets_of, lone_mine, without_its_names
from haulwise.haulage.haul.road import HaulScenario, ends_of
from haulwise.haulage.haul.round_trip import RoundTrip, round_trip
from haulwise.haulage.physics.profile import RAMP
from haulwise.scenarios.documents import Document, Source, is_scenario_file, open_document
from haulwise.scenarios.settings import grid
from haulwise.tables.files import WORKBOOKS
from haulwise.tables.write import write_table, write_workbook
from haulwise.wording import listed

MOST_TRIPS = 100
PROFILE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")


@dataclass(frozen=True, repr=False)
class HaulResult(PlanResult):
    def __repr__(self) -> str:
        return f"<Haul: {self.answer}>"

    @property
    def summary(self) -> pl.DataFrame:
        """One row for each truck."""
        return self.tables["Hauls"]

    @property
    def stretches(self) -> pl.DataFrame:
        """One row for each truck, way and stretch."""
        return self.tables["Stretches"]

    def write(self, path: str | Path) -> None:
        """A workbook gets both tables. A .csv or .parquet file gets the stretches."""
        if Path(path).suffix.lower() == ".xlsx":
            write_workbook(self.tables, path)
        else:
            write_table(self.stretches, path)


def haul(
    source: Source | None = None,
    models: str | Sequence[str] = (),
    settings: Mapping[str, Any] | None = None,
    *,
    payload: float | None = None,
    km: float | None = None,
    lift: float | None = None,
    start: str | None = None,
    end: str | None = None,
    rolling_resistance: float | None = None,
    speed_limit: float | None = None,
) -> HaulResult:
    """`source` is a haul profile's file or a scenario, and with neither the haul is `km` long and rises by `lift`.

    In a scenario, it is from the shovel or face `start` to the dump `end`, for its fleets and any `models`.
    """
    fleets = fleets_of([models] if isinstance(models, str) else models, payload)
    if source is not None and (km, lift) != (None, None):
        raise InputError("A profile or scenario already gives the length and lift. Remove --km and --lift.")
    alone = _is_profile(source)
    if alone and (start or end):
        raise InputError("--from and --to name places in a scenario, and none is given. Remove them.")
    document = lone_mine(source, km, lift, fleets) if alone else _with_fleets(open_document(source or ""), fleets)
    surface = {"rolling_resistance": rolling_resistance, "speed_limit": speed_limit}
    fixed = {f"roads.{key}": value for key, value in surface.items() if value is not None}
    try:
        name, trips, notes = _drive(document, grid({**fixed, **(settings or {})}), start, end)
    except InputError as error:
        raise InputError(without_its_names(str(error)) if alone else str(error)) from None
    if alone:
        name, notes = document.contents["name"], list(map(without_its_names, notes))
    if lift:
        notes.append(f"The lift is taken as one ramp of {RAMP:g} % between level roads, or steeper if it must be.")
    return _result(name, trips, notes)


def _is_profile(source: Source | None) -> bool:
    if not isinstance(source, str | Path):
        return source is None
    suffix = Path(source).suffix.lower()
    return suffix in PROFILE_SUFFIXES or (suffix in WORKBOOKS and not is_scenario_file(source))


def _with_fleets(document: Document, fleets: Mapping[str, dict[str, Any]]) -> Document:
    own = document.require("haulage", "haul").contents.get("fleets")
    if BY_PAYLOAD in fleets:
        raise InputError(
            "--payload is for a --model. For one of the scenario's fleets, use --set fleets.NAME.payload=."
        )
    if not fleets or not isinstance(own, dict):
        return document
    added = {f"library {name}" if name in own else name: fleet | {"count": 0} for name, fleet in fleets.items()}
    return replace(document, contents={**document.contents, "fleets": own | added})


def _drive(
    document: Document, combinations: Sequence[Mapping[str, Any]], start: str | None, end: str | None
) -> tuple[str, list[RoundTrip], list[str]]:
    """The haul's name, a round trip for each fleet and combination of settings, and notes."""
    paths = [path for path, value in combinations[0].items() if any(each[path] != value for each in combinations)]
    swept = {path: path.removeprefix("roads.").removeprefix(f"{ROUTE}.") for path in paths}
    trips, notes = [], []
    for combination in combinations:
        scenario = document.read(HaulScenario, combination)
        if len(combinations) * len(scenario.fleets) > MOST_TRIPS:
            raise InputError(f"These fleets and settings make over {MOST_TRIPS} hauls. Sweep fewer values.")
        face, dump = ends_of(scenario, start, end)
        varied = listed([f"{key} = {combination[path]}" for path, key in swept.items()])
        for fleet in scenario.fleets:
            trips.append(round_trip(scenario, fleet, face, dump, f"{fleet} with {varied}" if varied else fleet))
        notes += [*unusual_figures(scenario), *scenario.network.notes]
        if any(fleet.model for fleet in scenario.fleets.values()):
            notes.append("A model's figures are typical of its size, and are no maker's.")
    return f"{scenario.name}: {face} to {dump}", trips, list(dict.fromkeys(notes))


def _result(name: str, trips: Sequence[RoundTrip], notes: Sequence[str]) -> HaulResult:
    totals, stretches = tables.totals(trips), tables.stretches(trips)
    by_truck = stretches.partition_by("truck", as_dict=True, include_key=False)
    sections = [
        Section("There and back", items=[tables.as_grid("Each load", totals), *charts(trips)]),
        Section("By stretch", items=[tables.as_grid(str(truck), rows) for (truck,), rows in by_truck.items()]),
    ]
    both = {"Hauls": totals, "Stretches": stretches}
    return HaulResult(answer(trips), both, sections, notes=[*notes, *caveats(trips)], name=name)
