"""Reads roads and places from tables: our own headings, or those of a fleet-management export."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from haulwise.contract.schema import validated
from haulwise.errors import InputError
from haulwise.haulage.scenario.geography import MAX_SEGMENTS, Roads, SegmentKeys
from haulwise.tables.columns import METRES, MINUTES, Column, Spelling
from haulwise.tables.headings import fold
from haulwise.wording import listed

if TYPE_CHECKING:
    from haulwise.tables.read import Table

_IN_SECONDS = ("fieldtimeempty", "fieldtimeloaded")
METRES_A_DEGREE = 111_195
FRACTION = 0.25  # a rolling resistance or a steepest gradient below this is hardly in percent
NO_LENGTH = "give its empty and full times, its length in metres, a profile, or the x, y and z of both its ends."
_KMH = {"kmh": 1, "km/h": 1, "kph": 1, "kmph": 1, "kmhr": 1, "mph": 1.609344, "ms": 3.6, "m/s": 3.6}
_PERCENT = {"pct": 1, "percent": 1, "ratio": 100, "deg": 100 * math.radians(1), "degrees": 100 * math.radians(1)}

# The columns that several kinds of file have.
X = Column("x", "number", ["easting", "east", "FieldXloc", "este"], False, METRES)
Y = Column("y", "number", ["northing", "north", "FieldYloc", "norte"], False, METRES)
Z = Column(
    "z",
    "number",
    [
        "elevation",
        "RL",
        "height",
        "FieldZloc",
        "elev",
        "mRL",
        "reduced level",
        "altitude",
        "cota",
        "elevacion",
        "altura",
    ],
    False,
    METRES | dict.fromkeys(["masl", "mamsl", "msnm", "mrl", "mahd"], 1),
)
LENGTH = Column("metres", "number", ["meters", "length", "distance", "dist", "FieldDist", "distancia"], False, METRES)
GRADIENT = Column("gradient", "percent", ["grade", "slope", "pendiente"], False, _PERCENT, hints=["incline"])
ROLLING_RESISTANCE = Column(
    "rolling_resistance", "percent", ["RR", "rolling res", "roll res", "rolling", "resistencia a la rodadura"], False
)
SPEED_LIMIT = Column(
    "speed_limit", "number", ["max speed", "maximum speed", "max km/h", "max kph", "velocidad maxima"], False, _KMH
)
TWO_WAY = Column(
    "two_way", "flag", ["bidirectional", "both ways"], False, hints=["way", "oneway", "direction", "directed"]
)
RULES = (
    Column("single_lane", "flag", ["one lane"], False, hints=["narrow"]),
    Column("max_trucks", "number", ["maximum trucks", "truck limit"], False),
    Column("trolley", "text", ["trolley line", "trolley assist"], False),
)

SEGMENTS = (
    Column("from", "text", ["start", "origin", "source", "FieldLocstart", "origen", "origem", "desde"]),
    Column("to", "text", ["end", "destination", "target", "FieldLocend", "destino", "hasta"]),
    Column("empty", "number", ["empty time", "time empty", "FieldTimeempty"], False, MINUTES),
    Column("full", "number", ["full time", "loaded", "loaded time", "time loaded", "FieldTimeloaded"], False, MINUTES),
    LENGTH,
    GRADIENT,
    ROLLING_RESISTANCE,
    SPEED_LIMIT,
    TWO_WAY,
    *RULES,
    Column("closed", "flag", ["FieldClosed", "cerrado"], False, hints=["open", "blocked", "shut"]),
)
PLACES = (
    Column("name", "text", ["FieldId", "place", "location", "location name", "node name", "nombre", "nome", "local"]),
    Column("id", "text", ["location id", "place id", "node id"], False),
    Column("kind", "text", ["Unit", "type", "location type", "node type", "tipo"], False),
    X,
    Y,
    Z,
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
    file: Path,
    names: Mapping[str, str],
    spelling: Spelling,
    columns: Sequence[Column] = SEGMENTS,
    located: Collection[str] = (),
) -> tuple[list[SegmentKeys], Sequence[str]]:
    """The open segments, and notes on what was not used. An end may be a name, or an id from the places file.

    located: the places that have an x, y and z. A segment between two of them needs no length.
    """
    table = read_road_table(file, columns, spelling, MAX_SEGMENTS)
    seconds = [key for key, heading in table.headings.items() if fold(heading) in _IN_SECONDS]
    segments = []
    for row in table.rows.iter_rows(named=True):
        where = f"{table.where}, row {row.pop('row')}"
        if not row.pop("closed"):
            keys = {key: value / 60 if key in seconds else value for key, value in keys_of(row).items()}
            ends = {end: names.get(row[end], row[end]) for end in ("from", "to")}
            segment = validated(SegmentKeys, keys | ends, where)
            if segment.needs_its_ends and not (segment.start in located and segment.end in located):
                raise InputError(f"{where}: {NO_LENGTH}")
            segments.append(segment)
    return segments, table.notes


def read_road_table(file: Path, columns: Sequence[Column], spelling: Spelling, most_rows: int) -> "Table":
    """A spreadsheet shows 2 % and holds 0.02. No road rolls that freely, so such a file is read as fractions."""
    import polars as pl

    from haulwise.tables.read import read_table

    table = read_table(file, columns, spelling=spelling)
    if table.rows.height > most_rows:
        raise InputError(f"{file} has {table.rows.height:,} rows, and the limit is {most_rows:,}.")
    fractions = [
        name
        for name in ("rolling_resistance", "gradient")
        if name in table.headings and 0 < (table.rows.select(pl.col(name).abs().max()).item() or 0) < FRACTION
    ]
    headings = listed([table.headings[name] for name in fractions])
    if "rolling_resistance" in fractions:
        note = f"{file.name}: the figures of {headings} are taken as fractions, so 0.02 is 2 %."
        return replace(table, rows=table.rows.with_columns(pl.col(fractions) * 100), notes=[*table.notes, note])
    if fractions:
        note = f"Check {headings} in {file.name}: none reaches {FRACTION} %. If those are fractions, write 10 for 0.1."
        return replace(table, notes=[*table.notes, note])
    return table


def keys_of(row: Mapping[str, Any]) -> dict[str, Any]:
    """The cells that are filled. A limit of 0 is none, and a trolley cell holds yes, no, or a substation's name."""
    from haulwise.tables.cells import FLAGS

    keys = {key: value for key, value in row.items() if value is not None}
    for limit in ("speed_limit", "max_trucks"):
        if keys.get(limit) == 0:
            del keys[limit]
    if isinstance(keys.get("trolley"), str):
        keys["trolley"] = FLAGS.get(keys["trolley"].lower(), keys["trolley"])
    return keys
