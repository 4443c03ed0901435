"""Writes tables as CSV, Parquet or a workbook. Users' text never becomes a formula."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from haulwise.errors import InputError
from haulwise.tables.files import check_output, replacing

SUFFIXES = (".csv", ".parquet", ".xlsx")
SHEET_ROWS, SHEET_COLUMNS = 1_048_575, 16_384
_FORMULA = r"^([=+\-@\t\r])"


def write_table(table: pl.DataFrame | pl.LazyFrame, path: str | Path, sheet: str = "Table") -> None:
    check_output(path, SUFFIXES)
    suffix = Path(path).suffix.lower()
    if suffix == ".xlsx":
        return write_workbook({sheet: table.lazy().collect()}, path)
    with replacing(path) as draft:
        if suffix == ".parquet":
            table.lazy().sink_parquet(draft)
        else:
            names = table.collect_schema().names()
            header = pl.Series(names, dtype=pl.String).str.replace(_FORMULA, "'$1")
            inert = table.lazy().with_columns(pl.col(pl.String).str.replace(_FORMULA, "'$1"))
            # Without the byte-order mark, Excel takes UTF-8 for the local code page and garbles accents.
            inert.rename(dict(zip(names, header, strict=True))).sink_csv(draft, include_bom=True)


def write_workbook(sheets: Mapping[str, pl.DataFrame], path: str | Path) -> None:
    from xlsxturbo import ConfigurationError, dfs_to_xlsx

    if any(table.height > SHEET_ROWS or table.width > SHEET_COLUMNS for table in sheets.values()):
        raise InputError(f"{path}: a sheet holds {SHEET_ROWS:,} rows. Write .csv or .parquet instead.")
    parts: list[Any] = [(table, name, {"column_widths": _widths(table)}) for name, table in sheets.items()]
    with replacing(path) as draft:
        try:
            dfs_to_xlsx(
                parts, draft, freeze_panes=True, header_format={"bold": True}, constant_memory=True, compression_level=2
            )
        except ConfigurationError as error:
            raise InputError(f"{path}: {error} Write .csv or .parquet instead.") from None


def _widths(table: pl.DataFrame) -> dict[int, int]:
    return {column: max(len(title) + 2, 19) for column, title in enumerate(table.columns)}
