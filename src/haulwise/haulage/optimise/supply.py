"""The trucks, shovels and dumps that a mine has over a whole run. Every estimate errs on the high side."""

import math

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.build.distributions import strata
from haulwise.haulage.estimate.trips import typical_cycle
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.model.spells import spans_of, spells_between, stops_from, working_spells
from haulwise.haulage.optimise.rehearsal import remembered_on_paper
from haulwise.haulage.optimise.ways import Dig, Supply
from haulwise.haulage.scenario.fleets import Fleet
from haulwise.haulage.scenario.quantities import Recurring

MOMENTS = 48  # at which availability is worked out, in each spell of work


@remembered_on_paper
def supply_over_run(scenario: BuiltScenario) -> Supply:
    """It leaves out scripted outages, closures and bad weather."""
    mine, drift = scenario.layout.mine, scenario.drift
    travel_classes = mine.travel_class_count
    travel = mine.travel[:travel_classes] * mine.stretch * mine.epochs.slowdown.min() * quickening(drift.travel)
    service = mine.service.copy()
    service[:, mine.shovels] *= quickening(drift.loading)
    service[:, mine.dumps] *= quickening(drift.dumping)
    longest = 2 * travel[np.isfinite(travel)].max()
    # A station finishes the truck that it is serving, and so works on into a stop.
    overruns = np.where(np.isfinite(mine.service), mine.service, 0).max(axis=0) * (1 + scenario.cv**2)
    open_for = [
        _open_share(mine, first, overrun) for first, overrun in zip(mine.stations.first_stop, overruns, strict=True)
    ]
    # A blockage does not stop the trucks that are already in a bay, so it only sends loads elsewhere.
    steady = mine.stations.availability * [_open_share(mine, first, 0.0) for first in mine.stations.first_stop]
    return Supply(
        digs=[dig for shovel in mine.shovels for dig in _digs(scenario, shovel, overruns[shovel])],
        open=np.array(open_for),
        steady=steady,
        trucks=_trucks_at_work(scenario, longest),
        travel=travel,
        service=service,
        delays=(mine.fleets.between_loads + mine.fleets.enroute_delay) * quickening(drift.delays),
    )


def quickening(cv: float) -> float:
    """Quick shifts gain more than slow ones lose, so times that drift act like steady ones this much shorter."""
    return 1 / (1 + cv * cv)


def _digs(scenario: BuiltScenario, shovel: int, overrun: float) -> list[Dig]:
    mine, failures = scenario.layout.mine, list(scenario.shovels.values())[shovel].breakdown
    figures, digs, start = mine.stations[shovel], [], mine.warm_up
    spells = working_spells(mine, figures.first_stop, overrun)
    for posting in mine.postings[figures.first_posting :]:
        if (end := min(posting.end, mine.horizon)) > start:
            there = spells.clip(start, end)
            minutes = _minutes_up(scenario, failures, overrun, there, np.zeros(len(there)))
            digs.append(Dig(shovel, posting.face, minutes / mine.counted_minutes))
            start = end
        if posting.end == math.inf:
            break
    return digs


def _trucks_at_work(scenario: BuiltScenario, longest: float) -> np.ndarray:
    """[fleet]. `longest` is the minutes of driving in the longest round."""
    mine, fleets = scenario.layout.mine, list(scenario.fleets.values())
    calendars, counts = np.unique(np.asarray(mine.trucks)[["fleet", "first_halt", "first_absence"]], return_counts=True)
    at_work, cycle = np.zeros(len(fleets)), typical_cycle(mine) + mine.fleets.enroute_delay.max()
    for (fleet, halt, absence), count in zip(calendars.tolist(), counts, strict=True):
        halts, absences = stops_from(mine, halt), stops_from(mine, absence)
        off_ends, minutes = absences["end"][absences["slot"] == slots.OFF], []
        for stopped in _sure_to_be_lost(scenario, halts, absences, cycle):
            spells = spells_between(mine, stopped)
            # A truck is mended while off duty, so it was last sound when it came back from that.
            sound = np.append(0.0, off_ends)[np.searchsorted(off_ends, spells[:, 0], "right")]
            minutes.append(_minutes_up(scenario, fleets[fleet].breakdown, longest / 2, spells, sound))
        refuelling = _refuelling(scenario, fleets[fleet], longest, np.concatenate([absences, halts]))
        at_work[fleet] += count * min(minutes) * (1 - refuelling) / mine.counted_minutes
    return at_work


def _sure_to_be_lost(
    scenario: BuiltScenario, halts: np.ndarray, absences: np.ndarray, cycle: float
) -> tuple[np.ndarray, np.ndarray]:
    """Two sets of spans, either of which a truck loses whole: with all its breaks, or with all its halts.

    A truck finishes its round before it leaves. So it works on into time off duty, and a break that is put off may fall
    in a halt or after the end.
    """
    shift, is_off = scenario.shift, absences["slot"] == slots.OFF
    off, breaks = spans_of(absences[is_off], cycle), spans_of(absences[~is_off], 0.0)
    shift_ends = (breaks[:, 0] // shift.length + 1) * shift.length
    cut_at = np.where(absences["slot"][~is_off] == slots.UNRECORDED, shift_ends, shift.horizon)
    breaks[:, 1] = np.minimum(breaks[:, 1], np.maximum(cut_at - cycle, breaks[:, 0]))
    clear = _clashes(halts, breaks[:, 0], breaks[:, 1] + cycle) == 0
    return np.concatenate([off, breaks]), np.concatenate([off, breaks[clear], spans_of(halts, 0.0)])


def _clashes(stops: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """How many of the stops overlap each of these spans."""
    return np.searchsorted(np.sort(stops["start"]), ends) - np.searchsorted(np.sort(stops["end"]), starts, "right")


def _refuelling(scenario: BuiltScenario, fleet: Fleet, cycle: float, stops: np.ndarray) -> float:
    """The share of the counted time, from the refuels that are sure to fall in it and in no planned stop."""
    shift, refuel = scenario.shift, fleet.refuel
    if not refuel:
        return 0.0
    starts = shift.length * np.arange(shift.count) + refuel.between.start
    ends = starts - refuel.between.start + refuel.between.end + cycle + refuel.lasts.mean
    within_its_shift = ends <= shift.length * np.arange(1, shift.count + 1)
    sure = (starts >= shift.warm_up) & within_its_shift & (_clashes(stops, starts, ends) == 0)
    return sure.sum() * refuel.lasts.mean / shift.counted_minutes


def _open_share(mine: PaperMine, first_stop: int, overrun: float) -> float:
    return float(np.diff(working_spells(mine, first_stop, overrun)).sum()) / mine.counted_minutes


def repair_times(scenario: BuiltScenario, failures: Recurring) -> np.ndarray:
    """[drift, stratum]: equally likely minutes, in rising order."""
    lasts = failures.lasts
    drift = strata("lognormal", scenario.drift.repairs).reshape(8, -1).mean(axis=1)
    return np.outer(drift, lasts.mean * strata(lasts.shape, lasts.spread(scenario.cv)))


def _minutes_up(
    scenario: BuiltScenario, failures: Recurring | None, grace: float, spells: np.ndarray, sound: np.ndarray
) -> float:
    """Expected, in these spells. The unit was last known `sound` at a time before each, and fails `grace` late."""
    lengths = np.diff(spells)[:, 0]
    if failures is None:
        return float(lengths.sum())
    age = spells[:, :1] + lengths[:, None] * (np.arange(MOMENTS) + 0.5) / MOMENTS - sound[:, None]
    age = (age - grace).clip(min=0)
    up = np.zeros(age.shape)
    by_drift = repair_times(scenario, failures)
    for repairs in by_drift:
        # Only the part of a repair that fits into the unit's age can have been lost by then.
        shorter = np.searchsorted(repairs, age)
        lost = (np.append(0, np.cumsum(repairs))[shorter] + age * (len(repairs) - shorter)) / len(repairs)
        up += 1 / (1 + lost / (failures.every + grace)) / len(by_drift)
    return float(up.mean(axis=1) @ lengths)
