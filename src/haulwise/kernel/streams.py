"""Counter-based random streams (SplitMix64).

A stream is one integer, so each thing in a world can own one for each purpose. Its draws then depend only
on the seed, the run and how many it has made, whatever the policy does elsewhere.
"""

import math

import numpy as np

from haulwise.kernel.compile import kernel
from haulwise.kernel.records import Ints

STRIDE = 0x9E3779B97F4A7C15 - 2**64  # what a stream advances by with each draw, as a signed number

# Users' seeds lie below this. Tuning and training add it to theirs, so they never meet a reported run.
TRAINING_SEEDS = 2**40


@kernel
def scramble(state: int) -> int:
    """Mix the bits, so that neighbouring states give unrelated numbers."""
    bits = np.uint64(state)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@kernel
def substream(parent: int, branch: int) -> int:
    """An independent stream for each branch: `substream(substream(seed, run), unit)`."""
    return scramble(scramble(parent + STRIDE) + branch * STRIDE)


@kernel
def random_bits(streams: Ints, which: int) -> int:
    """Advance `streams[which]` and give 64 random bits."""
    state = streams[which] + STRIDE
    streams[which] = state
    return scramble(state)


@kernel
def as_uniform(bits: int) -> float:
    """A number strictly between 0 and 1."""
    return ((bits & (2**52 - 1)) + 0.5) / 2**52


@kernel
def uniform(streams: Ints, which: int) -> float:
    return as_uniform(random_bits(streams, which))


@kernel
def exponential(streams: Ints, which: int) -> float:
    return -math.log(uniform(streams, which))


@kernel
def normal(streams: Ints, which: int) -> float:
    return math.sqrt(2 * exponential(streams, which)) * math.cos(2 * math.pi * uniform(streams, which))
