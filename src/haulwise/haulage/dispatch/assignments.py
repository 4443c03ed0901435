"""Adds the dispatcher's own orders to its picture."""

import math

from haulwise.haulage.dispatch.gauges import note_errand
from haulwise.haulage.dispatch.picture import Picture, index_truck
from haulwise.haulage.dispatch.request import TO_CHARGE, Request, held_on_the_way
from haulwise.haulage.model.paper_mine import NOBODY, PaperMine, has_gauge, is_depot, is_shovel, parts_of
from haulwise.haulage.model.rings import row_of
from haulwise.kernel import kernel, rare
from haulwise.kernel.intrinsics import seldom

FADE = 0.5  # of a blend window: the time in which an order's weight in Picture.feed falls to 1/e


@kernel
def record_order(picture: Picture, mine: PaperMine, request: Request, station: int) -> None:
    truck, seen = picture.trucks[request.truck], picture.stations[station]
    payload = mine.fleets[request.fleet].payload
    if seldom(has_gauge(mine, request.fleet)):
        note_errand(picture, mine, request, station)
    if request.redirect and truck.ordered != NOBODY and not is_depot(mine, truck.ordered):
        count_tonnes(picture, mine, truck.ordered, truck.face, -payload)
    truck.ordered, truck.ordered_at, truck.ordered_from = station, picture.now, request.place
    truck.drive, truck.held = request.travel[station], held_on_the_way(picture, request, station)
    index_truck(picture, request.truck)
    seen.recent += 1
    order = picture.orders[row_of(picture.orders_made, len(picture.orders))]
    order.time, order.station = picture.now, station
    picture.orders_made += 1
    if 2 * (picture.orders_made - picture.orders_expired) > len(picture.orders):
        picture.buffer_full = True
    if seldom(request.purpose == TO_CHARGE):
        return
    truck.face = request.face if request.needs_dump else seen.face
    count_tonnes(picture, mine, station, truck.face, payload)
    _advance_rota(picture, mine, request.face, station)


@kernel
def _advance_rota(picture: Picture, mine: PaperMine, face: int, station: int) -> None:
    """Start-time fair queueing: shares hold over time, and a station back from a stop is not flooded."""
    if is_shovel(mine, station):
        if mine.stations[station].share > 0:
            picture.rota = max(picture.rota, picture.stations[station].turn)
            picture.stations[station].turn = picture.rota + 1 / mine.stations[station].share
    elif mine.dump_shares[face, station] > 0:
        picture.dump_rota[face] = max(picture.dump_rota[face], picture.dump_turns[face, station])
        picture.dump_turns[face, station] = picture.dump_rota[face] + 1 / mine.dump_shares[face, station]


@kernel
def count_tonnes(picture: Picture, mine: PaperMine, station: int, face: int, tonnes: float) -> None:
    """A load with only one dump to go to never asks for it, so it counts there from its order to the shovel."""
    only_dump = mine.faces[face].only_dump
    if is_shovel(mine, station):
        picture.stations[station].tonnes += tonnes
        for part in parts_of(mine, face):
            picture.material_tonnes[mine.faces[part].material] += tonnes * mine.faces[part].share
        if only_dump != NOBODY:
            _count_at_dump(picture, mine, only_dump, face, tonnes)
    elif only_dump == NOBODY:
        _count_at_dump(picture, mine, station, face, tonnes)


@kernel
def _count_at_dump(picture: Picture, mine: PaperMine, dump: int, face: int, tonnes: float) -> None:
    picture.stations[dump].tonnes += tonnes
    if mine.stations[dump].blend_window > 0:
        note_feed(picture, mine, dump, face, tonnes)


@kernel
def faded(picture: Picture, mine: PaperMine, dump: int) -> float:
    """What a crusher's row of Picture.feed must be multiplied by to bring it up to now."""
    return math.exp((picture.stations[dump].fed_at - picture.now) / (FADE * mine.stations[dump].blend_window))


@rare
def note_feed(picture: Picture, mine: PaperMine, dump: int, face: int, tonnes: float) -> None:
    fade = faded(picture, mine, dump)
    picture.stations[dump].fed_at = picture.now
    if fade * picture.feed[dump, mine.grades.shape[1]] + tonnes <= 0:
        fade = tonnes = 0.0  # the load taken back had all but faded
    for element in range(mine.grades.shape[1]):
        picture.feed[dump, element] = fade * picture.feed[dump, element] + tonnes * mine.grades[face, element]
    picture.feed[dump, mine.grades.shape[1]] = fade * picture.feed[dump, mine.grades.shape[1]] + tonnes
