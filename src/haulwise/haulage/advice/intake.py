"""Takes the feed's reports and a controller's marks into the picture. Neither erases the other."""

import math

from haulwise.haulage import slots
from haulwise.haulage.advice.production import see_report
from haulwise.haulage.advice.state import AdvisorState, hear_of_load, leave_out
from haulwise.haulage.dispatch.picture import Report, is_newer, note_arrival, show_truck
from haulwise.haulage.model.paper_mine import NOBODY, NOWHERE, is_dump, is_shovel
from haulwise.kernel import entry, kernel


@entry
def take_inbox(state: AdvisorState, count: int) -> None:
    picture = state.picture
    for k in range(count):
        report = state.inbox[k]
        report.time -= state.run_start
        arrives = report.arrives = report.arrives - state.run_start
        if arrives - report.time > state.shift_length:
            report.arrives = report.time + picture.delay  # it tells of a standing state, and not of the link
        last = state.reported[report.unit]
        same_moment = report.time == last.since and report.serial == last.serial
        if same_moment and report.phase == last.phase and report.station in (last.station, NOBODY):
            continue
        note_arrival(picture, report)
        if not is_newer(report, last.since, last.serial):
            continue
        last.phase, last.station, last.since, last.serial = report.phase, report.station, report.time, report.serial
        if report.unit < len(picture.trucks):
            _take_from_truck(state, report)
        else:
            _show_station(state, report.unit)
        state.heard, state.fed_at = max(state.heard, report.time), max(state.fed_at, arrives)


@kernel
def _show_station(state: AdvisorState, unit: int) -> None:
    """It is down if the feed or a controller says so."""
    seen, last, mark = state.picture.stations[unit - len(state.picture.trucks)], state.reported[unit], state.marks[unit]
    down = last.phase == slots.DOWN or mark.down
    state.picture.flows_due |= down != seen.down
    seen.down, seen.since = down, last.since if last.phase == slots.DOWN else max(last.since, mark.since)


@kernel
def _take_from_truck(state: AdvisorState, report: Report) -> None:
    picture, seen, mark = state.picture, state.picture.trucks[report.unit], state.marks[report.unit]
    see_report(state.production, report.unit, state.run_start + report.time, report.phase, report.station, report.place)
    if mark.down and (report.time <= mark.since or slots.AWAY[report.phase]):
        return
    mark.down = False
    _fill_in(state, report)
    show_truck(picture, report)
    if seen.ordered == NOBODY and is_shovel(state.mine, seen.station):
        seen.face = picture.stations[seen.station].face
    if slots.LOADED[report.phase]:
        hear_of_load(state, report.unit, report.time)
    _compare_with_order(state, report)


@kernel
def _fill_in(state: AdvisorState, report: Report) -> None:
    """The station and the place, where the report leaves them out."""
    seen, loaded = state.picture.trucks[report.unit], slots.LOADED[report.phase]
    face = state.production.cargoes[report.unit].face
    if report.station == NOBODY and slots.STAGE[report.phase] != slots.OFF_THE_ROUND:
        if seen.ordered != NOBODY and is_dump(state.mine, seen.ordered) == loaded:
            report.station = seen.ordered
        elif loaded and face != NOBODY:
            report.station = state.mine.faces[face].only_dump
    if report.place == NOWHERE:
        moved_on = seen.station != NOBODY and seen.station != report.station
        report.place = state.picture.stations[seen.station].place if moved_on else seen.place


@kernel
def _compare_with_order(state: AdvisorState, report: Report) -> None:
    seen, following = state.picture.trucks[report.unit], state.following[report.unit]
    if following.settled or report.time < seen.ordered_at or NOBODY in (seen.ordered, report.station):
        return
    if is_dump(state.mine, report.station) == is_dump(state.mine, seen.ordered):
        following.strayed_to = NOBODY if report.station == seen.ordered else report.station
        following.settled = slots.STAGE[report.phase] == slots.IN_BAY


def set_mark(state: AdvisorState, unit: int, down: bool, minute: float, until: float) -> None:
    mark, last = state.marks[unit], state.reported[unit]
    if down == mark.down:
        mark.until = until
        return
    mark.down, mark.since, mark.until = down, minute, until
    if unit >= len(state.picture.trucks):
        _show_station(state, unit)
        return
    seen = state.picture.trucks[unit]
    leave_out(state.picture, unit)
    if not down and slots.AWAY[last.phase] and last.since > -math.inf:
        seen.phase, seen.since = last.phase, last.since
    else:
        seen.phase, seen.since = slots.BREAKDOWN if down else slots.HOLD, max(seen.since, minute)
