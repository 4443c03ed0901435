"""Reads roads and places from tables: our own headings, or those of a fleet-management export."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from haulwise.contract.schema import validated
from haulwise.errors import InputError
from haulwise.haulage.scenario.geography import MAX_SEGMENTS, Roads, SegmentKeys
from haulwise.tables.columns import METRES, MINUTES, Column, Spelling
from haulwise.tables.headings import fold

_IN_SECONDS = ("fieldtimeempty", "fieldtimeloaded")
METRES_A_DEGREE = 111_195
HEIGHT_HEADINGS = ("elevation", "RL", "height", "elev", "reduced level", "altitude", "cota", "elevacion", "altura")
SEGMENTS = (
    Column("from", "text", ["start", "origin", "source", "FieldLocstart", "origen", "origem", "desde"]),
    Column("to", "text", ["end", "destination", "target", "FieldLocend", "destino", "hasta"]),
    Column("empty", "number", ["empty time", "time empty", "FieldTimeempty"], False, MINUTES),
    Column("full", "number", ["full time", "loaded", "loaded time", "time loaded", "FieldTimeloaded"], False, MINUTES),
    Column("metres", "number", ["meters", "length", "distance", "dist", "FieldDist", "distancia"], False, METRES),
    Column("gradient", "percent", ["grade", "slope", "pendiente"], False, hints=["incline"]),
    Column("two_way", "flag", ["bidirectional", "both ways"], False, hints=["way", "oneway", "direction", "directed"]),
    Column("single_lane", "flag", ["one lane"], False, hints=["narrow"]),
    Column("closed", "flag", ["FieldClosed", "cerrado"], False, hints=["open", "blocked", "shut"]),
)
PLACES = (
    Column("name", "text", ["FieldId", "place", "location", "location name", "node name", "nombre", "nome", "local"]),
    Column("id", "text", ["location id", "place id", "node id"], False),
    Column("kind", "text", ["Unit", "type", "location type", "node type", "tipo"], False),
    Column("x", "number", ["easting", "east", "FieldXloc", "este"], False, METRES),
    Column("y", "number", ["northing", "north", "FieldYloc", "norte"], False, METRES),
    Column("z", "number", [*HEIGHT_HEADINGS, "FieldZloc"], False, METRES),
    Column("latitude", "number", ["lat", "latitud"], False),
    Column("longitude", "number", ["lon", "long", "lng", "longitud"], False),
)


class Places(NamedTuple):
    names: Mapping[str, str] = {}  # behind each id
    positions: Mapping[str, tuple[float, float]] = {}
    kinds: Mapping[str, str] = {}  # in the file's own words
    heights: Mapping[str, float] = {}  # metres
    notes: Sequence[str] = ()


def spelling_of(roads: Roads) -> Spelling:
    offered = ("decimal", "encoding")
    return Spelling(decimal=roads.decimal, encoding=roads.encoding, option='roads.{key} = "{value}"', offered=offered)


def read_places(file: Path, spelling: Spelling, columns: Sequence[Column] = PLACES) -> Places:
    from haulwise.tables.read import read_table

    table = read_table(file, columns, spelling=spelling)

    def filled(*names: str) -> list[tuple]:
        return table.rows.select(names).drop_nulls().rows()

    positions = {name: (x, y) for name, x, y in filled("name", "x", "y")}
    positions = positions or _flattened(filled("name", "latitude", "longitude"))
    heights = dict(filled("name", "z"))
    return Places(dict(filled("id", "name")), positions, dict(filled("name", "kind")), heights, table.notes)


def _flattened(places: Sequence[tuple[str, float, float]]) -> dict[str, tuple[float, float]]:
    """Latitudes and longitudes as metres east and north of their middle."""
    if not places:
        return {}
    north, east = fmean(lat for _, lat, _ in places), fmean(lon for _, _, lon in places)
    across = METRES_A_DEGREE * math.cos(math.radians(north))
    return {name: (round(across * (lon - east)), round(METRES_A_DEGREE * (lat - north))) for name, lat, lon in places}


def read_segments(
    file: Path, names: Mapping[str, str], spelling: Spelling, columns: Sequence[Column] = SEGMENTS
) -> tuple[list[SegmentKeys], Sequence[str]]:
    """The open segments, and notes on what was not used. An end may be a name, or an id from the places file."""
    from haulwise.tables.read import read_table

    table = read_table(file, columns, spelling=spelling)
    if table.rows.height > MAX_SEGMENTS:
        raise InputError(f"{file} has {table.rows.height:,} segments, and the limit is {MAX_SEGMENTS:,}.")
    seconds = [key for key, heading in table.headings.items() if fold(heading) in _IN_SECONDS]
    segments = []
    for row in table.rows.iter_rows(named=True):
        where = f"{table.where}, row {row.pop('row')}"
        if not row.pop("closed"):
            keys = {key: value / 60 if key in seconds else value for key, value in row.items() if value is not None}
            ends = {end: names.get(row[end], row[end]) for end in ("from", "to")}
            segments.append(validated(SegmentKeys, keys | ends, where))
    return segments, table.notes
