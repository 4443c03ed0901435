"""Scores a station by the minutes that it would cost: this truck's, those of trucks behind it, and the next leg's."""

import math
from functools import partial

import numpy as np
from pydantic import Field

from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.haulage.dispatchers.contract import Rule
from haulwise.haulage.dispatchers.projection import (
    Projection,
    arrival_time,
    blank_projection,
    outlook,
    peer_taken,
    project,
)
from haulwise.haulage.dispatchers.steering import Steering, blank_steering, dump_cost, price_targets, shovel_cost
from haulwise.haulage.mine import NOBODY, Mine
from haulwise.haulage.picture import Picture
from haulwise.haulage.request import Request, drive_time
from haulwise.haulage.scenario import HaulageScenario
from haulwise.kernel import Bundle, Floats, Floats2, entry, kernel, rare


class Params(Keys):
    """Each weight is against a minute of driving to the station. benchmarks/tune_predictive.py finds them."""

    wait: float = Field(default=2.5, ge=0, le=100)  # in the queue
    push: float = Field(default=1.0, ge=0, le=100)  # that trucks behind would wait longer
    idle: float = Field(default=0.0, ge=-100, le=100)  # that the station would have stood empty
    service: float = Field(default=1.0, ge=0, le=100)
    haul: float = Field(default=0.3, ge=0, le=100)  # from the shovel to its best dump
    back: float = Field(default=0.7, ge=0, le=100)  # from the dump to the next shovel
    blur: float = Field(default=0.15, ge=0, le=100)  # how unsure an arrival is, by the root of the minutes unseen
    ending: float = Field(default=1.0, ge=0, le=100)  # cycles lost by a load that the shift would end before
    crowding: float = Field(default=0.0, ge=-100, le=100)  # how much more waiting weighs when trucks are many
    next_wait: float = Field(default=0.7, ge=0, le=100)  # at the shovel after the dump


class Weights(Bundle):
    wait: float
    push: float
    idle: float
    service: float
    haul: float
    back: float
    blur: float
    ending: float
    next_wait: float
    cycle: float  # minutes of a typical round trip
    returns: Floats2  # [fleet, station]: minutes from a dump to the shovels that would take a truck from it


class Memory(Bundle):
    projection: Projection
    steering: Steering
    onward: Floats  # [shovel]: scratch


@entry
def score(picture: Picture, mine: Mine, request: Request, params: Weights, memory: Memory, out: Floats) -> None:
    project(picture, mine, request, memory.projection)
    if memory.steering.active:
        price_targets(picture, mine, memory.steering, mine.fleets[request.fleet].payload)
    if request.needs_dump:
        for shovel in range(mine.shovel_count):
            memory.onward[shovel] = _after_loading(picture, mine, request.fleet, params, memory, shovel)[0]
    for k in range(request.count):
        station = served_by = request.shortlist[k]
        arrives = arrival_time(picture, mine, request, station)
        if mine.stations[station].first_peer != NOBODY:
            served_by = peer_taken(picture, mine, memory.projection, request.fleet, station, arrives)
        blur = params.blur * math.sqrt(arrives - picture.now + picture.delay)
        there = outlook(picture, mine, memory.projection, request.fleet, served_by, arrives, blur)
        service = mine.service[request.fleet, served_by]
        leaves = arrives + there.wait + service
        if request.needs_dump:
            onward, dumped = _after_dumping(picture, mine, request, params, memory, station, leaves), leaves
        else:
            onward, haul = _after_loading(picture, mine, request.fleet, params, memory, served_by)
            dumped = leaves + haul
            onward -= params.idle * min(there.idle, service)
        queueing = params.wait * there.wait + params.push * there.pushed
        out[station] = arrives - picture.now + queueing + params.service * service + onward
        out[station] += params.ending * params.cycle * _chance_too_late(picture, mine, dumped)
        out[station] += 1e-3 * (served_by != station)


@kernel
def _after_loading(
    picture: Picture, mine: Mine, fleet: int, params: Weights, memory: Memory, shovel: int
) -> tuple[float, float]:
    """The cost of the best way on from a shovel, and the minutes until that load is dumped."""
    seen, steering = picture.stations[shovel], memory.steering
    cost, minutes, by_shares = 1e9, 0.0, 0.0
    for dump in range(mine.shovel_count, len(mine.stations)):
        if mine.may_dump[seen.face, dump]:
            haul = mine.stretch * drive_time(picture, mine, fleet, True, seen.place, picture.stations[dump].place)
            haul += mine.service[fleet, dump]
            way = params.haul * haul + params.back * params.returns[fleet, dump]
            if steering.active:
                way += dump_cost(picture, mine, steering, seen.face, dump, mine.fleets[fleet].payload)
            by_shares += mine.dump_shares[seen.face, dump] * way
            if way < cost:
                cost, minutes = way, haul
    cost = by_shares if mine.keep_dump_shares else cost
    return cost + (shovel_cost(picture, mine, steering, shovel) if steering.active else 0.0), minutes


@rare
def _after_dumping(
    picture: Picture, mine: Mine, request: Request, params: Weights, memory: Memory, dump: int, leaves: float
) -> float:
    """The cost of the best next leg from a dump, by the queues that the truck would then find."""
    fleet, best = request.fleet, 1e6
    for shovel in range(mine.shovel_count):
        drive = drive_time(picture, mine, fleet, False, picture.stations[dump].place, picture.stations[shovel].place)
        cost = drive * mine.stretch + params.service * mine.service[fleet, shovel] + memory.onward[shovel]
        if cost < best:
            arrives = leaves + mine.fleets[fleet].between_loads + drive * mine.stretch
            best = min(
                best,
                cost + params.next_wait * outlook(picture, mine, memory.projection, fleet, shovel, arrives, 0.0).wait,
            )
    if memory.steering.active:
        best += dump_cost(picture, mine, memory.steering, request.face, dump, mine.fleets[fleet].payload)
    return best


@kernel
def _chance_too_late(picture: Picture, mine: Mine, dumped: float) -> float:
    spare = (mine.horizon - dumped) / (0.2 * (dumped - picture.now) + 1e-9)
    if spare > 4 or picture.now >= mine.horizon:
        return 0.0
    return 1 / (1 + math.exp(1.7 * spare))


def round_trips(mine: Mine) -> tuple[np.ndarray, np.ndarray]:
    """The quickest round trip by [fleet, shovel], and the usual drive back to a shovel by [fleet, station]."""
    shovels = mine.shovel_count
    opening = mine.postings[mine.stations.first_posting]
    places = opening.place
    empty = mine.stretch * mine.travel[0 : 2 * len(mine.fleets) : 2][:, places][:, :, places[:shovels]]
    full = mine.stretch * mine.travel[1 : 2 * len(mine.fleets) : 2][:, places[:shovels]][:, :, places]
    hauls = np.where(mine.may_dump[opening.face[:shovels]], full + mine.service[:, None, :], np.inf).min(axis=2)
    cycles = mine.service[:, :shovels] + hauls + empty[:, shovels:].min(axis=1)
    # The nearest shovels cannot take every truck, so average over those that make up half of the digging.
    rates = np.where(np.isfinite(empty), 1 / mine.service[:, None, :shovels], 0)
    order = np.argsort(empty, axis=2)
    rates, drives = np.take_along_axis(rates, order, 2), np.take_along_axis(np.where(rates > 0, empty, 0), order, 2)
    taken = np.diff(np.minimum(rates.cumsum(axis=2), rates.sum(axis=2, keepdims=True) / 2), axis=2, prepend=0)
    return cycles, (taken * drives).sum(axis=2) / np.maximum(taken.sum(axis=2), 1e-12)


def _memory(mine: Mine, lead: float) -> Memory:
    return Memory(
        projection=blank_projection(mine), steering=blank_steering(mine, lead), onward=np.zeros(mine.shovel_count)
    )


def predictive_rule(mine: Mine, params: Params) -> Rule:
    cycles, returns = round_trips(mine)
    known = np.isfinite(cycles)
    rates = 1 / mine.service[:, : mine.shovel_count][known]
    cycle = float(np.average(cycles[known], weights=rates))
    # Trucks on hand over those that would keep every shovel busy.
    trucks = (mine.fleets.count * mine.fleets.availability).sum()
    match = trucks / ((cycle + mine.fleets.between_loads.mean()) * rates.mean() * mine.shovel_count)
    weights = params.model_dump()
    weights["wait"] *= np.clip(match, 0.3, 1.5) ** weights.pop("crowding")
    return Rule(score, Weights(**weights, cycle=cycle, returns=returns), partial(_memory, mine, cycle))


def prepare(scenario: HaulageScenario, policy: Policy) -> Rule:
    return predictive_rule(scenario.layout.mine, policy.read_params(Params))
