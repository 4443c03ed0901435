"""An episode's flows as a table."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from haulwise.chain.episode import Episode
from haulwise.chain.model import TONNE_TOLERANCE, Chain
from haulwise.chain.results.grades import grade_headings


def day_column(chain: Chain, name: str, days: Iterable[int | None]) -> pl.Series:
    """As dates, if the scenario has a calendar."""
    if chain.scenario.start is None:
        return pl.Series(name, [None if day is None else int(day) for day in days], pl.Int64)
    return pl.Series(name, [None if day is None else chain.scenario.date_of(day) for day in days], pl.Date)


def day_columns(chain: Chain, days: np.ndarray) -> list[pl.Series]:
    return [pl.Series("day", days), *([] if chain.scenario.start is None else [day_column(chain, "date", days)])]


def route_stages(chain: Chain) -> np.ndarray:
    """[route]: what moving ore along it is called."""
    source, target = chain.route_source, chain.route_target
    stages = {
        "load": target >= chain.first_ship,
        "ship": target >= chain.first_buyer,
        "dig": source < chain.first_pile,
        "rail": chain.route_load > 0,
        "feed": target >= chain.first_process,
    }
    return np.select(list(stages.values()), list(stages), "move")


def flow_table(episode: Episode) -> pl.DataFrame:
    """One row for each flow, downstream, with the grade of what moves."""
    chain, flows = episode.chain, np.array(episode.flows)
    downstream = np.argsort(np.argsort(chain.order)[chain.route_source], kind="stable")
    day, rank = np.nonzero(flows[:, downstream] > TONNE_TOLERANCE)
    route = downstream[rank]
    source, tonnes, load = chain.route_source[route], flows[day, route], chain.route_load[route]
    rejected = (chain.route_parcel[route] >= 0) & (episode.accepted()[day, route] == 0)
    loads = pl.Series("loads", np.round(tonnes / np.where(load > 0, load, np.nan)), nan_to_null=True).cast(pl.Int64)
    grades = zip(grade_headings(chain.scenario), episode.booked("grade")[day, source].T, strict=True)
    return pl.DataFrame(
        [
            *day_columns(chain, episode.days[day]),
            pl.Series("stage", np.where(rejected, "reject", route_stages(chain)[route]).tolist(), pl.String),
            pl.Series("from", chain.names).gather(source),
            pl.Series("to", chain.names).gather(chain.route_target[route]),
            pl.Series("tonnes", tonnes),
            *([loads] if chain.route_load.any() else []),
            *(pl.Series(heading, values) for heading, values in grades),
        ]
    )
