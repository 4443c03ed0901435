"""Shows how each column of a mine's files is read, so that the user can correct it before anything is fitted."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from haulwise.errors import InputError
from haulwise.fms.reading import roles
from haulwise.fms.reading.columns.candidates import candidates_in, header_fit
from haulwise.fms.reading.columns.claims import HEADING
from haulwise.fms.reading.columns.cycle_file import ColumnRead, recognise
from haulwise.fms.reading.columns.questions import open_questions
from haulwise.fms.reading.delays import delay_codes
from haulwise.fms.reading.export import read_export
from haulwise.fms.reading.mapping import SiteMapping
from haulwise.fms.reading.sources import kind_of
from haulwise.haulage.build.road_files import PLACES, SEGMENTS
from haulwise.tables.headings import match_headings
from haulwise.tables.raw_table import open_raw_table
from haulwise.wording import counted

EXAMPLES = 3
MOST_CODES = 300
_OF_PLACES = {"roads": (SEGMENTS, roles.ROADS), "locations": (PLACES, roles.LOCATIONS)}


def preview(paths: Sequence[Path], mapping: SiteMapping, stated: Mapping[Path, str]) -> dict[str, Any]:
    """Each file's kind and columns; and what they hold together, or the `problem` that stops them being read."""
    whole: dict[str, Any] = {}
    readings: Sequence[ColumnRead] = ()
    try:
        export = read_export(paths, mapping, stated=stated)
    except InputError as error:
        whole["problem"] = str(error)
    else:
        readings, cycles = export.readings, export.cycles
        machines = " and ".join(counted(cycles[kind].n_unique(), kind) for kind in ("truck", "shovel"))
        first, last = export.date(cycles["loaded"].min()), export.date(cycles["loaded"].max())  # type: ignore[arg-type]
        whole["summary"] = (
            f"{counted(cycles.height, 'load')} by {machines}, from {first:%Y-%m-%d} to "
            f"{last:%Y-%m-%d}. The mine works {export.rota}."
        )
        if export.set_aside.height:
            whole["summary"] += f" {counted(export.set_aside.height, 'row')} set aside."
        whole["notes"] = [*export.remarks, *export.assumed, *export.doubts]
        if export.delays:
            codes = delay_codes(export, mapping.delays)
            whole |= {"delay_codes": codes.head(MOST_CODES).to_dicts(), "more_codes": max(codes.height - MOST_CODES, 0)}
    alone = len(paths) - len(stated) == 1
    return whole | {"files": [_file(path, mapping, stated.get(path), alone, readings) for path in paths]}


def _file(
    path: Path, mapping: SiteMapping, stated: str | None, alone: bool, readings: Sequence[ColumnRead]
) -> dict[str, Any]:
    try:
        raw = open_raw_table(path, mapping.sheet, mapping.spelling, header_fit)
        reading = None if stated else recognise(raw, mapping)
    except InputError as error:
        return {"name": path.name, "kind": stated, "problem": str(error), "columns": [], "lacking": {}}
    kind = kind_of(raw, reading, mapping, alone) if reading else stated
    doubts: dict[str, str] = {}
    if reading and kind == "cycles":
        doubts = open_questions(reading)
        read = {
            each.position: (role, reading.basis[each]) for role, chosen in reading.chosen.items() for each in chosen
        }
    elif kind in _OF_PLACES:
        columns, names = _OF_PLACES[kind]
        role_of = {name: role for role, name in names.items()}
        matched = match_headings(raw.headings, mapping.applied(columns, names))
        read = {found[0].position: (role_of.get(name, name), HEADING) for name, found in matched.items()}
    else:
        own = {
            each.heading.split(" + ")[-1]: (each.read_as, each.known_by)
            for each in readings
            if each.read_as in roles.OF_DELAYS
        }
        read = {position: own[heading] for position, heading in enumerate(raw.headings) if heading in own}
    units = {each.read_as: each.unit for each in readings}
    described = []
    for column in candidates_in(raw):
        role, known_by = read.get(column.position, ("", ""))
        described.append(
            {
                "heading": column.label,
                "examples": raw.glance(column.position).head(EXAMPLES).to_list(),
                "role": role,
                "unit": units.get(role, ""),
                "known_by": known_by,
                "doubt": doubts.get(role),
            }
        )
    lacking = {role: why for role, why in doubts.items() if all(each["role"] != role for each in described)}
    return {"name": path.name, "kind": kind, "columns": described, "lacking": lacking}
