"""Reads a schedule of either shape into its periods."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from haulwise.errors import InputError
from haulwise.haulage.planning.schedule.columns import (
    AMOUNT,
    DESTINATION,
    LONG,
    MASSES,
    MEGATONNE,
    MOST_MEGATONNES,
    SOURCE,
    unit_in_title,
)
from haulwise.haulage.planning.schedule.long import read_long
from haulwise.haulage.planning.schedule.periods import Movement, Period, ends_of, grouped
from haulwise.haulage.planning.schedule.wide import period_columns, read_wide
from haulwise.tables.columns import VAGUE_TONS, Spelling
from haulwise.tables.headings import fold, match_headings
from haulwise.tables.raw_table import open_raw_table
from haulwise.tables.read import Table, check_one_sheet

MAX_CELLS = 500_000
NEAREST, FARTHEST = 20, 300_000  # metres
STEEPEST = 0.15  # on average, over a whole haul


class Schedule(NamedTuple):
    periods: Sequence[Period]
    where: str
    notes: Sequence[str]

    def error(self, row: int, problem: str) -> InputError:
        return InputError(f"{self.where}, row {row}: {problem}")


def read_schedule(path: str | Path, sheet: str | None = None, spelling: Spelling | None = None) -> Schedule:
    raw = open_raw_table(path, sheet, spelling or Spelling(), lambda row: len(match_headings(row, LONG)))
    matched = match_headings(raw.headings, LONG)
    for column in (SOURCE, DESTINATION):
        if column.name not in matched:
            raise InputError(f"{raw.where} has no column for: {column.name}. Add it, or rename the one that holds it.")
    check_one_sheet(path, raw)
    is_long = matched.keys() & {"start", "period"} and AMOUNT.name in matched
    table, spans = read_wide(raw) if not is_long and period_columns(raw.headings) else read_long(raw)
    if table.rows.height > MAX_CELLS:
        raise InputError(f"{table.where} has over {MAX_CELLS:,} figures of tonnes. Add up its blocks, or split it.")
    table = _with_sound_routes(_in_tonnes(table, unit_in_title(raw)))
    if not table.rows[AMOUNT.name].abs().sum():
        raise InputError(f"{table.where} has no tonnes. Add a row with a source, a destination and its tonnes.")
    # A route's distance and lift stand until a later row changes them.
    route = [pl.col(name).str.to_lowercase() for name in ("source", "destination")]
    rows = table.rows.with_columns(start=pl.Series([span.start for span in spans]))
    rows = rows.with_columns(pl.col("full_distance", "lift").forward_fill().over(route, order_by=["start", "row"]))
    ends = ends_of(spans, table.where)
    dated = []
    for span, cells in zip(spans, rows.select(Movement._fields).iter_rows(), strict=True):
        movement, end = Movement(*cells), span.end or ends[span.start]
        if end <= span.start:
            raise table.error(movement.row, "it ends no later than it starts. Correct its dates.")
        if movement.tonnes and (problem := _problem(movement)):
            raise table.error(movement.row, problem)
        dated.append((span.start, end, movement))
    periods, notes = grouped(dated, table.where)
    return Schedule(periods, table.where, [*dict.fromkeys(table.notes), *notes])


def _in_tonnes(table: Table, title_unit: str) -> Table:
    """A unit in a heading or cell has been applied. One in a column of its own, or in the title, has not."""
    rows, notes, name = table.rows, list(table.notes), Path(table.where).name
    stated = table.units.get(AMOUNT.name, "")
    units = [stated] * rows.height
    tonnes = rows[AMOUNT.name].fill_null(0.0)
    if MASSES.get(stated, 1) == 1:
        in_title = "" if stated else title_unit
        units = [fold(unit or "") or in_title for unit in rows["unit"]]
        for row, unit, cell in zip(rows["row"], units, rows["unit"], strict=True):
            if unit and unit not in MASSES:
                raise table.error(row, f"its unit is {cell}. Give the schedule in t, kt or Mt.")
        tonnes = tonnes * pl.Series([MASSES.get(unit, 1) for unit in units], dtype=pl.Float64, strict=False)
        if in_title and rows["unit"].has_nulls():
            notes.append(f"{name}: its figures are taken as {in_title.replace('mt', 'Mt')}, as its title says.")
    in_mt = pl.Series([unit == "mt" for unit in units], dtype=pl.Boolean)
    if (tonnes.filter(in_mt) > MOST_MEGATONNES * MEGATONNE).any():
        tonnes = (tonnes / MEGATONNE).zip_with(in_mt, tonnes)
        notes.append(f"{name}: its figures are too large for megatonnes, so mt is taken as metric tonnes.")
    if {stated, *units} & set(VAGUE_TONS):
        notes.append(f"{name}: its tons are taken as tonnes. If they are short tons, write (short tons).")
    return replace(table, rows=rows.with_columns(tonnes.alias(AMOUNT.name)), notes=notes)


def _problem(movement: Movement) -> str | None:
    if movement.tonnes < 0:
        return "its tonnes are negative. Give a reclaim its own row, with the stockpile as the source."
    for name in ("source", "destination"):
        if not getattr(movement, name):
            return f"the {name} is empty. Fill it in, or remove the row if it is a total."
    return None


def _with_sound_routes(table: Table) -> Table:
    """A few odd figures come with any survey, and are mended. Many mean that the unit is wrong."""
    distance, lift, notes = pl.col("full_distance"), pl.col("lift"), list(table.notes)
    steepest = STEEPEST * distance
    checks = (
        (distance > FARTHEST, distance, None, "full_distance is over 300 km. Check the unit in its heading."),
        (
            distance < NEAREST,
            distance,
            None,
            f"full_distance is under {NEAREST} m. For km, head it full_distance (km).",
        ),
        (
            lift.abs() > steepest,
            lift,
            lift.sign() * steepest,
            "the lift is too much for the distance. Both are metres.",
        ),
    )
    rows = table.rows
    for is_odd, column, mended, problem in checks:
        odd = rows.filter(is_odd)["row"].unique().sort().to_list()
        if 2 * rows.filter(is_odd).height > rows.select(column.count()).item():
            raise table.error(odd[0], problem)
        if odd:
            what = "It was not used" if mended is None else f"It is cut to a grade of {100 * STEEPEST:g} %"
            others = f", as in {len(odd) - 1} more rows" if len(odd) > 1 else ""
            notes.append(f"{Path(table.where).name}, row {odd[0]}: {problem.partition('. ')[0]}. {what}{others}.")
            rows = rows.with_columns(pl.when(is_odd).then(mended).otherwise(column).alias(column.meta.output_name()))
    return replace(table, rows=rows, notes=notes)
