"""Reads a roster file: which units work when, their downtime, and each shovel's faces and destinations."""

import math
from collections.abc import Callable, Collection, Mapping
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from haulwise.errors import InputError, suggest
from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.build.bounds import HAUL
from haulwise.haulage.roster.applying import rostered
from haulwise.haulage.roster.cautions import lifts_are_whole, standby_replaced, switched_off
from haulwise.haulage.roster.duty import Duty
from haulwise.haulage.scenario.geography import STEEPEST
from haulwise.scenarios.documents import Document, Source, open_document
from haulwise.tables.columns import METRES, Column, Spelling
from haulwise.tables.headings import WHEN, fold
from haulwise.tables.read import Table, read_table
from haulwise.tables.times import DAY_ZERO

DAY = 24 * 60
LONGEST = 92 * DAY
MAX_ROWS = 20_000
MOST_LIFT = 5000  # metres
MOST_DEEPER = 2000
_EVERY_SHOVEL = ("all", "shovels")
_STATUS = {"": "works", "work": "works", "working": "works", "maintenance": "down", "off": "down"}
_COLUMNS = (
    Column("unit", synonyms=["equipment", "machine", "truck", "equipo"], required=False),
    Column("status", synonyms=["state", "estado"], required=False, hints=["activity", "availability", "down"]),
    Column("face", synonyms=["source"], required=False, hints=["location", "bench", "block"]),
    Column("like", required=False),
    Column("dump", synonyms=["destination"], required=False),
    Column("start", "time", ["from", "begin", "inicio"], False, hints=["since", "began", "on", *WHEN], undated=True),
    Column("end", "time", ["to", "until", "finish", "fin"], False, hints=["stop", "off"], undated=True, overnight=0),
    Column("count", "number", ["trucks"], required=False, hints=["number", "qty", "quantity", "units"]),
    Column("share", "number", required=False, hints=["split", "percent", "fraction"]),
    Column("full_distance", "number", ["distance", "full"], required=False, units=METRES, hints=["km", "haul"]),
    Column("empty_distance", "number", ["empty"], required=False, units=METRES),
    Column(
        "lift", "number", ["rise", "climb", "desnivel"], required=False, units=METRES, hints=["elevation", "height"]
    ),
    Column("deeper", "number", ["deepening", "deepen", "deeper by"], required=False, units=METRES, hints=["depth"]),
)


def apply_roster(source: Source | Document, roster: Path, dates: str | None = None) -> dict[str, Any]:
    """The scenario's document, as it would be worked under the roster."""
    opened = open_document(source)
    document, scenario = dict(opened.contents), opened.read(BuiltScenario)
    table = read_table(roster, _COLUMNS, spelling=Spelling(dates, offered=["dates"]))
    if not table.headings.keys() & {"unit", "status", "deeper"} or not 0 < table.rows.height <= MAX_ROWS:
        raise InputError(f"{roster} needs a column headed unit, and from 1 to {MAX_ROWS:,} rows below it.")
    clock, windows = _windows(table, scenario)
    names = _Names(scenario, table)
    duties = [_duty(row, window, names) for row, window in zip(table.rows.iter_rows(named=True), windows, strict=True)]
    last = max((duty.end for duty in duties if duty.end < math.inf), default=scenario.shift.horizon)
    if last > LONGEST:
        raise InputError(f"{roster} spans {last / DAY:,.0f} days, and the most is {LONGEST // DAY}. Check its dates.")
    try:
        worked = rostered(document, scenario, duties)
    except ValueError as error:
        raise InputError(f"{roster}: {error}") from None
    length = scenario.shift.length
    horizon = scenario.shift.horizon
    if clock is not None:  # with no times, the run is the scenario's own, warm-up and all
        worked["shift"] = {"length": length, "count": max(math.ceil(last / length), 1)}
        horizon = length * worked["shift"]["count"]
    if scenario.calibration and clock is not None:
        starts = [length * shift for shift in range(worked["shift"]["count"])]
        paces = [
            {"start": at, "end": at + length, "speed": scenario.calibration.pace_at(clock + at, length)}
            for at in starts
        ]
        if not worked.get("weather"):
            worked["weather"] = paces
            worked["notes"] += _on_pace([pace["speed"] for pace in paces])
    about_hours = [*switched_off(worked, horizon, roster), *standby_replaced(scenario, duties, roster)]
    worked["notes"] = [*lifts_are_whole(duties), *about_hours, *worked["notes"], *table.notes]
    return worked


def _on_pace(speeds: list[float]) -> list[str]:
    """Without this, a roster for a quick shift could seem to add tonnes by taking a shovel away."""
    change = round(100 * (sum(speeds) / len(speeds) - 1), 1)
    if not change:
        return []
    pace = "faster" if change > 0 else "slower"
    return [
        f"At the roster's time of day, the export's trucks drove {abs(change)} % {pace} "
        "than in its usual shift, and so do the twin's. To compare two rosters, give both the same times."
    ]


def _windows(table: Table, scenario: BuiltScenario) -> tuple[float | None, list[tuple[float, float]]]:
    """The minute of the day at which the roster's first shift starts, and each row's start and end since then."""
    cells = table.rows.select("start", "end").rows()
    given = [cell for pair in cells for cell in pair if cell is not None]
    midnight = datetime.combine(min(given, default=DAY_ZERO), time())
    by_clock = midnight.year <= 1900  # its times have no dates

    def minute_of(cell: datetime | None) -> float | None:
        return None if cell is None else (cell - midnight) / timedelta(minutes=1)

    spans = [(minute_of(start), minute_of(end)) for start, end in cells]
    minutes = [minute for pair in spans for minute in pair if minute is not None]
    first = minutes[0] if by_clock and minutes else min(minutes, default=0)
    if scenario.calibration:
        usual = scenario.calibration.first_shift
        first -= (first - usual.hour * 60 - usual.minute) % scenario.shift.length
    elif by_clock and minutes and max(minutes) - min(minutes) <= scenario.shift.length:
        first = min(minutes)
    windows = []
    for row, (start, end) in zip(table.rows["row"], spans, strict=True):
        start = 0 if start is None else start - first
        end = math.inf if end is None else end - first
        if by_clock:  # a night shift runs past midnight
            start %= DAY
            if end < math.inf:
                end = end % DAY or DAY
        if end <= start:
            raise table.error(row, "it ends no later than it starts. Correct it, or write the dates too.")
        windows.append((start, end))
    return (first if minutes else None), windows


class _Names:
    """The scenario's own spelling of what a roster names."""

    def __init__(self, scenario: BuiltScenario, table: Table) -> None:
        self.scenario, self.table = scenario, table
        self.templates = [*scenario.fleets, *scenario.shovels, *scenario.dumps]  # that a new unit can be like
        added = table.rows.filter(table.rows["like"].is_not_null())["unit"].drop_nulls()
        self.shovels = {*scenario.shovels, *added}
        self.units = [*added, *scenario.layout.mine.truck_names, *self.templates]
        library = scenario.calibration.routes if scenario.calibration else {}
        measured = table.rows.filter(table.rows["full_distance"].is_not_null() | table.rows["lift"].is_not_null())
        self.faces = [*measured["face"].drop_nulls(), *scenario.shovels, *scenario.faces]
        self.faces += [face for routes in library.values() for face in routes]
        self.faces += [face for routes in scenario.routes.values() for face in routes]
        self.dumps = [*added, *measured["dump"].drop_nulls(), *scenario.dumps]
        self._folded: dict[int, Mapping[str, str]] = {}

    def find(self, row: Mapping[str, Any], column: str, known: Collection[str], remedy: str) -> str | None:
        if (name := row[column]) is None:
            return None
        if id(known) not in self._folded:
            self._folded[id(known)] = {each.casefold(): each for each in known}
        if found := self._folded[id(known)].get(name.casefold()):
            return found
        raise self.table.error(row["row"], f"the scenario has no {name}. {suggest(name, known)} {remedy}".strip())


def _duty(row: Mapping[str, Any], window: tuple[float, float], names: _Names) -> Duty:
    def refuse(problem: str) -> InputError:
        return names.table.error(row["row"], problem)

    status = _STATUS.get(fold(row["status"] or ""), fold(row["status"] or ""))
    if status not in ("works", "down", "route"):
        raise refuse(f"the status is works, down or route, not {row['status']}.")
    timed = row["start"] is not None or row["end"] is not None
    unit = row["unit"]
    if row["deeper"] is not None:
        if unit and fold(unit) in _EVERY_SHOVEL and unit not in names.units:
            unit = None
        posts = unit and any(row[key] is not None for key in ("end", "face", "dump", "share", "like", "full_distance"))
        if not row["status"] and not posts:
            status = "route"
    row = {**row, "unit": unit}
    new_place = "If it is new, give its full_distance."
    duty = Duty(
        names.find(row, "unit", names.units, "If it is new, say in a column headed like what it resembles.") or "",
        status,
        *window,
        face=names.find(row, "face", names.faces, new_place),
        dump=names.find(row, "dump", names.dumps, new_place),
        like=names.find(row, "like", names.templates, ""),
        trucks=row["count"],
        **{key: row[key] for key in ("share", "full_distance", "empty_distance", "lift", "deeper")},
        timed=timed,
    )
    if duty.deeper is not None:
        _check_deeper(duty, names, refuse)
    elif status == "route" and not duty.gives_a_route:
        raise refuse("a route row changes nothing without a distance, a lift or deeper. Give one.")
    if status == "route" and duty.gives_a_route and not (duty.face and duty.dump):
        raise refuse("a route needs a face and a dump.")
    if status != "route" and not duty.unit:
        raise refuse("the unit is empty. Fill it in.")
    if duty.trucks is not None and (duty.unit not in names.scenario.fleets or duty.trucks not in range(5001)):
        raise refuse("count is a whole number of trucks, in a row whose unit is a fleet.")
    if duty.share is not None and duty.share < 0:
        raise refuse("the share is negative.")
    for key in ("full_distance", "empty_distance"):
        if row[key] is not None and not HAUL.is_possible(abs(km := row[key] / 1000)):
            raise refuse(f"{key} is {km:,.0f} km, which no mine has. For metres, head the column {key} (m).")
        if row[key] is not None and row[key] < 20:
            raise refuse(f"{key} is {row[key]:g} m. For kilometres, head the column {key} (km).")
        if row[key] is not None and abs(duty.lift or 0) > row[key] * STEEPEST / 100:
            raise refuse(f"no road lifts {duty.lift:g} m in {row[key]:g} m. For feet, head the column lift (ft).")
    if abs(duty.lift or 0) > MOST_LIFT:
        raise refuse(f"the lift is {duty.lift:g} m, and the most is {MOST_LIFT:,}. It is from the face up to the dump.")
    return duty


def _check_deeper(duty: Duty, names: _Names, refuse: Callable[[str], InputError]) -> None:
    if duty.lift is not None:
        raise refuse("lift is the whole height and deeper is a change in it. Give only one.")
    if duty.status == "down" or (duty.unit and (duty.like or duty.unit) not in names.shovels):
        raise refuse("deeper is for a working shovel or a face. For every shovel, leave the unit and the face empty.")
    if duty.status == "route" and duty.dump and not duty.face:
        raise refuse("a face goes deeper for all its dumps at once. Clear the dump, or name the face.")
    if abs(duty.deeper or 0) > MOST_DEEPER:
        raise refuse(f"deeper is {duty.deeper:g} m, and the most is {MOST_DEEPER:,}.")
