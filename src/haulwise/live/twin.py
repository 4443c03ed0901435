"""The twin as a mine that talks to the service: it sends its reports, asks where to go, and goes there."""

import asyncio
import math
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from heapq import heappop, heappush
from itertools import count, groupby
from typing import NamedTuple

from haulwise.api.advisor import Advisor
from haulwise.haulage import slots
from haulwise.haulage.dispatch.charging import by_threshold, list_depot, order_charge
from haulwise.haulage.dispatch.gauges import reckoned_charge
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.picture import Report as Sent
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.engine.ledger import schedule_step
from haulwise.haulage.engine.log import Decision, blank_log
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.engine.state import DEPART, DRIVE, GIVE_UP, Simulation
from haulwise.haulage.engine.stations import leave_queue
from haulwise.haulage.engine.traffic import way_to
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, is_depot, is_dump
from haulwise.haulage.model.true_mine import ARRIVED
from haulwise.kernel import Bundle, entry
from haulwise.kernel.agenda import cancel
from haulwise.live.messages import MAX_BATCH, Answer, Batch, Question, Report
from haulwise.live.service import JournalError, Service, finite

LOG_ROOM = 200_000  # reports, and orders by the plan, between two requests
TICK = 0.1  # seconds between moves of a demo's clock


class Step(NamedTuple):
    moment: float
    message: Batch | Question


def conversation(
    advisor: Advisor, start: float, seed: int = 0, run: int = 0, overrides: dict[str, Answer] | None = None
) -> Generator[Step, Answer | None, None]:
    """The messages of one run that begins at `start`. Send back the answer to each question.

    A truck follows what is put in `overrides` under its name: at once if it is driving or queuing, or else in place of
    its next request.
    """
    overrides = {} if overrides is None else overrides
    mine, log = advisor.mine, blank_log(1, LOG_ROOM, LOG_ROOM)
    # It keeps the dispatcher's traits, such as its patience, and leaves the scoring to the other end.
    simulator = Simulator(
        advisor.scenario.layout,
        replace(advisor.rule, in_python=True, planner=None, on_loaded=None, charge=_offer_depots),
        log,
    )
    sim = simulator.sim
    runs = simulator.begin(seed, range(run, run + 1))
    ids = count(1)
    in_flight: list[tuple[float, int, Report]] = []  # a heap, by the minute of arrival and then the order of sending
    numbers = count()
    posted = 0  # how many of the log's reports have been put in flight

    def deliver(sent: int, minute: float) -> Generator[Step, Answer | None, None]:
        """Whatever has arrived by `minute`, of the log's first `sent` reports."""
        nonlocal posted
        for report in log.reports[posted:sent]:
            if report.arrives < math.inf:
                heappush(in_flight, (float(report.arrives), next(numbers), _report(mine, report, start)))
        posted, arrived = sent, []
        while in_flight and in_flight[0][0] <= minute:
            arrived.append(heappop(in_flight))
        for arrives, together in groupby(arrived, lambda each: each[0]):
            reports = [report for _, _, report in together]
            for first in range(0, len(reports), MAX_BATCH):
                yield Step(_when(start, arrives).timestamp(), Batch(reports=reports[first : first + MAX_BATCH]))

    def ask(minute: float, asked: Decision | Request, by_plan: bool) -> Generator[Step, Answer | None, Answer | None]:
        # In the twin a slow link is not an outage: its outages are those that come here `by_plan`.
        yield Step(_when(start, minute).timestamp(), Batch(reports=[], heartbeat=True))
        told = None if by_plan else overrides.pop(mine.truck_names[asked.truck], None)
        if told and advisor.names.station(told.destination) in sim.request.candidates:
            return told
        return (yield Step(_when(start, minute).timestamp(), _question(mine, asked, f"{run}-{next(ids)}", by_plan)))

    while True:
        asks = simulator.resume(runs)
        for decision in log.decisions[: log.decision_count]:
            if not decision.asked:
                yield from deliver(decision.reports, decision.time)
                yield from ask(decision.time, decision, by_plan=True)
        yield from deliver(log.report_count, sim.now)
        log.report_count = log.decision_count = posted = 0
        if not asks:
            return
        answer = yield from ask(sim.now, sim.request, by_plan=False)
        assert answer is not None
        station = advisor.names.station(answer.destination)
        sim.scores[station] = 0.0
        if station in mine.depots:
            order_charge(mine, sim.request, station, answer.charge_to or mine.gauges[sim.request.fleet].top)
        for name, told in list(overrides.items()):
            if _divert(sim, advisor.names.truck(name), advisor.names.station(told.destination)):
                del overrides[name]


@entry
def _divert(sim: Simulation, index: int, station: int) -> bool:
    """False unless the truck is driving to, or queuing at, a station of the same kind, and can get there from it."""
    truck = sim.trucks[index]
    same_kind = truck.station != NOBODY and is_dump(sim.mine, truck.station) == is_dump(sim.mine, station)
    if not same_kind or index == sim.request.truck or truck.step not in (DRIVE, GIVE_UP):
        return False
    if way_to(sim, truck, station) == ARRIVED and truck.place != sim.stations[station].place:
        return False
    if truck.step == GIVE_UP:
        cancel(sim.agenda, index)
        leave_queue(sim, sim.stations[truck.station], truck)
        schedule_step(sim, truck, DEPART)
    if is_depot(sim.mine, station):
        sim.stores[index].fill_to = sim.stores[index].top
    truck.station = station
    return True


@entry
def _offer_depots(picture: Picture, mine: PaperMine, request: Request, params: Bundle, memory: Bundle) -> int:
    """A charging rule that makes the depots candidates too. Trucks that cannot ask follow the threshold."""
    if request.by_plan:
        return by_threshold(picture, mine, request, params, memory)
    request.charge = reckoned_charge(picture, mine, request.truck, request.redirect)
    for station in mine.depots:
        if request.needs_shovel and list_depot(picture, mine, request, station):
            request.shortlist[request.count] = station
            request.count += 1
    return NOBODY


def _when(start: float, minute: float) -> datetime:
    """Every time is rounded alike, so that a report sent on getting an order does not seem to come before it."""
    return datetime.fromtimestamp(start + 60 * minute, UTC)


def _report(mine: PaperMine, sent: Sent, start: float) -> Report:
    station = sent.unit - len(mine.trucks)
    if station < 0:
        unit, state = mine.truck_names[sent.unit], slots.SLOTS[sent.phase].name
    else:
        unit = mine.station_names[station]
        state = "down" if sent.phase == slots.DOWN else "up"
    return Report(
        unit=unit,
        state=state,
        time=_when(start, sent.time),
        station=None if sent.station == NOBODY else mine.station_names[sent.station],
        at=mine.place_names[sent.place],
        serial=int(sent.serial),
        charge=finite(float(sent.charge)),
    )


def _question(mine: PaperMine, asked: Decision | Request, id: str, by_plan: bool) -> Question:
    return Question(
        id=id,
        truck=mine.truck_names[asked.truck],
        loaded=bool(asked.face != NOBODY),
        at=mine.place_names[asked.place],
        face=None if asked.face == NOBODY else mine.face_names[asked.face],
        redirect=bool(asked.redirect),
        by_plan=by_plan,
    )


async def demonstrate(service: Service, speed: float, seed: int) -> None:
    """Play run after run, `speed` times as fast as life."""
    clock, tracker = service.clock, service.tracker
    loop = asyncio.get_running_loop()
    began = loop.time()
    overrides: dict[str, Answer] = {}
    service.on_override = lambda answer: overrides.update({answer.truck: answer})
    for run in count():
        steps = conversation(service.advisor, tracker.start + run * tracker.period, seed, run, overrides)
        answer = None
        with suppress(StopIteration):
            while True:
                moment, message = steps.send(answer)
                await asyncio.sleep(0)
                while (due := tracker.start + speed * (loop.time() - began)) < moment:
                    clock.reach(due)
                    await asyncio.sleep(min(TICK, (moment - due) / speed))
                clock.reach(moment)
                answer = await _deliver(service, message)


async def _deliver(service: Service, message: Batch | Question) -> Answer | None:
    while True:
        with suppress(JournalError):
            reply = service.take(message) if isinstance(message, Batch) else service.order(message)
            service.commit()
            return reply if isinstance(reply, Answer) else None
        await asyncio.sleep(1)
