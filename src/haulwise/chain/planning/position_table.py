"""The state as a spreadsheet: one row for each mine, pile, process, client, ship and train."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from haulwise.chain.model import Chain, State, open_layers
from haulwise.chain.results.grades import grade_headings
from haulwise.chain.scenario import ChainScenario
from haulwise.errors import InputError, suggest
from haulwise.tables.columns import TONNES
from haulwise.tables.headings import fold
from haulwise.tables.read import Column, Spelling, Table, read_table


class _Kind(NamedTuple):
    """Of row."""

    group: str  # its table in the TOML form
    figures: tuple[str, ...]  # the columns that it may fill in
    assay_key: str | None  # what its elements' columns mean


_KINDS = {
    "mine": _Kind("mines", ("layer", "left"), "grade"),
    "pile": _Kind("piles", ("stock",), "grade"),
    "process": _Kind("processes", ("yield",), "factor"),
    "client": _Kind("clients", ("delivered",), None),
    "ship": _Kind("ships", ("delivered",), "grade"),
    "train": _Kind("piles", ("stock", "arrives"), "grade"),  # named by the pile that it is bound for
}
_FIGURES = (
    Column("layer", "number", required=False),
    Column("left", "number", ["tonnes left", "remaining"], required=False, units=TONNES),
    Column("stock", "number", required=False, units=TONNES),
    Column("yield", "number", required=False),
    Column("delivered", "number", ["delivered so far", "loaded"], required=False, units=TONNES),
    Column("arrives", "number", ["arrives on day"], required=False),
)


def read_position_table(scenario: ChainScenario, path: Path) -> tuple[dict[str, Any], Sequence[str]]:
    """The same keys as the TOML form, and notes on what was not used."""
    assays = [
        Column(f"assay of {element}", "percent", [heading, element], required=False)
        for element, heading in zip(scenario.elements, grade_headings(scenario), strict=True)
    ]
    labels = [Column("kind", synonyms=["type"]), Column("name"), Column("day", "number", ["days gone"], required=False)]
    table = read_table(path, [*labels, *_FIGURES, *assays], spelling=Spelling(offered=()))
    elements = zip(scenario.elements, assays, strict=True)
    if missing := [element for element, column in elements if column.name not in table.headings]:
        raise InputError(f"{table.where} has no column for {', '.join(missing)}. Add one for each element.")
    days = table.rows["day"].drop_nulls().unique()
    if len(days) != 1:
        raise InputError(f"{table.where} needs a column day that gives one number: how many days have gone.")
    document: dict[str, Any] = {"day": _whole(days[0]), "trains": []} | {kind.group: {} for kind in _KINDS.values()}
    for row in table.rows.iter_rows(named=True):
        kind = fold(row["kind"])
        if kind not in _KINDS:
            raise table.error(row["row"], f"the kind {row['kind']} is unknown. {suggest(row['kind'], _KINDS)}")
        group = _KINDS[kind].group
        name = _scenario_name(table, row, kind, getattr(scenario, group))
        entry = _entry(table, row, kind, [row[column.name] for column in assays])
        if kind == "train":
            if len(entry) < 3:
                raise table.error(
                    row["row"], "a train needs its tonnes under stock, the day on which it arrives, and its grades."
                )
            document["trains"].append(
                {"to": name, "arrives": _whole(entry["arrives"]), "tonnes": entry["stock"], "grade": entry["grade"]}
            )
        elif document[group].setdefault(name, entry) != entry:
            raise table.error(row["row"], f"{name} is listed twice, with different figures. Remove one.")
    return document, table.notes


def _whole(day: float) -> float:
    return int(day) if day.is_integer() else day


def _scenario_name(table: Table, row: dict[str, Any], kind: str, known: Collection[str]) -> str:
    """The row's name as the scenario spells it."""
    if row["name"] in known:
        return row["name"]
    alike = [name for name in known if fold(name) == fold(row["name"])]
    if len(alike) != 1:
        raise table.error(row["row"], f"the scenario has no {kind} {row['name']}. {suggest(row['name'], known)}")
    return alike[0]


def _entry(table: Table, row: dict[str, Any], kind: str, assays: list[float | None]) -> dict[str, Any]:
    _, figures, assay_key = _KINDS[kind]
    entry = {column.name: row[column.name] for column in _FIGURES if row[column.name] is not None}
    if strays := [name for name, value in entry.items() if name not in figures and value]:
        raise table.error(row["row"], f"a {kind} has no {strays[0]}. Give its {' and '.join(figures)}.")
    entry = {name: value for name, value in entry.items() if name in figures}
    if assay_key is None and any(assays):
        raise table.error(row["row"], f"a {kind} has no grades. Give its {' and '.join(figures)}.")
    if assay_key and any(value is not None for value in assays):
        if None in assays:
            raise table.error(row["row"], f"give the {assay_key} of every element, or of none.")
        entry[assay_key] = assays
    return entry


def position_table(chain: Chain, state: State) -> pl.DataFrame:
    """A table that `read_position_table` reads back."""
    scenario, headings, layer = chain.scenario, grade_headings(chain.scenario), open_layers(chain, state)

    def rows(kind: str, grades: Any = (), names: Any = None, **figures: Any) -> pl.DataFrame:
        names = pl.Series("name", list(getattr(scenario, _KINDS[kind].group)) if names is None else names, pl.String)
        columns = figures | dict(zip(headings, np.transpose(grades), strict=False))  # no grades for clients
        labelled = names.to_frame().with_columns(kind=pl.lit(kind), day=state.day)
        return labelled.with_columns(pl.Series(name, values, nan_to_null=True) for name, values in columns.items())

    clients, (morning, pile) = len(scenario.clients), np.nonzero(state.en_route)
    parts = [
        rows("mine", state.layer_grade[layer], layer=layer - chain.first_layer[:-1] + 1, left=state.left[layer]),
        rows("pile", state.pile_grade, stock=state.stock),
        rows("process", state.process_factor, None, **{"yield": state.process_yield}),
        rows("client", delivered=state.delivered[:clients]),
        rows(
            "ship",
            np.where(state.delivered[:, None] > 0, state.cargo_grade, np.nan)[clients:],
            delivered=state.delivered[clients:],
        ),
        rows(
            "train",
            state.en_route_grade[morning, pile],
            [chain.names[chain.first_pile + each] for each in pile],
            stock=state.en_route[morning, pile],
            arrives=state.day + 1 + morning,
        ),
    ]
    figures = [each.name for each in _FIGURES if each.name != "arrives" or chain.route_days.any()]
    return pl.concat(parts, how="diagonal").select("kind", "name", "day", *figures, *headings)
