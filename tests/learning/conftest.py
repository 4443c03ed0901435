import pytest


@pytest.fixture
def lopsided_mine():
    """Too few trucks to queue for long, so the near shovel, which is listed last, is always best."""
    return {
        "kind": "haulage",
        "name": "Lopsided",
        "shift": {"length": 360},
        "fleets": {"T": {"count": 4, "payload": 100}},
        "shovels": {"far": {"load": 1}, "near": {"load": 1}},
        "dumps": {"tip": {"dump": 1, "bays": 4}},
        "routes": {"tip": {"far": {"empty": 15, "full": 15}, "near": {"empty": 4, "full": 4}}},
    }
