"""Feed-forward networks, evaluated in compiled code.

Weights are named `w0`, `b0`, `w1`, `b1`, ... and layer k gives `x @ wk + bk`. Every layer but the last is
followed by the activation. Fill `network.inputs`, call `evaluate`, and read `network.outputs`.
"""

import math
from collections.abc import Mapping
from itertools import count

import numpy as np

from haulwise.errors import InputError
from haulwise.kernel.bundle import Bundle
from haulwise.kernel.compile import kernel, rare
from haulwise.kernel.records import Floats, Floats2, Ints

ACTIVATIONS = ("relu", "tanh")


class Network(Bundle):
    """It holds its own scratch space, so each thread needs its own."""

    sizes: Ints  # [layer], the inputs first
    weights: Floats  # for each layer its biases, then its matrix row by row
    values: Floats2  # [layer, unit]
    tanh: bool

    @property
    def inputs(self) -> Floats:
        return self.values[0, : self.sizes[0]]

    @property
    def outputs(self) -> Floats:
        return self.values[-1, : self.sizes[-1]]


def network_from(
    weights: Mapping[str, np.ndarray], inputs: int, outputs: int, activation: str = "relu", origin: str = "The policy"
) -> Network:
    """Checks every shape, since compiled code will not. Other names in `weights` are ignored."""

    def refusal(reason: str) -> InputError:
        return InputError(f"{origin} holds a network that cannot be used: {reason}. Train it again.")

    if activation not in ACTIVATIONS:
        raise refusal(f"its activation is {activation}, not {' or '.join(ACTIVATIONS)}")
    sizes, parts = [inputs], []
    for layer in count():
        name = f"w{layer}"
        if name not in weights:
            break
        matrix = np.asarray(weights[name], float)
        biases = np.asarray(weights.get(f"b{layer}", ()), float)
        if biases.ndim != 1 or matrix.shape != (sizes[-1], len(biases)):
            raise refusal(f"{name} has shape {matrix.shape}, for {sizes[-1]} inputs and {biases.size} biases")
        sizes.append(len(biases))
        parts += [biases, matrix.ravel()]
    if not parts:
        raise refusal("it has no layers")
    if sizes[-1] != outputs:
        raise refusal(f"it has {sizes[-1]} outputs, not {outputs}")
    flat = np.concatenate(parts)
    if not np.isfinite(flat).all():
        raise refusal("some weights are not finite")
    return Network(sizes=sizes, weights=flat, values=np.zeros((len(sizes), max(sizes))), tanh=activation == "tanh")


@kernel
def _tanh(value: float) -> float:
    """By way of exp, which is several times faster than the library's tanh."""
    return 1 - 2 / (math.exp(2 * value) + 1)


@rare
def evaluate(network: Network) -> float:
    """Fill `network.outputs` from `network.inputs`, and give the first output."""
    weights, last = network.weights, len(network.sizes) - 1
    start = np.uint64(0)  # unsigned indices need no check for wrapping around, so the loops vectorise
    for layer in range(1, last + 1):
        below, above = network.values[layer - 1], network.values[layer]
        width = np.uint64(network.sizes[layer])
        for unit in range(width):
            above[unit] = weights[start + unit]
        for source in range(network.sizes[layer - 1]):
            start += width
            value = below[source]
            if value != 0:
                for unit in range(width):
                    above[unit] += value * weights[start + unit]
        start += width
        if layer < last:
            for unit in range(width):
                above[unit] = _tanh(above[unit]) if network.tanh else max(above[unit], 0.0)
    return network.values[last, 0]
