"""Options that say how to read a mine's exports."""

from pathlib import Path
from typing import Annotated

from typer import Option

Mapping = Annotated[Path | None, Option(metavar="FILE.toml", help="Names your columns, units and delay codes.")]
Dates = Annotated[str | None, Option(metavar="ORDER", help="day-first or month-first, where the dates do not show it.")]
Decimal = Annotated[str | None, Option(metavar="MARK", help="point or comma, where the numbers do not show it.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="Of a CSV file that is not UTF-8, such as cp1252.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="Of a workbook in which several have the columns.")]
TimeUnit = Annotated[str | None, Option(metavar="UNIT", help="Of durations that state none: s, min or h.")]
PayloadUnit = Annotated[
    str | None, Option(metavar="UNIT", help="Of payloads that state none: t, kg, lb or short-tons.")
]
DistanceUnit = Annotated[str | None, Option(metavar="UNIT", help="Of distances that state none: m, km or ft.")]
Timezone = Annotated[str | None, Option(metavar="ZONE", help="For clock changes, such as America/Santiago.")]
ShiftStart = Annotated[str | None, Option(metavar="HH:MM", help="When a shift starts; found from the loads otherwise.")]
ShiftHours = Annotated[int | None, Option(metavar="N", help="How long a shift is: 6, 8, 12 or 24.")]
