"""Plays a planner through the days, and keeps all that happened."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from haulwise.chain.drift import Conditions, Purpose, advance, draw_shocks, run_stream
from haulwise.chain.engine import settle
from haulwise.chain.limits import breaches, contracts, excesses
from haulwise.chain.model import GRADE_TOLERANCE, TONNE_TOLERANCE, Chain, Flows, State
from haulwise.errors import InputError
from haulwise.kernel import Floats, Floats2, Floats3
from haulwise.workers.threads import stop_if_abandoned


@dataclass
class Episode:
    """`mornings` has one more entry than the other lists: the state after the last day."""

    chain: Chain
    mornings: list[State]
    flows: list[Flows] = field(default_factory=list)
    cash: list[float] = field(default_factory=list)
    notes: tuple[str, ...] = ()

    @property
    def discounted(self) -> Floats:
        """[day]: cash in the dollars of the episode's first day."""
        return np.array(self.cash) * self.chain.gamma ** np.arange(len(self.cash))

    @property
    def profit(self) -> float:
        return float(self.discounted.sum())

    def moved(self, stage: str) -> Floats3:
        """[day, from, to], for a field of `Flows`."""
        return np.array([getattr(flows, stage) for flows in self.flows])

    def history(self, name: str) -> np.ndarray:
        """[morning, ...], for a field of `State`."""
        return np.array([getattr(state, name) for state in self.mornings])

    def accepted(self) -> Floats3:
        """[day, process, client]: shipments, less those that were rejected."""
        chain, shipped = self.chain, self.moved("process_to_client")
        grade = self.history("product_grade")[1:, :, None]
        inside = (grade >= chain.grade_min - GRADE_TOLERANCE) & (grade <= chain.grade_max + GRADE_TOLERANCE)
        large_enough = shipped >= chain.min_shipment - TONNE_TOLERANCE
        return np.where(inside.all(axis=3) & large_enough, shipped, 0)

    def plan(self) -> dict[str, Any]:
        """The flows as plain lists, ready for JSON: days[day][stage][from][to]."""
        return {"days": [{stage: getattr(flows, stage).tolist() for stage in Flows._fields} for flows in self.flows]}

    def realisation(self) -> dict[str, Any]:
        """What drifted, as plain lists: layer_grade[day][mine][layer][element], and so on."""
        drifted = {name: self.history(name)[:-1].tolist() for name in Conditions._fields}
        starts, ends = self.chain.first_layer[:-1], self.chain.first_layer[1:]
        by_mine = [[day[start:end] for start, end in zip(starts, ends, strict=True)] for day in drifted["layer_grade"]]
        return drifted | {"layer_grade": by_mine}


def world_shocks(chain: Chain, state: State, seed: int, run: int) -> Floats2:
    return draw_shocks(chain, run_stream(seed, run, int(Purpose.WORLD)), chain.days - state.day)


def play(chain: Chain, start: State, decide: Callable[[State], Flows], shocks: Floats2, label: str) -> Episode:
    """One day for each row of shocks. Every planner's flows are checked, and `label` names it if they fail."""
    episode = Episode(chain, [start.copy()])
    for overnight in shocks:
        stop_if_abandoned()
        state = episode.mornings[-1].copy()
        flows = decide(state.copy())
        breach = next(breaches(chain, state, flows), None)
        if breach is None:  # contracts count only what is accepted, so they are checked after the day
            episode.cash.append(settle(chain, state, flows))
            breach = next(excesses(contracts(chain, state)), None)
        if breach is not None:
            raise InputError(f"policy {label}, day {episode.mornings[-1].day}: {breach}. Keep within every limit.")
        advance(chain, state, overnight)
        episode.flows.append(flows)
        episode.mornings.append(state)
    return episode
