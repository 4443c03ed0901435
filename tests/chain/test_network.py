"""Links, the calendar and ships, on chains that can be worked on paper."""

import tomllib
from datetime import date

import pytest
from chain.rules import audit
from chain.small_chains import port, quarry

import haulwise
from haulwise.chain.runs import record
from haulwise.chain.scenario import ChainScenario
from haulwise.scenarios.documents import load_scenario

TWO_STREAMS = tomllib.loads("""
kind = "chain"
days = 1
elements = ["Fe"]
mines.pit = { daily_cap = 2000, piles = ["rom"], layers = [{ tonnes = 2000, cost = 10, grade_mean = [60] }] }
piles.rom = { capacity = 0 }
processes.dry = { daily_cap = 1000, cost = 1, clients = ["mill"] }
processes.wet = { daily_cap = 1000, cost = 2, factor_mean = [1.04], clients = ["mill"] }
clients.mill = { price = 100, daily_cap = 2000, contract = 2000, grade_min = [61] }
""")


def timetable(dig, load):
    return lambda chain, state: {"mine_to_pile": [[dig[state.day]]], "pile_to_ship": [[load[state.day]]]}


def cash(scenario, dig, load):
    episode = record(scenario, timetable(dig, load))
    assert audit(scenario, episode.realisation(), episode.plan()).profit == pytest.approx(episode.profit)
    return episode.cash


def test_ore_arrives_after_its_transit_and_a_late_ship_is_paid_demurrage_until_it_is_full():
    scenario = port(rail={"transit_days": 2, "cost": 3})
    assert cash(scenario, [100, 100, 0, 0, 0, 0], [0, 0, 100, 0, 100, 0]) == [-1300, -1300, 5000, -300, 4700, 0]


def test_a_ship_that_is_due_sails_with_its_least_cargo_and_one_that_lacks_it_waits_and_is_short():
    ship = {"tolerance": 10, "shortfall_penalty": 7, "max_wait": 2}
    assert cash(port(ship=ship), [100, 80, 0, 0, 0, 0], [100, 80, 0, 0, 0, 0])[2:] == [0, 0, 0, 0]
    assert cash(port(ship=ship), [100, 70, 0, 0, 0, 0], [100, 70, 0, 0, 0, 0])[2:] == [0, -300, -300 - 70, 0]


@pytest.mark.parametrize(
    ("ship", "late_days"), [({"laytime": 1}, 4), ({"arrives": 1}, 2), ({"arrives": 3}, 0), ({"laycan": [4, 9]}, 0)]
)
def test_the_days_with_no_demurrage_follow_the_laycan_the_arrival_and_the_laytime(ship, late_days):
    assert sum(cash(port(days=5, ship=ship), [0] * 5, [0] * 5)) == -300 * late_days


@pytest.mark.parametrize(
    ("stocked", "settlement"), [(58, 0), (60, 200 * 1 * 1.5), (57, -200 * 0.5 * 4), (53, -200 * 50 - 200 * 9)]
)
def test_a_cargo_is_judged_as_blended_when_it_sails(stocked, settlement):
    ship = {"grade_min": [59], "quality": {"Fe": {"below": 60, "penalty": 4, "bonus": 1.5}}, "shortfall_penalty": 9}
    scenario = port(days=2, ship=ship | {"laycan": [0, 1]}, yard={"stock": 100, "grade": [stocked]})
    assert cash(scenario, [0, 100], [100, 100]) == pytest.approx([5000, 4000 + settlement])


@pytest.mark.parametrize(
    ("scenario", "dig", "load", "message"),
    [
        (port(rail={"load_size": 40}), 100, 0, "not a whole number of 40 t loads"),
        (port(rail={"daily_cap": 60}), 100, 0, "rail: 100.000 t is more than the link's daily cap"),
        (port(rail={"transit_days": 1}), 100, 50, "day 0: yard: 50.000 t is more than the ore in the pile"),
        (
            port(rail={"transit_days": 4}, yard={"capacity": 250}),
            100,
            0,
            "day 2: yard: 300.000 t is more than the pile",
        ),
        (port(yard={"reclaim_rate": 30}), 50, 50, "more than the pile's reclaim rate"),
        (port(yard={"stock": 900, "grade": [62]}), 0, 160, "more than the berth's loading rate"),
        (port(ship={"laycan": [1, 2]}), 50, 50, "day 0: Aster"),
        (port(), 80, 80, "day 2: Aster: 80.000 t is more than the room left in the ship, 40.000 t"),
        (port(shutdowns=[{"at": "pit", "start": 3, "available": 50}]), 60, 0, "day 3: pit: 60.000 t"),
    ],
)
def test_a_users_planner_is_held_to_every_limit_of_a_network(scenario, dig, load, message):
    with pytest.raises(haulwise.InputError, match=message):
        record(scenario, timetable([dig] * 6, [load] * 6))


def test_dates_move_prices_contracts_and_shutdowns():
    client = {"start": date(2027, 3, 2), "end": "2027-03-05", "prices": [{"start": date(2027, 3, 4), "price": 80}]}
    stop = {"at": "mill", "start": date(2027, 3, 3)}
    scenario = quarry(days=6, client=client, start=date(2027, 3, 1), shutdowns=[stop])
    assert record(scenario, "greedy").cash == pytest.approx([0, 3500, 0, 6500, 6500, 0])


def test_two_products_are_sold_together_only_to_a_client_that_blends():
    alone, blended = haulwise.run(TWO_STREAMS, ["greedy"], {"clients.mill.blend": [False, True]}, 1).summary["sold"]
    assert (alone, blended) == pytest.approx((1000, 2000))
    assert "nothing from dry. If it blends" in haulwise.run(TWO_STREAMS, ["greedy"], runs=1).findings[0]


def test_a_loop_is_named_and_opened_on_its_way_back():
    scenario = port()
    scenario["piles"]["loadout"] = {"capacity": 0}
    scenario["links"] = {
        "return": {"from": "yard", "to": "loadout"},
        "belt": {"from": "pit", "to": "loadout"},
        "rail": {"from": "loadout", "to": "yard"},
    }
    plan = haulwise.plan(scenario, runs=2)
    assert "loop" in plan.notes[0]
    assert "Nothing is sent from yard to loadout" in plan.notes[0]
    assert plan.figures["profit"]["mean"] == pytest.approx(200 * 40)


def test_a_mine_and_a_pile_may_share_a_name():
    scenario = port(rail={"from": "mines.yard"})
    scenario["mines"]["yard"] = scenario["mines"].pop("pit")
    assert record(scenario).profit == pytest.approx(200 * 40)
    with pytest.raises(haulwise.InputError, match=r"Say which: mines\.yard or piles\.yard"):
        record(scenario, settings={"links.rail.from": "yard"})


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"links.rail.to": "yrad"}, "links.rail.to names yrad.*Did you mean yard"),
        ({"links.rail.to": "Aster", "links.rail.transit_days": 1}, "must end at a pile"),
        ({"links.road": {"from": "pit", "to": "yard"}}, "links.rail and links.road both join pit to yard"),
        ({"ships.Aster.berth": "key"}, "ships.Aster.berth names key"),
        ({"ships.Aster.laycan": [3, 1]}, "laycan: 3, 1 are out of order"),
        ({"ships.Aster.laycan": ["2027-03-01", "2027-03-02"]}, "is a date, so add start"),
        ({"ships.Aster.arrives": "3 March"}, "write a date like 2027-03-14"),
        ({"ships.Aster.grade_min": {"FE": 60}}, "no element FE. Did you mean Fe"),
        ({"ships.Aster.quality.Fe": {"penalty": 1}}, "give either above or below"),
        ({"ships.Aster.quality.Fe": {"below": 60, "penalty": 1, "bonus": 2}}, "bonus is above penalty"),
        ({"shutdowns": [{"at": "rail", "start": 1, "available": 50}]}, "rail has none"),
        ({"ships": {}}, "nobody to sell to"),
    ],
)
def test_a_bad_network_names_the_key(settings, message):
    with pytest.raises(haulwise.InputError, match=message):
        load_scenario(ChainScenario, port(), settings)
