"""Steps that bring the weights of `as-operated` closer to what came of the mine's own dispatching.

Records show where a truck ended up, and not how it was steered on its way there. So each weight is set by its effect.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from haulwise.fms.fitting.figures import rounded


def match_shares(habits: dict[str, Any], real: Mapping[str, float], made: Mapping[str, float]) -> None:
    """`real` and `made` are each shovel's loads or tonnes, in the mine and in the twin."""
    floor = 0.002 * sum(real.values())
    scale = sum(real.values()) / max(sum(made.values()), 1e-9)
    for shovel, loads in real.items():
        step = 1.5 * np.log((loads + floor) / (made.get(shovel, 0) * scale + floor))
        habits["liking"][shovel] = round(habits["liking"][shovel] + float(np.clip(step, -1, 1)), 2)


def match_queue(habits: dict[str, Any], real: float, made: float) -> None:
    # Queues respond weakly to this weight: it takes about ten times as much to halve them.
    factor = float(np.clip(((made + 0.05) / (real + 0.05)) ** 3, 0.4, 2.5))
    habits["backlog"] = rounded(min(max(habits["backlog"], 0.005) * factor, 2), 3)


def match_empty_travel(habits: dict[str, Any], real: float, made: float) -> None:
    factor = float(np.clip((made / max(real, 0.1)) ** 8, 0.7, 1.4))
    if habits["travel"] > 0:
        habits["travel"] = rounded(min(habits["travel"] * factor, 0.6), 3)
