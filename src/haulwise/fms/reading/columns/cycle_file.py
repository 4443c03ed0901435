"""Reads one file of cycles."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from haulwise.fms.reading.columns import machines_and_places, stamps, sums
from haulwise.fms.reading.columns.candidates import candidates_in
from haulwise.fms.reading.columns.claims import Interpretation, read_headings
from haulwise.fms.reading.columns.units_of_measure import in_own_units
from haulwise.fms.reading.layouts.cycles import CYCLES, LOADER_CYCLE, OTHER_CYCLE
from haulwise.fms.reading.layouts.vocabulary import ideas_in
from haulwise.fms.reading.mapping import SiteMapping
from haulwise.fms.reading.roles import STAMPS
from haulwise.tables.raw_table import RawTable
from haulwise.tables.read import Table, read_columns

# A file with a truck and a time is one of cycles only if it has one of these too.
_OF_A_LOAD = {"shovel", "face", "dump", "payload", "loading", "empty", "full", "travel", "loaded", "load_start"}
_WAITS = ("queue", "wait", "dump_queue", "dump_wait")


class ColumnRead(NamedTuple):
    heading: str
    read_as: str
    unit: str
    known_by: str


def recognise(raw: RawTable, mapping: SiteMapping) -> Interpretation:
    reading = read_headings(candidates_in(raw), mapping.headings)
    if kinds := reading.first("cycle_type"):
        # The records of loaders and other machines are timed differently, and would confuse the checks.
        of_trucks = ~kinds.text.str.contains(f"{LOADER_CYCLE}|{OTHER_CYCLE}").fill_null(False)
        if not of_trucks.any():
            stamps.settle_by_headings(reading)
            return reading
        reading = read_headings(candidates_in(raw.sampling(of_trucks)), mapping.headings)
    columns = stamps.timestamps(reading)
    if not columns:
        return reading
    clock = columns[len(columns) // 2].clock
    machines_and_places.settle_machines(reading, clock)
    cycle = np.nan
    spans = []  # for each row, the measures of its whole cycle that the timestamps give
    if len(columns) > 1:
        spans.append(columns[-1].clock - columns[0].clock)
    if truck := reading.first("truck"):
        now, then = stamps.next_rows(truck, columns[0].clock)
        until_next = np.full(len(clock), np.nan)
        until_next[now] = columns[0].clock[then] - columns[0].clock[now]
        spans.append(until_next)
        cycle = sums.middle(until_next)
    durations = sums.Durations(reading, cycle)
    sums.check_against_cycle(durations, spans)
    stamps.settle_stamps(durations, columns)
    if sums.check_against_stamps(durations, stamps.rounding(columns)):
        stamps.settle_stamps(durations, columns)
    haul = None
    if "full" in reading.chosen:
        haul = durations.sum(["full"])
    elif len(columns) > 1:
        haul = spans[0]
    machines_and_places.find_dump_and_payload(reading, haul)
    return reading


def holds_cycles(reading: Interpretation) -> bool:
    roles = reading.chosen.keys()
    sure = {role for role in roles if role not in reading.questions}
    delays = any("reason" in each.ideas for role in STAMPS for each in reading.chosen.get(role, []))
    return "truck" in roles and bool(roles & STAMPS.keys()) and bool(sure & _OF_A_LOAD) and not delays


def read_cycles(
    raw: RawTable, reading: Interpretation, mapping: SiteMapping
) -> tuple[pl.DataFrame, list[ColumnRead], list[str]]:
    """The rows in minutes, tonnes and metres; how each column was read; and notes."""
    columns = list(CYCLES)
    found = {}  # by the name that each column is read under
    roles = {}  # by the same name: its role, and how that is known
    for column in CYCLES:
        for number, candidate in enumerate(reading.chosen.get(column.name, [])):
            name = column.name
            if number > 0:  # a further part of a phase, which is read apart and then added to the first
                name = f"{column.name} {number + 1}"
                columns.append(replace(column, name=name))
            found[name] = candidate.found(column)
            roles[name] = column.name, reading.basis[candidate]
    table = read_columns(raw, columns, found, lenient=True)
    rows, units, notes = in_own_units(table, mapping)
    for role in {role for name, (role, _) in roles.items() if name != role}:
        parts = [name for name in roles if roles[name][0] == role]
        rows = rows.with_columns(pl.sum_horizontal(parts).alias(role)).drop(parts[1:])
    rows = _blanks_as_no_wait(rows, table, notes)
    for way in ("empty", "full"):
        distance = reading.first(f"{way}_distance")
        if distance and "flat" not in distance.ideas and f"{way}_length" not in found:
            rows = rows.with_columns(pl.col(f"{way}_distance").alias(f"{way}_length"))
    dates = {each.date for each in found.values() if each.shares_date and each.date is not None}
    if any("shift" in ideas_in(raw.headings[position])[0] for position in dates):
        rows = _past_midnight(rows, notes)
    if reading.empty_after:
        notes.append("Each row's empty travel is the trip back from its dump, so it is given to the truck's next load.")
        back = pl.col("empty", "empty_distance", "empty_length").shift().over("truck", order_by=pl.coalesce(*STAMPS))
        rows = rows.with_columns(back)

    def how_read() -> Iterator[ColumnRead]:
        for name, (role, basis) in roles.items():
            unreadable = f"{table.unreadable[name]:,} unreadable" if name in table.unreadable else ""
            yield ColumnRead(table.headings[name], role, "; ".join(filter(None, [units.get(name), unreadable])), basis)

    return rows, list(how_read()), [*reading.notes, *notes, *table.notes]


def _past_midnight(rows: pl.DataFrame, notes: list[str]) -> pl.DataFrame:
    """A shift's date is that of its start. The day begins when trucks make their first loads of each date."""
    first = pl.coalesce(*STAMPS)
    openings = rows.group_by("truck", day=first.dt.date()).agg(hour=first.first().dt.hour())
    opens = int(openings["hour"].quantile(0.1, "lower") or 0)
    notes.append(f"The dates are those of shifts, so times before {opens:02}:00 are taken to be on the next day.")
    days_later = pl.when(first.dt.hour() < opens).then(1).when(first.is_not_null()).then(0)
    return rows.with_columns(pl.col(*STAMPS) + pl.duration(days=days_later))


def _blanks_as_no_wait(rows: pl.DataFrame, table: Table, notes: list[str]) -> pl.DataFrame:
    """Some systems leave a queue blank when there was none, and so never write a nought."""
    hauled = pl.coalesce("full", "empty", "loading").is_not_null()
    for name in [name for name in _WAITS if name in table.headings and name not in table.unreadable]:
        blank, nought = rows.select(
            pl.col(name).filter(hauled).is_null().mean(), nought=(pl.col(name) == 0).mean()
        ).row(0)
        if 0.05 < (blank or 0) < 1 and (nought or 0) < 0.02:
            rows = rows.with_columns(pl.col(name).fill_null(pl.when(hauled).then(0)))
            notes.append(f"{table.headings[name]} is often blank and never 0, so a blank is taken as no wait.")
    return rows
