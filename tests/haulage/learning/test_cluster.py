import pytest

import haulwise

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def address():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster:
        yield cluster.scheduler_address


def test_a_search_is_the_same_on_a_cluster(address):
    def weights(**where):
        settings = {"telemetry.lag": [0, 15], "shift.length": 120}
        trained = haulwise.train("mine-a", settings=settings, features="raw", budget=500, runs=2, **where).trained
        return {name: array.tolist() for name, array in trained.weights.items()}

    here = weights(jobs=1)
    assert any(any(row) for row in here["w1"])
    assert weights(cluster=address) == here


def test_a_study_is_the_same_on_a_cluster(address, lopsided_mine):
    own = {"mine": lambda picture, mine, request: request.candidates[-1]}
    given = {"settings": {"telemetry.lag": [0, 5], "shift.length": 60}, "runs": 3, "policies": own}
    assert (
        haulwise.study(lopsided_mine, **given, cluster=address).to_dict()
        == haulwise.study(lopsided_mine, **given).to_dict()
    )
