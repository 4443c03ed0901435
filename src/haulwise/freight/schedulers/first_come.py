"""The article's baseline: each empty plane takes the oldest shipment that nobody has, and keeps it."""

import math

from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.common import send
from haulwise.freight.engine.jobs import time_to_pickup
from haulwise.freight.engine.state import STAY, Scheduler, Sky
from haulwise.freight.schedulers.patience import weighed
from haulwise.kernel import Bundle, entry


class Nothing(Bundle):
    pass


@entry
def first_come(sky: Sky, memory: Nothing) -> None:
    for plane in sky.planes:
        if plane.idle and plane.order == STAY:
            for place in range(weighed(sky)):
                if not sky.shipments[sky.waiting[place]].wanted and time_to_pickup(sky, plane, place) < math.inf:
                    send(sky, plane, sky.waiting[place])
                    break


def prepare(setting: Setting, policy: Policy) -> Scheduler:
    policy.read_params(Keys)
    return Scheduler(first_come, Nothing())
