import pytest

import haulwise
from haulwise.fms.reading.export import read_export
from haulwise.fms.reading.mapping import read_mapping

# Three shovels of different speeds, two dumps, a shift change, and holds that no phase records.
PIT = {
    "kind": "haulage",
    "name": "Pit",
    "dispatch": {"keep_dump_shares": True},
    "fleets": {
        "T": {
            "count": 16,
            "payload": {"mean": 220, "cv": 0.06},
            "enroute_delay": {"chance": 0.2, "lasts": {"mean": 9, "cv": 0.8}},
            "breakdown": {"every": 2000, "lasts": {"mean": 170, "cv": 0.3}},
        }
    },
    "shovel_defaults": {"spot": 1},
    "shovels": {
        "EX1": {"load": 3, "dumps": {"Crusher": 3, "Waste": 1}},
        "EX2": {"load": 4, "dumps": {"Crusher": 1}},
        "EX3": {"load": 5, "dumps": {"Waste": 1}},
    },
    "dumps": {"Crusher": {"dump": 1.5}, "Waste": {"dump": 1, "bays": 3}},
    "routes": {
        "Crusher": {"EX1": {"empty": 8, "full": 12}, "EX2": {"empty": 10, "full": 15}, "EX3": {"empty": 12}},
        "Waste": {"EX1": {"empty": 11, "full": 16}, "EX2": {"empty": 13}, "EX3": {"empty": 7, "full": 10}},
    },
    "stops": [{"kind": "shift_change", "of": "T", "start": 0, "lasts": 40, "stagger": 20, "every": 720}],
}


@pytest.fixture(scope="session")
def pit():
    return PIT


@pytest.fixture(scope="session")
def cycles():
    """Sixteen shifts from 07:00 on 10 March."""
    return haulwise.cycles(PIT, "stale", runs=16, start="2025-03-10 07:00")


@pytest.fixture(scope="session")
def later():
    return haulwise.cycles(PIT, "stale", runs=10, seed=1, start="2025-03-20 07:00")


@pytest.fixture(scope="session")
def fitted(cycles, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    cycles.write_csv(folder / "cycles.csv")
    return haulwise.calibrate(folder / "cycles.csv", folder / "pit.toml")


@pytest.fixture
def save(tmp_path):
    def save(table, name="export.csv", **options):
        if isinstance(table, str):
            (tmp_path / name).write_text(table, encoding="utf-8")
        else:
            table.write_csv(tmp_path / name, **options)
        return tmp_path / name

    return save


@pytest.fixture
def read(save):
    return lambda table, **options: read_export([save(table)], read_mapping(None, **options))
