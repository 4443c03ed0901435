"""The state of a dispatcher that runs outside the simulator, and the compiled steps that change it."""

import copy
import math

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.advice.production import Production, blank_production, see_order
from haulwise.haulage.dispatch.assignments import record_order
from haulwise.haulage.dispatch.charging import list_depot
from haulwise.haulage.dispatch.decision import decide, depot_for, open_request
from haulwise.haulage.dispatch.gauges import reckoned_charge
from haulwise.haulage.dispatch.picture import Picture, Report, blank_picture, index_truck, set_clock
from haulwise.haulage.dispatch.request import Request, blank_request
from haulwise.haulage.dispatch.rule import Dispatcher, Rule
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.kernel import Bundle, Floats, Record, Table, entry, kernel
from haulwise.kernel.streams import substream

# Which stations to leave out of a request, as long as another remains.
AVOID_NONE, AVOID_NOTICED, AVOID_DOWN = range(3)

INSTANT = 1e-6  # minutes
PLAN_MEMORY = 7 * 1440  # minutes, in which the weight of a run that was off plan falls to 1/e


class Reported(Record):
    """The newest that the feed has said of a unit."""

    phase: int
    station: int
    since: float
    serial: int


class Mark(Record):
    """A controller's word on a unit."""

    down: bool
    since: float
    until: float  # when it is expected back, or infinity


class Following(Record):
    """What a truck's reports say of its last order."""

    strayed_to: int  # the station that they give in its place, or NOBODY
    settled: bool  # it has reached a bay, so later reports are of its next trip


class AdvisorState(Bundle):
    """Times are minutes since the present run of the scenario began, as they are in the twin."""

    mine: PaperMine
    picture: Picture
    calendar: Picture  # of no units: it shows where a truck may go before its request touches the real one
    request: Request
    dispatcher: Dispatcher
    scores: Floats
    inbox: Table[Report]
    run_start: float  # on the caller's clock
    shift_length: float
    heard: float  # when the newest report was sent; the picture's own starts at 0, as if all were known then
    fed_at: float  # when news last arrived
    asked_at: Floats  # [truck]
    left_at: Floats  # [truck]: when it was sent to a shovel; infinite once it is known to be loaded
    reported: Table[Reported]  # [unit]
    marks: Table[Mark]  # [unit]
    following: Table[Following]  # [truck]
    production: Production


def blank_state(mine: PaperMine, rule: Rule, shift_length: float) -> AdvisorState:
    trucks, stations = len(mine.trucks), len(mine.stations)
    picture = blank_picture(mine, rule.window)
    set_clock(picture, mine, 0.0)
    return AdvisorState(
        mine=mine,
        picture=picture,
        calendar=blank_picture(mine, 0.0),
        request=blank_request(mine),
        dispatcher=rule.started(gauges=bool(len(mine.gauges))),
        scores=np.zeros(stations),
        inbox=Report.table(1),
        shift_length=shift_length,
        heard=-math.inf,
        fed_at=-math.inf,
        asked_at=np.full(trucks, -math.inf),
        left_at=np.full(trucks, math.inf),
        reported=Reported.table(
            trucks + stations, phase=[slots.OFF] * trucks + [slots.IDLE] * stations, station=NOBODY, since=-math.inf
        ),
        marks=Mark.table(trucks + stations, since=-math.inf, until=math.inf),
        following=Following.table(trucks, strayed_to=NOBODY),
        production=blank_production(mine, shift_length),
    )


def copy_of(state: AdvisorState) -> AdvisorState:
    """For another thread to read. It shares the parts that a forecast does not look at, or that never change."""
    shared = state.mine, state.calendar, state.request, state.dispatcher, state.inbox
    return copy.deepcopy(state, {id(part): part for part in shared})


def begin_run(state: AdvisorState, rule: Rule, start: float) -> None:
    """Trucks stay where they are. The calendar and the dispatcher's memory start again, and the plan carries on."""
    picture, mine, minutes = state.picture, state.mine, start - state.run_start
    for times in (state.asked_at, state.left_at, state.reported.since, state.marks.since, state.marks.until):
        times -= minutes
    state.heard -= minutes
    state.fed_at -= minutes
    carry_into_next_run(picture, mine, minutes)
    state.run_start, state.dispatcher = start, rule.started(gauges=bool(len(mine.gauges)))


def carry_into_next_run(picture: Picture, mine: PaperMine, minutes: float) -> None:
    """That run begins `minutes` after the picture's own did."""
    trucks, stations = picture.trucks, picture.stations
    for times in (trucks.since, trucks.ordered_at, stations.since, stations.fed_at, picture.orders.time):
        times -= minutes
    for times in (picture.gauges.since, picture.errands.time, picture.errands.arrives):
        times -= minutes
    picture.heard -= minutes
    weight = math.exp(-minutes / PLAN_MEMORY)
    picture.earlier_runs = weight * (picture.earlier_runs + picture.now / mine.horizon)  # as far as it was advised
    picture.earlier_tonnes[:] = weight * (picture.earlier_tonnes + np.append(stations.tonnes, picture.material_tonnes))
    stations.tonnes[:] = picture.material_tonnes[:] = 0
    _rewind(picture, mine)


@kernel
def _rewind(picture: Picture, mine: PaperMine) -> None:
    picture.epoch, picture.now, picture.calendar_due = 0, 0.0, -math.inf
    for station in range(len(mine.stations)):
        seen, figures = picture.stations[station], mine.stations[station]
        seen.stop, seen.posting = figures.first_stop, figures.first_posting
    for truck in range(len(mine.trucks)):
        picture.trucks[truck].halt = mine.trucks[truck].first_halt


@kernel
def hear_of_load(state: AdvisorState, truck: int, time: float) -> None:
    dispatcher, minutes = state.dispatcher, time - state.left_at[truck]
    if minutes > 0:
        state.left_at[truck] = math.inf
        if dispatcher.learns:
            dispatcher.on_loaded(state.picture, dispatcher.params, dispatcher.memory, truck, minutes)


@kernel
def leave_out(picture: Picture, truck: int) -> None:
    """Count a truck at no station until it next reports or is given an order."""
    seen = picture.trucks[truck]
    if seen.station != NOBODY:
        picture.stations[seen.station].committed -= 1
    seen.station = seen.ordered = NOBODY


@entry
def preview_request(state: AdvisorState, now: float, truck: int, place: int, face: int) -> None:
    """List the candidates, and leave the picture as it is."""
    if now < state.calendar.now:
        _rewind(state.calendar, state.mine)
    open_request(state.calendar, state.mine, state.request, now, truck, place, face, False, False)


@entry
def open_at(
    state: AdvisorState, now: float, truck: int, place: int, face: int, redirect: bool, by_plan: bool, avoid: int
) -> None:
    picture, request = state.picture, state.request
    state.asked_at[truck] = now
    for other in range(len(picture.trucks)):
        if now - max(picture.trucks[other].since, state.asked_at[other]) > state.shift_length:
            leave_out(picture, other)
        index_truck(picture, other)  # here for them all, since the advisor corrects its picture in many ways
    open_request(picture, state.mine, request, now, truck, place, face, redirect, by_plan)
    if face != NOBODY:
        hear_of_load(state, truck, now)
    if avoid != AVOID_NONE:
        _drop_candidates(state, avoid)
    request.stream[0] = substream(picture.orders_made, truck)


@kernel
def _drop_candidates(state: AdvisorState, avoid: int) -> None:
    request, kept = state.request, 0
    for k in range(request.count):
        station = request.shortlist[k]
        marked = state.marks[len(state.picture.trucks) + station].down
        if not (state.picture.stations[station].down if avoid == AVOID_DOWN else marked):
            request.shortlist[kept] = station
            kept += 1
    if kept > 0:
        request.count = kept


@entry
def choose_depot(state: AdvisorState) -> int:
    return depot_for(state.picture, state.mine, state.request, state.dispatcher)


@entry
def reckon(state: AdvisorState) -> None:
    """For an order that no charging rule is asked about."""
    request = state.request
    request.charge = reckoned_charge(state.picture, state.mine, request.truck, request.redirect)


@entry
def reaches_depot(state: AdvisorState, station: int) -> bool:
    return list_depot(state.picture, state.mine, state.request, station)


@entry
def choose(state: AdvisorState) -> int:
    return decide(state.picture, state.mine, state.request, state.dispatcher, state.scores)


@entry
def send_to(state: AdvisorState, station: int) -> None:
    picture, request = state.picture, state.request
    seen, following = picture.trucks[request.truck], state.following[request.truck]
    record_order(picture, state.mine, request, station)
    see_order(state.production, request, station, state.run_start + picture.now)
    if seen.since > picture.now:  # its clock runs fast, and its last report must not pass for news since this order
        seen.since = picture.now - INSTANT
    following.strayed_to, following.settled = NOBODY, False
    state.marks[request.truck].down = False
    if request.needs_shovel:
        state.left_at[request.truck] = picture.now
