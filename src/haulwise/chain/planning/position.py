"""Today's stocks, layers, assays and deliveries, as the user gives them to `plan`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from haulwise.chain.model import TONNE_TOLERANCE, Chain, State, opening_state
from haulwise.chain.scenario import Grades, Tonnes
from haulwise.contract.schema import Keys, validated
from haulwise.errors import InputError, suggest
from haulwise.scenarios.syntax import read_toml


class MineToday(Keys):
    layer: int = Field(ge=1)  # the open one, from the top
    left: Tonnes  # in that layer
    grade: Grades | None = None


class PileToday(Keys):
    stock: Tonnes
    grade: Grades | None = None


class ProcessToday(Keys):
    recovery: float | None = Field(default=None, alias="yield", gt=0, le=1)
    factor: Grades | None = None


class ClientToday(Keys):
    delivered: Tonnes


class Position(Keys):
    version: Literal[1] = 1
    day: int = Field(ge=0)  # days gone
    mines: dict[str, MineToday] = Field(default_factory=dict)
    piles: dict[str, PileToday] = Field(default_factory=dict)
    processes: dict[str, ProcessToday] = Field(default_factory=dict)
    clients: dict[str, ClientToday] = Field(default_factory=dict)


def read_state(chain: Chain, source: str | Path | Mapping[str, Any]) -> tuple[State, Sequence[str]]:
    """From a TOML file, a table, or a dictionary with the TOML file's keys. Also gives notes on what was not used."""
    notes: Sequence[str] = ()
    origin = "the state" if isinstance(source, Mapping) else str(source)
    if isinstance(source, Mapping):
        document = source
    elif Path(source).suffix.lower() == ".toml":
        document = read_toml(Path(source))
    else:
        from haulwise.chain.planning.position_table import read_position_table

        document, notes = read_position_table(chain.scenario, Path(source))
    position = validated(Position, document, origin)
    if problem := next(_problems(chain, position), None):
        raise InputError(f"{origin}: {problem}")
    return _as_state(chain, position), notes


def _problems(chain: Chain, position: Position) -> Iterator[str]:
    """Take only the first, since each check counts on those before it."""
    scenario = chain.scenario
    if position.day >= scenario.days:
        yield f"day is {position.day}, but the scenario's days run from 0 to {scenario.days - 1}."
    for group in ("mines", "piles", "processes", "clients"):
        known, given = getattr(scenario, group), getattr(position, group)
        for name, entry in given.items():
            if name not in known:
                yield f"{group}.{name} is not in the scenario. {suggest(name, known)}"
            grades = getattr(entry, "grade", getattr(entry, "factor", None))
            if grades is not None and len(grades) != len(scenario.elements):
                yield f"{group}.{name} needs one figure for each of {', '.join(scenario.elements)}."
        missing = [name for name in known if name not in given]
        if missing and position.day > 0 and group != "processes":
            yield f"{group}.{missing[0]} is missing. After day 0, give every mine, pile and client."
    for name, mine in position.mines.items():
        layers = scenario.mines[name].layers
        if mine.layer > len(layers):
            yield f"mines.{name}.layer is {mine.layer}, of {len(layers)}. If exhausted, give the last with left 0."
        tonnes = layers[mine.layer - 1].tonnes
        if mine.left > tonnes + TONNE_TOLERANCE:
            yield f"mines.{name}.left is {mine.left:,.10g} t, but layer {mine.layer} holds only {tonnes:,.10g} t."
    for name, pile in position.piles.items():
        capacity = scenario.piles[name].capacity
        if pile.stock > capacity + TONNE_TOLERANCE:
            yield f"piles.{name}.stock is {pile.stock:,.10g} t, above its capacity of {capacity:,.10g} t. Change one."
        if pile.stock > TONNE_TOLERANCE and pile.grade is None:
            yield f"piles.{name} has stock, so add its grade."
    for name, client in position.clients.items():
        contract = scenario.clients[name].contract
        if client.delivered > contract + TONNE_TOLERANCE:
            yield f"clients.{name}.delivered is {client.delivered:,.0f} t, above its contract of {contract:,.0f} t."


def _as_state(chain: Chain, position: Position) -> State:
    scenario, state = chain.scenario, opening_state(chain)
    state.day = position.day
    for name, mine in position.mines.items():
        k = list(scenario.mines).index(name)
        layer = chain.first_layer[k] + mine.layer - 1
        state.left[chain.first_layer[k] : layer + 1] = 0
        if mine.left > TONNE_TOLERANCE:
            state.layer[k] = layer
            state.left[layer] = mine.left
        else:  # it is gone, so the next is open
            state.layer[k] = layer + 1
        state.layer_grade[layer] = mine.grade or state.layer_grade[layer]
    for name, pile in position.piles.items():
        k = list(scenario.piles).index(name)
        state.stock[k], state.pile_grade[k] = pile.stock, pile.grade or 0
    for name, process in position.processes.items():
        k = list(scenario.processes).index(name)
        state.process_yield[k] = process.recovery or state.process_yield[k]
        state.process_factor[k] = process.factor or state.process_factor[k]
    for name, client in position.clients.items():
        state.delivered[list(scenario.clients).index(name)] = client.delivered
    return state


def surprises(chain: Chain, state: State) -> Iterator[str]:
    """Assays so far from the scenario's ore that they may be in other units."""
    scenario = chain.scenario
    low, high = chain.grade_mean.min(axis=0) / 5, chain.grade_mean.max(axis=0) * 5
    mines = np.array(list(scenario.mines))[chain.layer_mine]
    stocked = state.stock > TONNE_TOLERANCE
    names = [*mines, *np.array(list(scenario.piles))[stocked]]
    grades = np.vstack([state.layer_grade, state.pile_grade[stocked]])
    for k, e in np.argwhere((grades < low) | (grades > high)):
        yield f"{names[k]} has {scenario.elements[e]} of {grades[k, e]:g}, far from any layer's mean. Check its unit."
