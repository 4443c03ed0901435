from itertools import pairwise

import numpy as np
import pytest

from haulwise.errors import InputError
from haulwise.kernel import entry
from haulwise.kernel.network import Network, evaluate, network_from


@entry
def first_output(network: Network) -> float:
    return evaluate(network)


def random_weights(*sizes):
    random = np.random.default_rng(1)
    weights = {f"w{k}": random.normal(size=shape) for k, shape in enumerate(pairwise(sizes))}
    return weights | {f"b{k}": random.normal(size=size) for k, size in enumerate(sizes[1:])}


@pytest.mark.parametrize("scale", [1, 1000])
@pytest.mark.parametrize(("name", "activation"), [("relu", lambda x: np.maximum(x, 0)), ("tanh", np.tanh)])
def test_a_network_gives_what_matrix_products_give(name, activation, scale):
    w = random_weights(5, 19, 7, 3)
    network = network_from(w, 5, 3, name)
    network.inputs[:] = x = scale * np.array([0.3, -1.2, 0, 2, 0.7])
    expected = activation(activation(x @ w["w0"] + w["b0"]) @ w["w1"] + w["b1"]) @ w["w2"] + w["b2"]
    assert first_output(network) == pytest.approx(expected[0])
    assert network.outputs == pytest.approx(expected)


@pytest.mark.parametrize(
    "weights",
    [{}, random_weights(4, 3), random_weights(5, 2), random_weights(5, 3) | {"b0": np.full(3, np.nan)}],
)
def test_weights_that_do_not_fit_are_refused(weights):
    with pytest.raises(InputError, match="cannot be used"):
        network_from(weights, 5, 3)
