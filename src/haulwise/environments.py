"""What the three worlds' environments share."""

from typing import Any

import gymnasium

from haulwise.seeds import episode_seed


class SeededEnv(gymnasium.Env):
    """`reset(seed=s)` starts run 0 of `haulwise run --seed s`, and each later reset the next run."""

    _playing_seed: int | None = None
    _playing_run = 0

    def _next_run(self, seed: Any) -> tuple[int, int]:
        """The seed and number of the run for a `reset` to start."""
        super().reset(seed=seed)
        self._playing_run += 1
        if seed is not None or self._playing_seed is None:
            self._playing_seed, self._playing_run = episode_seed(seed, self.np_random), 0
        return self._playing_seed, self._playing_run
