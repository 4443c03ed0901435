"""What no one table of a scenario can check alone: the names, grades and dates that it gives."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from haulwise.chain.scenario.places import daily_cap
from haulwise.chain.scenario.quantities import CAPPED, MAX_ROUTES, SOURCES, TARGETS
from haulwise.contract.schema import Keys
from haulwise.errors import suggest

_LAST_START = date(9000, 1, 1)


def check(scenario: Any) -> None:
    """Raises ValueError at the first fault of a ChainScenario."""
    if not scenario.buyers:
        raise ValueError("there is nobody to sell to. Add clients or ships.")
    _check_names(scenario)
    _check_links(scenario)
    _check_grades(scenario)
    _check_dates(scenario)


def _check_names(scenario: Any) -> None:
    for name in scenario.clients.keys() & scenario.ships.keys():
        raise ValueError(f"{name} is both a client and a ship. Rename one.")
    for table in ("mines", "berths", "ships"):
        for name, entry in getattr(scenario, table).items():
            for pile in entry.piles or ():
                scenario.find(pile, ["piles"], f"{table}.{name}.piles")
    for name, process in scenario.processes.items():
        for client in process.clients:
            scenario.find(client, ["clients", "ships"], f"processes.{name}.clients")
    for name, ship in scenario.ships.items():
        scenario.find(ship.berth, ["berths"], f"ships.{name}.berth")
    for number, shutdown in enumerate(scenario.shutdowns, start=1):
        for name in shutdown.at:
            table, name = scenario.find(name, CAPPED, f"shutdowns[{number}].at")
            if shutdown.available and daily_cap(getattr(scenario, table)[name]) is None:
                raise ValueError(f"shutdowns[{number}].available is a share of a daily cap, and {name} has none.")


def _check_links(scenario: Any) -> None:
    if sum(len(link.sources) * len(link.targets) for link in scenario.links.values()) > MAX_ROUTES:
        raise ValueError(f"the links join more than {MAX_ROUTES:,} pairs of places. Remove some.")
    joined: dict[tuple, str] = {}
    for name, link in scenario.links.items():
        sources = [scenario.find(each, SOURCES, f"links.{name}.from") for each in link.sources]
        for target in [scenario.find(each, TARGETS, f"links.{name}.to") for each in link.targets]:
            if link.transit_days and target[0] != "piles":
                raise ValueError(f"links.{name} takes days, so it must end at a pile. Add one in front of {target[1]}.")
            for source in sources:
                if (other := joined.setdefault((source, target), name)) != name:
                    raise ValueError(
                        f"links.{other} and links.{name} both join {source[1]} to {target[1]}. "
                        "To keep both, lead one through a pile with a capacity of 0."
                    )


def _check_grades(scenario: Any) -> None:
    elements = scenario.elements

    def check_lists(where: str, table: Keys, keys: Iterable[str]) -> None:
        for key in keys:
            values = getattr(table, key)
            if values is not None and len(values) != len(elements):
                raise ValueError(f"{where}{key} has {len(values)} entries. Give one for each of {', '.join(elements)}.")

    if len({element.casefold() for element in elements}) < len(elements):
        raise ValueError("elements names one element twice. Remove or rename it.")
    check_lists("", scenario, ["units"])
    for name, mine in scenario.mines.items():
        for number, layer in enumerate(mine.layers, start=1):
            check_lists(f"mines.{name}.layers[{number}].", layer, ["grade_mean", "grade_sd"])
    for name, pile in scenario.piles.items():
        check_lists(f"piles.{name}.", pile, ["grade"])
    for name, process in scenario.processes.items():
        check_lists(f"processes.{name}.", process, ["factor_mean", "factor_sd"])
    for table in ("clients", "ships"):
        for name, buyer in getattr(scenario, table).items():
            check_lists(f"{table}.{name}.", buyer, ["grade_min", "grade_max"])
            for element, low, high in zip(elements, buyer.grade_min or (), buyer.grade_max or (), strict=False):
                if low > high:
                    raise ValueError(f"{table}.{name}: grade_min of {element} is {low:g}, above grade_max. Change one.")
            for element in buyer.quality.keys() - elements:
                raise ValueError(f"{table}.{name}.quality has no element {element}. {suggest(element, elements)}")


def _check_dates(scenario: Any) -> None:
    def check_order(where: str, *days: int | date | None) -> None:
        given = [day for day in days if day is not None]
        try:
            numbers = [scenario.day_number(day) for day in given]
        except ValueError as error:
            raise ValueError(f"{where}: {error}") from None
        if numbers != sorted(numbers):
            raise ValueError(f"{where}: {', '.join(map(str, given))} are out of order. Put the earliest first.")

    if scenario.start is not None and not (isinstance(scenario.start, date) and scenario.start < _LAST_START):
        raise ValueError("start is the date of day 0. Write it like 2027-03-14.")
    for name, client in scenario.clients.items():
        check_order(f"clients.{name}.start and end", client.start, client.end)
        check_order(f"clients.{name}.prices", *(change.start for change in client.prices))
    for name, ship in scenario.ships.items():
        check_order(f"ships.{name}.laycan", *ship.laycan)
        check_order(f"ships.{name}.arrives", ship.arrives)
    for number, shutdown in enumerate(scenario.shutdowns, start=1):
        check_order(f"shutdowns[{number}].start and end", shutdown.start, shutdown.end)
