"""Features from playing the queues forward. They need no word of the lag, which the picture measures.

Times are in typical loadings, and drives count from the best candidate's, so that one policy suits any mine.
"""

import math

import numpy as np

from haulwise.haulage import slots
from haulwise.haulage.dispatch.picture import Picture, has_newer_order
from haulwise.haulage.dispatch.request import Request, drive_time
from haulwise.haulage.estimate.features.context import FAR, FeatureContext
from haulwise.haulage.estimate.features.pacing import pace_targets
from haulwise.haulage.estimate.onward import onward_haul
from haulwise.haulage.estimate.outlook import arrival_time, outlook, peer_taken
from haulwise.haulage.estimate.projection import project
from haulwise.haulage.estimate.steering import dump_cost, keep_prices_current, shovel_cost
from haulwise.haulage.estimate.whereabouts import known_until, usual_repair
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine
from haulwise.kernel import Floats, Floats2, entry, kernel, rare

COLUMNS = (
    *("drive", "service", "haul", "back", "steering", "too_late", "usual_wait"),
    *("wait", "pushed", "idle", "backlog", "down", "deserted"),
    *("dump_queue", "dump_wait", "dump_pushed", "dump_usual_wait", "next_wait"),
    *("delay", "crowding", "about_to_ask", "ending", "payload"),
)
DRIVE, SERVICE, HAUL, BACK, STEERING, TOO_LATE, USUAL_WAIT = range(7)  # beyond the least among the candidates
WAIT, PUSHED, IDLE, BACKLOG, DOWN, DESERTED = range(7, 13)
DUMP_QUEUE, DUMP_WAIT, DUMP_PUSHED, DUMP_USUAL_WAIT, NEXT_WAIT = range(13, 18)
DELAY, CROWDING, ABOUT_TO_ASK, ENDING, PAYLOAD = range(18, 23)  # the same for every candidate

LATELY = 3.0  # round trips over which a usual wait is averaged
SCARCITY = 4.0  # minutes that a minute of usual wait adds to the next leg, for what it costs other trucks
BLUR = 0.25  # how unsure an arrival is, by the root of the minutes unseen


def _left_of_round(slot: slots.Slot) -> tuple[float, float]:
    """The drives that a truck has still to finish, and its time in bays, in loadings. Dumping is half of one."""
    if slot.stage == slots.OFF_THE_ROUND:
        return 0, 0
    if slot.stage == slots.ON_THE_ROAD:
        return (1, 0.5) if slot.loaded else (2, 1.5)
    return (0, 0) if slot.loaded else (1, 1.5)


LEFT_OF_ROUND = np.array([_left_of_round(slot) for slot in slots.SLOTS], float)  # [phase]


@entry
def fill(picture: Picture, mine: PaperMine, request: Request, context: FeatureContext, rows: Floats2) -> None:
    project(picture, mine, request, context.projection)
    if request.redirect and picture.trucks[request.truck].ordered != NOBODY:
        context.deserted_at[picture.trucks[request.truck].ordered] = picture.now
    keep_prices_current(picture, mine, context.steering)
    if context.pacing.active:
        pace_targets(picture, mine, context.pacing, mine.fleets[request.fleet].payload, context.steering.worth)
    _find_ways_on(picture, mine, request.fleet, context)
    crowding, about_to_ask = _demand(picture, mine, context)
    delay = min(2.0, 2 * picture.delay / context.cycle)
    left = (mine.horizon - picture.now) / context.cycle
    for k in range(request.count):
        row = rows[request.shortlist[k]]
        for column in range(DELAY):
            row[column] = 0.0
        _look_at(picture, mine, request, context, request.shortlist[k], row)
        row[DELAY], row[CROWDING], row[ABOUT_TO_ASK] = delay, crowding, about_to_ask
        row[PAYLOAD] = 2 * (mine.fleets[request.fleet].payload / context.payload - 1)
        row[ENDING] = 1 - left / 2 if 0 < left < 2 else 0.0
    for column in range(USUAL_WAIT + 1):
        least = math.inf
        for k in range(request.count):
            least = min(least, rows[request.shortlist[k], column])
        for k in range(request.count):
            rows[request.shortlist[k], column] -= least


@kernel
def _look_at(
    picture: Picture, mine: PaperMine, request: Request, context: FeatureContext, station: int, row: Floats
) -> None:
    fleet, scale = request.fleet, 1 / context.pace
    sent_to, arrives = station, arrival_time(picture, mine, request, station)
    if mine.stations[station].first_peer != NOBODY:
        station = peer_taken(picture, mine, context.projection, fleet, station, arrives)
    drive, service = arrives - picture.now, mine.service[fleet, station]
    blur = BLUR * math.sqrt(drive + max(picture.delay, 0.0))
    there = outlook(picture, mine, context.projection, fleet, station, arrives, blur)
    dumped = arrives + there.wait + service
    row[DRIVE], row[SERVICE], row[DOWN] = scale * drive, scale * service, picture.stations[station].down
    # A truck that gives up on a station tells of a breakdown before the station's own report arrives.
    unreported = context.deserted_at[station] > known_until(picture) and not picture.stations[station].down
    if unreported and mine.stations[station].first_peer == NOBODY:
        row[DESERTED] = scale * max(0.0, usual_repair(mine, station) - drive) / 2
    usual = scale * _usual_wait(picture, context, sent_to, there.wait, arrives)
    if request.needs_dump:
        row[DUMP_USUAL_WAIT] = usual
        row[DUMP_WAIT], row[DUMP_PUSHED] = scale * there.wait, scale * there.pushed
        _after_dumping(picture, mine, request, context, station, dumped, row)
    else:
        way = context.onward[station]
        row[WAIT], row[PUSHED], row[IDLE] = scale * there.wait, scale * there.pushed, scale * min(there.idle, service)
        row[BACKLOG] = max(-2.0, min(2.0, scale * (there.done - drive)))
        row[HAUL], row[BACK], row[STEERING] = scale * way.haul, scale * way.back, scale * way.steering
        row[USUAL_WAIT], row[DUMP_QUEUE] = usual * context.burden[fleet, sent_to], scale * way.queue
        dumped += way.haul
    if picture.now < mine.horizon:
        chance = 0.5 + (dumped - mine.horizon) / (0.5 * (dumped - picture.now) + 1e-9)
        row[TOO_LATE] = max(0.0, min(1.0, chance)) * scale * context.cycle


@kernel
def _usual_wait(picture: Picture, context: FeatureContext, station: int, wait: float, arrives: float) -> float:
    """A moving average, which leaves out waits for a repair or a planned stop."""
    seen = picture.stations[station]
    fresh = min(0.5, (picture.now - context.looked_at[station]) / (LATELY * context.cycle))
    context.looked_at[station] = picture.now
    if not seen.down and arrives + wait < seen.closes:
        context.usual[station] += fresh * (wait - context.usual[station])
    return context.usual[station]


@kernel
def _find_ways_on(picture: Picture, mine: PaperMine, fleet: int, context: FeatureContext) -> None:
    steering = context.steering
    for dump in mine.dumps:
        context.prospects[dump].extra = context.returns[fleet, dump]
        context.prospects[dump].backlog = picture.stations[dump].committed * mine.pace[fleet, dump]
    for shovel in mine.shovels:
        haul = onward_haul(picture, mine, steering, context.prospects, fleet, picture.stations[shovel].face, FAR)
        way = context.onward[shovel]
        way.haul, way.back, way.steering, way.queue = haul.minutes, haul.extra, haul.steering, haul.wait
        if steering.active:
            way.steering += shovel_cost(picture, mine, steering, shovel)


@rare
def _after_dumping(
    picture: Picture, mine: PaperMine, request: Request, context: FeatureContext, dump: int, leaves: float, row: Floats
) -> None:
    """The next leg, to the shovel that would then be best."""
    fleet, scale, best = request.fleet, 1 / context.pace, math.inf
    row[BACK] = scale * FAR
    for shovel in mine.shovels:
        drive = drive_time(picture, mine, fleet, False, picture.stations[dump].place, picture.stations[shovel].place)
        drive, way = drive * mine.stretch, context.onward[shovel]
        cost = drive + mine.service[fleet, shovel] + way.haul + way.back / 2 + way.steering
        cost += SCARCITY * context.usual[shovel] * context.burden[fleet, shovel]
        if cost < best:
            arrives = leaves + mine.fleets[fleet].between_loads + drive
            wait = outlook(picture, mine, context.projection, fleet, shovel, arrives, 0.0).wait
            if cost + wait < best:
                best, row[BACK], row[NEXT_WAIT] = cost + wait, scale * cost, scale * wait
    if context.steering.active:
        row[STEERING] = scale * dump_cost(
            picture, mine, context.steering, request.face, dump, mine.fleets[fleet].payload
        )


@kernel
def _demand(picture: Picture, mine: PaperMine, context: FeatureContext) -> tuple[float, float]:
    """How far working trucks outnumber what working shovels can load, and how many should soon ask."""
    working = finishing = shovels = 0
    for truck in range(len(picture.trucks)):
        seen = picture.trucks[truck]
        phase = slots.TRAVELLING_EMPTY if has_newer_order(seen) else seen.phase
        if slots.STAGE[phase] != slots.OFF_THE_ROUND or phase == slots.PROCESS_DELAY:
            drives, loadings = LEFT_OF_ROUND[phase, 0], LEFT_OF_ROUND[phase, 1]
            working += 1
            if max(seen.since, seen.ordered_at) + drives * seen.drive + loadings * context.pace <= picture.now:
                finishing += 1
    for shovel in mine.shovels:
        if not picture.stations[shovel].down and picture.now < picture.stations[shovel].closes:
            shovels += 1
    shovels = max(shovels, 1)
    match_factor = working * context.pace / (shovels * context.cycle)
    return 3 * (min(match_factor, 1.6) - 0.8), min(2.0, finishing / shovels - 1)
