"""The page of a plan."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from haulwise.chain.episode import Episode
from haulwise.chain.model import Flows
from haulwise.chain.planning.binding_limits import EASING
from haulwise.chain.results import charts
from haulwise.chain.results.measures import joined, measure
from haulwise.charts import PALETTE, frame_grid
from haulwise.contract.figures import Grid, Section
from haulwise.contract.results import Estimate, half_width


def plan_sections(
    today: Episode, episodes: Sequence[Episode], tables: Mapping[str, pl.DataFrame], label: str
) -> list[Section]:
    chain = today.chain
    diagram = charts.flow_diagram(chain, "Tonnes to move today", *(today.moved(stage)[0] for stage in Flows._fields))
    profiles = {name: _estimate(runs) for name, runs in joined(list(map(measure, episodes))).profiles.items()}
    limits = f"Worth is the gain from {100 * EASING:g} % more of that limit alone, in a plan on expected grades."
    return [
        Section("Today", items=[diagram, _grid(tables["Today's flows"].drop("day"))]),
        Section("Outlook", "Low and high bound nine futures in ten.", [_grid(tables["Outlook"])]),
        Section("Contracts", items=[_grid(tables["Contracts"])]),
        Section("Limits that bind", limits, [_grid(tables["Limits"])]),
        *charts.sections(chain, {label: profiles}, {label: PALETTE[1]}, today.mornings[0].day),
        Section("The state planned from", items=[_grid(tables["State"])]),
    ]


def _estimate(runs: np.ndarray) -> Estimate:
    """Over the first axis, leaving out NaN."""
    values = np.ma.masked_invalid(runs)
    mean, count = values.mean(axis=0), values.count(axis=0)
    return Estimate(mean.filled(np.nan), half_width(count, ((values - mean) ** 2).sum(axis=0).filled(np.nan)))


def _grid(table: pl.DataFrame) -> Grid:
    return frame_grid("", table, _number)


def _number(value: float) -> str:
    decimals = 0 if abs(value) >= 100 or value.is_integer() else 2
    return f"{value:z,.{decimals}f}"
