"""Each unit's planned stops and scripted outages, as sorted rows."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.layout.units import Units
from haulwise.haulage.mine import Stop
from haulwise.haulage.scenario.quantities import Window

Span = tuple[float, float, int]  # start, end, slot
MAX_STOPS = 2_000_000
HALTS = (slots.SHIFT_CHANGE, slots.BLAST)


class StopTable:
    """Units that share a calendar share its rows."""

    def __init__(self) -> None:
        self.rows: list[Span] = []
        self._first: dict[tuple[int, ...], int] = {}

    def add(self, lists: Sequence[list[Span]], joined: bool) -> int:
        key = (joined, *map(id, lists))
        if key not in self._first:
            self._first[key] = len(self.rows)
            self.rows += [*_without_overlaps(sorted(span for spans in lists for span in spans), joined)]
            self.rows.append((math.inf, math.inf, slots.OFF))
            if len(self.rows) > MAX_STOPS:
                raise ValueError(f"the calendar has over {MAX_STOPS:,} stops. Shorten the run.")
        return self._first[key]

    def table(self) -> Any:
        return np.array(self.rows, Stop.dtype)


def _without_overlaps(spans: Iterable[Span], joined: bool) -> list[Span]:
    """Where two overlap the earlier holds. If `joined`, they become one."""
    kept: list[Span] = []
    for start, end, slot in spans:
        if kept and joined and start <= kept[-1][1]:
            kept[-1] = (kept[-1][0], max(end, kept[-1][1]), kept[-1][2])
        elif (start := max(start, kept[-1][1] if kept else start)) < end:
            kept.append((start, end, slot))
    return kept


def _off_duty(hours: Sequence[Window], horizon: float) -> Iterator[Span]:
    free = 0.0
    for start, end, _ in _without_overlaps(sorted((each.start, each.end, 0) for each in hours), joined=True):
        yield free, start, slots.OFF
        free = end
    if free < horizon:
        yield free, 2 * horizon + 1440, slots.OFF  # long enough that nobody waits it out


def _staggered(spans: list[Span], later: float, middle: float) -> list[Span]:
    """Units come back from a stop one by one. Unrecorded time has no common start either, so they take it in turn."""
    if spans[0][2] == slots.UNRECORDED:
        return [(start + middle + later, end + middle + later, slot) for start, end, slot in spans]
    return [(start, end + later, slot) for start, end, slot in spans]


class Calendar:
    def __init__(self, units: Units) -> None:
        scenario, horizon = units.scenario, units.scenario.shift.horizon
        trucks, everyone = len(units.truck_names), range(len(units.truck_names) + len(units.station_names))
        planned: dict[int, list[list[Span]]] = defaultdict(list)
        scripted: dict[int | str, list[list[Span]]] = defaultdict(list)

        # A truck's own hours overrule its fleet's.
        named = [(units.named([name], "hours"), [*_off_duty(hours, horizon)]) for name, hours in scenario.hours.items()]
        for members, spans in sorted(named, key=lambda pair: -len(pair[0])):
            planned |= {unit: [spans] for unit in members if spans} | {unit: [] for unit in members if not spans}

        count = 0
        for k, stop in enumerate(scenario.stops, start=1):
            starts = np.arange(stop.start, horizon, stop.every).tolist() if stop.every else [stop.start]
            concerned = (
                range(trucks + len(scenario.shovels)) if stop.of is None else units.named(stop.of, f"stops[{k}]")
            )
            if (count := count + len(starts) * (len(concerned) if stop.stagger else 1)) > MAX_STOPS:
                raise ValueError(f"the calendar has over {MAX_STOPS:,} stops. Shorten the run.")
            if spans := [(start, start + stop.lasts, slots.BY_NAME[stop.kind]) for start in starts]:
                for turn, unit in enumerate(concerned):
                    later = stop.stagger * ((turn + 0.5) / len(concerned) - 0.5)
                    planned[unit].append(_staggered(spans, later, stop.stagger / 2) if stop.stagger else spans)
        self.rostered = np.array([_rostered(planned[unit], scenario.shift.warm_up, horizon) for unit in everyone])
        for shovel, postings in enumerate(units.postings):
            if moves := [(each.start, each.start + each.move, slots.OFF) for each in postings if each.move]:
                planned[trucks + shovel].append(moves)
        for k, outage in enumerate(scenario.outages, start=1):
            spans = [(outage.start, outage.end, slots.BREAKDOWN)]
            for name in outage.of:
                whole = name == "dispatch" and name not in units.groups
                for victim in [name] if whole else units.named([name], f"outages[{k}]"):
                    scripted[victim].append(spans)

        self.stops, self.outages = StopTable(), StopTable()
        self.halts, self.absences = (
            [
                self.stops.add([s for s in planned[truck] if (s[0][2] in HALTS) == halts], False)
                for truck in range(trucks)
            ]
            for halts in (True, False)
        )
        self.station_stops = [self.stops.add(planned[unit], joined=True) for unit in everyone[trucks:]]
        self.unit_outages = [self.outages.add(scripted[unit], joined=True) for unit in everyone]
        self.dispatch_outages = self.outages.add(scripted["dispatch"], joined=True)


def _rostered(planned: Sequence[list[Span]], start: float, end: float) -> float:
    """A unit's minutes from `start` to `end`, less those outside its hours or in an `off` stop."""
    off = _without_overlaps(sorted(span for spans in planned if spans[0][2] == slots.OFF for span in spans), True)
    return end - start - sum(max(0, min(until, end) - max(since, start)) for since, until, _ in off)
