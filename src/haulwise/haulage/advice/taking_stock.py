"""What an advisor knows of the shift, made ready for a forecast. Silence and marks need a judgement, made here."""

import math

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.advice import production
from haulwise.haulage.advice.state import AdvisorState, carry_into_next_run
from haulwise.haulage.dispatch.picture import Picture, SeenTruck, bound_for, has_newer_order, set_clock
from haulwise.haulage.dispatch.request import drive_time
from haulwise.haulage.estimate.whereabouts import known_until
from haulwise.haulage.forecast.present import Present, copied_for
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.haulage.model.spells import stops_from
from haulwise.wording import some_of

OVERDUE = 2.0  # round trips with no word from a truck, after which it is taken to have stopped
LATE_START = 0.25  # round trips into a shift, beyond which a first report means that loads were missed
GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly between 0 and 1
MOST_NAMED = 3


def take_stock(state: AdvisorState, time: float) -> Present:
    """`time` is on the caller's clock. The advisor is left as it is."""
    mine, counted, length = state.mine, state.production, state.shift_length
    time = max(time, state.run_start + state.picture.now)
    run_start, shift_start = time // mine.horizon * mine.horizon, time // length * length
    moved = run_start - state.run_start
    picture = copied_for(mine, state.picture, mine.truck_names)
    carry_into_next_run(picture, mine, moved)
    set_clock(picture, mine, time - run_start)
    if state.heard == -math.inf:  # with no report at all, there is no earlier time to start from
        picture.heard = picture.now
    known = max(0.0, known_until(picture))  # from which the futures are played
    has_counted = counted.shift_start == shift_start
    unseen_until = counted.first_heard if has_counted else run_start + known
    if unseen_until - shift_start < LATE_START * counted.cycle:
        unseen_until = shift_start
    back_at, notes = _marked(state, moved)
    notes += _judge_absences(state, picture, back_at, shift_start - run_start, unseen_until - run_start)
    if run_start + known > counted.cycle:
        _spread_the_unheard(picture, mine, back_at, known)
    if unseen_until > shift_start:
        notes.append(
            f"Nothing was counted in the first {unseen_until - shift_start:,.0f} min of the shift, so they are taken "
            "to have gone as usual."
        )
    if has_counted and counted.gap_end - counted.gap_start > counted.cycle:
        notes.append(
            f"No truck was heard for {counted.gap_end - counted.gap_start:,.0f} min of this shift. If they worked "
            "then, those loads are missing."
        )
    return Present(
        mine=mine,
        picture=picture,
        shift=(shift_start - run_start, shift_start - run_start + length),
        run_start=run_start,
        asked_at=float(state.asked_at.max()) - moved,
        so_far=counted.tonnes * has_counted,
        unseen_until=unseen_until - run_start,
        shovels=_trace_loads(state, picture),
        back_at=back_at,
        notes=notes,
    )


def _marked(state: AdvisorState, moved: float) -> tuple[dict[str, float], list[str]]:
    """A mark that gives no time holds for the rest of the shift."""
    names = [*state.mine.truck_names, *state.mine.station_names]
    back_at = {
        names[unit]: float(state.marks[unit].until) - moved for unit in np.flatnonzero(state.marks.down).tolist()
    }
    open_ended = [name for name, until in back_at.items() if until == math.inf]
    return back_at, _note("Marked down with no time, and so out for the rest of the shift", open_ended)


def _judge_absences(
    state: AdvisorState, picture: Picture, back_at: dict[str, float], shift_start: float, listening_since: float
) -> list[str]:
    """Trucks that say that they are parked stay so, and those that are long silent have broken down."""
    mine, seen, overdue = state.mine, np.asarray(picture.trucks), OVERDUE * state.production.cycle
    late = [name for name, until in back_at.items() if until <= picture.now]
    for name in late:
        del back_at[name]
    heard = np.maximum(seen["since"], seen["ordered_at"])
    # Against the other trucks and not the clock, so that a silent feed or a halt is not taken for breakdowns.
    others = np.median(heard[np.isfinite(heard)]) if np.isfinite(heard).any() else -math.inf
    says_parked = np.isin(seen["phase"], (slots.OFF, slots.MAINTENANCE)) & (seen["since"] > seen["ordered_at"])
    parked, silent = [], []
    for truck in np.flatnonzero(says_parked | (heard < others - overdue)).tolist():
        name, row = mine.truck_names[truck], picture.trucks[truck]
        if name in back_at or _is_planned_away(mine, truck, picture.now - overdue, picture.now):
            continue
        if says_parked[truck] or heard[truck] < others - state.shift_length:
            # Crews may still be starting, and a truck cannot be missed before it has had time to speak.
            if picture.now > shift_start + overdue and (says_parked[truck] or others > listening_since + overdue):
                row.station = row.ordered = NOBODY
                back_at[name] = math.inf
                parked.append(name)
        elif not _has_cause_to_be_silent(picture, mine, row):
            row.phase, row.station, row.ordered, row.since = slots.BREAKDOWN, NOBODY, NOBODY, heard[truck]
            silent.append(name)
    return [
        *_note("Marked down past their time, and so taken to be under a usual repair", late),
        *_note("Parked or not heard from, and so out for the rest of the shift", parked),
        *_note(f"Silent for over {overdue:,.0f} min, and so taken to have broken down", silent),
    ]


def _is_planned_away(mine: PaperMine, truck: int, start: float, end: float) -> bool:
    """At any time between these."""
    stops = stops_from(mine, mine.trucks[truck].first_absence)
    return bool((slots.AWAY[stops["slot"]] & (stops["start"] <= end) & (stops["end"] > start)).any())


def _has_cause_to_be_silent(picture: Picture, mine: PaperMine, seen: SeenTruck) -> bool:
    station = bound_for(seen)
    if station == NOBODY:
        return bool(slots.AWAY[seen.phase])
    return station in mine.depots or picture.stations[station].down or picture.stations[station].closes <= picture.now


def _spread_the_unheard(picture: Picture, mine: PaperMine, back_at: dict[str, float], known: float) -> None:
    """Trucks of which nothing is known are somewhere on a round of the static plan, and not all about to set off."""
    seen, shovels = np.asarray(picture.trucks), np.array(mine.shovels)
    is_open = ~picture.stations.down[shovels] & (picture.stations.closes[shovels] > picture.now)
    for turn, truck in enumerate(np.flatnonzero(np.isinf(np.maximum(seen["since"], seen["ordered_at"]))).tolist()):
        fleet, row = mine.trucks[truck].fleet, picture.trucks[truck]
        shares = np.cumsum(mine.stations.share[shovels] * is_open * np.isfinite(mine.service[fleet, shovels]))
        if mine.truck_names[truck] in back_at or not shares[-1] or _is_planned_away(mine, truck, known, known):
            continue
        shovel = int(np.searchsorted(shares, shares[-1] * ((turn + 0.5) * math.sqrt(2) % 1)))
        face = picture.stations[shovel].face
        dump = mine.faces[face].main_dump
        pit, tip = picture.stations[shovel].place, picture.stations[dump].place
        empty = mine.stretch * drive_time(picture, mine, fleet, False, tip, pit) + mine.service[fleet, shovel]
        full = mine.stretch * drive_time(picture, mine, fleet, True, pit, tip) + mine.service[fleet, dump]
        if (done := (turn * GOLDEN % 1) * (empty + full)) < empty:
            row.phase, row.station, row.place, row.since = slots.TRAVELLING_EMPTY, shovel, tip, known - done
        elif done < math.inf:
            row.phase, row.station, row.place, row.since = slots.TRAVELLING_FULL, dump, pit, known - done + empty
        row.face = face


def _trace_loads(state: AdvisorState, picture: Picture) -> dict[str, int]:
    """Gives each load a face and a dump in the picture, and returns its shovel."""
    mine, shovels = state.mine, {}
    for name, seen, cargo in zip(mine.truck_names, picture.trucks, state.production.cargoes, strict=True):
        station = bound_for(seen)
        has_a_load = cargo.state in (production.LOADED, production.DUMPING) and not slots.AWAY[seen.phase]
        if not (station in mine.dumps or (has_a_load and station == NOBODY and not has_newer_order(seen))):
            continue
        shovel, faces = cargo.shovel, picture.stations.face[mine.shovels]
        if shovel == NOBODY:
            feeds = mine.dump_shares[faces, station] + mine.may_dump[faces, station] if station != NOBODY else 1
            shovel = ((mine.stations.share[mine.shovels] + 1e-6) * feeds + (faces == seen.face)).argmax()
        seen.face, shovels[name] = faces[shovel] if cargo.face == NOBODY else cargo.face, int(shovel)
        if station == NOBODY:
            seen.station = mine.faces[seen.face].main_dump if cargo.destination == NOBODY else cargo.destination
    return shovels


def _note(what: str, names: list[str]) -> list[str]:
    return [f"{what}: {some_of(names, MOST_NAMED)}."] if names else []
