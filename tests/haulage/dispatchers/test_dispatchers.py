"""What each built-in dispatcher chooses, and what the good ones gain."""

from concurrent.futures import ThreadPoolExecutor

import highspy
import pytest
from mines import changed, clockwork, events, kpis, two_shovels

import haulwise
from haulwise.haulage.dispatchers import DISPATCHERS
from haulwise.haulage.dispatchers.predictive import Params
from haulwise.haulage.generate import random_mine
from haulwise.haulage.results.ceiling import ceiling_of


def first_orders(mine, policy):
    return events(mine, policy).filter(state="travelling_empty", start=0)["station"].to_list()


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("nearest", "AAAA"),
        ("shortest-queue", "ABAB"),
        ("corrected", "AAAB"),  # A's third truck makes it 13.5 minutes against B's 10
        ("least-truck-wait", "ABAB"),
        ("least-shovel-wait", "ABAA"),  # A would run out of trucks at 8, then at 11, and B at 13
    ],
)
def test_opening_orders(policy, expected):
    assert "".join(first_orders(two_shovels(4), policy)) == expected


@pytest.mark.parametrize(("policy", "share"), [("random", 0.5), ("mix:shares=[1,3]", 0.25)])
def test_random_rules_keep_their_shares(policy, share):
    found = kpis(two_shovels(4), policy, runs=300)
    assert found["loads.A"] / (found["loads.A"] + found["loads.B"]) == pytest.approx(share, abs=0.025)


def test_noise_makes_the_stale_rule_worse():
    exact, noisy = haulwise.run("mine-a", ["stale", "stale:noise=0.5"], runs=100).comparison.cells
    assert noisy.minus(exact).mean < -noisy.minus(exact).ci95


def test_predictive_makes_late_telemetry_nearly_free():
    result = haulwise.run("mine-a", ["corrected", "predictive"], {"telemetry.lag": [0, 5, 15]}, runs=1000)
    for (corrected, predictive), least in zip(result.comparison.groups, [0, 0.008, 0.033], strict=True):
        assert predictive.minus(corrected).mean > least * corrected.kpis["tph"].mean
        assert predictive.kpis["tph"].mean < predictive.ceiling.mean


def test_predictive_gains_on_mines_that_it_was_not_tuned_on():
    gains = []
    for seed in range(16):
        result = haulwise.run(random_mine(seed), ["corrected", "predictive", "lp"], runs=10)
        corrected, predictive, lp = result.comparison.cells
        gain = predictive.minus(corrected)
        assert gain.mean > -gain.ci95
        assert max(cell.kpis["tph"].mean - cell.kpis["tph"].ci95 for cell in (predictive, lp)) < lp.ceiling.mean
        gains.append(gain.mean / corrected.kpis["tph"].mean)
    assert sum(gains) / len(gains) > 0.03


def test_flows_are_planned_whatever_else_has_used_the_solver_in_this_thread():
    def plan(threads):
        highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("threads", threads)
        highs.run()
        return ceiling_of(haulwise.Advisor(clockwork(9), "static").scenario).tph

    with ThreadPoolExecutor(1) as fresh_thread:
        assert fresh_thread.submit(plan, 3).result() == pytest.approx(2000 * 1.03)  # a load every 3 minutes


def test_predictive_holds_mine_bs_blend_and_targets_with_more_tonnes():
    static, predictive = haulwise.run("mine-b", ["static", "predictive"], runs=40).comparison.cells
    assert predictive.minus(static).mean > predictive.minus(static).ci95
    for name, estimate in predictive.kpis.items():
        if name.startswith(("in_spec.", "target.")):
            assert 95 < estimate.mean < 105, name


@pytest.mark.parametrize("policy", ["predictive", "lp"])
def test_a_blend_is_held_though_it_costs_tonnes(policy):
    mine = two_shovels(
        6,
        cv=0.15,
        shift={"length": 900, "warm_up": 120},
        shovels={"A": {"grades": {"Cu": 1}}, "B": {"grades": {"Cu": 3}}},
        dumps={"crusher": {"blend": {"window": 120, "grades": {"Cu": [2.0, 2.6]}}}},
    )
    assert kpis(mine, "corrected", 10)["in_spec"] < 5
    assert kpis(mine, policy, 10)["in_spec"] > 95


@pytest.mark.parametrize("policy", ["predictive", "lp"])
def test_what_cannot_be_met_never_stops_the_trucks(policy):
    mine = two_shovels(
        6,
        shift={"length": 600},
        targets={"B": 1e7},
        shovels={"A": {"grades": {"Cu": 1}}, "B": {"grades": {"Cu": 3}}},
        dumps={"crusher": {"blend": {"grades": {"Cu": [5, 6]}}}},
    )
    result = haulwise.run(mine, [policy], runs=2)
    assert result.summary["tph"][0] > 0.95 * 6 * 100 * 60 / 26  # as with all six on the far shovel
    assert any("short of their targets: B" in finding for finding in result.findings)


@pytest.mark.parametrize("policy", ["predictive", "lp"])
def test_a_dump_is_chosen_with_the_way_back_in_mind(policy):
    trap = {"dumps": {"pile": {"dump": 1}}, "routes": {"pile": {"A": {"empty": 30, "full": 3}}}}
    dumps = events(clockwork(shift={"length": 300}, **trap), policy).filter(state="dumping")["station"]
    assert set(dumps[:-1]) == {"crusher"}


def test_the_last_load_goes_where_it_can_be_dumped_in_time():
    trap = {"dumps": {"pile": {"dump": 1}}, "routes": {"pile": {"A": {"empty": 30, "full": 3}}}}
    assert kpis(clockwork(shift={"length": 102.5}, **trap), "predictive")["loads.pile"] == 1


def test_an_overdue_load_is_taken_as_a_sign_of_trouble():
    def advice_after(minutes):
        advisor = haulwise.Advisor(changed(two_shovels(3), shift={"length": 1000}), "predictive")
        advisor.report("T-01", "spotting_at_source", 100, "A")
        advisor.report("T-03", "breakdown", 100 + minutes)
        return advisor.advise("T-02", 100 + minutes, at="crusher").destination

    assert (advice_after(2), advice_after(20)) == ("A", "B")


def test_the_lp_plans_again_when_a_shovel_goes_down():
    log = events(two_shovels(2, shift={"length": 300}, outages=[{"of": "A", "start": 100, "end": 200}]), "lp")
    for start, station in log.filter(state="travelling_empty").select("start", "station").rows():
        assert station == ("B" if 103 < start < 200 else "A") or 100 <= start <= 103


def test_rollouts_mend_a_poor_base_policy(monkeypatch):
    monkeypatch.setattr("haulwise.haulage.dispatchers.predictive.Params", lambda: Params(wait=0.3, push=0, toll=0))
    policies = ["rollout:margin=0.001", "rollout:futures=12,margin=20,doubt=10"]
    base, mended = haulwise.run("mine-a", policies, {"shift.length": 360, "telemetry.lag": 5}, runs=4).comparison.cells
    assert mended.minus(base).mean > 0.1 * base.kpis["tph"].mean


def test_lp_credits_a_load_to_the_shovel_that_dug_it_at_a_shared_face():
    shared = {"faces": {"F": {"place": "A"}}, "shovels": {"A": {"faces": "F"}, "B": {"load": 3, "faces": "F"}}}
    pile = {"dumps": {"pile": {"dump": 1}}, "routes": {"pile": {"A": {"empty": 9, "full": 9}}}}
    advisor = haulwise.Advisor(clockwork(2, **shared, **pile), "lp")
    for truck, shovel in (("T-01", "A"), ("T-02", "B")):
        advisor.order(truck, shovel, 0, at="crusher")
        advisor.advise(truck, 0, loaded=True)
        assert advisor.mine.station_names[advisor.state.dispatcher.memory.last_shovel] == shovel


def test_rollouts_futures_refuel_in_later_shifts_too():
    mine = two_shovels(6, cv=0.2, shift={"length": 200, "count": 3})
    mine = changed(mine, fleets={"T": {"refuel": {"between": [10, 190], "lasts": 5}}})
    advisor = haulwise.Advisor(mine, "rollout:margin=100,futures=1")
    advisor.report("T-02", "process_delay", 450)
    advisor.advise("T-01", 450, at="crusher")
    refuels = advisor.state.dispatcher.memory.sandbox.runs.sim.trucks.refuel_at
    assert ((refuels > 400) & (refuels < 800)).all()


def test_a_truck_that_gives_up_on_a_shovel_warns_the_others_before_its_report_arrives():
    def advice(given_up):
        advisor = haulwise.Advisor(two_shovels(3, shift={"length": 1000}), "predictive")
        for minute in range(100):
            advisor.report("T-03", "refuel", minute, received=minute + 15)
        advisor.order("T-01", "A", 110, at="crusher")
        if given_up:
            advisor.advise("T-01", 116, at="A", redirect=True)
        return advisor.advise("T-02", 117, at="crusher").destination

    assert (advice(given_up=False), advice(given_up=True)) == ("A", "B")


def test_rollout_tries_no_futures_while_every_shovel_is_down():
    def scores(policy):
        advisor = haulwise.Advisor("mine-a", policy)
        for shovel in advisor.scenario.shovels:
            advisor.report(shovel, "down", 1)
        return advisor.advise("AHT-01", 2).scores

    assert scores("rollout:margin=1000") == scores("predictive")


@pytest.mark.parametrize("policy", [name for name in DISPATCHERS.built_ins if name != "as-operated"])
def test_no_dispatcher_knows_of_an_outage_before_it_happens(policy):
    def orders_before_it(**tables):
        log = events(two_shovels(8, cv=0.2, shift={"length": 400}, **tables), policy).filter(state="travelling_empty")
        return log.filter(log["start"] < 100).select("start", "station").rows()

    assert orders_before_it(outages=[{"of": "A", "start": 100, "end": 400}]) == orders_before_it()


@pytest.mark.parametrize("asker", [0, 63, 64, 149])
def test_a_queue_is_projected_from_every_truck_of_a_large_fleet_but_the_asker(asker):
    advisor = haulwise.Advisor(two_shovels(150), "least-truck-wait")
    trucks = advisor.mine.truck_names
    for number, truck in enumerate(trucks):
        advisor.order(truck, "B" if number % 3 == 1 else "A", 1, at="crusher")
    waits = advisor.advise(trucks[asker], 1, at="crusher").scores
    # All arrive together, and each takes three minutes to load.
    ahead = {"A": 99, "B": 50} if asker % 3 != 1 else {"A": 100, "B": 49}
    assert waits == pytest.approx({shovel: 3 * count for shovel, count in ahead.items()}, abs=1e-3)
