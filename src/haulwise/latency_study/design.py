"""Which cells a latency study needs. Each is simulated once, however many tables show it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from haulwise.contract.plan import Progress
from haulwise.contract.policy import Policy
from haulwise.experiment.runner import Experiment, Trial
from haulwise.experiment.worlds import world_of
from haulwise.haulage.dispatchers.linear_q.agent import FEATURES
from haulwise.haulage.dispatchers.linear_q.lessons import EPISODES, lessons
from haulwise.haulage.dispatchers.mix import tuned_shares
from haulwise.haulage.learning.trainers.linear import AVERAGED, frozen_at
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.scenario import LAG
from haulwise.latency_study.measurements import AGENT, WITHOUT_QUEUES, Measurements
from haulwise.policies.trained import TrainedPolicy
from haulwise.scenarios.documents import Document
from haulwise.workers.pool import Workers

POLICIES = ("static", "nearest", "mix", "stale", "corrected", AGENT, "predictive", "neural")
CURVE = (0.0, 2.0, 5.0, 10.0, 15.0, 20.0, 30.0)  # minutes
AGENTS = 5  # at each lag, from different training seeds
CHECK_SHARE = 5  # the learning check has a fifth of the runs


def patterns(delay: float) -> dict[str, dict[str, Any]]:
    """Tables of telemetry with the same mean delay."""
    return {
        "steady": {"lag": delay},
        "random delays": {"jitter": delay},
        "in batches": {"refresh": max(2 * delay, 0.1)},
        "in bursts": {"bursts": {"every": 12 * delay, "lasts": {"mean": 6 * delay, "shape": "fixed"}}},
        "steady, a fifth lost": {"lag": delay, "dropout": 0.2},
    }


@dataclass
class Order:
    """One cell, and each table and key that it is to be put under."""

    policy: Policy
    destinations: list[tuple[dict[Any, Any], Any]] = field(default_factory=list)


class OrderBook:
    """Takes orders for cells, and fills them all in one experiment."""

    def __init__(self) -> None:
        # Both are by the scenario's id. Its orders are by label, as policies with the same label are the same.
        self.scenarios: dict[int, PlannedScenario] = {}
        self.orders: dict[int, dict[str, Order]] = {}

    def order(self, scenario: PlannedScenario, policies: Mapping[Any, Policy]) -> dict[Any, Any]:
        """A table with the same keys as `policies`. It is empty until `fill` puts their cells in it."""
        self.scenarios[id(scenario)] = scenario
        orders = self.orders.setdefault(id(scenario), {})
        table = dict.fromkeys(policies)
        for key, policy in policies.items():
            orders.setdefault(policy.label, Order(policy)).destinations.append((table, key))
        return table

    def fill(self, runs: int, seed: int, workers: Workers, progress: Progress) -> None:
        trials = [
            Trial({}, self.scenarios[key], [order.policy for order in orders.values()])
            for key, orders in self.orders.items()
        ]
        experiment = Experiment(world_of("haulage"), trials, seed)
        experiment.extend(runs, workers, progress)
        for orders, group in zip(self.orders.values(), experiment.comparison().groups, strict=True):
            for order, cell in zip(orders.values(), group, strict=True):
                for table, key in order.destinations:
                    table[key] = cell


def _stages(scenario: PlannedScenario, seed: int) -> dict[str, TrainedPolicy]:
    stages = (frozen_at(lesson, EPISODES) for lesson in lessons([scenario.without_outages()], seed))
    return {name: trained for stage in stages for name, trained in stage.items()}


def measure(
    document: Document,
    settings: Mapping[str, Any],
    lags: Sequence[float],
    extra: Sequence[Policy],
    runs: int,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> Measurements:
    mine_at = {lag: document.read(PlannedScenario, {**settings, LAG: lag}) for lag in sorted({*lags, *CURVE})}
    trainings = [(lag, k) for lag in mine_at for k in range(AGENTS if lag in lags else 1)]
    trained = dict(
        zip(trainings, workers.map(partial(_stages, mine_at[lag], seed + k) for lag, k in trainings), strict=True)
    )
    agents = {key: Policy(f"{AGENT} {key}", stages[AVERAGED]) for key, stages in trained.items()}
    shares = tuned_shares(mine_at[lags[0]])
    mix = Policy("mix", "mix", {"shares": shares.tolist()})

    def lineup(lag: float, without: Iterable[str] = ()) -> dict[str, Policy]:
        named = {name: Policy(name, name) for name in POLICIES} | {"mix": mix, AGENT: agents[lag, 0]}
        return {name: policy for name, policy in named.items() if name not in without} | {p.label: p for p in extra}

    def assuming(assumed: float, true: float) -> Policy:
        if assumed == true:
            return Policy("corrected", "corrected")
        return Policy(f"corrected {assumed}", "corrected", {"assumed_lag": mine_at[assumed].layout.mine.mean_delay})

    cells = OrderBook()
    checks = OrderBook()  # the learning check, which has fewer runs
    delay = lags[len(lags) // 2]  # the mean of every pattern of irregular telemetry
    main = {lag: cells.order(mine_at[lag], lineup(lag)) for lag in lags}
    curve = {lag: cells.order(mine_at[lag], lineup(lag, without=["nearest", "static"])) for lag in mine_at}
    seeds = {lag: cells.order(mine_at[lag], {k: agents[lag, k] for k in range(AGENTS)}) for lag in lags}
    by_true_lag = {
        AGENT: {true: cells.order(mine_at[true], {lag: agents[lag, 0] for lag in lags}) for true in lags},
        "corrected": {true: cells.order(mine_at[true], {lag: assuming(lag, true) for lag in lags}) for true in lags},
    }
    irregular = {
        name: cells.order(
            document.read(PlannedScenario, {**settings, "telemetry": table}), lineup(delay, without=WITHOUT_QUEUES)
        )
        for name, table in patterns(delay).items()
    }
    learning = {
        lag: checks.order(mine_at[lag], {name: Policy(name, stage) for name, stage in trained[lag, 0].items()})
        for lag in lags
    }
    checks.fill(max(min(runs, 10), runs // CHECK_SHARE), seed, workers, lambda share: progress(0.05 + 0.03 * share))
    cells.fill(runs, seed, workers, lambda share: progress(0.08 + 0.92 * share))

    cross = {
        policy: {assumed: {true: columns[true][assumed] for true in lags} for assumed in lags}
        for policy, columns in by_true_lag.items()
    }
    shovels = list(mine_at[lags[0]].shovels)
    weights = {lag: _named_weights(trained[lag, 0][AVERAGED], shovels) for lag in lags}
    return Measurements(
        runs=runs,
        seed=seed,
        main=main,
        curve=curve,
        irregular=irregular,
        irregular_delay=delay,
        cross=cross,
        learning=learning,
        seeds={lag: list(seeds[lag].values()) for lag in lags},
        weights=weights,
        mix_shares=dict(zip(shovels, shares.tolist(), strict=True)),
    )


def _named_weights(agent: TrainedPolicy, shovels: Sequence[str]) -> dict[str, float]:
    names = [*FEATURES, *(f"shovel {name}" for name in shovels)]
    return dict(zip(names, [*agent.weights["shared"].tolist(), *agent.weights["shovels"].tolist()], strict=True))
