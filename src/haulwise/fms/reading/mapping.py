"""How to read a site's exports: a mapping file, and the options that override it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import time
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, field_validator

from haulwise.contract.schema import Keys, validated
from haulwise.errors import suggest
from haulwise.fms.reading.layouts.cycles import CYCLES
from haulwise.fms.reading.layouts.delays import DELAYS
from haulwise.fms.reading.layouts.reports import REPORTS
from haulwise.fms.reading.roles import LOCATIONS, PHASES, ROADS
from haulwise.scenarios.syntax import read_toml
from haulwise.tables.columns import METRES, MINUTES, TONNES
from haulwise.tables.headings import fold
from haulwise.tables.read import Column, MissingColumns, Spelling, Table, read_table

DelayKind = Literal["breakdown", "refuel", "break", "hold", "ignore"]
UNITS = {"time_unit": MINUTES, "payload_unit": TONNES, "distance_unit": METRES}


class SiteMapping(Keys):
    version: Literal[1] = 1
    # Haulwise's name -> the file's heading, or several that add up to a phase; "" ignores it
    columns: dict[str, str | list[str]] = Field(default_factory=dict)
    delays: dict[str, DelayKind] = Field(default_factory=dict)  # by code or category
    crushers: tuple[str, ...] = ()  # dumps whose names and kinds do not say so
    time_unit: str | None = None
    payload_unit: str | None = None
    distance_unit: str | None = None
    dates: Literal["day-first", "month-first"] | None = None
    decimal: Literal["point", "comma"] | None = None
    encoding: str | None = None
    sheet: str | None = None
    timezone: str | None = None
    shift_start: time | None = None
    shift_hours: Literal[6, 8, 12, 24] | None = None
    add_lost_loads: bool = False

    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: dict[str, str | list[str]]) -> dict[str, str | list[str]]:
        roles = [
            *(column.name for column in (*CYCLES, *DELAYS, *REPORTS)),
            *ROADS,
            *LOCATIONS,
        ]
        for name, heading in columns.items():
            if name not in roles:
                raise ValueError(f"unknown key {name}. {suggest(name, roles)}")
            if isinstance(heading, list) and name not in PHASES:
                raise ValueError(f"only a duration can be the sum of several columns. Give {name} one heading.")
        return columns

    @field_validator(*UNITS)
    @classmethod
    def _known_unit(cls, unit: str, info: Any) -> str:
        if fold(unit) not in UNITS[info.field_name]:
            raise ValueError(f"unknown unit {unit}. {suggest(unit, UNITS[info.field_name])}")
        return fold(unit)

    @field_validator("shift_start", mode="before")
    @classmethod
    def _two_digit_hour(cls, start: Any) -> Any:
        text = str(start)
        return (text if ":" in text else f"{text}:00").zfill(5)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        try:
            return ZoneInfo(zone).key
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"there is no time zone {zone}. Name one such as America/Santiago.") from None

    @property
    def spelling(self) -> Spelling:
        return Spelling(self.dates, self.decimal, self.encoding)

    @property
    def headings(self) -> dict[str, list[str]]:
        return {role: [given] if isinstance(given, str) else given for role, given in self.columns.items()}

    def read(self, path: str | Path, columns: Sequence[Column]) -> Table:
        try:
            return read_table(path, self.applied(columns), sheet=self.sheet, spelling=self.spelling, lenient=True)
        except MissingColumns as error:
            raise MissingColumns(f"{error} A --mapping file can name the columns under [columns].") from None

    def applied(self, columns: Sequence[Column], names: Mapping[str, str] | None = None) -> list[Column]:
        """The columns under the headings that are mapped. `names` has any that the mapping calls something else."""
        given = self.headings
        if names is not None:
            given = {names[role]: headings for role, headings in given.items() if role in names}
        mapped = [
            replace(each, synonyms=given[each.name], required=any(given[each.name]) or each.required, by_own_name=False)
            for each in columns
            if each.name in given
        ]
        return [*mapped, *(column for column in columns if column.name not in given)]


def read_mapping(path: str | Path | None, **options: Any) -> SiteMapping:
    given = {key: value for key, value in options.items() if value is not None}
    validated(SiteMapping, given, "options")
    if path is None:
        return SiteMapping(**given)
    return validated(SiteMapping, read_toml(Path(path)) | given, str(path))
