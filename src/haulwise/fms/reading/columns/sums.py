"""Checks the phases against what they add up to: the cycle, or the time between two timestamps."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from haulwise.fms.reading.columns.candidates import Candidate
from haulwise.fms.reading.columns.claims import CONTENTS, Interpretation
from haulwise.fms.reading.roles import CYCLE_PHASES, PHASES, STAGES, TRIPS

EXACT = 0.012  # of the cycle: a sum that is usually this close is the cycle
WORTH_ASKING = 0.04  # of the cycle
MOST_TERMS = 24
TIME_UNITS = (1 / 60, 1, 60)  # a second, a minute and an hour, in minutes
_STOPS = {"empty_stop": "empty", "full_stop": "full"}


def middle(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else np.nan


class Durations:
    """The sample's durations in minutes."""

    def __init__(self, reading: Interpretation, cycle: float) -> None:
        """`cycle` is the usual time between a truck's loads."""
        self.reading, self.cycle = reading, cycle
        # Columns that state no unit are taken to share one: the largest in which they still fit into a cycle.
        unstated = [each for each in self.phases if each.minutes_each is None] or self.unknown
        unstated = [*unstated, *(each for role in _STOPS for each in reading.claims.get(role, []))]
        typical = np.nansum([middle(each.numbers[each.numbers > 0]) for each in unstated])
        trips = not self.phases or any(each in unstated for role in TRIPS for each in reading.chosen.get(role, []))
        sizes = [size for size in TIME_UNITS if typical * size <= (1.8 if trips else 0.6) * cycle]
        self.minutes_each = max(sizes, default=1 / 60)

    @property
    def phases(self) -> list[Candidate]:
        return [each for role in PHASES for each in self.reading.chosen.get(role, []) if each.distinct]

    @property
    def unknown(self) -> list[Candidate]:
        return [
            each for each in self.reading.spare if each.kind == "number" and each.unheard_of and "id" not in each.ideas
        ]

    def of(self, column: Candidate) -> np.ndarray:
        return np.nan_to_num(column.numbers) * (column.minutes_each or self.minutes_each)

    def sum(self, roles: Sequence[str]) -> np.ndarray:
        columns = [each for role in roles for each in self.reading.chosen.get(role, [])]
        return sum((self.of(each) for each in columns), np.zeros(len(self.reading.candidates[0].text)))


def check_against_cycle(durations: Durations, spans: Sequence[np.ndarray]) -> None:
    """Columns that the sum needs are phases, whatever their headings say. `spans` are cycles, from timestamps."""
    reading = durations.reading
    roles = {each: role for role in (*_STOPS, *PHASES) for each in reading.claims.get(role, [])}
    pool = [each for each in reading.spare if each in roles and each.kind == "number"] + durations.unknown
    totals = [each.numbers * size for each in reading.claims.get("cycle", []) for size in TIME_UNITS]
    pool = [each for each in pool if 0 <= middle(durations.of(each)) <= durations.cycle][:MOST_TERMS]
    if not durations.phases:  # the cycle may be among the unknown columns too
        pool = [each for each in pool if not 0.93 < middle(durations.of(each)) / durations.cycle < 1.07]
    for total in [*totals, *spans]:
        if not 0.3 < middle(total) / durations.cycle < 1.5:
            continue
        if terms := _terms(durations, pool, total):
            _adopt(durations, terms, roles)
            return
    for stop, leg in _STOPS.items():
        if leg in reading.mapped:
            continue
        for each in reading.claims.get(stop, []):
            # No truck usually stands for longer than it drives, so such a column is travel too.
            if middle(durations.of(each)) > middle(durations.sum([leg])):
                reading.chosen.setdefault(leg, []).append(each)
                reading.basis[each] = CONTENTS


def _terms(durations: Durations, pool: Sequence[Candidate], total: np.ndarray) -> list[Candidate]:
    """The columns that add up to the total, found by adding, dropping or exchanging one at a time; or none."""
    rows = np.flatnonzero(total > 0)[:500]
    values = {each: durations.of(each)[rows] for each in (*durations.phases, *pool)}
    if len(rows) < 10 or not values:
        return []

    def miss(terms: frozenset[Candidate]) -> float:
        errors = np.sort(np.abs(total[rows] - sum(values[each] for each in terms)))
        return float(errors[: len(rows) * 4 // 5].mean())  # the worst rows hold delays

    def neighbours(terms: frozenset[Candidate]) -> Iterator[frozenset[Candidate]]:
        yield from (terms ^ {each} for each in values)
        yield from (terms ^ {old, new} for old, new in product(values, values) if old in terms and new not in terms)

    for terms in (frozenset(durations.phases), frozenset(values)):
        while miss(better := min(neighbours(terms), key=miss)) < miss(terms) - 1e-3:
            terms = better
        if len(terms) > 2 and miss(terms) < EXACT * middle(total[rows]):
            return [each for each in values if each in terms]
    return []


def _adopt(durations: Durations, terms: Sequence[Candidate], roles: dict[Candidate, str]) -> None:
    """Makes phases of the columns that add up to the cycle. `roles` has what their headings claim."""
    reading, before = durations.reading, durations.phases
    phase_of = {each: _STOPS.get(role, role) for each, role in roles.items()}
    for role in PHASES.keys() - reading.mapped:
        own = [each for each in terms if phase_of.get(each) == role]
        # A wait or a trip that the sum has no room for is already part of another phase.
        if own or role in ("wait", "dump_wait", "travel"):
            reading.chosen[role] = own
        reading.basis |= {each: CONTENTS for each in own if each not in before}
    reading.chosen = {role: columns for role, columns in reading.chosen.items() if columns}
    if added := [each.label for each in durations.phases if each not in before]:
        reading.notes.append(f"The phases add up to the cycle only with {', '.join(added)}, which are counted in them.")
    unknown = [each for each in terms if each not in roles and each not in before]
    if sum(np.nanmean(durations.of(each)) for each in unknown) > WORTH_ASKING * durations.cycle:
        _guess_phases(durations, sorted(unknown, key=lambda each: each.position))


def _guess_phases(durations: Durations, unknown: Sequence[Candidate]) -> None:
    """Files list phases in the order of the cycle, in which the two trips are longest and queues are often nothing."""
    reading = durations.reading
    free = [role for role in CYCLE_PHASES if role not in {*reading.chosen, *reading.mapped} and "wait" not in role]
    trips = [role for role in ("empty", "full") if role in free]
    longest = sorted(unknown, key=lambda each: -middle(durations.of(each)))[: len(trips)]
    guesses: dict[Candidate, str] = dict(zip(sorted(longest, key=lambda each: each.position), trips, strict=False))
    haul = next((each for each, role in guesses.items() if role == "full"), reading.first("full"))
    for each in sorted(set(unknown) - guesses.keys(), key=lambda each: -middle(durations.of(each))):
        at_dump = haul is not None and each.position > haul.position
        queue, *work = ("dump_queue", "dumping", "dump_spot") if at_dump else ("queue", "loading", "spot")
        likely = [queue, *work] if np.mean(durations.of(each) == 0) > 0.15 else [*work, queue]
        if open_roles := [role for role in likely if role in free and role not in guesses.values()]:
            guesses[each] = open_roles[0]
    for each, role in guesses.items():
        reading.choose(role, [each], CONTENTS)
        reading.questions[role] = (
            f"{each.label} is a part of the cycle, of about {middle(durations.of(each)):.1f} minutes"
        )


def matches(span: np.ndarray, minutes: np.ndarray, slack: float) -> bool:
    """Whether a span is these minutes, row by row, and not merely on average."""
    known = np.isfinite(span) & np.isfinite(minutes) & (span > 0)
    if known.sum() < 10 or middle(minutes[known]) < 0.2:
        return False
    return bool(np.mean(np.abs(span - minutes)[known] <= slack + 0.02 * span[known]) > 0.6)


def check_against_stamps(durations: Durations, slack: float) -> bool:
    """Exchanges phases whose headings are the wrong way round, as the timestamps show. Says whether any were."""
    reading, exchanged = durations.reading, False
    for (start, end), phases in STAGES.items():
        first, last = reading.first(start), reading.first(end)
        if len(phases) > 1 or first is None or last is None or phases[0] in reading.mapped:
            continue
        span, role = last.clock - first.clock, phases[0]
        if matches(span, durations.sum([role]), slack):
            continue
        others = [other for other in PHASES if other in reading.chosen and other not in {role, *reading.mapped}]
        for other in others:
            if matches(span, durations.sum([other]), slack):
                right, wrong = reading.chosen[other], reading.chosen.get(role, [])
                reading.choose(role, right, CONTENTS)
                reading.choose(other, wrong, CONTENTS)
                reading.notes.append(
                    f"{right[0].label} is the time from {first.label} to {last.label}, so it is {role}."
                )
                exchanged = True
                break
    return exchanged
