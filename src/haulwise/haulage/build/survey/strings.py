"""Reads a file of centre lines: strings of points with x, y and z, each under the name of its road."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from haulwise.contract.schema import validated
from haulwise.errors import InputError
from haulwise.haulage.build.road_files import (
    ROLLING_RESISTANCE,
    RULES,
    SPEED_LIMIT,
    TWO_WAY,
    X,
    Y,
    Z,
    keys_of,
    read_road_table,
)
from haulwise.haulage.build.survey.smoothing import SPAN, averaged
from haulwise.haulage.build.survey.surfaces import surfaces_of
from haulwise.haulage.scenario.geography import SegmentKeys, StretchKeys
from haulwise.tables.columns import Column, Spelling
from haulwise.tables.read import Table

MAX_POINTS = 500_000
MAX_KM = 5000
SPACING = 5.0  # the most metres from one point to the next, once more have been put between the surveyed ones
COLUMNS = (
    Column("road", "text", ["road name", "string", "string name", "name", "line", "polyline", "camino", "id"], False),
    *(replace(axis, required=True) for axis in (X, Y, Z)),
    Column("order", "number", ["sequence", "seq", "point", "point no", "point number", "vertex", "orden"], False),
    *(ROLLING_RESISTANCE, SPEED_LIMIT, TWO_WAY, *RULES),
)
_SURFACE = ("rolling_resistance", "speed_limit")
_RULES = ("two_way", *(column.name for column in RULES))


@dataclass(frozen=True)
class Strings:
    """All their points in order, one string after another."""

    file: str
    names: Sequence[str]  # [string]
    rules: Sequence[SegmentKeys]  # [string]: with no ends and no length. Strings that are alike share one
    points: np.ndarray  # [point, x y z]
    string: np.ndarray  # [point]
    chainage: np.ndarray  # [point]: metres on the map from the start of its string
    surveyed: np.ndarray  # [point]: whether the file has it
    row: np.ndarray  # [point]: the last surveyed point, as an index of `surfaces`
    surfaces: Sequence[StretchKeys]  # from each surveyed point to the next
    notes: Sequence[str]

    def name_at(self, point: int) -> str:
        return self.names[self.string[point]]


def read_strings(file: Path, spelling: Spelling) -> Strings:
    table = read_road_table(file, COLUMNS, spelling, MAX_POINTS)
    rows = _in_strings(table)
    points, string = rows.select("x", "y", "z").to_numpy(writable=True), rows["string"].to_numpy()
    runs = np.linalg.norm(_steps(points[:, :2], string), axis=1)
    if runs.sum() > 1000 * MAX_KM:
        raise table.error(
            rows["row"][int(runs.argmax())],
            f"the next point is {runs.max() / 1000:,.1f} km away, and all the roads may total {MAX_KM:,} km. "
            "Check that x and y are in metres.",
        )
    if runs.sum() < SPAN:
        raise InputError(f"{table.where}: its roads total {runs.sum():.2g} m. Give x and y in metres, not degrees.")
    parts = np.ceil(runs / SPACING).clip(min=1).astype(int)
    row = np.repeat(np.arange(len(points)), parts)
    share = (np.arange(len(row)) - (parts.cumsum() - parts)[row]) / parts[row]
    travelled = runs.cumsum() - runs
    chainage = travelled - travelled[np.searchsorted(string, string)]
    # Before it is cut at junctions, since a piece may be too short to average.
    for own in np.split(np.arange(len(points)), np.flatnonzero(np.diff(string)) + 1):
        points[own, 2] = averaged(chainage[own], points[own, 2], own - own[0])
    steps = _steps(points, string)
    return Strings(
        file=file.name,
        names=rows.unique("string", keep="first", maintain_order=True)["road"].to_list(),
        rules=_rules(table, rows),
        points=points[row] + share[:, None] * steps[row],
        string=string[row],
        chainage=chainage[row] + share * runs[row],
        surveyed=share == 0,
        row=row,
        surfaces=surfaces_of(rows, _SURFACE, table.where),
        notes=table.notes,
    )


def _steps(points: np.ndarray, string: np.ndarray) -> np.ndarray:
    """From each point to the next of its string, and 0 at its end."""
    return np.diff(points, axis=0, append=points[-1:]) * (np.diff(string, append=-1) == 0)[:, None]


def _in_strings(table: Table) -> pl.DataFrame:
    """Numbers the strings. A name or a surface that is left blank is that of the point before."""
    if not table.rows.height or table.rows["road"][0] is None:
        raise InputError(f"{table.where} does not name its first road. Give each point's road in a column headed road.")
    rows = table.rows.with_columns(pl.col("road").forward_fill())
    if not rows["order"].has_nulls() and not rows.select("road", "order").is_duplicated().any():
        rows = rows.sort(pl.col("row").min().over("road"), "order")
    begins = (pl.col("road") != pl.col("road").shift()) | (pl.col("order") < pl.col("order").shift())
    rows = rows.with_columns(string=begins.fill_null(False).cum_sum().cast(pl.Int64))
    if (alone := rows.filter(pl.len().over("string") == 1)).height:
        problem = f"{alone['road'][0]} has only this point here. Keep each road's points together, in order along it."
        raise table.error(alone["row"][0], problem)
    return rows.with_columns(pl.col(_SURFACE).forward_fill().over("string"))


def _rules(table: Table, rows: pl.DataFrame) -> list[SegmentKeys]:
    for rule in _RULES:
        if (differing := rows.filter(pl.col(rule) != pl.col(rule).drop_nulls().first().over("string"))).height:
            problem = f"{table.headings[rule]} changes along {differing['road'][0]}. Give that part a name of its own."
            raise table.error(differing["row"][0], problem)
    firsts = rows.group_by("string", maintain_order=True).agg(pl.col("row", *_RULES).drop_nulls().first())
    known: dict[frozenset, SegmentKeys] = {}
    rules = []
    for cells in firsts.iter_rows(named=True):
        given = {"two_way": True} | keys_of({rule: cells[rule] for rule in _RULES})
        keys = frozenset((key, value) for key, value in given.items() if value is not False)
        if keys not in known:
            known[keys] = validated(SegmentKeys, {"from": "", "to": "", **given}, f"{table.where}, row {cells['row']}")
        rules.append(known[keys])
    return rules
