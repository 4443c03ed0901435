"""Each unit's planned stops and scripted outages, as sorted rows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.build.units import Units
from haulwise.haulage.model.paper_mine import Stop
from haulwise.haulage.scenario.quantities import Window
from haulwise.spans import gaps, merged

MAX_STOPS = 2_000_000
TOO_MANY_STOPS = f"the calendar has over {MAX_STOPS:,} stops. Shorten the run."
DISPATCH = "dispatch"  # as the victim of an outage


class Series(NamedTuple):
    """The times of one kind of stop. Units that share one hold the same object."""

    slot: int
    spans: list[tuple[float, float]]


class StopTable:
    """Units that share a calendar share its rows. Adding a calendar gives its first row."""

    def __init__(self) -> None:
        self.rows: list[tuple[float, float, int]] = []
        self._first_rows: dict[tuple[int, ...], int] = {}

    def add(self, calendar: Sequence[Series], joined_as: int | None = None) -> int:
        """Stops that overlap become one in the slot `joined_as`. Without that, the earlier cuts into the later."""
        key = (joined_as is None, *map(id, calendar))
        if key not in self._first_rows:
            self._first_rows[key] = len(self.rows)
            if joined_as is None:
                self.rows += _earlier_first(calendar)
            else:
                self.rows += [(start, end, joined_as) for start, end in merged(_spans(calendar)).tolist()]
            self.rows.append((math.inf, math.inf, slots.OFF))
            if len(self.rows) > MAX_STOPS:
                raise ValueError(TOO_MANY_STOPS)
        return self._first_rows[key]

    def table(self) -> Any:
        return np.array(self.rows, Stop.dtype)


class Calendar:
    """Each list has a unit's first row in `stops`, or for outages in `outages`."""

    def __init__(self, units: Units) -> None:
        shift, truck_count = units.scenario.shift, len(units.truck_names)
        trucks, stations = range(truck_count), range(truck_count, truck_count + len(units.station_names))
        planned, scripted = _hours(units), _scripted_outages(units)
        _add_stops(units, planned)
        self.rostered = np.array(
            [_rostered(planned[unit], shift.warm_up, shift.horizon) for unit in (*trucks, *stations)]
        )
        for shovel, postings in zip(stations, units.postings, strict=False):  # it is still rostered while it moves
            if moves := [(each.start, each.start + each.move) for each in postings if each.move]:
                planned[shovel].append(Series(slots.OFF, moves))

        self.stops, self.outages = StopTable(), StopTable()
        self.halts = [self.stops.add([each for each in planned[truck] if _halts(each)]) for truck in trucks]
        self.absences = [self.stops.add([each for each in planned[truck] if not _halts(each)]) for truck in trucks]
        self.station_stops = [self.stops.add(planned[station], slots.OFF) for station in stations]
        self.unit_outages = [self.outages.add(scripted[unit], slots.BREAKDOWN) for unit in (*trucks, *stations)]
        self.dispatch_outages = self.outages.add(scripted[DISPATCH], slots.BREAKDOWN)


def _halts(series: Series) -> bool:
    return slots.SLOTS[series.slot].halts


def _spans(calendar: Iterable[Series]) -> list[tuple[float, float]]:
    return [(start, end) for series in calendar for start, end in series.spans if start < end]


def _earlier_first(calendar: Sequence[Series]) -> list[tuple[float, float, int]]:
    rows, free_from = [], -math.inf
    for start, end, slot in sorted((*span, series.slot) for series in calendar for span in series.spans):
        if max(start, free_from) < end:
            rows.append((max(start, free_from), end, slot))
            free_from = end
    return rows


def _hours(units: Units) -> dict[int, list[Series]]:
    """Each unit's time off duty."""
    scenario = units.scenario
    planned: dict[int, list[Series]] = defaultdict(list)
    members = {name: units.named([name], "hours") for name in scenario.hours}
    # The largest groups go first, so that a truck's own hours overrule its fleet's.
    for name in sorted(members, key=lambda name: len(members[name]), reverse=True):
        off_duty = _off_duty(scenario.hours[name], scenario.shift.horizon)
        for unit in members[name]:
            planned[unit] = [off_duty]
    return planned


def _off_duty(hours: Sequence[Window], horizon: float) -> Series:
    long_after = 2 * horizon + 1440  # so that nobody waits for the last spell off duty to end
    worked = [(each.start, each.end) for each in hours if each.start < each.end]
    *between_spells, (last_ends, _) = gaps(worked, 0.0, math.inf).tolist()
    return Series(slots.OFF, [*between_spells, (last_ends, long_after)] if last_ends < horizon else between_spells)


def _add_stops(units: Units, planned: dict[int, list[Series]]) -> None:
    scenario, count = units.scenario, 0
    trucks_and_shovels = range(len(units.truck_names) + len(scenario.shovels))
    for number, stop in enumerate(scenario.stops, start=1):
        starts = np.arange(stop.start, scenario.shift.horizon, stop.every).tolist() if stop.every else [stop.start]
        concerned = trucks_and_shovels if stop.of is None else units.named(stop.of, f"stops[{number}]")
        count += len(starts) * (len(concerned) if stop.stagger else 1)
        if count > MAX_STOPS:
            raise ValueError(TOO_MANY_STOPS)
        series = Series(slots.BY_NAME[stop.kind], [(start, start + stop.lasts) for start in starts])
        for turn, unit in enumerate(concerned):
            later = stop.stagger * ((turn + 0.5) / len(concerned) - 0.5)
            planned[unit].append(_staggered(series, later, stop.stagger / 2) if stop.stagger else series)


def _staggered(series: Series, later: float, middle: float) -> Series:
    """Units come back from a stop one by one. Unrecorded time has no common start either, so they take it in turn."""
    if series.slot == slots.UNRECORDED:
        return Series(series.slot, [(start + middle + later, end + middle + later) for start, end in series.spans])
    return Series(series.slot, [(start, end + later) for start, end in series.spans])


def _scripted_outages(units: Units) -> dict[int | str, list[Series]]:
    scripted: dict[int | str, list[Series]] = defaultdict(list)
    for number, outage in enumerate(units.scenario.outages, start=1):
        series = Series(slots.BREAKDOWN, [(outage.start, outage.end)])
        for name in outage.of:
            if name == DISPATCH and name not in units.groups:
                scripted[DISPATCH].append(series)
            else:
                for unit in units.named([name], f"outages[{number}]"):
                    scripted[unit].append(series)
    return scripted


def _rostered(calendar: Sequence[Series], start: float, end: float) -> float:
    """A unit's minutes from `start` to `end`, less those outside its hours or in an `off` stop."""
    if off := _spans(series for series in calendar if series.slot == slots.OFF):
        return end - start - np.diff(merged(off).clip(start, end)).sum()
    return end - start
