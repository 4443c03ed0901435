"""Grades, yields and process factors wander about their means as Ornstein-Uhlenbeck processes."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from haulwise.chain.model import Chain, State
from haulwise.kernel import Floats, Floats2, Floats3, Ints, entry, kernel, rare
from haulwise.kernel.streams import normal, substream


class Purpose(IntEnum):
    """A run's streams. What a planner draws says nothing of what the world will do."""

    WORLD = 0
    PLANNER = 1


class Conditions(NamedTuple):
    """What drifts, over several days or periods."""

    layer_grade: Floats3  # [day, layer, element]
    process_yield: Floats2  # [day, process]
    process_factor: Floats3  # [day, process, element]


@entry
def run_stream(seed: int, run: int, purpose: int) -> int:
    return substream(substream(seed, run), purpose)


def draw_shocks(chain: Chain, stream: int, days: int) -> Floats2:
    """[day, drifting value]: standard normal draws, from one stream for each value."""
    shocks = np.empty((days, chain.grade_mean.size + chain.yield_mean.size + chain.factor_mean.size))
    _fill_shocks(stream, np.zeros(1, np.int64), shocks)
    return shocks


@entry
def _fill_shocks(stream: int, streams: Ints, shocks: Floats2) -> None:
    for value in range(shocks.shape[1]):
        streams[0] = substream(stream, value)
        for day in range(shocks.shape[0]):
            shocks[day, value] = normal(streams, 0)


@kernel
def _next(value: float, mean: float, sd: float, memory: float, shock: float, clip: float) -> float:
    """Tomorrow's value: never negative, and at most `clip` deviations from its mean."""
    departure = memory * (value - mean) + sd * math.sqrt(1 - memory * memory) * shock
    return max(0.0, mean + min(max(departure, -clip * sd), clip * sd))


@rare
def drift(chain: Chain, state: State, shocks: Floats) -> None:
    """Move everything on by one night, using the shocks in order."""
    grade, factor, clip = state.layer_grade, state.process_factor, chain.clip_sd
    used = 0
    for layer in range(len(grade)):
        for element in range(grade.shape[1]):
            mean, sd = chain.grade_mean[layer, element], chain.grade_sd[layer, element]
            grade[layer, element] = _next(grade[layer, element], mean, sd, chain.layer_memory, shocks[used], clip)
            used += 1
    for process in range(len(factor)):
        now, mean, sd = state.process_yield[process], chain.yield_mean[process], chain.yield_sd[process]
        state.process_yield[process] = min(1.0, _next(now, mean, sd, chain.process_memory, shocks[used], clip))
        used += 1
        for element in range(factor.shape[1]):
            mean, sd = chain.factor_mean[process, element], chain.factor_sd[process, element]
            factor[process, element] = _next(
                factor[process, element], mean, sd, chain.process_memory, shocks[used], clip
            )
            used += 1


@entry
def advance(chain: Chain, state: State, shocks: Floats) -> None:
    drift(chain, state, shocks)


def realised(chain: Chain, state: State, shocks: Floats2) -> Conditions:
    """The conditions of each day from this one on. They do not depend on what is decided."""
    state, days = state.copy(), []
    for overnight in shocks:
        days.append([getattr(state, name).copy() for name in Conditions._fields])
        advance(chain, state, overnight)
    return Conditions(*map(np.array, zip(*days, strict=True)))


def drifting(chain: Chain, state: State) -> list[tuple[np.ndarray, np.ndarray, np.ndarray, float]]:
    """For each field of `Conditions`: its value now, its mean, its deviation and its memory."""
    return [
        (state.layer_grade, chain.grade_mean, chain.grade_sd, chain.layer_memory),
        (state.process_yield, chain.yield_mean, chain.yield_sd, chain.process_memory),
        (state.process_factor, chain.factor_mean, chain.factor_sd, chain.process_memory),
    ]


def expected(chain: Chain, state: State, ahead: Floats, luck: Conditions | None = None) -> Conditions:
    """The mean conditions at each of several times, in days from now. `luck` moves each by so many deviations."""
    draws = [np.zeros(1)] * len(Conditions._fields) if luck is None else list(luck)
    found = []
    for (now, mean, sd, memory), draw in zip(drifting(chain, state), draws, strict=True):
        days = np.expand_dims(ahead, tuple(range(1, 1 + mean.ndim)))  # along the first axis, before those of `mean`
        lasting = memory**days
        found.append(np.maximum(mean + lasting * (now - mean) + draw * sd * np.sqrt(1 - lasting**2), 0))
    return Conditions(*found)
