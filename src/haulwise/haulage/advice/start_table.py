"""Reads a small table of how a shift stands: the tonnes so far, what is down, and where any trucks are."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from haulwise.errors import InputError, suggest
from haulwise.haulage import slots
from haulwise.haulage.advice.advisor import MineAdvisor
from haulwise.haulage.forecast.futures import with_earlier_tonnes
from haulwise.haulage.forecast.outcomes import line_names
from haulwise.haulage.forecast.present import Present
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.tables.columns import MINUTES, TONNES, Column, Spelling
from haulwise.tables.headings import fold
from haulwise.tables.read import Table, read_table
from haulwise.wording import listed, some_of

MAX_ROWS = 10_000
TOTAL = "total"
TOTALS = "totals", "grand total", "sum"  # other words for it
MOST_APART = 0.02  # the share by which the totals of shovels, dumps and materials may differ, beyond what trucks carry
_COLUMNS = (
    Column("unit", synonyms=["name", "equipment", "machine", "equipo"], may_be_total=True),
    Column("state", synonyms=["status", "estado"], required=False, hints=["activity", "down"]),
    Column("station", synonyms=["destination", "location"], required=False, hints=["shovel", "dump"]),
    Column("tonnes", "number", ["tonnes so far", "tons"], required=False, units=TONNES, hints=["moved", "tonnage"]),
    Column("back_in", "number", ["down for"], required=False, units=MINUTES, hints=["back", "until", "repair", "eta"]),
    Column("charge", "percent", required=False, hints=["battery", "soc"]),
)
_STATES = {fold(name): name for name in (*slots.BY_NAME, "up", "down")} | {"working": "up", "parked": "off"}


def present_in_table(path: Path, advisor: MineAdvisor, minute: float) -> Present:
    table, mine = read_table(path, _COLUMNS, spelling=Spelling(offered=[])), advisor.mine
    if not 0 < table.rows.height <= MAX_ROWS:
        raise InputError(f"{path} needs from 1 to {MAX_ROWS:,} rows below its headings.")
    names = (TOTAL, *line_names(mine), *mine.truck_names)
    known = (
        dict.fromkeys(map(fold, TOTALS), TOTAL) | {fold(name): name for name in names} | {name: name for name in names}
    )
    tonnes: dict[str, float] = {}
    rows: dict[str, int] = {}
    for row in table.rows.iter_rows(named=True):
        try:
            unit = _spelt(row["unit"], known, "truck, shovel, dump or material")
            if rows.setdefault(unit, row["row"]) != row["row"]:
                raise InputError(f"{unit} is in row {rows[unit]} too. Give it one row.")
            if row["tonnes"] is None and row["state"] is None and row["back_in"] is None:
                raise InputError(f"{unit} has neither a state nor tonnes. Give one, or remove the row.")
            if row["tonnes"] is not None:
                if unit in mine.truck_names or row["tonnes"] < 0:
                    raise InputError("tonnes are 0 or more, and are of a shovel, a dump, a material or the total.")
                tonnes[unit] = row["tonnes"]
            _tell(advisor, unit, row | {"station": row["station"] and _spelt(row["station"], known, "station")}, minute)
        except InputError as error:
            raise table.error(row["row"], str(error)) from None
    present = replace(advisor.present(minute), unseen_until=minute, notes=table.notes)
    if not tonnes:
        return _with_note(present, f"{path.name} gives no tonnes, so the shift is taken to have gone as usual so far.")
    return _with_tonnes(advisor, present, tonnes, table)


def _spelt(name: str, known: dict[str, str], noun: str) -> str:
    if not (found := known.get(name) or known.get(fold(name))):
        raise InputError(f"there is no {noun} called {name}. {suggest(name, known.values())}")
    return found


def _tell(advisor: MineAdvisor, unit: str, row: dict[str, Any], minute: float) -> None:
    is_truck, back_in = unit in advisor.mine.truck_names, row["back_in"]
    state = _spelt(row["state"], _STATES, "state") if row["state"] else "down" if back_in is not None else "up"
    is_out = state == "down" or (state in slots.BY_NAME and slots.AWAY[slots.BY_NAME[state]])
    if back_in is not None and not (is_out and back_in > 0):
        raise InputError("back_in is the minutes until a unit that is down will be back, and is above 0.")
    if back_in is not None or state in ("off", "maintenance"):
        advisor.notice(unit, True, minute, None if back_in is None else minute + back_in)
    elif state != "up":
        state = "breakdown" if is_truck and state == "down" else state
        # Nothing says how long it has been driving, so it is taken to be half way.
        driving = is_truck and slots.SLOTS[slots.BY_NAME[state]].stage == slots.ON_THE_ROAD
        since = minute - (advisor.state.production.cycle / 6 if driving else 0)
        advisor.report(unit, state, since, row["station"], charge=row["charge"])
        advisor.picture.heard = minute - advisor.state.run_start
    elif row["station"] or row["charge"] is not None:
        raise InputError(f"a station or a charge needs the state of {unit} too, such as travelling_empty.")


def _with_tonnes(advisor: MineAdvisor, present: Present, tonnes: dict[str, float], table: Table) -> Present:
    """Any of shovels, dumps and materials that the table leaves out altogether share its total as they usually do."""
    mine, start = advisor.mine, present.shift[0]
    names = line_names(mine)
    stated = {names.index(name): figure for name, figure in tonnes.items() if name != TOTAL}
    so_far = np.array([stated.get(line, 0.0) for line in range(len(names))])
    kinds = {"dumps": mine.dumps, "shovels": mine.shovels, "materials": range(len(mine.stations), len(names))}
    given = {kind: lines for kind, lines in kinds.items() if stated.keys() & lines}
    total = _agreed_total(mine, {kind: so_far[lines].sum() for kind, lines in given.items()}, tonnes.get(TOTAL), table)
    whole_shift = replace(present, unseen_until=present.shift[1])
    usual = with_earlier_tonnes(advisor.scenario.layout, advisor.rule, whole_shift).earlier.mean(axis=0)
    for kind, lines in kinds.items():
        if kind not in given:
            so_far[lines] = total * (usual[lines] + 1e-9) / (usual[lines] + 1e-9).sum()
        elif missing := [names[line] for line in lines if line not in stated]:
            present = _with_note(present, f"The table gives no tonnes for {some_of(missing)}, so none are counted.")
    if guessed := [kind for kind, lines in kinds.items() if kind not in given and len(lines) > 1]:
        present = _with_note(present, f"The tonnes so far are split among {listed(guessed)} in their usual shares.")
    return replace(present, so_far=so_far, unseen_until=start)


def _agreed_total(mine: PaperMine, sums: dict[str, float], stated: float | None, table: Table) -> float:
    totals = sums if stated is None else sums | {TOTAL: stated}
    aboard = float(mine.fleets.count @ mine.fleets.payload)
    if max(totals.values()) - min(totals.values()) > aboard + MOST_APART * max(totals.values()):
        figures = listed([f"{kind} {tonnes:,.0f} t" for kind, tonnes in totals.items()])
        raise InputError(f"{table.where}: the tonnes do not agree: {figures}. List all of a kind, or none of it.")
    return next(iter(totals.values()))


def _with_note(present: Present, note: str) -> Present:
    return replace(present, notes=[*present.notes, note])
