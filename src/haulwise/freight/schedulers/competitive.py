"""The article's method: each pilot chooses for itself, by one shared network that predicts its time to a pickup.

As in the article, a pilot can only name a shipment or stay put. Flying toward a shipment that a rival will get
first is its one way to reposition.
"""

import math

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.freight.engine.build import Setting
from haulwise.freight.engine.common import send
from haulwise.freight.engine.state import STAY, Plane, Scheduler, Sky
from haulwise.freight.schedulers.nearest import serve_overdue
from haulwise.freight.schedulers.options import FEATURES, Options, new_options, survey
from haulwise.freight.schedulers.patience import Patience, overdue
from haulwise.freight.schedulers.weights import weights_of
from haulwise.kernel import Bundle, Floats, Floats2, Ints, entry, kernel
from haulwise.kernel.network import Network, evaluate, network_from
from haulwise.kernel.streams import uniform

ROUNDS = 3
# A row of the diary is the chosen option's features, then these.
WHEN, PILOT, BEST_VALUE, EXPLORED = range(len(FEATURES), len(FEATURES) + 4)


class Pilots(Bundle):
    patience: float
    network: Network
    options: Options
    exploring: float  # the share of choices made at random, in training
    stream: Ints
    random_picks: Floats  # [plane]: from 0 to 1, which option it explores this time; negative if it takes the best
    diary: Floats2  # [choice], in training
    written: int
    summoned: Ints  # [plane]: the overdue shipment that it must take, or STAY


def new_pilots(setting: Setting, patience: float, network: Network, diary: int = 0) -> Pilots:
    return Pilots(
        patience=patience,
        network=network,
        options=new_options(),
        stream=[0],
        random_picks=np.zeros(len(setting.planes)),
        diary=np.zeros((diary, EXPLORED + 1)),
        summoned=np.zeros(len(setting.planes), int),
    )


@entry
def competitive(sky: Sky, pilots: Pilots) -> None:
    """Pilots answer one another's choices in turn, until none would change: the article's Nash equilibrium."""
    _summon(sky, pilots)
    start, idle = pilots.written, 0
    for plane in sky.planes:
        if _may_choose(plane, pilots):
            idle += 1
        explores = pilots.exploring > 0 and uniform(pilots.stream, 0) < pilots.exploring
        pilots.random_picks[plane.number] = uniform(pilots.stream, 0) if explores else -1
    unchanged = 0  # how many pilots in a row have kept their choice, counting the last who changed
    turns = 0
    while unchanged < idle and turns < ROUNDS * idle:
        row = start
        for plane in sky.planes:
            if _may_choose(plane, pilots) and unchanged < idle:
                before = plane.order
                _choose(sky, plane, pilots, row)
                unchanged = unchanged + 1 if plane.order == before else 1
                row += 1
                turns += 1
    pilots.written = min(start + idle, len(pilots.diary))
    _break_deadlock(sky)


@kernel
def _may_choose(plane: Plane, pilots: Pilots) -> bool:
    return plane.idle and pilots.summoned[plane.number] == STAY


@kernel
def _choose(sky: Sky, plane: Plane, pilots: Pilots, row: int) -> None:
    options, network = pilots.options, pilots.network
    if not sky.on_square:
        send(sky, plane, STAY)  # so that its own claim is open to it
    survey(sky, plane, options)
    best, least = 0, math.inf
    for option in range(options.count):
        for feature in range(len(FEATURES)):
            network.values[0, feature] = options.features[option, feature]
        value = evaluate(network)
        if value < least:
            best, least = option, value
    random_pick = pilots.random_picks[plane.number]
    choice = best if random_pick < 0 else int(random_pick * options.count)
    send(sky, plane, sky.waiting[options.places[choice]] if choice else STAY)
    if row < len(pilots.diary):
        record = pilots.diary[row]
        for feature in range(len(FEATURES)):
            record[feature] = options.features[choice, feature]
        record[WHEN], record[PILOT] = sky.now, plane.number
        record[BEST_VALUE] = least
        record[EXPLORED] = choice != best


@kernel
def _summon(sky: Sky, pilots: Pilots) -> None:
    """Left to themselves, pilots would never fetch a remote shipment while nearer ones keep coming."""
    needed = sky.queue > 0 and overdue(sky, 0, pilots.patience) > 0
    if needed:
        for plane in sky.planes:
            send(sky, plane, STAY)
        serve_overdue(sky, pilots.patience)
    for plane in sky.planes:
        pilots.summoned[plane.number] = plane.order if needed else STAY


@kernel
def _break_deadlock(sky: Sky) -> None:
    """If every pilot stays put, nothing more would happen. All shipments are then treated as overdue."""
    for plane in sky.planes:
        if plane.order != STAY or not (plane.idle or plane.held):
            return
    serve_overdue(sky, -1.0)


def prepare(setting: Setting, policy: Policy) -> Scheduler:
    patience = policy.read_params(Patience).in_setting(setting)
    network = network_from(weights_of(policy), len(FEATURES), 1, origin=policy.label)
    return Scheduler(competitive, new_pilots(setting, patience, network))
