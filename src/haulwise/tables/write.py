"""Writes tables as CSV, Parquet or a workbook. Users' text never becomes a formula."""

from collections.abc import Mapping
from pathlib import Path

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
            inert.rename(dict(zip(names, header, strict=True))).sink_csv(draft)


def write_workbook(sheets: Mapping[str, pl.DataFrame], path: str | Path) -> None:
    from xlsxwriter import Workbook

    if any(table.height > SHEET_ROWS or table.width > SHEET_COLUMNS for table in sheets.values()):
        raise InputError(f"{path}: a sheet holds {SHEET_ROWS:,} rows. Write .csv or .parquet instead.")
    options = {
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "nan_inf_to_errors": True,
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm",
        "constant_memory": True,
    }
    with replacing(path) as draft, draft.open("wb") as file, Workbook(file, options) as book:
        bold = book.add_format({"bold": True})
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for column, title in enumerate(table.columns):
                sheet.set_column(column, column, max(len(title) + 2, 17))
            # `write` would take text in the form {=...} for a formula, whatever the options.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.write_row(0, 0, table.columns, bold)
            for number, row in enumerate(table.fill_nan(None).iter_rows(), start=1):
                sheet.write_row(number, 0, row)
