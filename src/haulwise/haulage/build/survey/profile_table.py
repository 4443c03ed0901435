"""Reads a haul profile. Its rows are stretches with a length, or points with a chainage or with x, y and z."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from haulwise.errors import InputError
from haulwise.haulage.build.road_files import (
    FRACTION,
    GRADIENT,
    LENGTH,
    ROLLING_RESISTANCE,
    SPEED_LIMIT,
    X,
    Y,
    Z,
    read_road_table,
)
from haulwise.haulage.build.survey.smoothing import SPAN, lines_through, smoothed_lines
from haulwise.haulage.build.survey.surfaces import surfaces_of
from haulwise.haulage.scenario.geography import MAX_STRETCHES, STEEPEST, StretchKeys
from haulwise.tables.columns import METRES, Column, Spelling
from haulwise.tables.headings import words
from haulwise.tables.read import Table
from haulwise.tables.unused import rows_note
from haulwise.wording import listed

LONGEST = 200_000  # metres
SUSPICIOUS_RUN = 5  # distances that each exceed the last, which lengths would do by chance once in 120 times
_CHAINAGES = ("cumulative distance", "cum distance", "cum dist", "cumulative", "station", "to", "to chainage")
COLUMNS = (
    replace(LENGTH, synonyms=[*LENGTH.synonyms, "segment length", "segment distance", "longitud", "km"]),
    Column("from", "number", ["from chainage", "chainage from", "start", "start chainage", "desde"], False, METRES),
    Column("chainage", "number", [*_CHAINAGES, "end", "end chainage", "progresiva", "hasta"], False, METRES),
    replace(GRADIENT, synonyms=[*GRADIENT.synonyms, "grade resistance"]),
    Column("rise", "number", ["lift", "elevation change", "height change", "dz", "desnivel"], False, METRES),
    *(X, Y, Z, ROLLING_RESISTANCE),
    replace(SPEED_LIMIT, hints=["limit"]),
    Column("trolley", "flag", ["trolley line", "trolley assist"], False),
    Column("load", "percent", ["% of full load", "loaded"], False),
)
_SURFACE = ("rolling_resistance", "speed_limit", "trolley")


def read_profile(file: Path, spelling: Spelling) -> tuple[list[StretchKeys], Sequence[str]]:
    """Its lines, and notes on what was assumed or not used."""
    profile = _ProfileTable(read_road_table(file, COLUMNS, spelling, MAX_STRETCHES), file.name)
    lines = profile.lines()
    metres = sum(line.metres for line in lines)
    if not SPAN <= metres <= LONGEST:
        raise InputError(
            f"{file}: the haul is {round(metres, 1):,.10g} m long, and should be from {SPAN:g} m to "
            f"{LONGEST // 1000} km. Check the unit in its heading, as in length (km). With none, it is metres."
        )
    return lines, profile.notes


class _ProfileTable:
    def __init__(self, table: Table, name: str) -> None:
        self.table, self.name, self.notes = table, name, list(table.notes)
        self.rows = table.rows
        self.has = {column for column in table.headings if table.rows[column].count()}
        if table.headings.get("metres", "").lower() == "km":
            self.rows = self.rows.with_columns(pl.col("metres") * 1000)

    def lines(self) -> list[StretchKeys]:
        if (self.rows["load"] > 0).any():
            self._leave_out(pl.col("load") == 0, "driven empty; the way back is the haul reversed")
        if self.has >= {"x", "y", "z"}:
            self._uses("x", "y", "z")
            points = np.column_stack([self._filled(self.rows, axis) for axis in "xyz"])
            if np.ptp(points[:, :2], axis=0).max() < 1:
                raise InputError(f"{self.table.where}: it spans under a metre. Give x and y in metres, not degrees.")
            return lines_through(points, self._surfaces(self._describing_rows(_SURFACE)))
        if "metres" in self.has and not self._distances_add_up():
            return self._from_lengths()
        if self.has >= {"from", "chainage"}:
            self._uses("from", "chainage", self._slope())
            return self._stretches(self.rows, self._filled(self.rows, "chainage") - self._filled(self.rows, "from"))
        if self.has & {"metres", "chainage"}:
            return self._from_chainages("chainage" if "chainage" in self.has else "metres")
        raise InputError(
            f"{self.table.where} is no haul profile: it has no column for length, for chainage, or for x, y and z. "
            "Add one, or rename the one that holds it."
        )

    def _distances_add_up(self) -> bool:
        """Whether a column that is headed only "distance" is measured from the start."""
        heading, distances = self.table.headings["metres"], self.rows["metres"].drop_nulls().to_numpy()
        if "chainage" in self.has or {"length", "segment"} & set(words(heading)) or (np.diff(distances) <= 0).any():
            return False
        if len(distances) > 2 and (distances[0] == 0 or self._slope() == "z"):
            self.notes.append(f"{self.name}: {heading} is taken to be measured from the start of the haul.")
            return True
        if len(distances) >= SUSPICIOUS_RUN:
            raise InputError(
                f"{self.table.where}: {heading} rises with every row. If it is measured from the start, head it "
                "chainage. If it is the length of each stretch, head it length."
            )
        return False

    def _from_lengths(self) -> list[StretchKeys]:
        slope = self._slope()
        self._uses("metres", slope)
        if slope != "z":
            self._leave_out(
                pl.all_horizontal(pl.col("metres", "gradient", "rise", "rolling_resistance").is_null()), "no length"
            )
            return self._stretches(self.rows, self._filled(self.rows, "metres"))
        if self.rows["metres"][0] and self.rows["metres"][-1]:
            raise InputError(
                f"{self.table.where}: its heights leave the first stretch without a start. Add a first row with the "
                "height at the start and no length."
            )
        rows = self.rows[:-1] if self.rows["metres"][0] else self.rows[1:]
        return self._smoothed(rows, self._filled(rows, "metres"))

    def _from_chainages(self, column: str) -> list[StretchKeys]:
        slope = "z" if self.rows["z"].count() == self.rows.height else self._slope()
        self._uses(column, slope)
        chainages = self._filled(self.rows, column)
        if slope == "z":
            return self._smoothed(self._describing_rows(_SURFACE), np.diff(chainages))
        slopes = self.rows[slope or column]
        if chainages[0] > 0 and None not in (slopes[0], slopes[-1]):  # each row ends a stretch, and the first is from 0
            return self._stretches(self.rows, np.diff(chainages, prepend=0))
        return self._stretches(self._describing_rows([slope] if slope else _SURFACE), np.diff(chainages))

    def _describing_rows(self, columns: Sequence[str]) -> pl.DataFrame:
        """Of rows that are points, one for each stretch between them: the row at its end, or the row at its start."""
        cells = self.rows.select(columns).rows()
        first, last = cells[0], cells[-1]
        for is_blank in (lambda cell: cell is None, lambda cell: not cell):
            if all(map(is_blank, first)) != all(map(is_blank, last)):
                return self.rows[1:] if all(map(is_blank, first)) else self.rows[:-1]
        if columns[0] in ("gradient", "rise") and len(set(cells)) > 1:
            heading = self.table.headings[columns[0]]
            raise InputError(
                f"{self.table.where}: each {heading} could be that of the stretch before its chainage, or after it. "
                f"If before, empty the first row's {heading}. If after, empty the last row's."
            )
        return self.rows[:-1]

    def _slope(self) -> str | None:
        return next((column for column in ("gradient", "rise", "z") if column in self.has), None)

    def _stretches(self, rows: pl.DataFrame, lengths: np.ndarray) -> list[StretchKeys]:
        self._check_lengths(rows, lengths)
        slope = self._slope()
        if slope is None:
            self.notes.append(f"{self.name} has no gradient, rise or elevation, so the haul is taken to be level.")
        elif slope == "z":
            raise InputError(
                f"{self.table.where}: one height does not give a stretch its slope. Add a gradient column."
            )
        gradients = rows[slope or "gradient"].fill_null(0).to_numpy()
        if slope == "gradient" and 0 < np.abs(gradients).max(initial=0) < FRACTION:
            raise InputError(
                f"{self.table.where}: no gradient reaches {FRACTION} %. If they are fractions, or cells that a "
                "spreadsheet only shows as percent, write 10 for 10 %. If the haul is level, write 0."
            )
        if slope == "rise":
            gradients = 100 * gradients / lengths.clip(min=1e-9)
        if (steep := (np.abs(gradients) > STEEPEST) & (lengths > 0)).any():
            problem = f"no road has a gradient of {gradients[steep.argmax()]:.3g} %. Check its figures and their units."
            raise self.table.error(rows["row"][int(steep.argmax())], problem)
        return [
            surface.model_copy(update={"metres": metres, "gradient": gradient})
            for surface, metres, gradient in zip(
                self._surfaces(rows), lengths.tolist(), gradients.tolist(), strict=True
            )
            if metres
        ]

    def _smoothed(self, rows: pl.DataFrame, lengths: np.ndarray) -> list[StretchKeys]:
        self._check_lengths(rows, lengths)
        return smoothed_lines(lengths, np.diff(self._filled(self.rows, "z")), self._surfaces(rows), in_plan=False)

    def _check_lengths(self, rows: pl.DataFrame, lengths: np.ndarray) -> None:
        if (backwards := lengths < 0).any():
            problem = "this stretch has a negative length. Give the rows in the order that a loaded truck drives them."
            raise self.table.error(rows["row"][int(backwards.argmax())], problem)

    def _surfaces(self, rows: pl.DataFrame) -> list[StretchKeys]:
        return surfaces_of(rows, _SURFACE, self.table.where)

    def _filled(self, rows: pl.DataFrame, column: str) -> np.ndarray:
        if (blank := rows.filter(pl.col(column).is_null())).height:
            raise self.table.error(blank["row"][0], f"{self.table.headings[column]} is empty. Fill it in.")
        return rows[column].to_numpy()

    def _leave_out(self, unwanted: pl.Expr, reason: str) -> None:
        if numbers := self.rows.filter(unwanted)["row"].to_list():
            self.notes.append(rows_note(self.name, numbers, reason))
            self.rows = self.rows.filter(~pl.col("row").is_in(numbers))

    def _uses(self, *columns: str | None) -> None:
        spare = self.has - {*columns, *_SURFACE, "load"}
        if unused := [heading for column, heading in self.table.headings.items() if column in spare]:
            used = listed([self.table.headings[column] for column in columns if column])
            self.notes.append(f"{self.name}: the road comes from {used}, and not from {listed(unused)}.")
