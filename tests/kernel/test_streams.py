import numpy as np
from scipy import stats

from haulwise.kernel import entry
from haulwise.kernel.streams import exponential, normal, substream, uniform


@entry
def draw(seed, streams, out):

    for k in range(out.shape[1]):
        streams[k] = substream(substream(seed, k), 0)
        out[0, k] = uniform(streams, k)
        out[1, k] = exponential(streams, k)
        out[2, k] = normal(streams, k)


def draws(seed):
    out = np.zeros((3, 20_000))
    draw(seed, np.zeros(20_000, np.int64), out)
    return out


def test_draws_have_their_distributions():
    for sample, name in zip(draws(0), ["uniform", "expon", "norm"], strict=True):
        assert stats.kstest(sample, name).pvalue > 0.01


def test_neighbouring_seeds_runs_and_draws_are_uncorrelated():
    first, second = draws(0), draws(1)
    correlations = np.corrcoef([*first, *second, np.roll(first[0], 1), np.roll(second[0], 1), np.roll(second[0], -1)])
    assert np.abs(correlations - np.eye(9)).max() < 0.03
