"""What becomes of each ship that has not yet sailed: in the schedule, and across the sampled futures."""

import numpy as np
import polars as pl

from haulwise.chain.engine.limits import orders_left
from haulwise.chain.episode import Episode
from haulwise.chain.model import are_ships
from haulwise.chain.planning.futures import Futures
from haulwise.chain.planning.hold_ups import why_at_risk
from haulwise.chain.planning.outlook import NEARLY
from haulwise.chain.results.events import day_column
from haulwise.chain.results.grades import grade_headings
from haulwise.kernel import Bools2, Ints

RISKS = {"late": "risk late (%)", "short": "risk short (%)", "rejected": "risk rejected (%)"}


def ships_to_load(episode: Episode) -> Ints:
    """As buyers, in the order in which they come."""
    chain = episode.chain
    ships = np.flatnonzero(
        are_ships(chain) & (orders_left(chain, episode.mornings[0]) > 0) & (chain.first_day < chain.days)
    )
    return ships[np.argsort(chain.first_day[ships], kind="stable")]


def _mishaps(episode: Episode) -> Bools2:
    """[late, short and rejected, buyer]"""
    short = episode.mornings[-1].delivered < NEARLY * episode.chain.owed
    return np.array([episode.days_late() > 0, short, episode.rejected_cargoes()])


def ship_table(futures: Futures) -> pl.DataFrame:
    schedule, chain, ships = futures.schedule, futures.schedule.chain, ships_to_load(futures.schedule)
    episodes = [schedule, *futures.sampled]
    mishaps = np.array([_mishaps(episode) for episode in episodes])  # [episode, kind, buyer]
    unlucky = [[each for each, bad in zip(episodes, mishaps[..., ship], strict=True) if bad.any()] for ship in ships]
    demurrage = np.mean([episode.days_late() for episode in futures.sampled], axis=0) * chain.demurrage
    # A ship that is still loading when the days end has no sailing day.
    loaded, leaves = schedule.mornings[-1].delivered, schedule.leaving_days()
    sails = (
        (leaves < chain.days - 1)
        | (chain.due_day < chain.days) & (loaded >= NEARLY * chain.owed)
        | (loaded >= NEARLY * chain.contract)
    )
    return pl.DataFrame(
        [
            pl.Series("ship", [chain.names[chain.first_buyer + ship] for ship in ships], pl.String),
            day_column(chain, "arrives", chain.first_day[ships]),
            day_column(chain, "due", chain.due_day[ships]),
            day_column(chain, "sails", [leaves[ship] if sails[ship] else None for ship in ships]),
            pl.Series("least cargo (t)", chain.owed[ships]),
            pl.Series("planned cargo (t)", loaded[ships]),
            *(
                pl.Series(heading, 100 * mishaps[1:, kind, ships].mean(axis=0))
                for kind, heading in enumerate(RISKS.values())
            ),
            pl.Series("expected demurrage ($)", demurrage[ships]),
            pl.Series(
                "why",
                [why_at_risk(ship, own) if own else None for ship, own in zip(ships, unlucky, strict=True)],
                pl.String,
            ),
        ]
    )


def cargo_table(schedule: Episode) -> pl.DataFrame:
    chain, last = schedule.chain, schedule.mornings[-1]
    ships = [ship for ship in ships_to_load(schedule) if last.delivered[ship] > 0]
    return pl.DataFrame(
        [
            pl.Series("ship", [chain.names[chain.first_buyer + ship] for ship in ships], pl.String),
            pl.Series("tonnes", last.delivered[ships]),
            *map(pl.Series, grade_headings(chain.scenario), last.cargo_grade[ships].T),
            pl.Series("bonuses less penalties ($)", schedule.booked("quality").sum(axis=0)[ships]),
        ]
    )
