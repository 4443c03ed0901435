"""What one fleet does in one period."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.engine.play import Runs
from haulwise.haulage.optimise.road_limits import A_LANE
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.planning.calendar import trucks_rostered
from haulwise.haulage.planning.steering import Steering, delivered
from haulwise.haulage.results.costs import cost_parts
from haulwise.haulage.results.energy import co2_kg
from haulwise.haulage.results.ledger import Ledger

NOISE = 4.0  # standard errors by which a source or destination may seem short, from the runs and the steering together
SLIP = 0.003  # of all tonnes, likewise
ON_DUTY = [slot for slot in range(slots.COUNT) if slot != slots.OFF]
BY_THE_HOUR = ("running", "labour", "ownership")  # costs that do not fall when the schedule is met early


@dataclass(frozen=True)
class Trial:
    """Amounts are for each hour of the period."""

    counts: np.ndarray  # [fleet]
    attained: float  # the share of the period's tonnes moved, or that of the source or destination which falls shortest
    unmoved: float  # as a share. Too much of one thing does not make up for too little of another
    spread: float  # of the tonnes of one run, as a share of them
    run_hours: float
    runs: int
    tonnes: float
    loads: float
    truck_hours: np.ndarray  # [fleet, slot]
    trucks_rostered: float  # the share of the time, on average
    stations_rostered: dict[str, float]  # likewise, of each shovel, dump and depot
    loader_hours: dict[str, float]  # with a truck to load
    shovels_moved: np.ndarray  # [shovel]: as a share of its tonnes
    shovels_idle: np.ndarray  # [shovel]: the share of its working time with no truck
    queues: dict[str, float]  # truck hours, by station
    busiest_road: str | None  # the single lane at which trucks wait longest
    fuel: float
    electricity: float
    co2: float  # t
    fixed_cost: float | None
    variable_cost: float

    @property
    def waiting(self) -> float:
        """Hours in any queue, for each hour of work."""
        hours = self.truck_hours.sum(axis=0)
        queuing = hours[list(slots.QUEUES)].sum()
        return float((queuing + hours[slots.QUEUING_AT_DEPOT]) / max(hours[list(slots.CYCLE)].sum() - queuing, 1e-9))


def try_fleet(scenario: PlannedScenario, steering: Steering, seed: int, runs: int) -> Trial:
    mine, rates = scenario.layout.mine, steering.rates
    played = list(steering.play(scenario, seed, range(runs)))
    ledgers = [Ledger(scenario, each) for each in played]
    hours = mine.counted_minutes / 60

    def hourly(figure: Callable[[Ledger], np.ndarray]) -> np.ndarray:
        return np.concatenate([figure(ledger) for ledger in ledgers]).mean(axis=0) / hours

    def cost(fixed: bool) -> float:
        chosen = [part for name, part in parts.items() if (name in BY_THE_HOUR) == fixed]
        return float(hourly(lambda x: sum((part(x) for part in chosen), np.zeros(len(x.loads)))))

    whole = _whole_loads(scenario, hourly)
    digs, dumps = (whole * each for each in delivered(scenario, played))
    moved, lines = digs.sum(axis=1).mean() / rates.sum(), [(digs, rates.sum(axis=1)), (dumps, rates.sum(axis=0))]
    attained, unmoved = moved, max(1 - moved, 0.0)
    for tonnes, due in lines:
        reach = tonnes.mean(axis=0) + NOISE * tonnes.std(axis=0) / np.sqrt(runs) + SLIP * rates.sum()
        attained = min(attained, (reach[due > 0] / due[due > 0]).min())
        if (reach < due * min(moved, 1)).any():
            unmoved = max(unmoved, (due - tonnes.mean(axis=0)).clip(0).sum() / rates.sum())
    parts = cost_parts(scenario)
    loading = hourly(lambda x: x.shovels.minutes[:, :, slots.BUSY]) / 60
    idle = hourly(lambda x: x.shovels.minutes[:, :, slots.IDLE]) / 60
    stations_rostered = scenario.layout.rostered[len(mine.trucks) :] / mine.counted_minutes
    return Trial(
        counts=np.array(mine.fleets.count),
        attained=float(attained),
        unmoved=float(unmoved),
        spread=float(digs.sum(axis=1).std(ddof=1) / max(moved * rates.sum(), 1e-9)),
        run_hours=hours,
        runs=runs,
        tonnes=float(whole * hourly(lambda x: x.tonnes)),
        loads=float(whole * hourly(lambda x: x.loads)),
        truck_hours=hourly(lambda x: x.fleets.minutes) / 60,
        trucks_rostered=trucks_rostered(scenario),
        stations_rostered=dict(zip(mine.station_names, stations_rostered.tolist(), strict=True)),
        loader_hours=dict(zip(mine.shovel_names, loading.tolist(), strict=True)),
        shovels_moved=steering.by_shovel(digs.mean(axis=0)) / steering.by_shovel(rates.sum(axis=1)),
        shovels_idle=idle / (idle + loading).clip(1e-9),
        queues=dict(zip(mine.station_names, (hourly(lambda x: x.stations.queue) / 60).tolist(), strict=True)),
        busiest_road=_busiest_road(scenario, played),
        fuel=float(hourly(lambda x: x.fuel)),
        electricity=float(hourly(lambda x: x.electricity_used)),
        co2=float(hourly(lambda x: co2_kg(scenario, x))) / 1000,
        fixed_cost=cost(fixed=True) if parts else None,
        variable_cost=cost(fixed=False),
    )


def _busiest_road(scenario: PlannedScenario, played: list[Runs]) -> str | None:
    waits = np.sum([runs.lanes.wait for runs in played], axis=0)[: len(scenario.layout.links)]
    if not (scenario.roads.is_network and waits.any()):
        return None
    start, end = (scenario.layout.mine.place_names[place] for place in scenario.layout.links[waits.argmax()])
    return f"{A_LANE} between {start} and {end}"


def _whole_loads(scenario: PlannedScenario, hourly: Callable[[Callable[[Ledger], np.ndarray]], np.ndarray]) -> float:
    """The factor on the loads counted that allows for those part done as the count began and ended."""
    if not scenario.shift.warm_up:
        return 1.0
    in_cycles = hourly(lambda x: x.minutes(*slots.CYCLE))
    on_duty = hourly(lambda x: x.minutes(*ON_DUTY))
    in_whole_cycles = in_cycles + hourly(lambda x: x.tallies.cycle_wall) - on_duty
    # It can be no more than one load for each truck.
    most = len(scenario.layout.mine.trucks) / max(float(hourly(lambda x: x.loads * x.hours)), 1e-9)
    return float(np.clip(in_cycles / max(in_whole_cycles, 1e-9), 1 / (1 + most), 1 + most))
