"""Runs of one scenario under one scheduler, whether built in, trained or the user's own."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from haulwise.contract.policy import Policy
from haulwise.contract.world import Batch
from haulwise.freight.engine.advance import play
from haulwise.freight.engine.build import Setting, new_run, start_run
from haulwise.freight.engine.state import Game, Run, Scheduler
from haulwise.freight.kpis import figures, outcome
from haulwise.freight.schedulers import SCHEDULERS
from haulwise.freight.view import View
from haulwise.policies.catalogue import is_built_in
from haulwise.policies.own_code.calling import Form, blaming, check_function
from haulwise.workers.threads import stop_if_abandoned

FUNCTION = Form(("view",), "returns orders by plane")
CLASS = Form((), "makes a scheduler")


@dataclass(frozen=True)
class Simulation:
    setting: Setting
    policy: Policy

    def __post_init__(self) -> None:
        """A policy that cannot work is refused now, before any run."""
        if is_built_in(self.policy):
            self._new_scheduler()
        else:
            check_function(self.policy, [CLASS if isinstance(self.policy.source, type) else FUNCTION])

    def __call__(self, seed: int, runs: range) -> Batch:
        run = new_run(self.setting)
        play_to_the_end = self._player(run)
        outcomes = []
        for number in runs:
            start_run(run, self.setting, seed, number)
            play_to_the_end()
            outcomes.append(outcome(run))
        return Batch(figures(self.setting, outcomes))

    def logged(self, seed: int, events: int) -> Run:
        """Run 0, with its first events kept."""
        run = new_run(self.setting, events)
        start_run(run, self.setting, seed, 0)
        self._player(run)()
        return run

    def _new_scheduler(self) -> Scheduler:
        return SCHEDULERS.maker_of(self.policy)(self.setting, self.policy)

    def _player(self, run: Run) -> Callable[[], None]:
        if not is_built_in(self.policy):
            return lambda: self._play_in_python(run)
        schedule, memory = self._new_scheduler()
        game = Game(run=run, advance=self.setting.advance, schedule=schedule, memory=memory)
        return lambda: play(game)

    def _play_in_python(self, run: Run) -> None:
        def when() -> str:
            return f"at time {run.sky.now:g}"

        with blaming(self.policy.label, when):
            schedule = _own_copy(self.policy)
        while True:
            stop_if_abandoned()
            view = View(run.sky, self.setting)
            if view.idle:
                with blaming(self.policy.label, when):
                    orders = schedule(view)
                view.give(orders, self.policy.label)
            if not self.setting.advance(run):
                return


def _own_copy(policy: Policy) -> Callable[[View], Any]:
    """A user's scheduler for one run, so that runs share no state."""
    params = copy.deepcopy(policy.params)
    if isinstance(policy.source, type):
        return policy.source(**params)
    return partial(copy.deepcopy(policy.source), **params)
