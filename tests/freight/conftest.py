import copy

import pytest

from haulwise.freight.scenario import FreightScenario
from haulwise.scenarios.documents import load_scenario

# Four airfields on a line, 100 km apart. At 100 km/h a leg between neighbours takes an hour.
LINE = {
    "kind": "freight",
    "start": "2027-06-07",
    "days": 2,
    "airfields": {name: {"x": 100 * k, "y": 0} for k, name in enumerate("ABCD")},
    "aircraft": {"Otter": {"base": "A", "speed": 100, "payload": 500}},
}


@pytest.fixture
def write(tmp_path):
    def write(name, *lines):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def line(write):
    """The line's document. Each order is "name,from,to,weight,ready,due,priority", with its last cells optional."""

    def line(*orders, otter=(), **keys):
        document = copy.deepcopy(LINE) | keys
        next(iter(document["aircraft"].values())).update(otter)
        if orders:
            rows = [order + "," * (6 - order.count(",")) for order in orders]
            file = write("orders.csv", "order,from,to,weight,ready,due,priority", *rows)
            document["shipments"] = {"orders": str(file), **keys.get("shipments", {})}
        return document

    return line


@pytest.fixture
def read():
    return lambda source, settings=None: load_scenario(FreightScenario, source, settings)
