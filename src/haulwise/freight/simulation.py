"""Runs of one scenario under one scheduler, whether built in, trained or the user's own."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from inspect import isclass, signature
from typing import Any

from haulwise.contract.policy import Policy
from haulwise.contract.world import Batch
from haulwise.errors import InputError, describe_failure
from haulwise.freight.engine.advance import play
from haulwise.freight.engine.build import Setting, new_run, start_run
from haulwise.freight.engine.state import Game, Run
from haulwise.freight.kpis import figures, outcome
from haulwise.freight.schedulers import new_scheduler
from haulwise.freight.view import View
from haulwise.policies.trained import TrainedPolicy
from haulwise.workers.threads import stop_if_abandoned


def is_compiled(policy: Policy) -> bool:
    return isinstance(policy.source, str | TrainedPolicy)


@dataclass(frozen=True)
class Simulation:
    setting: Setting
    policy: Policy

    def __post_init__(self) -> None:
        source = self.policy.source
        if is_compiled(self.policy):
            new_scheduler(self.setting, self.policy)
            return
        try:
            signature(source).bind(*[None] * (not isclass(source)), **self.policy.params)
        except TypeError as error:
            raise InputError(
                f"{self.policy.label} must be a function of the view and its parameters: {error}."
            ) from None

    def __call__(self, seed: int, runs: range) -> Batch:
        run = new_run(self.setting)
        finish, outcomes = self._player(run), []
        for number in runs:
            start_run(run, self.setting, seed, number)
            finish()
            outcomes.append(outcome(run))
        return Batch(figures(self.setting.scenario, outcomes))

    def logged(self, seed: int, events: int) -> Run:
        """Run 0, with its first events kept."""
        run = new_run(self.setting, events)
        start_run(run, self.setting, seed, 0)
        self._player(run)()
        return run

    def _player(self, run: Run) -> Callable[[], None]:
        if not is_compiled(self.policy):
            return lambda: self._play_in_python(run)
        schedule, memory = new_scheduler(self.setting, self.policy)
        game = Game(run=run, advance=self.setting.advance, schedule=schedule, memory=memory)
        return lambda: play(game)

    def _play_in_python(self, run: Run) -> None:
        # Every run gets its own instance or copy, so that runs share no state.
        source, params, advance = self.policy.source, copy.deepcopy(self.policy.params), self.setting.advance
        schedule: Any
        schedule, params = (
            (self._ask(run, source, **params), {}) if isclass(source) else (copy.deepcopy(source), params)
        )
        while True:
            stop_if_abandoned()
            if (view := View(run.sky, self.setting)).idle:
                view.give(self._ask(run, schedule, view, **params), self.policy.label)
            if not advance(run):
                return

    def _ask(self, run: Run, own: Callable[..., Any], /, *arguments: Any, **params: Any) -> Any:
        try:
            return own(*arguments, **params)
        except (Exception, SystemExit) as error:
            where = f"policy {self.policy.label}, at time {run.sky.now:g}"
            raise InputError(f"{where}: it raised {describe_failure(error)}") from error
