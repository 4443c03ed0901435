"""Runways, fuel, volume, goods and money, in plans and in simulated runs alike."""

import pytest

import haulwise

BEAVER = {"base": "A", "speed": 100, "payload": 500, "hourly_cost": 5}


@pytest.fixture
def airline(line, write):
    def airline(*lines, airfields=(), **keys):
        document = line(**keys)
        document["shipments"] = {"orders": str(write("orders.csv", *lines))}
        for name, more in dict(airfields).items():
            document["airfields"][name] |= more
        return document

    return airline


def simulated(document, policy="nearest"):
    return haulwise.run(document, [policy], runs=1, jobs=1)


def stops(plan):
    return "".join(plan.tables["Legs"]["to"])


@pytest.mark.parametrize(
    ("column", "cell", "otter", "reason"),
    [
        ("volume (l)", "3000", {"volume": 2}, "too bulky: 3 m³"),
        ("Dangerous Goods", "Class 3", {"barred_goods": ["DG"]}, "no aircraft may carry its goods"),
        ("goods", "Frozen; fish", {"barred_goods": ["Fish"]}, "no aircraft may carry its goods"),
        ("aircraft", "beaver", {}, "not in the fleet"),
        ("locked", "no", {"runway": 600}, "the runway at B is 500 m, and it needs 600 m"),
        ("locked", "no", {"barred_airfields": ["B"]}, "it is barred from B"),
        ("locked", "no", {"useful_load": 450, "burn": 100}, "leaves no room for the fuel"),
    ],
)
def test_a_limit_rules_out_the_cheaper_aircraft(airline, column, cell, otter, reason):
    document = airline(f"from,to,weight,{column}", f"A,B,400,{cell}", otter=otter, airfields={"B": {"runway": 500}})
    assert reason in haulwise.plan(document).tables["Orders"]["reason"][0]
    document["aircraft"]["Beaver"] = BEAVER
    assert haulwise.plan(document).tables["Orders"]["aircraft"][0] == "Beaver"
    assert simulated(document).events().filter(event="delivers")["plane"].to_list() == ["Beaver"]


@pytest.mark.parametrize(("weight", "expected"), [(200, "DA"), (300, "BDA"), (400, "BCDA")])
def test_a_heavier_load_leaves_less_fuel_and_so_makes_more_stops(airline, weight, expected):
    """Each 100 km burns 100 kg, and the reserve is 50."""
    document = airline("from,to,weight", f"A,D,{weight}", otter={"useful_load": 550, "burn": 100, "reserve": 30})
    plan = haulwise.plan(document)
    assert stops(plan) == expected
    assert max(plan.tables["Legs"]["kg"] + plan.tables["Legs"]["fuel"]) == 550
    assert "".join(simulated(document).events().filter(event="lands")["at"]).startswith(expected[:-1])


def test_an_aircraft_carries_the_fuel_to_leave_a_strip_that_sells_none(airline):
    document = airline("from,to,weight", "A,D,100", otter={"range": 350}, airfields={"D": {"fuel": False}})
    assert stops(haulwise.plan(document)) in ("BDCA", "CDBA", "CDCA")
    document["airfields"]["C"]["fuel"] = False
    assert "out of range" in haulwise.plan(document).tables["Orders"]["reason"][0]


def test_an_order_is_split_into_the_fewest_parts_and_can_be_replanned(airline, write, tmp_path):
    document = airline("order,from,to,weight,split", "fuel,A,B,1200,yes", "engine,A,B,600,no")
    plan = haulwise.plan(document)
    parts = [(f"fuel/{part}", 400, "scheduled") for part in (1, 2, 3)]
    assert plan.tables["Orders"].select("order", "weight", "status").rows() == [*parts, ("engine", 600, "unscheduled")]
    assert simulated(document).summary["tonnes"][0] == pytest.approx(1.2)
    plan.write(tmp_path / "posted.csv")
    changes = write("changes.csv", "change,order", "cancel,fuel")
    mended = haulwise.plan(document, posted=tmp_path / "posted.csv", now="2027-06-07 00:30", changes=changes)
    assert mended.figures["changes"] == {"cancelled": 2}


def test_a_plan_flies_what_pays_together_and_leaves_what_does_not(airline):
    """B and back costs 200, and D 600."""
    rows = "A,B,100,90", "A,B,100,90", "A,B,100,90", "A,D,100,350"
    plan = haulwise.plan(airline("from,to,weight,revenue", *rows, otter={"hourly_cost": 100}))
    assert (stops(plan), plan.figures["profit"]) == ("BA", 70)
    assert "does not pay" in plan.tables["Orders"]["reason"][3]


@pytest.mark.parametrize(("penalty", "profit"), [(10, 2000 - 200 - 30), (100, 2000 - 400)])
def test_an_order_waits_for_another_only_if_its_penalty_is_less_than_a_flight(airline, penalty, profit):
    rows = f"A,B,100,1000,,2027-06-07 01:00,{penalty}", "A,B,100,1000,2027-06-07 03:00,,"
    document = airline("from,to,weight,revenue,ready,due,penalty", *rows, otter={"hourly_cost": 100})
    assert haulwise.plan(document).figures["profit"] == pytest.approx(profit)


def test_a_scheduler_that_seeks_profit_leaves_an_order_that_would_lose(airline):
    rows = "A,B,100,500,2027-06-07 00:30,20", "A,D,450,50,2027-06-08 12:00,"
    document = airline("from,to,weight,revenue,due,penalty", *rows, otter={"hourly_cost": 100})
    result = simulated(document, "assignment")
    assert result.comparison.headline.name == "profit"
    assert result.summary.select("profit", "deliveries", "late").row(0) == (500 - 100 - 10, 1, 1)


def test_a_scheduler_sees_an_order_from_when_it_is_booked_and_can_be_there_in_time(airline):
    document = airline("from,to,weight,booked,ready,due", "C,D,100,2027-06-07 03:00,2027-06-07 06:00,2027-06-07 07:30")
    seen = {}

    def watch(view):
        seen[view.now] = [(each.pickup.airfield, each.ready) for each in view.booked]
        return {}

    simulated(document, watch)
    assert seen == {180: [("C", 360)], 360: []}
    assert [simulated(document, policy).summary["deliveries"][0] for policy in ("nearest", "lookahead")] == [0, 1]
