"""Reads one file of delays. Its machines are those of the cycles, which is how their column is known."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from haulwise.errors import InputError
from haulwise.fms.reading.columns.candidates import Candidate, candidates_in, headed
from haulwise.fms.reading.columns.claims import CONTENTS, HEADING, MAPPED
from haulwise.fms.reading.columns.cycle_file import ColumnRead
from haulwise.fms.reading.columns.sums import middle
from haulwise.fms.reading.layouts.delays import DELAYS, LITRES
from haulwise.fms.reading.mapping import SiteMapping
from haulwise.tables.columns import MINUTES
from haulwise.tables.headings import match_headings, stated_unit
from haulwise.tables.raw_table import RawTable
from haulwise.tables.read import MissingColumns, read_columns

LABELS = ("code", "description", "category")  # the most particular first


def read_delay_file(
    raw: RawTable, mapping: SiteMapping, machine_names: Collection[str]
) -> tuple[pl.DataFrame, list[ColumnRead], Sequence[str]]:
    """`machine`, `began`, `ended`, `litres` and the LABELS of each row; how each column was read; and notes."""
    chosen = _recognise(raw, mapping, machine_names)
    found = {column.name: chosen[column.name][0].found(column) for column in DELAYS if column.name in chosen}
    if "litres" in found:
        found["litres"] = found["litres"]._replace(unit=stated_unit(found["litres"].heading, LITRES))
    table = read_columns(raw, DELAYS, found, lenient=True)
    rows = table.rows
    if "ended" not in found and "lasts" in found:
        size = 1 if "lasts" in table.units else MINUTES.get(mapping.time_unit or "")
        if size is None:
            raise InputError(f"{raw.where}: the unit of {found['lasts'].heading} cannot be told. Set --time-unit.")
        rows = rows.with_columns(ended=pl.col("began") + pl.duration(seconds=(60 * size * pl.col("lasts")).round()))
    # A file with no heading for a reason may be of one kind of delay, and then says which in its name.
    if all(chosen[name][1] == CONTENTS for name in LABELS if name in chosen):
        rows = rows.with_columns(description=pl.lit(Path(raw.where).stem))
    if "litres" in found:
        rows = rows.with_columns(code=pl.when(pl.col("litres") > 0).then(pl.lit("refuel")).otherwise("code"))
    unreadable = {name: f"{count:,} unreadable" for name, count in table.unreadable.items()}
    read = [ColumnRead(each.heading, name, unreadable.get(name, ""), chosen[name][1]) for name, each in found.items()]
    return rows.select("machine", *LABELS, "began", "ended", "litres"), read, table.notes


def litres_column(raw: RawTable, mapping: SiteMapping) -> int | None:
    """The position of the fuel put in, if the file has that."""
    found = match_headings(raw.headings, mapping.applied(DELAYS)).get("litres")
    return found[0].position if found and raw.holds(found[0].position, "number") else None


def _recognise(raw: RawTable, mapping: SiteMapping, machine_names: Collection[str]) -> dict[str, tuple[Candidate, str]]:
    candidates = candidates_in(raw)
    at = {each.position: each for each in candidates}
    listed = {name: at[found[0].position] for name, found in match_headings(raw.headings, DELAYS).items()}
    chosen: dict[str, tuple[Candidate, str]] = {}

    def offer(role: str, columns: Sequence[Candidate], basis: str) -> None:
        """Gives an open role to the first of these columns that is free. So earlier offers win."""
        spare = [each for each in columns if all(each is not other for other, _ in chosen.values())]
        if spare and role not in chosen and (basis == MAPPED or role not in mapping.columns):
            chosen[role] = spare[0], basis

    for column in DELAYS:
        for heading in filter(None, mapping.headings.get(column.name, ())):
            if not headed(candidates, heading):
                raise MissingColumns(f"{raw.where} has no column {heading}, which the mapping names.")
            offer(column.name, headed(candidates, heading), MAPPED)
    if (litres := litres_column(raw, mapping)) is not None:
        offer("litres", [at[litres]], HEADING)
    names = [name.lower() for name in machine_names]
    shared = {
        each: each.text.str.to_lowercase().is_in(names).sum() for each in candidates if "person" not in each.ideas
    }
    machines = sorted((each for each in shared if shared[each]), key=lambda each: -shared[each])
    machine = listed.get("machine")
    if machine and (shared.get(machine) or not machines):
        offer("machine", [machine], HEADING)
    offer("machine", [each for each in machines if each.kind == "text" or each.ideas & {"machine", "truck"}], CONTENTS)
    timed = [each for each in candidates if each.kind == "time" and not each.ideas & {"shift", "previous"}]
    for role, idea in (("began", "start"), ("ended", "end")):
        offer(role, [each for each in timed if each is listed.get(role)], HEADING)
        offer(role, [each for each in timed if idea in each.ideas], HEADING)
    days = [each for each in timed if "person" not in each.ideas]
    timed = [each for each in timed if not each.barred and np.nanmax(each.clock % 1440, initial=0) > 0]
    timed = sorted(timed, key=lambda each: middle(each.clock - timed[0].clock))
    offer("began", timed, CONTENTS)
    offer("ended", timed[::-1], CONTENTS)
    if "litres" in chosen:  # fuel may be logged by the day
        offer("began", days, CONTENTS)
    if "ended" not in chosen:
        offer("lasts", [each for each in candidates if each.kind == "number" and "time" in each.ideas], HEADING)
    for role in LABELS:
        offer(role, [listed[role]] if role in listed else [], HEADING)
    worded = [each for each in candidates if each.kind == "text" and each.distinct and "person" not in each.ideas]
    worded = [each for each in worded if not each.ideas & {"machine", "truck", "shovel", "fleet", "shift", "other"}]
    offer("category", [each for each in worded if each.ideas & {"category", "class", "status"}], HEADING)
    for role in LABELS:
        offer(role, [each for each in worded if each.ideas & {"reason", "status", "class"}], HEADING)
    if not chosen.keys() & set(LABELS):
        offer("code", [each for each in worded if each.unheard_of and each.holds_names], CONTENTS)
    lacking = [role for role in ("machine", "began") if role not in chosen]
    if not chosen.keys() & {"ended", "lasts", "litres"}:
        lacking.append("ended")
    if lacking:
        raise MissingColumns(
            f"{raw.where}, read as delays, has no column for: {', '.join(lacking)}. "
            f"Its headings are {', '.join(each.label for each in candidates[:40])}. "
            "A --mapping file can name the columns under [columns]."
        )
    return chosen
