"""The shifts behind an environment: draws a scenario for each, starts it, and makes room when the engine asks."""

import copy
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from haulwise.errors import InputError, suggest
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatchers.predictive import usual_prices
from haulwise.haulage.engine import play as engine
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.estimate.features import blank_features, feature_set, sees_the_plan, window_for
from haulwise.haulage.learning import stepping
from haulwise.haulage.learning.stepping import BUFFER_FULL, NO_SUCH_ACTION, OVER, UNSTARTED, Episode, Steps
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.kernel.arena import Arena
from haulwise.scenarios.documents import open_document
from haulwise.scenarios.variants import Variants

REWARDS = ("loads", "minutes")
FEW_ENVS = 16  # whose state fits a processor's cache wherever it lies
MAX_ENVS = 16_384
MAX_SPARE = 1024  # finished simulators that are kept for their scenario's next draw


def variants_of(scenario: Any, settings: Mapping[str, Any] | None) -> Variants:
    if isinstance(scenario, Variants):
        return scenario
    documents = [open_document(each) for each in (scenario if isinstance(scenario, list | tuple) else [scenario])]
    for document in documents:
        document.require("haulage", "This environment")
    drawn = list | tuple | range | np.ndarray
    choices = {path: given if isinstance(given, drawn) else [given] for path, given in (settings or {}).items()}
    plain = {path: given.tolist() if isinstance(given, np.ndarray) else given for path, given in choices.items()}
    return Variants(PlannedScenario, documents, plain)


def action_count(mine: PaperMine) -> int:
    """The shovels, and also the dumps if a load ever has a choice of them."""
    chooses_dumps = (mine.faces.only_dump == NOBODY).any() and not mine.keep_dump_shares
    return mine.shovel_count + mine.dump_count if chooses_dumps else mine.shovel_count


class Episodes:
    def __init__(self, variants: Variants, count: int, features: str, reward: str) -> None:
        if reward not in REWARDS:
            raise InputError(f"There is no reward called {reward}. {suggest(str(reward), REWARDS)}")
        if not 1 <= count <= MAX_ENVS:
            raise InputError(f"num_envs must be from 1 to {MAX_ENVS:,}, not {count}.")
        self.variants, self.features, self.columns = variants, features, ("allowed", *feature_set(features).columns)
        self.actions = max(action_count(scenario.layout.mine) for scenario in variants.samples())
        self._arena = Arena() if count > FEW_ENVS else None
        self.playing: dict[int, Episode] = {}
        self._spare: defaultdict[int, list[Episode]] = defaultdict(list)
        self._spare[0].append(self._episode(0))
        self.steps = Steps(
            play=engine.play,
            like=self._spare[0][0],
            addresses=np.zeros(count),
            status=np.full(count, OVER),
            actions=np.zeros(count),
            rewards=np.zeros(count),
            masks=np.zeros((count, self.actions)),
            observations=np.zeros((count, self.actions, len(self.columns))),
            by_minutes=reward == "minutes",
        )
        self.observations = self.steps.observations.reshape(count, -1)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_arena": None, "_spare": defaultdict(list), "observations": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The addresses and views of a copy must lead to its own shifts."""
        vars(self).update(state)
        self.observations = self.steps.observations.reshape(len(self.steps.status), -1)
        for shift in range(len(self.steps.addresses)):
            self.steps.addresses[shift] = vars(self.playing.get(shift, self.steps.like))["address"]

    def __deepcopy__(self, memo: dict[int, Any]) -> "Episodes":
        """What no step changes is shared, since a tree search makes many copies."""
        memo[id(self.variants)] = self.variants
        for episode in (self.steps.like, *self.playing.values()):
            sim = episode.runs.sim
            memo.update({id(fixed): fixed for fixed in (sim.mine, sim.truth, episode.simulator.rule)})
        twin = memo[id(self)] = object.__new__(Episodes)
        twin.__setstate__(copy.deepcopy(self.__getstate__(), memo))
        return twin

    def start(self, shift: int, seed: int, run: int) -> None:
        """It is under way after the next `advance`."""
        variant = int(np.random.default_rng([seed, run]).integers(len(self.variants))) if len(self.variants) > 1 else 0
        episode = self.playing.get(shift)
        if episode is None or episode.variant != variant:
            if sum(map(len, self._spare.values())) >= MAX_SPARE:
                self._spare.clear()
            if episode is not None:
                self._spare[episode.variant].append(episode)
            spare = self._spare.get(variant)
            episode = self.playing[shift] = spare.pop() if spare else self._episode(variant)
            self.steps.addresses[shift] = vars(episode)["address"]
        runs = episode.runs
        runs.seed, runs.first, runs.row, runs.stage = seed, run, 0, engine.TO_RESET
        episode.tonnes, episode.asked = 0.0, False
        self.steps.status[shift] = UNSTARTED

    def advance(self, acting: bool) -> bool:
        """Whether any shift came to its end."""
        stopped = stepping.step(self.steps, acting)
        if stopped == NO_SUCH_ACTION:
            raise ValueError(f"An action must be a whole number from 0 to {self.actions - 1}.")
        while stopped and len(buffer_full := np.flatnonzero(self.steps.status == BUFFER_FULL)):
            for shift in buffer_full.tolist():
                self.playing[shift].simulator.make_room()
            stepping.step(self.steps, False)
        return bool(stopped and (self.steps.status == OVER).any())

    def throughput(self, shift: int) -> float:
        sim = self.playing[shift].runs.sim
        return 60 * float(np.asarray(sim.tallies)["tonnes"][0]) / (sim.end - sim.warm_up)

    def _episode(self, variant: int) -> Episode:
        layout = self.variants[variant].layout
        mine = layout.mine
        if action_count(mine) > self.actions:
            raise InputError(
                "These settings change the shovels or dumps. Give each such mine as a scenario of its own."
            )
        prices = usual_prices(self.variants[variant]) if sees_the_plan(self.features) else None
        memory = partial(blank_features, mine, self.features, prices)
        rule = Rule(_asked, memory=memory, window=window_for(mine, self.features), in_python=True)
        simulator = Simulator(layout, rule, arena=self._arena)
        episode = Episode(
            runs=simulator.begin(0, range(1)),
            features=simulator.sim.dispatcher.memory,
            simulator=simulator,
            variant=variant,
        )
        if self._arena:
            self._arena.move_in(episode, but=("sim", "blank", "features"))
        return episode


def _asked(*_: Any) -> None:
    """The agent answers, through `stepping.step`."""
