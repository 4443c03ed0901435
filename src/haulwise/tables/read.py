"""The one reader of users' CSV files, workbooks and Parquet files.

For example, with METRES from `columns`:

    table = read_table("roads.csv", [Column("from"), Column("length", "number", ["distance"], units=METRES)])
    for road in table.rows.iter_rows(named=True):
        if road["length"] < 0:
            raise table.error(road["row"], "the length is negative.")
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from haulwise.errors import InputError
from haulwise.tables.cells import Cells
from haulwise.tables.columns import Column, Found, Kind, Spelling, fold, match_headings
from haulwise.tables.sheets import Sheet, open_sheets, sheet_names

__all__ = ["Column", "MissingColumns", "Spelling", "Table", "read_table", "sheet_names"]

_NO_VALUE = r"(?i)^(na|none|nil|\?|\.)$"  # could be a name, but not a number
_TOTAL = r"(?i)^(grand |sub-?)?(totals?|totales|sum)( general)?:?$"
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

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.where}, row {row}: {problem}")


def read_table(
    path: str | Path,
    columns: Sequence[Column],
    *,
    sheet: str | None = None,
    spelling: Spelling | None = None,
    lenient: bool = False,
    others: Kind | None = None,
) -> Table:
    """Read the wanted columns from wherever in the file their headings are.

    A cell that cannot be read, or an empty one that is required, is refused; if `lenient`, it is null.
    With `others`, the remaining columns are read as that kind too, under their own headings.
    """
    spelling = spelling or Spelling()
    sheets = open_sheets(Path(path), sheet, spelling)
    grid, header, matched = _find_header(path, sheets, columns, spelling)
    where = f"{path}, sheet {grid.name}" if grid.name and (sheet or len(sheets) > 1) else str(path)
    if missing := [column for column in columns if column.required and column.name not in matched]:
        raise _missing(where, missing, grid.top[header] if matched else ())
    found = {name: headings[0] for name, headings in matched.items()}
    if others:
        taken = {each.position for each in found.values()}
        for position, heading in enumerate(heading.strip() for heading in grid.top[header]):
            if heading and position not in taken and heading not in (*found, "row"):
                columns = [*columns, Column(heading, others, required=False)]
                found[heading] = Found(position, heading, "")
    present = [column for column in columns if column.name in found]
    units = {column.name: found[column.name].unit for column in present if column.units and found[column.name].unit}
    text = _cells_below(grid, header, found, matched, where, lenient)
    text = _without_furniture(text, present, found, units)
    for column in present:
        if column.name in units and units[column.name] not in column.units:
            known = ", ".join(column.units)
            raise InputError(f"{where}: {found[column.name].heading} has an unknown unit. Use one of {known}.")
    cells = Cells(text, where, spelling, grid.separator, units)
    rows = cells.read(present)
    absent = [column for column in columns if column.name not in found]
    types: dict[str, pl.DataType] = {"text": pl.String(), "flag": pl.Boolean(), "time": pl.Datetime("us")}
    rows = rows.with_columns(pl.lit(None, types.get(each.kind, pl.Float64)).alias(each.name) for each in absent)
    unreadable = {name: rows[name].null_count() - text[name].null_count() for name in found}
    headings = {name: each.heading for name, each in found.items()}
    table = Table(rows, headings, units, {name: n for name, n in unreadable.items() if n}, cells.utc_offset, where)
    if not lenient:
        _refuse_gaps(table, text, present)
    return table


def _find_header(
    path: str | Path, sheets: Sequence[Sheet], columns: Sequence[Column], spelling: Spelling
) -> tuple[Sheet, int, dict[str, list[Found]]]:
    """The row, of any sheet, that has the most wanted headings."""
    required = {column.name for column in columns if column.required}
    rows = [(grid, index, match_headings(row, columns)) for grid in sheets for index, row in enumerate(grid.top)]
    if not any(cell.strip() for grid in sheets for row in grid.top for cell in row):
        raise InputError(f"{path} is empty.")
    best = max(rows, key=lambda row: (len(required & row[2].keys()), len(row[2])))
    rivals = dict.fromkeys(grid.name for grid, _, matched in rows if matched and matched.keys() == best[2].keys())
    if len(rivals) > 1 and required <= best[2].keys():
        raise InputError(f"{path}: several sheets have these columns. Set {spelling.how('sheet', *rivals)}.")
    return best


def _missing(where: str, missing: Sequence[Column], header: Sequence[str]) -> InputError:
    wanted = "; ".join(" or ".join(column.headings[:4]) for column in missing)
    seen = f" Its headings are {', '.join(heading[:40] for heading in header[:40] if heading)}." if header else ""
    return MissingColumns(f"{where} has no column for: {wanted}. Add it, or rename the one that holds it.{seen}")


def _cells_below(
    grid: Sheet, header: int, found: dict[str, Found], matched: dict[str, list[Found]], where: str, lenient: bool
) -> pl.DataFrame:
    twins = [(name, twin) for name, headings in matched.items() for twin in headings[1:]]
    beyond = [len(grid.top[header])] if grid.separator else []
    positions = sorted({0, *beyond, *(each.position for each in [*found.values(), *(twin for _, twin in twins)])})
    cells = grid.below(header, positions)
    cells = cells.with_row_index("row", header + 2).cast({"row": pl.Int64})
    for name, twin in twins:
        if twin.unit == found[name].unit and not cells[str(twin.position)].equals(cells[str(found[name].position)]):
            raise InputError(f"{where} has two columns headed {twin.heading}, and they differ. Remove one.")
    wanted = [pl.col(str(each.position)) for each in found.values()]
    filled = pl.sum_horizontal(cell.is_not_null() for cell in wanted)
    first = pl.col("0").fill_null("")
    remark = first.str.starts_with("# ") | (first.str.starts_with("#") & (filled == 1) & (len(wanted) > 1))
    total = pl.coalesce("0", *wanted).str.contains(_TOTAL) & (pl.col("row") == pl.col("row").filter(filled > 0).max())
    cells = cells.filter((filled > 0) & ~remark & ~total)
    # A stray separator moves every later cell into the wrong column.
    whole = pl.col(str(beyond[0])).is_null() if beyond else pl.lit(True)
    if not lenient and len(ragged := cells.filter(~whole)["row"]):
        problem = f"there are more cells than headings. Put quotes round any that holds {grid.separator!r}."
        raise InputError(f"{where}, row {ragged[0]}: {problem}")
    return cells.select(
        "row", *(pl.when(whole).then(cell).alias(name) for name, cell in zip(found, wanted, strict=True))
    )


def _without_furniture(
    text: pl.DataFrame, columns: Sequence[Column], found: dict[str, Found], units: dict[str, str]
) -> pl.DataFrame:
    """Drop repeated headers and a row of units, which are added to `units`."""
    text = text.filter(~pl.all_horizontal(pl.col(name).eq_missing(each.heading) for name, each in found.items()))
    valued = [column for column in columns if column.kind != "text"]
    if text.height:
        first = text.row(0, named=True)
        stated = {each.name: fold(first[each.name] or "") for each in valued}
        known = {each.name: stated[each.name] for each in valued if stated[each.name] in each.units}
        if known and not any(letter.isdigit() for cell in stated.values() for letter in cell):
            units |= known
            text = text[1:]
    return text.with_columns(pl.when(~pl.col(each.name).str.contains(_NO_VALUE)).then(each.name) for each in valued)


def _refuse_gaps(table: Table, text: pl.DataFrame, columns: Sequence[Column]) -> None:
    for column in columns:
        gaps = text.filter(table.rows[column.name].is_null() & (text[column.name].is_not_null() | column.required))
        if gaps.height:
            row, cell, heading = gaps["row"][0], gaps[column.name][0], table.headings[column.name]
            if cell is None:
                raise table.error(row, f"{heading} is empty. Fill it in, or remove the row.")
            raise table.error(row, f"{heading} should be {_EXPECTED[column.kind]}, not {cell!r:.60}.")
