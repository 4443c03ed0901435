"""`haulwise/Freight-v0`: the agent gives orders to the idle planes, one at a time."""

import copy
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from haulwise.environments import SeededEnv
from haulwise.freight.engine.build import new_run, setting_of, start_run
from haulwise.freight.engine.common import move, send
from haulwise.freight.engine.state import STAY, Run, Sky
from haulwise.freight.kpis import figures, outcome
from haulwise.freight.scenario import FreightScenario
from haulwise.freight.schedulers.options import CHOICES, FEATURES, Options, new_options, survey
from haulwise.freight.view import View
from haulwise.kernel import Floats2, entry
from haulwise.scenarios.documents import Source, load_scenario

REPOSITION = CHOICES + 1


class FreightEnv(SeededEnv):
    """Action 0 stays put, 1 to 6 fetch one of the plane's nearest shipments, and 7 flies to the best post.

    The observation has a row for each action but the last: 1 if it is open, then the features that
    `competitive` sees. An action that is not open stays put. The reward is the number of deliveries.
    """

    def __init__(
        self, scenario: Source = "outback", settings: Mapping[str, Any] | None = None, render_mode: None = None
    ) -> None:
        self._setting = setting_of(load_scenario(FreightScenario, scenario, settings))
        self._run, self._options = new_run(self._setting), new_options()
        self._table = np.zeros((CHOICES + 1, len(FEATURES) + 1))
        self._delivered = _deliveries(self._run)
        self._plane = 0
        self._over = True
        self.action_space = gymnasium.spaces.Discrete(REPOSITION + 1)
        self.observation_space = gymnasium.spaces.Box(-1, 3, (self._table.size,), np.float32)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy counts the deliveries of its own run."""
        vars(self).update(state)
        self._delivered = _deliveries(self._run)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        start_run(self._run, self._setting, *self._next_run(seed))
        self._plane, self._over = -1, False
        return self._next_question(0), {"plane": self._plane}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if not 0 <= int(action) <= REPOSITION:
            raise ValueError(f"An action is from 0 to {REPOSITION}, not {action}.")
        before = self._delivered[0]
        observation = self._next_question(int(action))
        info: dict[str, Any] = {"plane": self._plane}
        if self._over:
            kpis = figures(self._setting, [outcome(self._run)])
            info["kpis"] = {name: float(values[0]) for name, values in kpis.items()}
        # The world would go on, so its end is a truncation.
        return observation, float(self._delivered[0] - before), False, self._over, info

    def action_masks(self) -> np.ndarray:
        return np.append(self._table[:, 0] > 0, True)

    def view(self) -> View:
        """All that a scheduler may know, for building observations of your own."""
        # Of a copy, so that it stays true after the next step.
        return View(copy.deepcopy(self._run.sky, {id(self._setting.routes): self._setting.routes}), self._setting)

    def _next_question(self, action: int) -> np.ndarray:
        while not self._over:
            self._plane = _answer(self._run.sky, self._options, self._plane, action, self._table)
            if self._plane >= 0:
                break
            self._over = not self._setting.advance(self._run)
        return self._table.astype(np.float32).ravel()


def _deliveries(run: Run) -> np.ndarray:
    """A view, which is far quicker to read than the record."""
    return np.asarray(run.tally)["deliveries"]


@entry
def _answer(sky: Sky, options: Options, asked: int, action: int, table: Floats2) -> int:
    """Give the asked plane its order, then describe the next idle plane's options. -1 if there is none."""
    if asked >= 0 and action == REPOSITION:
        move(sky, sky.planes[asked], sky.posts[0])
    elif asked >= 0 and 0 < action < options.count:
        send(sky, sky.planes[asked], sky.waiting[options.places[action]])
    elif asked >= 0:
        send(sky, sky.planes[asked], STAY)
    for number in range(asked + 1, len(sky.planes)):
        if sky.planes[number].idle:
            survey(sky, sky.planes[number], options)
            for option in range(len(table)):
                table[option, 0] = option < options.count
                for feature in range(len(FEATURES)):
                    table[option, feature + 1] = options.features[option, feature] if option < options.count else 0
            return number
    return -1
