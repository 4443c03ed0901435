"""Leaves out a schedule's total rows, which would count its tonnes twice."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from haulwise.tables.read import Table
from haulwise.tables.unused import rows_note

TOTAL = r"(?i)\b(sub-?)?(totals?|totales|totais|sum)\b"


def without_totals(table: Table) -> Table:
    names = [name for name, kind in table.rows.schema.items() if kind == pl.String and name != "unit"]
    is_total = pl.any_horizontal(pl.col(names).str.contains(TOTAL)).fill_null(False)
    totals = table.rows.filter(is_total)["row"].to_list()
    if not totals:
        return table
    note = rows_note(Path(table.where).name, totals, "a total")
    return replace(table, rows=table.rows.filter(~is_total), notes=[*table.notes, note])
