"""The one reader of users' CSV files, workbooks and Parquet files.

For example, with METRES from `columns`:

    table = read_table("roads.csv", [Column("from"), Column("length", "number", ["distance"], units=METRES)])
    for road in table.rows.iter_rows(named=True):
        if road["length"] < 0:
            raise table.error(road["row"], "the length is negative.")

Whoever reads a table shows its `notes` to the user: they name whatever was not used.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from haulwise.errors import InputError
from haulwise.tables.cells import Cells, date_of
from haulwise.tables.columns import VAGUE_TONS, Column, Spelling
from haulwise.tables.headings import Found, fold, looks_like, match_headings
from haulwise.tables.raw_table import RawTable, open_raw_table
from haulwise.tables.sheets import sheet_names
from haulwise.tables.unused import data_rows, unused_columns

__all__ = ["Column", "MissingColumns", "Spelling", "Table", "read_columns", "read_table", "sheet_names"]

_NO_VALUE = r"(?i)^(na|none|nil|\.)$"  # could be a name, but not a number
_EXPECTED = {"number": "a number", "percent": "a number", "flag": "yes or no", "time": "a date and time"}


class MissingColumns(InputError):
    """The file is not the kind of table that was wanted."""


@dataclass(frozen=True)
class Table:
    # `row` as a spreadsheet numbers it, then every wanted column; one that the file lacks is all null.
    # Times that state several offsets from UTC are put on the first, with NAME_as_written beside them.
    rows: pl.DataFrame
    headings: dict[str, str]  # of the columns that the file has
    units: dict[str, str]  # of the columns that state one, and so have been converted
    unreadable: dict[str, int]  # how many cells of each column a lenient reading left null
    utc_offset: int | None  # of the times, in minutes, if they state it
    where: str  # the file, and the sheet if it has several
    notes: Sequence[str]  # the columns and rows that were not used, and units that were taken on trust

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.where}, row {row}: {problem}")


def read_table(
    path: str | Path,
    columns: Sequence[Column],
    *,
    sheet: str | None = None,
    spelling: Spelling | None = None,
    lenient: bool = False,
) -> Table:
    """Read the wanted columns from wherever in the file their headings are.

    A cell that cannot be read, or an empty one that is required, is refused; if `lenient`, it is null.
    """
    required = {column.name for column in columns if column.required}

    def fit(row: Sequence[str]) -> tuple[int, int]:
        matched = match_headings(row, columns)
        return len(required & matched.keys()), len(matched)

    raw = open_raw_table(path, sheet, spelling or Spelling(), fit)
    found = match_headings(raw.headings, columns)
    if missing := [column for column in columns if column.required and column.name not in found]:
        raise _missing(raw, missing, found)
    check_one_sheet(path, raw)
    table = read_columns(raw, columns, find_columns(raw, columns), lenient)
    vague = [
        f"{Path(table.where).name}: the tons of {table.headings[name]} are taken as tonnes. "
        "If they are short tons, write (short tons) in the heading."
        for name, unit in table.units.items()
        if unit in VAGUE_TONS
    ]
    return replace(table, notes=[*table.notes, *vague])


def find_columns(raw: RawTable, columns: Sequence[Column]) -> dict[str, Found]:
    """Those that the table has. Headings that leave a column in doubt are refused."""
    matched = match_headings(raw.headings, columns)
    _refuse_repeated_headings(raw, matched)
    found = {name: headings[0] for name, headings in matched.items()}
    timed = [column.name for column in columns if column.kind == "time" and column.name in found]
    found |= {name: raw.with_date(found[name]) for name in timed}
    _refuse_lookalikes(raw, columns, found)
    return found


def check_one_sheet(path: str | Path, raw: RawTable) -> None:
    if raw.rivals:
        raise InputError(f"{path}: several sheets have these columns, so {raw.spelling.how('sheet', *raw.rivals)}.")


def read_columns(raw: RawTable, columns: Sequence[Column], found: Mapping[str, Found], lenient: bool) -> Table:
    """As `read_table`, for a caller that has settled which column is which."""
    present = [column for column in columns if column.name in found]
    units = {column.name: found[column.name].unit for column in present if column.units and found[column.name].unit}
    sources = {name: each.position for name, each in found.items()}
    sources |= {date_of(name): each.date for name, each in found.items() if each.date is not None}
    text, notes = data_rows(raw, sources, lenient, any(column.may_be_total for column in present))
    text = _without_units_row(text, present, units)
    for column in present:
        if column.name in units and units[column.name] not in column.units:
            known = ", ".join(column.units)
            raise InputError(f"{raw.where}: {found[column.name].heading} has an unknown unit. Use one of {known}.")
    sharing_date = [name for name, each in found.items() if each.shares_date]
    cells = Cells(text, raw.where, raw.spelling, raw.sheet.separator, units, lenient, sharing_date)
    rows = cells.read(present)
    absent = [column for column in columns if column.name not in found]
    types: dict[str, pl.DataType] = {"text": pl.String(), "flag": pl.Boolean(), "time": pl.Datetime("us")}
    rows = rows.with_columns(pl.lit(None, types.get(each.kind, pl.Float64)).alias(each.name) for each in absent)
    unreadable = {name: int((rows[name].is_null() & text[name].is_not_null()).sum()) for name in found}
    table = Table(
        rows=rows,
        headings={column.name: found[column.name].heading for column in present},
        units=units,
        unreadable={name: count for name, count in unreadable.items() if count},
        utc_offset=cells.utc_offset,
        where=raw.where,
        notes=[*unused_columns(raw, sources.values()), *notes],
    )
    if not lenient:
        _refuse_unread_cells(table, text, present, sharing_date)
    return table


def _missing(raw: RawTable, missing: Sequence[Column], found: Collection[str]) -> InputError:
    wanted = "; ".join(" or ".join(column.headings[:4]) for column in missing)
    seen = f" Its headings are {', '.join(each[:40] for each in raw.headings[:40] if each)}." if found else ""
    return MissingColumns(f"{raw.where} has no column for: {wanted}. Add it, or rename the one that holds it.{seen}")


def _refuse_repeated_headings(raw: RawTable, matched: Mapping[str, Sequence[Found]]) -> None:
    for first, *others in matched.values():
        for repeat in others:
            if repeat.unit == first.unit and not raw.sample[str(repeat.position)].equals(
                raw.sample[str(first.position)]
            ):
                raise InputError(f"{raw.where} has two columns headed {repeat.heading}, and they differ. Remove one.")


def _refuse_lookalikes(raw: RawTable, columns: Sequence[Column], found: Mapping[str, Found]) -> None:
    """Going on without a column that the user meant to give would put a default in its place."""
    used = {position for each in found.values() for position in (each.position, each.date)}
    for position, heading in enumerate(raw.headings):
        if position in used:
            continue
        for column in columns:
            lacking = column.name not in found and any(column.headings)
            if lacking and looks_like(heading, column) and raw.holds(position, column.kind):
                raise InputError(
                    f"{raw.where} has no column {column.name}, and {heading} looks like it. "
                    f"If it is, head it {column.headings[0]}. If not, remove it or give it another heading."
                )


def _without_units_row(text: pl.DataFrame, columns: Sequence[Column], units: dict[str, str]) -> pl.DataFrame:
    """Units that stand in a row below the headings are added to `units`."""
    valued = [column for column in columns if column.kind != "text"]
    if text.height:
        first = text.row(0, named=True)
        stated = {each.name: fold(first[each.name] or "") for each in valued}
        known = {each.name: stated[each.name] for each in valued if stated[each.name] in each.units}
        percent = any(first[each.name] == "%" for each in valued)
        if (known or percent) and not any(letter.isdigit() for cell in stated.values() for letter in cell):
            units |= known
            text = text[1:]
    return text.with_columns(pl.when(~pl.col(each.name).str.contains(_NO_VALUE)).then(each.name) for each in valued)


def _refuse_unread_cells(
    table: Table, text: pl.DataFrame, columns: Sequence[Column], sharing_date: Sequence[str]
) -> None:
    for column in columns:
        parts = [name for name in (date_of(column.name), column.name) if name in text]
        written = pl.concat_str(parts, separator=" ", ignore_nulls=True)
        given = pl.col(column.name).is_not_null() if column.name in sharing_date else written != ""
        unread = text.filter(pl.lit(table.rows[column.name].is_null()) & (given | column.required))
        if unread.height:
            row, cell = unread.select("row", written).row(0)
            heading = table.headings[column.name]
            if not cell:
                raise table.error(row, f"{heading} is empty. Fill it in, or remove the row.")
            raise table.error(row, f"{heading} should be {_EXPECTED.get(column.kind, 'text')}, not {cell!r:.60}.")
