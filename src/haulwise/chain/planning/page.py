"""A plan as it is shown: its tables with the digits that each figure needs, and its page."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import polars as pl

from haulwise.chain.model import Chain
from haulwise.chain.planning import drawings
from haulwise.chain.planning.easing import EASING
from haulwise.chain.planning.futures import Futures
from haulwise.chain.results.charts import flow_diagram
from haulwise.chain.results.grades import grade_decimals, grade_headings
from haulwise.contract.figures import Grid, Section

_DAYS = ("day", "from day", "to day")


def grids(chain: Chain, tables: Mapping[str, pl.DataFrame]) -> dict[str, Grid]:
    """Of the tables that have any rows, without their empty columns. Text comes first, and then figures."""
    decimals = dict(zip(grade_headings(chain.scenario), grade_decimals(chain), strict=True))

    def text(value: Any, heading: str) -> str:
        if isinstance(value, float):
            is_round = abs(value) >= 100 or abs(value - round(value)) < 0.005 or heading.endswith("(%)")
            return f"{value:z,.{decimals.get(heading, 0 if is_round else 2)}f}"
        if isinstance(value, date):
            return f"{value.day} {value:%b}"
        return "" if value is None else str(value)

    def grid(title: str, table: pl.DataFrame) -> Grid:
        names = [column.name for column in table if any(value not in (None, "") for value in column)]
        if chain.scenario.start is not None or title == "Today's flows":  # the numbers of days would add nothing
            names = [name for name in names if name not in _DAYS or title == "State"]
        labels = [name for name in names if not table[name].dtype.is_numeric() or name in _DAYS]
        columns = table.select(*labels, *(name for name in names if name not in labels))
        cells = [[text(value, column.name) for value in column] for column in columns]
        return Grid(title, columns.columns, list(zip(*cells, strict=True)), len(labels))

    return {title: grid(title, table.drop("why", strict=False)) for title, table in tables.items() if table.height}


def plan_sections(futures: Futures, shown: Mapping[str, Grid]) -> list[Section]:
    schedule, chain = futures.schedule, futures.schedule.chain

    def tables(*titles: str) -> list[Grid]:
        return [shown[title] for title in titles if title in shown]

    sections = [
        Section(
            "What to do today",
            items=[flow_diagram(chain, "Tonnes to move", schedule.flows[0]), *tables("Today's flows")]
            if "Today's flows" in shown
            else [],
        ),
        Section(
            "Ships",
            "Sailings and cargoes are those of the schedule."
            f" Each risk is the share of {len(futures.sampled)} sampled futures in which it happens.",
            [drawings.loading_chart(schedule), *tables("Ships", "Cargoes")] if "Ships" in shown else [],
        ),
        Section(
            "Day by day",
            "The schedule, if grades turn out as expected. Plan again each morning, since they will not quite.",
            tables("Days"),
        ),
        Section(
            "Outlook",
            f"The band, and low to high, hold about {100 * futures.coverage:.0f} % of futures.",
            [drawings.profit_chart(futures), *tables("Outlook", "Contracts")],
        ),
        Section(
            "What holds the chain back",
            "Each worth is the gain from easing that limit alone, on expected grades."
            f" For a grade, {100 * EASING:g} % is of the range of the mines' grades.",
            tables("Limits"),
        ),
        Section(
            "Stocks", "The line is the schedule, and the band the sampled futures.", drawings.stock_charts(futures)
        ),
        Section(
            "Grades against their limits",
            "How grades drift in one of the sampled futures."
            " The dotted lines are the buyers' tightest and loosest limits.",
            drawings.grade_charts(futures.sampled[0]),
        ),
        Section("The position planned from", items=tables("State")),
    ]
    return [section for section in sections if section.items]
