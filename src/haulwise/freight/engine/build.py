"""From a scenario to the engine's arrays, and from those to the start of a run."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from haulwise.freight.demand import Demand, demand_of
from haulwise.freight.engine.advance import advance_among_airfields, advance_on_square, begin
from haulwise.freight.engine.state import (
    MAX_ABOARD,
    NOWHERE,
    STAY,
    ClosureEdge,
    LogEntry,
    Plane,
    Run,
    Shipment,
    Sky,
    Spot,
    Tally,
)
from haulwise.freight.orders import Order
from haulwise.freight.routes import Routes, no_routes, routes_of
from haulwise.freight.scenario import DAY, HOUR, FreightScenario
from haulwise.freight.splitting import count_parts, in_parts

MEAN_DISTANCE = 0.5214  # between two points of a unit square
MAX_POSTS = 64
MOST_BOOKINGS = 1000  # that a scheduler is shown
GRID = 15  # posts on the square are chosen from this many points each way


@dataclass(frozen=True)
class Setting:
    """What all the runs of a scenario share."""

    scenario: FreightScenario
    routes: Routes
    airfields: Any  # Table[Spot]
    planes: Any  # Table[Plane], as a run finds them
    posts: Any  # Table[Spot]
    trip: float
    demand: Demand | None

    def __deepcopy__(self, memo: dict[int, Any]) -> "Setting":
        """No run changes it, so the copies of an environment share it."""
        memo[id(self.routes)] = self.routes
        return self

    @property
    def most_waiting(self) -> int:
        return self.scenario.live if self.demand is None else 10**9

    @property
    def has_revenue(self) -> bool:
        return self.demand is not None and self.demand.has_revenue

    @property
    def advance(self) -> Any:
        return advance_on_square if self.demand is None else advance_among_airfields


def setting_of(scenario: FreightScenario) -> Setting:
    return _on_square(scenario) if scenario.on_square else _among_airfields(scenario)


def _planes(count: int, **columns: Any) -> Any:
    unlimited = dict.fromkeys(("due", "duty_ends", "flying_left"), math.inf)
    return Plane.table(count, number=np.arange(count), order=STAY, **unlimited, **columns)


def _on_square(scenario: FreightScenario) -> Setting:
    side, count = scenario.square.side, scenario.planes.count
    along_a_side = (np.arange(GRID) + 0.5) * side / GRID
    x, y = np.tile(along_a_side, GRID), np.repeat(along_a_side, GRID)
    grid = Spot.table(len(x), x=x, y=y, airfield=NOWHERE)
    posts = grid[_best_posts(np.hypot(x - x[:, None], y - y[:, None]), np.ones(len(x)), count)]
    trip = MEAN_DISTANCE * side / scenario.planes.speed + 0.5  # on average, half of the last step is lost
    return Setting(scenario, no_routes(), Spot.table(0), _planes(count, speed=scenario.planes.speed), posts, trip, None)


def _among_airfields(scenario: FreightScenario) -> Setting:
    routes, demand = routes_of(scenario), demand_of(scenario)
    x, y = scenario.places.drawn.T
    airfields = Spot.table(len(x), x=x, y=y, airfield=np.arange(len(x)))
    kinds = list(scenario.fleet.values())
    planes = _planes(len(kinds), kind=kinds, at=airfields[routes.base[kinds]])
    sends = np.array([each.sends for each in scenario.airfields.values()])
    if demand.history is not None and scenario.shipments.history == "fit":
        sends = np.bincount(demand.history.orders.origin, minlength=len(x)).astype(float)
    minutes = routes.minutes[kinds[0]]
    usable = np.isfinite(minutes) & (minutes > 0)
    trip = float(minutes[usable].mean()) if usable.any() else HOUR
    posts = airfields[_best_posts(routes.km, sends, len(kinds))]
    return Setting(scenario, routes, airfields, planes, posts, trip, demand)


def _best_posts(distances: np.ndarray, demand: np.ndarray, count: int) -> list[int]:
    """Each post in turn is the one that brings new shipments nearest to some post."""
    posts: list[int] = []
    nearest = np.full(len(demand), np.inf)
    for _ in range(min(count, MAX_POSTS, max(int(np.count_nonzero(demand)), 1))):
        posts.append(int(np.argmin(np.minimum(distances, nearest) @ demand)))
        nearest = np.minimum(nearest, distances[posts[-1]])
    return posts


def new_run(setting: Setting, log: int = 0) -> Run:
    """Room for one run at a time, with the first `log` events kept."""
    scenario, count = setting.scenario, len(setting.planes)
    square, rates = scenario.square, setting.demand and setting.demand.rates
    slots = scenario.live if scenario.on_square else 0
    sky = Sky(
        on_square=scenario.on_square,
        planes=Plane.table(count),
        manifests=np.zeros((count, MAX_ABOARD), int),
        shipments=Shipment.table(slots),
        waiting=np.zeros(slots, int),
        routes=setting.routes,
        airfields=setting.airfields,
        closed=np.zeros(len(setting.airfields), int),
        posts=setting.posts,
        trip=setting.trip,
        booked=Order.table(0),
    )
    return Run(
        sky=sky,
        end=square.steps if setting.demand is None else setting.demand.end,
        side=square.side,
        review=square.review or math.inf,
        streams=np.zeros(count + 1, int),
        orders=Order.table(0),
        bookings=np.zeros(0),
        closure_edges=ClosureEdge.table(0),
        breaks_every=rates.breaks_every if rates else math.inf,
        repair=rates.repair if rates else 0,
        sound_for=np.zeros(count),
        tally=Tally.table(1),
        waits=np.empty(count * (square.steps // 2 + 1) if scenario.on_square else 0),
        log=LogEntry.table(log),
    )


def start_run(run: Run, setting: Setting, seed: int, number: int) -> None:
    sky, demand = run.sky, setting.demand
    _bytes(sky.planes)[:] = _bytes(setting.planes)
    _bytes(run.tally)[:] = 0
    sky.now = sky.queue = run.logged = 0
    sky.dusk = math.inf
    if demand is not None:
        drawn = demand.orders(seed, number)
        run.orders = orders = in_parts(drawn, count_parts(drawn, setting.routes, list(setting.scenario.fleet.values())))
        notice = orders["notice"]
        run.bookings = np.sort((orders["ready"] - notice)[notice > 0])
        run.next_booking, run.longest_notice = 0, notice.max(initial=0)
        sky.booked, sky.bookings = Order.table(min(len(run.bookings), MOST_BOOKINGS)), 0
        sky.shipments, sky.waiting = Shipment.table(len(orders) + 1), np.zeros(len(orders), int)
        run.waits = np.empty(len(orders))
        closures = demand.closures(seed, number)
        times = np.concatenate([closures["start"], closures["end"]])
        change = np.repeat([1, -1], len(closures))
        edges = ClosureEdge.table(len(times), time=times, airfield=np.tile(closures["unit"], 2), change=change)
        run.closure_edges = edges[np.argsort(times, kind="stable")]
        run.next_edge = sky.closures = 0
        sky.closed[:] = 0
        sky.now = demand.start
        run.next_dawn = setting.routes.dawn - DAY if setting.scenario.duty else math.inf
    begin(run, seed, number)


def _bytes(table: Any) -> np.ndarray:
    """Copying records as bytes is many times quicker than field by field."""
    return np.frombuffer(table, np.uint8)
