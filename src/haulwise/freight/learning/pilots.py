"""Q-learning of the time to a pilot's next pickup, by self-play: all pilots share the network as it learns."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.freight.engine.advance import play
from haulwise.freight.engine.build import Setting, new_run, setting_of, start_run
from haulwise.freight.engine.state import Event, Game
from haulwise.freight.scenario import FreightScenario
from haulwise.freight.schedulers.competitive import BEST_VALUE, EXPLORED, PILOT, WHEN, competitive, new_pilots
from haulwise.freight.schedulers.options import FEATURES
from haulwise.freight.schedulers.patience import Patience
from haulwise.freight.simulation import Simulation
from haulwise.kernel.network import network_from
from haulwise.kernel.streams import TRAINING_SEEDS
from haulwise.policies.trained import TrainedPolicy

EPISODES = 1000
LAYERS = (len(FEATURES), 24, 24, 1)
TRACE = 0.6  # the lambda of Watkins's Q(lambda)
LOOK_AHEAD = 20  # choices that a return reaches over; the trace has all but died away by then
BATCH = 256
DIARY = 20_000  # choices learnt from in one episode
CHECKS, CHECK_RUNS = 10, 40


def train_pilots(
    scenarios: Sequence[FreightScenario], *, seed: int, budget: int | None
) -> Iterator[tuple[float, TrainedPolicy]]:
    """`budget` counts episodes. Of the checkpoints, the one that delivers most on runs of its own is kept."""
    episodes, random = budget or EPISODES, np.random.default_rng(seed)
    settings = [setting_of(scenario) for scenario in scenarios]
    learner, most = Learner(random), -np.inf
    how = {"method": "competitive", "seed": seed, "episodes": episodes}
    best = TrainedPolicy("freight", "competitive", learner.rounded(), training=how)
    for episode in range(1, episodes + 1):
        left = 1 - (episode - 1) / episodes
        setting = settings[random.integers(len(settings))]
        exploring = 0.03 + 0.25 * left**4
        features, targets = _episode(setting, learner.weights, exploring, TRAINING_SEEDS + seed, episode)
        if len(targets):
            for rows in np.array_split(random.permutation(len(targets)), len(targets) // BATCH + 1):
                learner.step(features[rows], targets[rows], rate=2e-3 * left + 2e-5)
        if (episodes - episode) % max(episodes // CHECKS, 1) == 0:
            trained = TrainedPolicy("freight", "competitive", learner.rounded(), training=how)
            score = _deliveries(settings, trained, seed, min(CHECK_RUNS, episodes // CHECKS + 1))
            if score > most:
                best, most = trained, score
        yield episode / episodes, best


def _deliveries(settings: Sequence[Setting], trained: TrainedPolicy, seed: int, runs: int) -> float:
    simulations = [Simulation(settings[run % len(settings)], Policy("competitive", trained)) for run in range(runs)]
    first = 2**32  # beyond the numbers of the episodes
    batches = [each(TRAINING_SEEDS + seed, range(first + k, first + k + 1)) for k, each in enumerate(simulations)]
    return sum(batch.kpis["deliveries"][0] for batch in batches)


def _episode(
    setting: Setting, weights: dict[str, np.ndarray], exploring: float, seed: int, number: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each choice's features, and its return: the time in typical trips until that pilot loads."""
    pilots = new_pilots(setting, Patience().in_setting(setting), network_from(weights, len(FEATURES), 1), DIARY)
    pilots.exploring = exploring
    pilots.stream[0] = seed * 1_000_003 % 2**62 + number
    run = new_run(setting, 4 * DIARY)
    start_run(run, setting, seed, number)
    play(Game(run=run, advance=setting.advance, schedule=competitive, memory=pilots))
    diary, log = pilots.diary[: pilots.written], np.asarray(run.log)[: run.logged]
    diary = diary[np.argsort(diary[:, PILOT], kind="stable")]
    # Lay the pilots' clocks end to end, so that one search finds each choice's next pickup.
    span = 4 * (run.end + 1)
    loads = log[log["event"] == Event.LOADS]
    clock = diary[:, WHEN] + span * diary[:, PILOT]
    pickups = np.append(np.sort(loads["time"] + span * loads["plane"]), np.inf)
    until_pickup = pickups[np.searchsorted(pickups, clock)] - clock
    until_choice = np.diff(clock, append=np.inf)
    ends = until_pickup <= until_choice
    cost = np.minimum(until_pickup, until_choice) / setting.trip
    known = cost < span / 2 / setting.trip  # a pilot's last choice may have no sequel
    cost[~known] = 0
    # Unless a pickup ends it, a choice's return goes on with the next choice's: partly that one's own return, if it was
    # not an exploration, and for the rest the network's estimate.
    goes_on = np.where(ends, 0.0, 1.0)
    trusted = np.where(known & (diary[:, EXPLORED] == 0), TRACE, 0.0)
    from_next_return = goes_on * np.roll(trusted, -1)
    base = cost + (goes_on - from_next_return) * np.roll(diary[:, BEST_VALUE], -1)
    returns = base
    for _ in range(LOOK_AHEAD):
        returns = base + from_next_return * np.roll(returns, -1)
    return diary[known, : len(FEATURES)], returns[known]


class Learner:
    """A network of rectified units, fitted by Adam to the squared error."""

    def __init__(self, random: np.random.Generator) -> None:
        self.weights: dict[str, np.ndarray] = {}
        for layer, (inputs, outputs) in enumerate(pairwise(LAYERS)):
            self.weights[f"w{layer}"] = random.normal(0, inputs**-0.5, (inputs, outputs))
            self.weights[f"b{layer}"] = np.zeros(outputs)
        self.mean = {name: np.zeros_like(array) for name, array in self.weights.items()}
        self.square = {name: np.zeros_like(array) for name, array in self.weights.items()}
        self.steps = 0

    def rounded(self) -> dict[str, np.ndarray]:
        return {name: array.round(5) for name, array in self.weights.items()}

    def step(self, features: np.ndarray, targets: np.ndarray, rate: float) -> None:
        layers, values = len(LAYERS) - 1, [features]
        for layer in range(layers):
            sums = values[-1] @ self.weights[f"w{layer}"] + self.weights[f"b{layer}"]
            values.append(np.maximum(sums, 0) if layer < layers - 1 else sums)
        error, slopes = (values[-1] - targets[:, None]) / len(targets), {}
        for layer in reversed(range(layers)):
            slopes[f"w{layer}"], slopes[f"b{layer}"] = values[layer].T @ error, error.sum(axis=0)
            error = np.where(values[layer] > 0, error @ self.weights[f"w{layer}"].T, 0.0)
        self.steps += 1
        rate *= np.sqrt(1 - 0.999**self.steps) / (1 - 0.9**self.steps)
        for name, slope in slopes.items():
            self.mean[name] += 0.1 * (slope - self.mean[name])
            self.square[name] += 0.001 * (slope**2 - self.square[name])
            self.weights[name] -= rate * self.mean[name] / (np.sqrt(self.square[name]) + 1e-8)
