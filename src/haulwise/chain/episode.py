"""Plays a planner through the days, and keeps all that happened."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from haulwise.chain.engine.day import settle
from haulwise.chain.engine.drift import Conditions, Purpose, advance, draw_shocks, run_stream
from haulwise.chain.engine.limits import breaches
from haulwise.chain.engine.mixing import Ledger, new_ledger
from haulwise.chain.engine.selling import has_gone, in_window
from haulwise.chain.model import Chain, State, are_ships
from haulwise.chain.stages import Stages
from haulwise.errors import InputError
from haulwise.kernel import Bools, Floats, Floats2, Ints
from haulwise.workers.threads import stop_if_abandoned


@dataclass
class Episode:
    """`mornings` has one more entry than the other lists: the state after the last day."""

    chain: Chain
    mornings: list[State]
    flows: list[Floats] = field(default_factory=list)  # [day][route]
    ledgers: list[Ledger] = field(default_factory=list)
    cash: list[float] = field(default_factory=list)
    notes: tuple[str, ...] = ()

    @property
    def days(self) -> Ints:
        return self.mornings[0].day + np.arange(len(self.cash))

    @property
    def discounted(self) -> Floats:
        """[day]: cash in the dollars of the episode's first day."""
        return np.array(self.cash) * self.chain.gamma ** np.arange(len(self.cash))

    @property
    def profit(self) -> float:
        return float(self.discounted.sum())

    def history(self, name: str) -> np.ndarray:
        """[morning, ...], for a field of `State`."""
        return np.array([getattr(state, name) for state in self.mornings])

    def booked(self, name: str) -> np.ndarray:
        """[day, ...], for a field of `Ledger`."""
        return np.array([getattr(ledger, name) for ledger in self.ledgers])

    def leaving_days(self) -> Ints:
        """[buyer]: the day at whose end it leaves. That is yesterday if it had gone, and tomorrow if it has not."""
        stayed = [
            sum(not has_gone(self.chain, buyer, state.day, state.delivered[buyer]) for state in self.mornings)
            for buyer in range(len(self.chain.price))
        ]
        return self.mornings[0].day - 1 + np.array(stayed)

    def days_late(self) -> Ints:
        """[buyer]: the days of demurrage in this episode."""
        return np.maximum(self.leaving_days() - np.maximum(self.chain.due_day, self.mornings[0].day - 1), 0)

    def rejected_cargoes(self) -> Bools:
        """[buyer]: whether it is a ship that sailed off specification in this episode."""
        chain, last = self.chain, self.mornings[-1]
        outside = [not in_window(chain, buyer, grade) for buyer, grade in enumerate(last.cargo_grade)]
        return are_ships(chain) & (last.delivered > 0) & outside & np.isin(self.leaving_days(), self.days)

    def accepted(self) -> Floats2:
        """[day, route]: sales, less those that were rejected on the day or when their ship sailed."""
        rejected = np.isin(self.chain.route_target, self.chain.first_buyer + np.flatnonzero(self.rejected_cargoes()))
        return np.where(rejected, 0, self.booked("accepted"))

    def taken(self) -> Floats:
        """[buyer]: the tonnes that count towards its contract at the end."""
        return np.where(self.rejected_cargoes(), 0, self.mornings[-1].delivered)

    def plan(self) -> dict[str, Any]:
        """The flows as plain lists, ready for JSON: days[day][stage][from][to]."""
        days = map(Stages(self.chain).tables, self.flows)
        return {"days": [{stage: table.tolist() for stage, table in day.items()} for day in days]}

    def realisation(self) -> dict[str, Any]:
        """What drifted, as plain lists: layer_grade[day][mine][layer][element], and so on."""
        drifted = {name: self.history(name)[:-1].tolist() for name in Conditions._fields}
        starts, ends = self.chain.first_layer[:-1], self.chain.first_layer[1:]
        by_mine = [[day[start:end] for start, end in zip(starts, ends, strict=True)] for day in drifted["layer_grade"]]
        return drifted | {"layer_grade": by_mine}


def world_shocks(chain: Chain, state: State, seed: int, run: int) -> Floats2:
    return draw_shocks(chain, run_stream(seed, run, int(Purpose.WORLD)), chain.days - state.day)


def play(chain: Chain, start: State, decide: Callable[[State], Floats], shocks: Floats2, label: str) -> Episode:
    """One day for each row of shocks. Every planner's flows are checked, and `label` names it if they fail."""
    episode = Episode(chain, [start.copy()])
    for overnight in shocks:
        stop_if_abandoned()
        morning = episode.mornings[-1]
        flows, state, ledger = decide(morning.copy()), morning.copy(), new_ledger(chain)
        episode.cash.append(settle(chain, state, flows, ledger))
        if breach := next(breaches(chain, morning, flows, ledger), None):
            raise InputError(f"policy {label}, day {morning.day}: {breach}. Keep within every limit.")
        advance(chain, state, overnight)
        episode.flows.append(flows)
        episode.ledgers.append(ledger)
        episode.mornings.append(state)
    return episode
