"""Tells a mine's files apart, and reads each as what it is: cycles, delays, refuellings, roads or locations."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from haulwise.errors import InputError
from haulwise.fms.reading.columns import questions
from haulwise.fms.reading.columns.candidates import header_fit
from haulwise.fms.reading.columns.claims import Interpretation
from haulwise.fms.reading.columns.cycle_file import ColumnRead, holds_cycles, read_cycles, recognise
from haulwise.fms.reading.columns.delay_file import litres_column
from haulwise.fms.reading.companions import read_dated_delays, read_locations
from haulwise.fms.reading.mapping import SiteMapping
from haulwise.fms.reading.roles import LOCATIONS, ROADS, STAMPS
from haulwise.haulage.build.road_files import PLACES, SEGMENTS, Places, read_segments
from haulwise.haulage.scenario.geography import SegmentKeys
from haulwise.tables.headings import match_headings
from haulwise.tables.raw_table import RawTable, open_raw_table
from haulwise.tables.read import check_one_sheet

_OF_A_HAUL = {"shovel", "dump", "loading", "empty", "full", "travel"}


@dataclass
class Sources:
    cycles: list[pl.DataFrame] = field(default_factory=list)  # one table for each file
    delays: list[pl.DataFrame] = field(default_factory=list)
    refuellings: list[pl.DataFrame] = field(default_factory=list)
    roads: list[SegmentKeys] = field(default_factory=list)
    places: Places = field(default_factory=Places)
    readings: list[ColumnRead] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_sources(
    paths: Sequence[Path], mapping: SiteMapping, stated: Mapping[Path, str], draft_folder: Path | None
) -> Sources:
    """`stated` has the kind of any file whose kind the user gave. A draft mapping may be written to `draft_folder`."""
    sources = Sources()
    companions = {}  # the files that are not of cycles, each with its kind
    unstated = [path for path in paths if path not in stated]
    for path in dict.fromkeys([*unstated, *stated]):
        raw = open_raw_table(path, mapping.sheet, mapping.spelling, header_fit)
        if raw.sample.is_empty() and path not in stated and len(unstated) == 1:
            raise InputError(f"{raw.where} holds no loads: no rows below the header.")
        if path in stated:
            companions[path] = stated[path], raw
            continue
        reading = recognise(raw, mapping)
        kind = kind_of(raw, reading, mapping, alone=len(unstated) == 1)
        if kind != "cycles":
            companions[path] = kind, raw
            continue
        check_one_sheet(path, raw)
        _settle_questions(path, reading, mapping, draft_folder)
        rows, read, notes = read_cycles(raw, reading, mapping)
        sources.cycles.append(rows.with_columns(file=pl.lit(path.name, pl.Categorical)))
        sources.readings += read
        sources.notes += notes
        if raw.other_sheets:
            sources.notes.append(f"{path.name}: these sheets were not used: {', '.join(raw.other_sheets)}.")
    if not sources.cycles:
        raise InputError(
            f"None of {', '.join(map(str, [*unstated, *stated]))} holds haul cycles. Add the cycle export."
        )
    machines = {name for rows in sources.cycles for role in ("truck", "shovel", "dump") for name in rows[role].unique()}
    # Locations come first, since roads may name their ends by the locations' ids.
    for path, (kind, raw) in sorted(companions.items(), key=lambda item: item[1][0] != "locations"):
        _read_companion(sources, path, kind, raw, mapping, machines - {None})
    return sources


def kind_of(raw: RawTable, reading: Interpretation, mapping: SiteMapping, alone: bool) -> str:
    if not alone and litres_column(raw, mapping) is not None and not reading.chosen.keys() & _OF_A_HAUL:
        return "refuellings"
    if alone or holds_cycles(reading):
        return "cycles"
    roads = match_headings(raw.headings, mapping.applied(SEGMENTS, ROADS))
    if {"from", "to"} < roads.keys() and not raw.holds(roads["from"][0].position, "time"):
        return "roads"
    places = match_headings(raw.headings, mapping.applied(PLACES, LOCATIONS))
    timed = [each for each in reading.candidates if each.kind == "time"]
    if "name" in places and len(places) > 1 and not (timed and "truck" in reading.chosen):
        return "locations"
    has_reasons = any(each.ideas & {"reason", "status"} for each in reading.candidates)
    has_both_ends = all(any(idea in each.ideas for each in timed) for idea in ("start", "end"))
    return "delays" if timed and (has_reasons or has_both_ends) else "cycles"


def _settle_questions(path: Path, reading: Interpretation, mapping: SiteMapping, draft_folder: Path | None) -> None:
    """Whoever has written a mapping has chosen the columns, so a guess at another is only mentioned."""
    if reading.mapped:
        sure_stamps = (reading.chosen.keys() & STAMPS.keys()) - reading.questions.keys()
        indispensable = {"truck"} if sure_stamps else {"truck", *STAMPS}
        for role in sorted(reading.questions.keys() - indispensable):
            why = reading.questions.pop(role)
            reading.notes.append(f"The mapping has no {role}, though {why}. It is not used.")
            reading.choose(role, [], "")
    if questions.open_questions(reading):
        raise questions.ask(path, reading, mapping, draft_folder)


def _read_companion(
    sources: Sources, path: Path, kind: str, raw: RawTable, mapping: SiteMapping, machines: Collection[str]
) -> None:
    notes: Sequence[str]
    if kind in ("delays", "refuellings"):
        rows, read, notes = read_dated_delays(raw, mapping, machines, sources.cycles)
        roles = {each.read_as for each in read}
        if kind == "refuellings" and "litres" not in roles:
            raise InputError(
                f'{raw.where} has no column of litres. Name it in a --mapping file, as [columns] litres = "...".'
            )
        if roles & {"ended", "lasts"}:
            sources.delays.append(rows.drop("litres"))
        if "litres" in roles:
            sources.refuellings.append(rows.select("machine", "began", "litres"))
        sources.readings += read
    elif kind == "roads":
        columns = mapping.applied(SEGMENTS, ROADS)
        segments, notes = read_segments(path, sources.places.names, mapping.spelling, columns)
        sources.roads += segments
    else:
        old, new = sources.places, read_locations(path, raw, mapping, sources.readings)
        sources.places = Places(
            names={**old.names, **new.names},
            positions={**old.positions, **new.positions},
            kinds={**old.kinds, **new.kinds},
            heights={**old.heights, **new.heights},
        )
        notes = new.notes
    sources.notes += notes
