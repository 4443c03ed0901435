"""Works out a truck's charge from its last report of it, and the orders that it has carried out since."""

import math

from haulwise.haulage import slots
from haulwise.haulage.dispatch.picture import ERRANDS, Errand, Picture, SeenGauge
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, depot_number, is_depot, is_shovel, travel_class_of
from haulwise.kernel import kernel, rare

SOON = 60.0  # minutes, within which a change of the calendar may fall in a round that begins now


@kernel
def errand_of(picture: Picture, truck: int, count: int) -> Errand:
    return picture.errands[truck * ERRANDS + count % ERRANDS]


@kernel
def last_errand(picture: Picture, truck: int) -> Errand:
    """Its `station` is NOBODY if the truck has had no order."""
    return errand_of(picture, truck, picture.gauges[truck].errands + ERRANDS - 1)


@rare
def note_errand(picture: Picture, mine: PaperMine, request: Request, station: int) -> None:
    gauge, fleet, place = picture.gauges[request.truck], request.fleet, picture.stations[station].place
    if request.redirect:  # it got no further than the queue
        given_up = last_errand(picture, request.truck)
        given_up.onward = given_up.fills_to = 0.0
    errand = errand_of(picture, request.truck, gauge.errands)
    gauge.errands += 1
    errand.time, errand.station, errand.charge = picture.now, station, request.charge
    errand.arrives = picture.now + mine.stretch * request.travel[station]
    errand.there = _used(picture, mine, travel_class_of(fleet, request.face != NOBODY), request.place, place)
    errand.onward, errand.fills_to = 0.0, request.fill_to if is_depot(mine, station) else 0.0
    if is_shovel(mine, station):
        dump = mine.faces[picture.stations[station].face].only_dump
        if dump != NOBODY:
            errand.onward = _used(picture, mine, travel_class_of(fleet, True), place, picture.stations[dump].place)


@kernel
def _used(picture: Picture, mine: PaperMine, travel_class: int, start: int, end: int) -> float:
    """By the dearest way that closed roads may soon make it take."""
    epoch = picture.epoch
    used = mine.charge_used[mine.epochs[epoch].layer + travel_class, start, end]
    while mine.epochs[epoch].end < picture.now + SOON:
        epoch += 1
        used = max(used, mine.charge_used[mine.epochs[epoch].layer + travel_class, start, end])
    return used


@rare
def reckoned_charge(picture: Picture, mine: PaperMine, truck: int, gave_up: bool) -> float:
    """Once it has carried out its last order or, if it `gave_up`, reached that queue. NaN if it has never said."""
    gauge, figures = picture.gauges[truck], mine.gauges[mine.trucks[truck].fleet]
    oldest, first = max(0, gauge.errands - ERRANDS), gauge.errands
    while first > oldest and errand_of(picture, truck, first - 1).time >= gauge.since:
        first -= 1
    charge, since = gauge.charge, gauge.since if slots.ENGINE[gauge.phase] != slots.SWITCHED_OFF else math.inf
    setting_off = first < gauge.errands and _is_departure(gauge, errand_of(picture, truck, first))
    if first > oldest and gauge.station != NOBODY and not setting_off:  # it was part way through the order before
        errand, on_its_way = errand_of(picture, truck, first - 1), _is_on_its_way(gauge.phase)
        if gauge.station != errand.station and slots.LOADED[gauge.phase]:
            charge -= errand.onward if on_its_way else 0.0
        else:
            charge = min(charge - (errand.there if on_its_way else 0.0), figures.top)
            if not (gave_up and first == gauge.errands):
                charge, since = _finished(errand, charge, since)
    elif first == oldest and oldest > 0:  # the report is older than any order that is remembered
        charge, since = errand_of(picture, truck, first).charge, math.inf
    for count in range(first, gauge.errands):
        errand = errand_of(picture, truck, count)
        charge, since = min(charge - errand.there, figures.top), min(since, errand.time)
        if not (gave_up and count == gauge.errands - 1):
            charge, since = _finished(errand, charge, since)
    return min(charge, figures.top) - figures.standing * max(0.0, picture.now - since)


@kernel
def _is_departure(gauge: SeenGauge, errand: Errand) -> bool:
    """A truck reports setting off at the moment of its order, with all earlier orders done."""
    return errand.time == gauge.since and errand.station == gauge.station and _is_on_its_way(gauge.phase)


@kernel
def _is_on_its_way(phase: int) -> bool:
    return slots.STAGE[phase] in (slots.ON_THE_ROAD, slots.OFF_THE_ROUND)


@kernel
def _finished(errand: Errand, charge: float, since: float) -> tuple[float, float]:
    """Its charge after the stay at the station, and since when its engine has been on."""
    if errand.fills_to > 0:
        return max(errand.fills_to, charge), math.inf
    return charge - errand.onward, since


@kernel
def visit_minutes(mine: PaperMine, fleet: int, station: int, charge: float, fill_to: float) -> float:
    """In a depot's bay."""
    depot = mine.depot_figures[depot_number(mine, station)]
    return depot.fixed + (0.0 if depot.swaps else filling_minutes(mine, fleet, station, charge, fill_to))


@kernel
def filling_minutes(mine: PaperMine, fleet: int, station: int, charge: float, fill_to: float) -> float:
    return max(0.0, _from_empty(mine, fleet, station, fill_to) - _from_empty(mine, fleet, station, charge))


@kernel
def _from_empty(mine: PaperMine, fleet: int, station: int, percent: float) -> float:
    depot, below = depot_number(mine, station), int(min(max(percent, 0.0), 99.0))
    lower, upper = mine.filling[fleet, depot, below], mine.filling[fleet, depot, below + 1]
    return lower + (percent - below) * (upper - lower)
