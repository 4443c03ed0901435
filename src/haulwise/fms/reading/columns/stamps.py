"""Works out which point of the cycle each timestamp marks, from their order and from the phases between them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import polars as pl

from haulwise.fms.reading.columns.candidates import Candidate
from haulwise.fms.reading.columns.claims import CONTENTS, HEADING, Interpretation, known_role
from haulwise.fms.reading.columns.sums import Durations, matches, middle
from haulwise.fms.reading.layouts.meanings import stamps_meant
from haulwise.fms.reading.roles import CYCLE_PHASES, PHASES_BEFORE, STAMPS, phases_between

POINTS = list(PHASES_BEFORE)
LONGEST_CYCLE = 6 * 60  # minutes; a time that is usually further from the others is not one of the cycle's
# Each way to give points to the columns has a cost, made of these, and the cheapest is taken.
SECOND_CHOICE = 0.3  # for each step down the list of what a heading may mean
UNHEADED = 1.6  # a point for a column whose heading says nothing
AGAINST_HEADING = 2.5  # a point that its heading does not suggest
DISPROVED = 3.0  # the most by which the phases can speak against a point
CONFIRMED = -2.0  # the phases between two points add up to the time between their columns
TOO_CLOSE = 2.0  # two columns are too close in time for the phases between their points
LEFT_OUT = 2.0  # a column is given no point
LEFT_OUT_UNHEADED = 1.5  # the same, where its heading says nothing and there are enough without it
_MAIN_PHASES = ("empty", "loading", "full")


def _meant(column: Candidate, reading: Interpretation) -> list[str]:
    """The points that the mapping or its heading says that it may mark, the likeliest first."""
    if mapped := [role for role in STAMPS if role in reading.mapped and reading.first(role) is column]:
        return mapped
    known, _ = known_role(column)
    worded = stamps_meant(column.ideas)
    if not known:
        return worded
    return [known, *(point for point in worded if point not in (known, "none"))]


def timestamps(reading: Interpretation) -> list[Candidate]:
    """The columns that could be the cycle's, in the order of their times."""
    mapped = [each for role in STAMPS if (each := reading.first(role))]
    timed = [each for each in reading.spare if each.kind == "time" and _meant(each, reading) != ["none"]]
    timed = [each for each in timed if not set(_meant(each, reading)[:1]) & reading.mapped]
    timed.sort(key=lambda each: ("utc" in each.heading.lower(), not known_role(each)[0], not _meant(each, reading)))
    # Dates alone, and the starts of shifts, take few values.
    most = max((len(np.unique(each.clock)) for each in (*mapped, *timed)), default=0)
    timed = [each for each in timed if 10 * len(np.unique(each.clock)) > most]
    kept = list(mapped)
    for each in timed:
        apart = [each.clock - other.clock for other in kept]
        # The same time in another zone differs by whole quarters of an hour.
        copy = any(np.nanstd(gap) < 0.01 and round(middle(gap)) % 15 == 0 for gap in apart if np.isfinite(gap).any())
        far_off = bool(apart) and abs(middle(apart[0])) > LONGEST_CYCLE
        if not copy and not far_off:
            kept.append(each)
    kept = kept[:10]
    # Row by row, since a time that only some cycles have, such as the start of a queue, may be in the longer ones.
    return sorted(kept, key=lambda each: sum(middle(each.clock - other.clock) > 0 for other in kept))


def settle_by_headings(reading: Interpretation) -> None:
    """For a file whose first rows hold no truck's cycle to check them by."""
    timed = [each for each in reading.spare if each.kind == "time"]
    for point in STAMPS.keys() - reading.mapped:
        worded = [each for each in timed if _meant(each, reading)[:1] == [point]]
        reading.choose(point, (reading.claims.get(point) or worded)[:1], HEADING)


def rounding(columns: Sequence[Candidate]) -> float:
    """By how many minutes a span between them may be out."""
    return 1.0 if any(np.nanmax(each.clock % 1, initial=0) < 1e-3 for each in columns) else 0.06


def next_rows(truck: Candidate, clock: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that a later row of the same truck follows, and those later rows."""
    rows = pl.DataFrame({"truck": truck.text, "at": clock}).with_row_index().drop_nans().drop_nulls()
    rows = rows.unique(["truck", "at"]).sort("at").select("index", then=pl.col("index").shift(-1).over("truck"))
    return rows.drop_nulls()["index"].to_numpy(), rows.drop_nulls()["then"].to_numpy()


def settle_stamps(durations: Durations, columns: Sequence[Candidate]) -> None:
    """`columns` are in the order of their times, which is the order of the points that they mark."""
    reading, slack = durations.reading, rounding(columns)
    meant = {each: _meant(each, reading) for each in columns}
    costs = {each: _point_costs(durations, each, meant[each], columns) for each in columns}
    # With no haul time and one timestamp, another is needed, whatever its heading.
    enough = sum(map(bool, meant.values())) >= (1 if "full" in reading.chosen else 2)

    def between(early: Candidate, start: str, late: Candidate, end: str) -> float:
        phases = phases_between(start, end)
        if not all(role in reading.chosen for role in _MAIN_PHASES if role in phases):
            return 0.0
        span, minutes = late.clock - early.clock, durations.sum(phases)
        if matches(span, minutes, slack):
            return CONFIRMED
        return TOO_CLOSE if middle(span) < 0.7 * middle(minutes) - slack else 0.0

    # The cheapest reading so far that ends with each column at each point.
    best: dict[tuple[Candidate, str] | None, tuple[float, dict[str, Candidate]]] = {None: (0.0, {})}
    for column in columns:
        left_out = LEFT_OUT if meant[column] or not enough else LEFT_OUT_UNHEADED
        if any(reading.first(role) is column for role in reading.mapped):
            left_out = np.inf
        extended = {last: (cost + left_out, points) for last, (cost, points) in best.items()}
        for point, own in costs[column].items():
            ways = [
                (cost + own + (between(*last, column, point) if last else 0), points | {point: column})
                for last, (cost, points) in best.items()
                if last is None or PHASES_BEFORE[last[1]] < PHASES_BEFORE[point]
            ]
            extended[column, point] = min(ways, key=lambda way: way[0])
        best = extended
    _, points = min(best.values(), key=lambda way: way[0])
    for point in STAMPS.keys() - reading.mapped:
        found = [points[point]] if point in points else []
        reading.choose(point, found, HEADING if found and point in meant[found[0]][:2] else CONTENTS)
    _doubt_unheaded(durations, points, meant, slack)


def _doubt_unheaded(
    durations: Durations, points: dict[str, Candidate], meant: dict[Candidate, list[str]], slack: float
) -> None:
    """One or two timestamps can only be the ends of a cycle or of its haul. More need headings or phases."""
    confirmed = any(
        matches(points[end].clock - points[start].clock, durations.sum(phases_between(start, end)), slack)
        for start, end in combinations(points, 2)
    )
    if len(points) <= 2 or confirmed:
        return
    for point, column in points.items():
        if not meant[column]:
            durations.reading.questions[point] = f"nothing but its order says which time {column.label} is"


def _point_costs(
    durations: Durations, column: Candidate, meant: list[str], columns: Sequence[Candidate]
) -> dict[str, float]:
    reading = durations.reading
    if mapped := [role for role in POINTS if role in reading.mapped and reading.first(role) is column]:
        return {mapped[0]: 0.0}
    usual = ("loaded", "dumped", "assigned", "load_start", "arrived", "at_dump", "dump_start")
    costs = {point: AGAINST_HEADING if meant else UNHEADED + 0.01 * usual.index(point) for point in POINTS}
    costs |= {point: SECOND_CHOICE * rank for rank, point in enumerate(meant)}
    if truck := reading.first("truck"):
        now, then = next_rows(truck, column.clock)
        if len(now) >= 20 and all(role in reading.chosen for role in _MAIN_PHASES):
            for point, cost in _costs_by_phases(durations, column, meant, now, then).items():
                costs[point] += cost
        elif len(now) >= 20 and column is columns[0] and len(columns) > 1:
            # A cycle that is timed from assignment starts as the last one ends.
            idle = middle(column.clock[then] - columns[-1].clock[now]) / durations.cycle
            if idle > 0.2 and "assign" not in column.ideas:
                costs["assigned"] += DISPROVED
            elif idle < 0.05 and not meant:
                costs["assigned"] -= SECOND_CHOICE
    return {point: cost for point, cost in costs.items() if point not in reading.mapped}


def _costs_by_phases(
    durations: Durations, column: Candidate, meant: list[str], now: np.ndarray, then: np.ndarray
) -> dict[str, float]:
    """How strongly the phases speak against each point.

    From one of a truck's timestamps to its next are the phases after that point, and the next cycle's before it.
    """

    def scatter(before: Sequence[str]) -> float:
        after = [role for role in CYCLE_PHASES if role not in before]
        spare = column.clock[then] - column.clock[now] - durations.sum(after)[now] - durations.sum(before)[then]
        return float(np.nanquantile(np.abs(spare - middle(spare)), 0.4))

    scatters = {point: scatter(CYCLE_PHASES[: PHASES_BEFORE[point]]) for point in POINTS}
    # Some systems count the trip back from the dump as the end of the cycle, and not the start of the next.
    returning = {point: scatter(CYCLE_PHASES[1 : PHASES_BEFORE[point]]) for point in meant if point != "assigned"}
    best = min(returning.values(), default=np.inf)
    as_headed = min((scatters[point] for point in meant), default=0)
    if best < min(0.4 * as_headed, 0.3, 1.2 * min(scatters.values()) + 0.01):
        durations.reading.empty_after = True
        scatters = dict.fromkeys(POINTS, np.inf) | returning
    least = min(scatters.values())
    if len(meant) == 1:  # a heading that leaves no doubt gives way only to an exact sum
        exact = least < 0.5
        return {point: DISPROVED if exact and each > 2.5 * least + 0.02 else 0.0 for point, each in scatters.items()}
    worse = {point: np.log((each + 0.02) / (least + 0.02)) - 2 / np.sqrt(len(now)) for point, each in scatters.items()}
    return {point: float(np.clip(6 * each, 0, DISPROVED)) for point, each in worse.items()}
