"""A plan's page: how sure it is and what to do, for a manager; then each aircraft's days, for its pilots."""

from collections.abc import Iterator, Mapping
from datetime import date, datetime
from typing import Any

import polars as pl

from haulwise.contract.figures import Chart, Grid, Section
from haulwise.freight.planning.results.charts import route_map, timeline
from haulwise.freight.planning.risk import AT_RISK, Risk
from haulwise.freight.planning.scheduling import Schedule
from haulwise.wording import counted

MOST_AT_RISK = 10  # rows on the page
_HEADINGS = {
    "weight": "Weight (kg)",
    "kg": "Cargo (kg)",
    "km": "Distance (km)",
    "fuel": "Least fuel (kg)",
    "volume": "Volume (m³)",
    "loading": "Loading (min)",
    "unloading": "Unloading (min)",
    "penalty": "Penalty an hour",
    "on_time": "On time (%)",
    "late": "Late (%)",
    "not_delivered": "Not delivered (%)",
    "load": "Load first",
    "unload": "Then unload",
}
_CHECKED = (
    "Every leg still to fly has passed a separate check of deadlines, payloads, fuel, runways, closures and pilots' "
    "hours. The schedule is the best that the search found, which is not proved to be the best there is."
)


def sections_of(schedule: Schedule, tables: Mapping[str, pl.DataFrame], risk: Risk | None) -> list[Section]:
    problem, legs = schedule.problem, tables["Legs"]
    overview: list[Chart | Grid] = [_days_grid(legs), timeline(problem, legs), route_map(problem, schedule.flights)]
    return [
        _how_sure(risk),
        _what_to_do(tables),
        *([Section("The fleet, day by day", items=overview)] if legs.height else []),
        *_aircraft_sections(schedule, legs),
        Section("Orders", items=[_grid("In the order given", tables["Orders"].drop("reason"))]),
    ]


def _what_to_do(tables: Mapping[str, pl.DataFrame]) -> Section:
    none = pl.DataFrame()
    changes = tables.get("Changes", none).drop("reason", strict=False)
    tasks = (
        ("Settle {} not going as ordered", "order", tables["Exceptions"]),
        ("Tell the customers of {} that changed", "order", changes),
        ("Arrange {} away from base", "night", tables.get("Nights away", none)),
        ("Tell the pilots of {} withdrawn or new", "leg", tables.get("Changed legs", none)),
    )
    grids = [_grid(task.format(counted(table.height, noun)), table) for task, noun, table in tasks if table.height]
    if grids:
        return Section("What to do", items=grids)
    return Section(
        "What to do", "Nothing has to change." if "Changes" in tables else "Post it: every order goes on time."
    )


def _how_sure(risk: Risk | None) -> Section:
    if risk is None:
        untested = "It allows nothing for weather or breakdowns that are not yet known. To see which promises those"
        return Section("How sure", f"{_CHECKED} {untested} put at risk, plan again with 100 runs.")
    at_risk = risk.table.filter(pl.col("on_time") < AT_RISK).head(MOST_AT_RISK)
    grids = [_grid("The promises most at risk", at_risk)] if at_risk.height else []
    return Section("How sure", f"{risk.method} {_CHECKED}", grids)


def _by_day(legs: pl.DataFrame) -> Iterator[tuple[date, pl.DataFrame]]:
    """A duty that runs past midnight stays with the day it began. With no duty rules, it is the day of each leg."""
    began, departs = pl.col("on_duty"), pl.col("departs")
    day = pl.when(departs - began < pl.duration(days=1)).then(began).otherwise(departs).dt.date()
    for (when,), own in legs.group_by(day.alias("day"), maintain_order=True):
        yield when, own.select(legs.columns)


def _hours(legs: pl.DataFrame) -> float:
    return float((legs["arrives"] - legs["departs"]).dt.total_seconds().sum()) / 3600


def _days_grid(legs: pl.DataFrame) -> Grid:
    rows = []
    for day, own in sorted(_by_day(legs), key=lambda each: each[0]):
        delivered = own["unload"].str.split(";").list.len().sum()
        counts = own["aircraft"].n_unique(), own.height, delivered
        rows.append([f"{day:%a %d %b}", *(f"{count:,}" for count in counts), f"{_hours(own):,.1f}"])
    return Grid("Each day", ["Day", "Aircraft flying", "Legs", "Orders unloaded", "Flying hours"], rows)


def _aircraft_sections(schedule: Schedule, legs: pl.DataFrame) -> Iterator[Section]:
    places = schedule.problem.scenario.places
    labels = dict(zip(places.names, places.labels, strict=True))
    for (name,), own in legs.group_by("aircraft", maintain_order=True):
        grids = []
        for day, its_legs in _by_day(own):
            title = f"{name}, {day:%A %d %B}: {counted(its_legs.height, 'leg')}, {_hours(its_legs):.1f} flying hours"
            if schedule.problem.scenario.duty:
                title += f", on duty at {its_legs['on_duty'][0]:%H:%M}"
            if left := its_legs["flown"].sum():
                title += " (all have left)" if left == its_legs.height else f" (the first {left} left before now)"
            times, ends = pl.col("departs", "arrives").dt.strftime("%H:%M"), pl.col("from", "to").replace(labels)
            grids.append(_grid(title, its_legs.select(times, ends, "load", "unload", "reported", "kg", "fuel")))
        yield Section(f"Legs of {name}", items=grids)


def _grid(title: str, table: pl.DataFrame) -> Grid:
    """Words and times come first, and figures last."""

    def text(cell: Any) -> str:
        if isinstance(cell, datetime):
            return f"{cell:%a %d %b %H:%M}"
        if isinstance(cell, float):
            return f"{cell:,.0f}" if abs(cell) >= 10 else f"{cell:.2g}"
        return "yes" if cell is True else str(cell or "")

    used = [column for column in table if column.count()]
    words, figures = ([column for column in used if column.dtype.is_numeric() == each] for each in (False, True))
    header = [_HEADINGS.get(column.name, column.name.replace("_", " ").capitalize()) for column in words + figures]
    return Grid(title, header, [list(map(text, row)) for row in zip(*words, *figures, strict=True)], len(words))
