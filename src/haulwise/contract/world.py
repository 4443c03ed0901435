"""What everything above knows of a world."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from haulwise.contract.figures import Brief, Replay, Section
from haulwise.contract.policy import Policy
from haulwise.contract.results import Cell, Comparison, Group, Kpi, Recommendation
from haulwise.contract.schema import Scenario

if TYPE_CHECKING:
    import polars as pl

ONLY_LUCK = "This allows for luck alone. It takes the scenario's figures as right."


@dataclass(frozen=True)
class Batch:
    """What a range of runs gave. NaN marks a figure that a run does not define."""

    kpis: dict[str, np.ndarray]  # [run]; kept for every run
    profiles: dict[str, np.ndarray] = field(default_factory=dict)  # [run, ...]; only their means are kept, for charts
    notes: tuple[str, ...] = ()  # what the user should be told, such as a solver running out of time


# (seed, runs) -> Batch. A run depends on the seed and its own number alone. Threads call it at once,
# and a cluster pickles it, so it holds the scenario and policy and allocates its state when called.
Simulate = Callable[[int, range], Batch]


class World(ABC):
    """Each world's `world` module has one of these, as WORLD."""

    SCENARIO: type[Scenario]
    HEADLINE: str  # the KPI that ranks policies; more is better
    PAIRED: Sequence[str] = ()  # other KPIs of which paired differences are given
    EXPLAINED: Sequence[str] = ()  # settings of which its own findings say what they are worth
    RUN_NOUN = "run"
    POLICY_NOUN: str  # "dispatcher"
    POLICIES: Mapping[str, str]  # built-in name -> one line on what it does

    # For a world that is made for one experiment, such as haulage from mid-shift.
    identity = ""  # differs whenever its runs could
    options: Sequence[str] = ()  # that the command needs to make it again

    def headline(self, scenario: Any) -> str:
        """HEADLINE, unless this scenario calls for another."""
        return self.HEADLINE

    @abstractmethod
    def default_policies(self, scenario: Any) -> Sequence[str]: ...

    @abstractmethod
    def default_runs(self, scenario: Any, policies: Sequence[Policy]) -> int: ...

    @abstractmethod
    def batch_size(self, scenario: Any, policy: Policy) -> int:
        """How many runs make a task of about a tenth of a second; at least 1. It may not depend on the machine."""

    @abstractmethod
    def kpis(self, scenario: Any) -> Sequence[Kpi]:
        """Every KPI in a batch, the headline first."""

    @abstractmethod
    def prepare(self, scenario: Any, policy: Policy) -> Simulate:
        """Check the policy against the scenario, and do whatever all its runs share."""

    @abstractmethod
    def period(self, scenario: Any) -> str:
        """What one run covers: "a 12-hour shift"."""

    def run_noun(self, scenarios: Sequence[Any]) -> str:
        """What one run of any of these is called."""
        return self.RUN_NOUN

    def ceiling(self, scenario: Any) -> Simulate | None:
        """Gives, as its only KPI, a headline that no policy can beat on average."""
        return None

    def conclude(self, cell: Cell) -> Cell:
        """Add whatever can be told only from all its runs together."""
        return cell

    def recommend(self, comparison: Comparison) -> Recommendation | None:
        """The setting to choose from a sweep, if the world has a way to tell."""
        return None

    def answer(self, comparison: Comparison, verdict: str) -> str:
        """What is said of the policies: the `verdict` on the comparison's focus, unless that alone would mislead."""
        return verdict

    def contest(self, comparison: Comparison) -> tuple[Group, Cell]:
        """The group whose gain the answer gives, and the cell that the gain is over."""
        return comparison.focus, comparison.focus[0]

    def brief(self, comparison: Comparison, usual: Brief) -> Brief:
        """What opens the report: the `usual`, with what only this world knows."""
        return replace(usual, sureness=[*usual.sureness, ONLY_LUCK])

    @abstractmethod
    def findings(self, comparison: Comparison) -> Sequence[str]:
        """Sentences to follow the one that names the best policy."""

    @abstractmethod
    def sections(self, comparison: Comparison) -> Sequence[Section]:
        """The world's own part of the report."""

    @abstractmethod
    def events(self, scenario: Any, policy: Policy, seed: int) -> "pl.DataFrame":
        """The log of run 0."""


class AnimatedWorld(World):
    @abstractmethod
    def replay(self, scenario: Any, policy: Policy, seed: int) -> Replay:
        """Run 0, animated."""
