"""The guard against starving. Every built-in scheduler puts a shipment first once it has waited too long."""

from pydantic import Field

from haulwise.contract.schema import Keys
from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.state import Sky
from haulwise.freight.scenario import DAY, HOUR
from haulwise.kernel import kernel

# Only the oldest shipments of a longer queue are weighed.
MOST_WEIGHED = 1000


class Patience(Keys):
    patience: float | None = Field(default=None, gt=0)  # steps, or hours among airfields

    def in_setting(self, setting: Setting) -> float:
        """On the square, the default grows with the queue, which makes every wait longer under any scheduler."""
        scenario = setting.scenario
        if scenario.on_square:
            return self.patience or 6 * setting.trip * max(1, scenario.live / scenario.planes.count)
        return HOUR * self.patience if self.patience else DAY


@kernel
def overdue(sky: Sky, place: int, patience: float) -> float:
    """How long `sky.waiting[place]` has waited beyond the patience, or 0."""
    return max(sky.now - sky.shipments[sky.waiting[place]].appeared - patience, 0.0)


@kernel
def weighed(sky: Sky) -> int:
    return min(sky.queue, MOST_WEIGHED)
