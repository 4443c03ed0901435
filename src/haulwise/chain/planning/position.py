"""Today's stocks, layers, assays and deliveries, as the user gives them to `plan`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from haulwise.chain.build.arrays import opening_state
from haulwise.chain.engine.mixing import mix_in
from haulwise.chain.engine.selling import has_gone
from haulwise.chain.model import TONNE_TOLERANCE, Chain, State
from haulwise.chain.scenario.quantities import MAX_DAYS, MAX_TRANSIT, NODES, Day, Grades, Tonnes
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


class ShipToday(Keys):
    delivered: Tonnes  # aboard
    grade: Grades | None = None


class Train(Keys):
    """Any ore that is on its way to a pile."""

    to: str
    arrives: Day  # the morning on which it is there
    tonnes: Tonnes
    grade: Grades


class Position(Keys):
    version: Literal[1] = 1
    day: Day  # days gone, or today's date
    mines: dict[str, MineToday] = Field(default_factory=dict)
    piles: dict[str, PileToday] = Field(default_factory=dict)
    processes: dict[str, ProcessToday] = Field(default_factory=dict)
    clients: dict[str, ClientToday] = Field(default_factory=dict)
    ships: dict[str, ShipToday] = Field(default_factory=dict)
    trains: list[Train] = Field(default_factory=list, max_length=MAX_DAYS)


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
    try:
        problem = next(_problems(chain, position), None)
    except ValueError as error:  # a date, and a scenario with no calendar
        problem = str(error)
    if problem:
        raise InputError(f"{origin}: {problem}")
    return _as_state(chain, position), notes


def _problems(chain: Chain, position: Position) -> Iterator[str]:
    """Take only the first, since each check counts on those before it."""
    scenario, day = chain.scenario, chain.scenario.day_number(position.day)
    if not 0 <= day < scenario.days:
        yield f"day is {position.day}, but the scenario's days run from 0 to {scenario.days - 1}."
    ships = dict(zip(scenario.ships, range(len(scenario.clients), len(chain.price)), strict=True))
    in_port = [name for name, buyer in ships.items() if chain.first_day[buyer] < day <= chain.last_day[buyer]]
    needed = {group: list(getattr(scenario, group)) for group in ("mines", "piles", "clients")} | {"ships": in_port}
    for group in NODES:
        known, given = getattr(scenario, group), getattr(position, group)
        for name, entry in given.items():
            if name not in known:
                yield f"{group}.{name} is not in the scenario. {suggest(name, known)}"
            yield from _wrong_length(chain, f"{group}.{name}", getattr(entry, "grade", getattr(entry, "factor", None)))
        missing = [name for name in needed.get(group, ()) if name not in given]
        if missing and day > 0:
            yield f"{group}.{missing[0]} is missing. After day 0, give every mine, pile, client and ship that has come."
    for name, mine in position.mines.items():
        layers = scenario.mines[name].layers
        if mine.layer > len(layers):
            yield f"mines.{name}.layer is {mine.layer}, of {len(layers)}. If exhausted, give the last with left 0."
    for name, pile in position.piles.items():
        if pile.stock > TONNE_TOLERANCE and pile.grade is None:
            yield f"piles.{name} has stock, so add its grade."
    for name, ship in position.ships.items():
        if ship.delivered > 0 and ship.grade is None and not has_gone(chain, ships[name], day, ship.delivered):
            yield f"ships.{name} is part loaded, so add the grade of its cargo."
    railheads = {chain.names[target] for target in chain.route_target[chain.route_days > 0]}
    for train in position.trains:
        if train.to not in railheads:
            hint = suggest(train.to, sorted(railheads))
            yield f"a train is bound for {train.to}, but no link with transit_days ends there. {hint}"
        if not day < scenario.day_number(train.arrives) <= day + MAX_TRANSIT:
            yield (
                f"the train to {train.to} arrives on {train.arrives}. "
                f"Give one of the {MAX_TRANSIT} days after today, or count it as stock."
            )
        yield from _wrong_length(chain, f"the train to {train.to}", train.grade)


def _wrong_length(chain: Chain, where: str, grades: Sequence[float] | None) -> Iterator[str]:
    if grades is not None and len(grades) != len(chain.scenario.elements):
        yield f"{where} needs one figure for each of {', '.join(chain.scenario.elements)}."


def _as_state(chain: Chain, position: Position) -> State:
    scenario, state = chain.scenario, opening_state(chain)
    state.day = scenario.day_number(position.day)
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
    for name, ship in position.ships.items():
        k = len(scenario.clients) + list(scenario.ships).index(name)
        state.delivered[k], state.cargo_grade[k] = ship.delivered, ship.grade or 0
    for train in position.trains:
        _add_train(chain, state, train)
    return state


def _add_train(chain: Chain, state: State, train: Train) -> None:
    morning, pile = chain.scenario.day_number(train.arrives) - state.day - 1, list(chain.scenario.piles).index(train.to)
    later = 0, max(morning + 1 - len(state.en_route), 0)  # than any link takes
    state.en_route = np.pad(state.en_route, (later, (0, 0)))
    state.en_route_grade = np.pad(state.en_route_grade, (later, (0, 0), (0, 0)))
    at = morning, pile
    state.en_route[at] = mix_in(state.en_route_grade[at], state.en_route[at], np.array(train.grade), train.tonnes)
