"""How to read a site's exports: a mapping file, and the options that override it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time
from pathlib import Path
from typing import Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, field_validator

from haulwise.contract.documents import read_toml
from haulwise.contract.schema import Keys, validated
from haulwise.errors import suggest
from haulwise.fms import layouts
from haulwise.tables.columns import METRES, MINUTES, TONNES
from haulwise.tables.read import Column, MissingColumns, Spelling, Table, read_table

DelayKind = Literal["breakdown", "refuel", "break", "hold", "ignore"]
UNITS = {"time_unit": MINUTES, "payload_unit": TONNES, "distance_unit": METRES}


class SiteMapping(Keys):
    version: Literal[1] = 1
    columns: dict[str, str] = Field(default_factory=dict)  # Haulwise's name -> the file's heading; "" ignores it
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

    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: dict[str, str]) -> dict[str, str]:
        everything = (*layouts.CYCLES, *layouts.DELAYS, *layouts.ROADS, *layouts.LOCATIONS, *layouts.REPORTS)
        known = [column.name for column in everything]
        for name in columns:
            if name not in known:
                raise ValueError(f"unknown key {name}. {suggest(name, known)}")
        return columns

    @field_validator(*UNITS)
    @classmethod
    def _known_unit(cls, unit: str, info: Any) -> str:
        if unit.lower() not in UNITS[info.field_name]:
            raise ValueError(f"unknown unit {unit}. {suggest(unit, UNITS[info.field_name])}")
        return unit.lower()

    @field_validator("shift_start", mode="before")
    @classmethod
    def _two_digit_hour(cls, start: Any) -> Any:
        return (f"{start}" if ":" in f"{start}" else f"{start}:00").zfill(5)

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

    def read(self, path: str | Path, columns: Sequence[Column]) -> Table:
        mapped = [self._mapped(column) for column in columns]
        mapped.sort(key=lambda column: column.name not in self.columns)
        try:
            return read_table(path, mapped, sheet=self.sheet, spelling=self.spelling, lenient=True)
        except MissingColumns as error:
            raise MissingColumns(f"{error} A --mapping file can name the columns under [columns].") from None

    def _mapped(self, column: Column) -> Column:
        if column.name not in self.columns:
            return column
        heading = self.columns[column.name]
        return replace(column, synonyms=[heading], required=bool(heading) or column.required, by_own_name=False)


def read_mapping(path: str | Path | None, **options: Any) -> SiteMapping:
    given = {key: value for key, value in options.items() if value is not None}
    validated(SiteMapping, given, "options")
    if path is None:
        return SiteMapping(**given)
    return validated(SiteMapping, read_toml(Path(path)) | given, str(path))
