"""Reads roads and places from tables: our own headings, or those of a fleet-management export."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from haulwise.contract.schema import validated
from haulwise.errors import InputError
from haulwise.haulage.scenario.geography import MAX_SEGMENTS, Roads, Segment
from haulwise.tables.columns import METRES, MINUTES, Column, Spelling, fold

_IN_SECONDS = ("fieldtimeempty", "fieldtimeloaded")
_SEGMENTS = (
    Column("from", "text", ["start", "origin", "FieldLocstart"]),
    Column("to", "text", ["end", "destination", "FieldLocend"]),
    Column("empty", "number", ["empty time", "time empty", "FieldTimeempty"], False, MINUTES),
    Column("full", "number", ["full time", "loaded", "loaded time", "time loaded", "FieldTimeloaded"], False, MINUTES),
    Column("metres", "number", ["meters", "length", "distance", "FieldDist"], False, METRES),
    Column("gradient", "percent", ["grade", "slope"], False),
    Column("two_way", "flag", [], False),
    Column("single_lane", "flag", [], False),
    Column("closed", "flag", ["FieldClosed"], False),
)
_PLACES = (
    Column("name", "text", ["FieldId", "place", "location"]),
    Column("id", "text", [], False),
    Column("x", "number", ["easting", "FieldXloc"], False),
    Column("y", "number", ["northing", "FieldYloc"], False),
)


def spelling_of(roads: Roads) -> Spelling:
    return Spelling(decimal=roads.decimal, encoding=roads.encoding, option='roads.{key} = "{value}"')


def read_places(file: Path, spelling: Spelling) -> tuple[dict[str, str], dict[str, tuple[float, float]]]:
    """The name behind each id, and each name's position."""
    from haulwise.tables.read import read_table

    rows = read_table(file, _PLACES, spelling=spelling).rows
    names = dict(rows.drop_nulls("id").select("id", "name").iter_rows())
    return names, {name: (x, y) for name, x, y in rows.select("name", "x", "y").drop_nulls().iter_rows()}


def read_segments(file: Path, names: Mapping[str, str], spelling: Spelling) -> Iterator[Segment]:
    """The open segments. An end may be a name, or an id from the places file."""
    from haulwise.tables.read import read_table

    table = read_table(file, _SEGMENTS, spelling=spelling)
    if table.rows.height > MAX_SEGMENTS:
        raise InputError(f"{file} has {table.rows.height:,} segments, and the limit is {MAX_SEGMENTS:,}.")
    seconds = [key for key, heading in table.headings.items() if fold(heading) in _IN_SECONDS]
    for row in table.rows.iter_rows(named=True):
        where = f"{table.where}, row {row.pop('row')}"
        if not row.pop("closed"):
            keys = {key: value / 60 if key in seconds else value for key, value in row.items() if value is not None}
            yield validated(Segment, keys | {end: names.get(row[end], row[end]) for end in ("from", "to")}, where)
