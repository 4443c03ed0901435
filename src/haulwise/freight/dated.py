"""Reads a table with its times on the scenario's clock."""

from dataclasses import replace
from datetime import time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from haulwise.errors import InputError
from haulwise.freight.scenario import FreightScenario
from haulwise.tables.columns import Spelling

if TYPE_CHECKING:
    from haulwise.tables.read import Table

DEADLINES = ("load_by", "due")


def read_dated(path: Path, columns: Any, scenario: FreightScenario, sheet: str | None = None) -> "Table":
    """A deadline that is a date alone means the end of that day."""
    import polars as pl

    from haulwise.tables.read import read_table

    keys = scenario.shipments
    spelling = Spelling(keys.dates, keys.decimal, keys.encoding, "--set shipments.{key}={value}")
    table = read_table(path, columns, sheet=sheet, spelling=spelling)
    rows = table.rows
    at_midnight = {key: rows[key].dt.time() == time() for key in DEADLINES if key in table.headings}
    if any(flags.any() for flags in at_midnight.values()):
        as_text = [replace(column, kind="text") if column.name in at_midnight else column for column in columns]
        text = rows.select("row").join(read_table(path, as_text, sheet=sheet, spelling=spelling).rows, "row", "left")
        for key, flags in at_midnight.items():
            # A workbook keeps a date alone as midnight, so there only a whole column of them shows it.
            whole_column = flags.all() and path.suffix.lower() not in (".csv", ".tsv", ".txt")
            alone = flags & (~text.sort("row")[key].str.contains(r"(?i):|\dT\d|[ap]m") | whole_column)
            rows = rows.with_columns(pl.col(key) + pl.duration(minutes=pl.lit(alone).cast(pl.Int64) * (24 * 60 - 1)))
    if table.utc_offset is not None:
        if scenario.timezone is None:
            advice = 'Set the scenario\'s timezone, such as "America/Anchorage", or write local times.'
            raise InputError(f"{table.where} gives times with an offset from UTC. {advice}")
        utc = (pl.col(pl.Datetime) - timedelta(minutes=table.utc_offset)).dt.replace_time_zone("UTC")
        try:
            rows = rows.with_columns(utc.dt.convert_time_zone(scenario.timezone).dt.replace_time_zone(None))
        except pl.exceptions.PolarsError:
            raise InputError(f'timezone {scenario.timezone} is unknown. Write it like "America/Anchorage".') from None
    return replace(table, rows=rows)
