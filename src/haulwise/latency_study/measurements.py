"""What a latency study measured, and the differences that are read from it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from haulwise.contract.results import Cell, Estimate, estimate
from haulwise.haulage.scenario.operations import Shift

AGENT = "linear-q"
WITHOUT_QUEUES = ("static", "nearest", "mix")  # the policies that do not look at queues

# (the question, a policy, the policy that it is compared with)
QUESTIONS = (
    ("Does correcting the stale picture help?", "corrected", "stale"),
    ("Does the linear agent add anything to that rule?", AGENT, "corrected"),
    ("What is late information worth to the rule?", "corrected", "mix"),
    ("What is it worth to the agent?", AGENT, "mix"),
    ("Is the stale rule better than the static plan?", "stale", "static"),
    ("Does playing the queues forward help?", "predictive", "corrected"),
    ("Does the network beat the corrected rule?", "neural", "corrected"),
    ("Does the network beat the predictive rule?", "neural", "predictive"),
)

# By the lag that a policy was trained for or assumes, and then by the true lag.
Matrix = Mapping[float, Mapping[float, Cell]]


@dataclass(frozen=True)
class Measurements:
    """Every cell has met the same shifts, but for the learning check's, which has fewer. Lags are in rising order."""

    runs: int
    seed: int
    main: Mapping[float, Mapping[str, Cell]]  # by lag and policy
    curve: Mapping[float, Mapping[str, Cell]]
    irregular: Mapping[str, Mapping[str, Cell]]  # by pattern of telemetry and policy
    irregular_delay: float  # the mean of each pattern
    cross: Mapping[str, Matrix]  # for the agent and for `corrected`
    learning: Mapping[float, Mapping[str, Cell]]  # by lag and episodes of training
    seeds: Mapping[float, Sequence[Cell]]  # the agent, trained from each of several seeds
    weights: Mapping[float, Mapping[str, float]]  # the agent's, by lag and feature
    mix_shares: Mapping[str, float]

    @property
    def lags(self) -> list[float]:
        return list(self.main)

    @property
    def policies(self) -> list[str]:
        return list(self.main[self.lags[0]])

    @property
    def shift(self) -> Shift:
        return self.main[self.lags[0]]["stale"].scenario.shift

    def gain(self, lag: float, policy: str, over: str) -> Estimate:
        return self.main[lag][policy].minus(self.main[lag][over])

    def percent_gain(self, lag: float, policy: str, over: str) -> Estimate:
        gain = self.gain(lag, policy, over)
        base = float(self.main[lag][over].headlines.mean()) or math.nan
        return Estimate(100 * gain.mean / base, 100 * gain.ci95 / base)

    def mismatch(self, policy: str, assumed: float, true: float) -> Estimate:
        return self.cross[policy][assumed][true].minus(self.cross[policy][true][true])

    def mean_mismatch(self, policy: str) -> Estimate:
        matrix = self.cross[policy]
        pairs = [(assumed, true) for assumed in self.lags for true in self.lags if assumed != true]
        differences = [matrix[assumed][true].headlines - matrix[true][true].headlines for assumed, true in pairs]
        return estimate(np.mean(differences, axis=0))

    def seed_gains(self, lag: float) -> list[float]:
        """Of the agent over `corrected`, for each training seed."""
        return [cell.minus(self.main[lag]["corrected"]).mean for cell in self.seeds[lag]]
