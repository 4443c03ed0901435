"""Mines that are built to be limited by one thing."""

import pytest
from mines import changed

import haulwise
from haulwise.contract.policy import Policy
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.lever_study.bottleneck import find_bottlenecks
from haulwise.lever_study.lever import Mine
from haulwise.lever_study.probe import probe
from haulwise.scenarios.documents import open_document

pytestmark = pytest.mark.slow

# A round takes about 25 minutes, so 8 trucks ask for 0.3 loads a minute. The shovels can load 1 and the tip take 4.
ROOMY = {
    "kind": "haulage",
    "cv": 0.1,
    "shift": {"length": 720, "warm_up": 120},
    "fleets": {"T": {"count": 8, "payload": 100}},
    "shovels": {"A": {"load": 2}, "B": {"load": 2}},
    "dumps": {"tip": {"dump": 1, "bays": 4}},
    "roads": {
        "bunching": False,
        "segments": [
            {"from": "A", "to": "ramp", "empty": 4, "full": 4, "two_way": True},
            {"from": "B", "to": "ramp", "empty": 4, "full": 4, "two_way": True},
            {"from": "ramp", "to": "tip", "empty": 7, "full": 7, "two_way": True},
        ],
    },
}
ELECTRIC = {
    "kind": "haulage",
    "fleets": {"T": {"count": 8, "model": "90t", "battery": 800}},
    "shovels": {"A": {"load": 2}},
    "dumps": {"tip": {"dump": 1, "bays": 4}},
    "chargers": {"C": {"place": "tip", "bays": 8, "power": 1000}},
    "routes": {"tip": {"A": {"km": 4, "lift": 150}}},
}
MANY = {"fleets.T.count": 16}


def bottlenecks(contents, settings):
    document = open_document(contents).with_settings(PlannedScenario, settings)
    mine = Mine(document, document.read(PlannedScenario), Policy("corrected", "corrected"))
    return find_bottlenecks(probe(mine, runs=10))


@pytest.mark.parametrize(
    ("settings", "first", "second"),
    [
        ({}, "trucks", "shovels"),
        ({"dumps.tip.rate": 3000}, "trucks", "crusher"),
        (MANY | {"shovels.A.load": 6, "shovels.B.load": 6}, "shovels", "trucks"),
        (MANY | {"dumps.tip.rate": 1500}, "crusher", "trucks"),
        (MANY | {"dumps.tip.rate": 1500, "shovels.A.load": 6, "shovels.B.load": 6}, "crusher", "shovels"),
        (MANY | {"dumps.tip.bays": 1, "dumps.tip.dump": 3}, "dump", "trucks"),
        (MANY | {"roads.bunching": True, "roads.headway": 3}, "road", "trucks"),
        ({"roads.segments[3].max_trucks": 1}, "road", "trucks"),
        ({"roads.segments[3].single_lane": True}, "road", "trucks"),
    ],
)
def test_the_bottleneck_and_the_next_are_named(settings, first, second):
    found = bottlenecks(ROOMY, settings)
    assert (found.first.kind, found.second.kind) == (first, second)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [({}, "trucks"), ({"chargers.C.bays": 1}, "charger"), ({"electricity.charging_limit": 700}, "charger")],
)
def test_too_little_charging_is_the_bottleneck(settings, expected):
    assert bottlenecks(ELECTRIC, settings).first.kind == expected


def test_a_charger_bay_is_worth_most_where_charging_is_the_bottleneck():
    found = haulwise.levers(ELECTRIC, settings={"chargers.C.bays": 1}, runs=5, policy="corrected").to_dict()
    assert (found["bottleneck"], found["levers"][0]["lever"]) == ("charger", "One more charger bay, at C")


def test_a_slow_shovel_that_the_plan_needs_is_the_bottleneck():
    mine = changed(ROOMY, shovels={"A": {"load": 12}}, targets={"A": 10_000, "B": 10_000})
    assert haulwise.levers(mine, runs=2).answer.startswith("The bottleneck is shovel A")


def test_a_bays_payback_counts_its_price_and_not_its_ownership_too():
    def benefit(ownership):
        bay = {"chargers.C.bays": 1, "chargers.C.price": 2e6, "chargers.C.ownership_per_hour": ownership}
        found = haulwise.levers(ELECTRIC, settings=bay, runs=5, policy="corrected", value=2).to_dict()
        return next(each for each in found["levers"] if "charger bay" in each["lever"])["benefit_a_year"]["mean"]

    assert benefit(40) == pytest.approx(benefit(0))
