"""The weights of its score, and what they come to in one mine."""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from haulwise.contract.schema import Keys
from haulwise.haulage.build import Layout
from haulwise.haulage.dispatchers.predictive.charging.worth import Tradeoffs, Worth, worth_of_charge
from haulwise.haulage.dispatchers.predictive.lanes import Lanes
from haulwise.haulage.estimate.prices import Prices
from haulwise.haulage.estimate.trips import typical_cycle
from haulwise.haulage.model.mine_plan import SHOVEL_LINE
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.haulage.optimise.rehearsal import remembered_on_paper
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.plan.trip_costs import trip_costs
from haulwise.kernel import Bundle, Floats, Floats2, Floats3

AS_GIVEN = "wait", "push", "idle", "toll", "dump_wait", "dump_toll", "slow", "back", "ending", "memory"
CHARGING_WEIGHT = "bay_"  # how their names begin
LEAST_TOLL = 0.15  # of the usual
MOST_DETOUR = 0.3  # round trips, under a plan. Whole trucks must at times leave the best flows to hold its mix

# These spare it work, and are as large as they can be without costing tonnes. All are in round trips.
GLANCE = 0.3  # after which a shovel's queue is projected, however poor a choice it seems
DUMP_GLANCE = 0.1  # and a busy dump's
PROMISE = 0.006  # by which each further shovel's guess must beat the best score, for its queue to be projected
REVIEW = 0.2  # for which the costs of later legs hold
REVIEW_OF_BLENDS = 0.1  # where every load changes a crusher's blend
REVIEW_OF_CHARGING = 0.04  # where trucks choose when to charge
REVIEW_OF_FIXED_HAULS = 0.75  # where the dispatcher has no choice of dump


class Params(Keys):
    """Each weight is against a minute of driving. benchmarks/tune_predictive.py finds them."""

    wait: float = Field(default=2.12, ge=0, le=100)  # in a shovel's queue
    push: float = Field(default=0.68, ge=0, le=100)  # that trucks behind would wait longer
    idle: float = Field(default=0.21, ge=0, le=100)  # that the shovel would stand empty just before
    toll: float = Field(default=4.65, ge=0, le=100)  # of a shovel's usual queue
    dump_wait: float = Field(default=1.27, ge=0, le=100)
    dump_toll: float = Field(default=3.79, ge=0, le=100)
    slow: float = Field(default=0.27, ge=0, le=100)  # under a slower shovel than the site's best
    back: float = Field(default=0.44, ge=0, le=1)  # of the round after this one
    ending: float = Field(default=0.45, ge=0, le=100)  # round trips lost by a load that the shift would end before
    blur: float = Field(default=0.27, ge=0, le=100)  # how unsure an arrival is, by the root of the minutes unseen
    memory: float = Field(default=2.62, gt=0, le=100)  # round trips over which a usual queue is averaged
    detour: float = Field(default=5.81, ge=0, le=100)  # by which a trip is dearer than those that the best flows use
    haste: float = Field(default=2.87, ge=0, le=100)  # that large trucks are spared, where a dump is the bottleneck
    lane: float = Field(default=5.0, ge=0, le=100)  # of the usual wait for single lanes on the way
    convoy: float = Field(default=1.5, ge=0, le=100)  # of choked single lanes, shared with the load ahead
    follow: float = Field(default=3.0, ge=0, le=100)  # times that, for an empty truck
    # "threshold" leaves charging to the plain rule, and "trusting" to that rule on the last report as it is.
    charging: Literal["predictive", "threshold", "trusting"] = "predictive"
    # `charging.worth.Tradeoffs` says what these are, and benchmarks/tune_charging.py finds them.
    bay_price: float = Field(default=1.5, ge=0, le=100)
    bay_price_now: float = Field(default=0.87, ge=0, le=100)
    bay_taken: float = Field(default=0.62, ge=0, le=100)
    bay_delay: float = Field(default=1.48, ge=0, le=100)
    bay_short_hauls: float = Field(default=1.07, ge=0, le=100)
    bay_push: float = Field(default=0.28, ge=0, le=100)
    bay_in_breaks: float = Field(default=0.82, ge=0, le=100)
    bay_queue: float = Field(default=3.56, ge=0, le=100)


class Weights(Bundle, forward=True):
    wait: float
    push: float
    idle: float
    toll: float
    dump_wait: float
    dump_toll: float
    slow: float
    back: float
    ending: float
    blur: float
    memory: float
    follow: float
    review: float  # this and the next three are REVIEW, GLANCE, DUMP_GLANCE and PROMISE, in minutes
    glance: float
    dump_glance: float
    promise: float
    worth: Worth
    price_scale: Floats  # [fleet]: what the plan's prices are multiplied by
    detours: Floats3  # [travel class, from, to]: what the mine's best flows hold against the trip
    convoys: Floats2  # [fleet, from]: what a load saves by following another truck through its single lanes
    cycle: float  # minutes of a typical round trip
    burden: Floats2  # [fleet, station]: its time for each tonne, against the whole fleet's
    quickest: Floats2  # [fleet, shovel]: the shortest service on its site


def weights_for(scenario: PlannedScenario, params: Params, prices: Prices | None, lanes: Lanes) -> Weights:
    mine = scenario.layout.mine
    cycle, usable = typical_cycle(mine), np.isfinite(mine.service)
    per_tonne, trucks = np.where(usable, mine.service, 0) / mine.fleets.payload[:, None], mine.fleets.count + 1e-9
    burden = per_tonne * (trucks @ usable) / np.maximum(trucks @ per_tonne, 1e-12)
    sites = np.where(mine.stations.first_peer == NOBODY, np.arange(len(mine.stations)), mine.stations.first_peer)
    quickest = np.stack([mine.service[:, sites == site].min(axis=1) for site in sites], axis=1)
    blur = params.blur * math.sqrt((1 + _arrival_scatter(scenario.layout)) / 2)
    trips = trip_costs(scenario)
    if prices:  # a shovel's price does its toll's work with less noise, unless trucks are so many that queues are long
        burden[:, prices.plan.lines[prices.plan.kinds == SHOVEL_LINE]] *= max(LEAST_TOLL, trips.surplus)
    tradeoffs = Tradeoffs(*(getattr(params, CHARGING_WEIGHT + name) for name in Tradeoffs._fields))
    return Weights(
        **params.model_dump(include=set(AS_GIVEN)),
        worth=_worth(scenario, tradeoffs) if len(mine.gauges) else worth_of_charge(mine, tradeoffs),
        blur=blur,
        follow=params.follow if lanes.choked.any() else 0.0,
        review=_review(mine) * cycle,
        glance=0.0 if len(mine.gauges) else GLANCE * cycle,  # whether to charge turns on the usual queues
        dump_glance=0.0 if len(mine.gauges) else DUMP_GLANCE * cycle,
        promise=PROMISE * cycle,
        detours=np.minimum(params.detour * trips.detour, MOST_DETOUR * cycle if prices else np.inf)
        + params.haste * trips.haste
        + params.lane * lanes.waits,
        convoys=params.convoy * lanes.choked,
        cycle=cycle,
        price_scale=(mine.fleets.payload / np.average(mine.fleets.payload, weights=mine.fleets.count)) ** trips.surplus,
        burden=burden,
        quickest=np.where(usable, quickest, np.inf),
    )


def _review(mine: PaperMine) -> float:
    if len(mine.gauges):
        return REVIEW_OF_CHARGING
    if mine.stations.blend_window.any():
        return REVIEW_OF_BLENDS
    return REVIEW_OF_FIXED_HAULS if mine.keep_dump_shares or mine.dump_count == 1 else REVIEW


@remembered_on_paper
def _worth(scenario: PlannedScenario, tradeoffs: Tradeoffs) -> Worth:
    return worth_of_charge(scenario.layout.mine, tradeoffs)


def _arrival_scatter(layout: Layout) -> float:
    """The variance of a trip to a shovel, in square minutes for each minute of driving."""
    truth, mine = layout.truth, layout.mine
    trip = max(typical_cycle(mine) / 3, 0.1)
    squares = (truth.distributions.strata.astype(float) ** 2).mean(axis=1)  # of each distribution, whose mean is 1
    pace = np.median(squares[truth.segments.distribution]) - 1
    chance, delays = truth.fleets.enroute_chance, np.asarray(truth.fleets)["enroute"]
    on_the_way = chance * delays["mean"] ** 2 * (squares[delays["distribution"]] - chance)
    return float(max(pace, 0) * trip + np.average(on_the_way, weights=mine.fleets.count) / trip)
