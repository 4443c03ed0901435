"""Reads a table with its times on the scenario's clock."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from haulwise.errors import InputError
from haulwise.freight.scenario import FreightScenario
from haulwise.tables.columns import Spelling

if TYPE_CHECKING:
    from haulwise.tables.read import Table


def read_dated(path: Path, columns: Any, scenario: FreightScenario, sheet: str | None = None) -> "Table":
    import polars as pl

    from haulwise.tables.read import read_table

    keys = scenario.shipments
    spelling = Spelling(keys.dates, keys.decimal, keys.encoding, "--set shipments.{key}={value}")
    table = read_table(path, columns, sheet=sheet, spelling=spelling)
    rows = table.rows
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
