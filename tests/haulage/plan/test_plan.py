"""Dispatchers keep to a mine's plan, and only those that do are ranked."""

import numpy as np
import polars as pl
import pytest
from mines import changed, clockwork, events, kpis, two_shovels

import haulwise

SHIFT = {"length": 720}


def mine_with(targets, trucks=5, **tables):
    """Five trucks would all go to A, whose round is 15 minutes against B's 26."""
    return changed(two_shovels(trucks, cv=0.2, shift=SHIFT, targets=targets), **tables)


def twin(**tables):
    """Its own dispatching likes the far shovel as much as the near one."""
    return changed(two_shovels(5, cv=0.2, shift=SHIFT, as_operated={"travel": 0, "backlog": 0.05}), **tables)


def share_of_b(found):
    return found["tonnes.B"] / found["tonnes"]


@pytest.mark.parametrize("policy", ["predictive", "lp", "neural", "rollout:futures=4"])
def test_the_mix_is_held_though_it_costs_tonnes(policy):
    found = kpis(mine_with({"A": 4000, "B": 6000}), policy, runs=10, **{"telemetry.lag": 5})
    assert share_of_b(found) == pytest.approx(0.6, abs=0.015)
    # With no queues at all, five trucks on this mix would make a load every (0.4 x 15 + 0.6 x 26) / 5 minutes.
    assert found["tph"] > 0.92 * 100 * 60 * 5 / 21.6


def test_off_plan_is_half_the_differences_in_shares_over_all_runs():
    result = haulwise.run(mine_with({"A": 4000, "B": 6000}), ["corrected"], runs=20)
    found = {name: estimate.mean for name, estimate in result.comparison.cells[0].kpis.items()}
    assert found["off_plan"] == pytest.approx(100 * abs(share_of_b(found) - 0.6))
    assert result.runs["off_plan"][0] == pytest.approx(100 * abs(share_of_b(result.runs.row(0, named=True)) - 0.6))


def test_meeting_the_targets_does_not_throttle_the_fleet():
    low, high = (kpis(mine_with({"A": 4 * size, "B": 6 * size}), "predictive", 10) for size in (10, 1500))
    assert low["tph"] == pytest.approx(high["tph"], rel=0.01)


def test_a_target_is_held_as_a_plan_while_another_shovel_can_take_the_trucks():
    assert kpis(mine_with({"A": 5000}), "predictive", 10)["target.A"] == pytest.approx(100, abs=4)


def test_a_plan_that_cannot_be_met_keeps_its_limit_busy_and_names_it():
    result = haulwise.run(mine_with({"A": 90_000, "B": 20_000}, trucks=14), ["static", "predictive"], runs=10)
    found = result.comparison.cells[1].kpis
    most = 100 * 720 / 3  # of either shovel
    assert found["tonnes.A"].mean > 0.9 * most and found["tonnes.B"].mean > 0.8 * most
    assert "no policy keeps to the plan" in result.answer
    assert "The plan cannot be met. It is limited by shovel A." in result.findings


def test_targets_of_a_tonne_or_two_still_give_the_mix():
    assert share_of_b(kpis(mine_with({"A": 2, "B": 3}), "predictive", 10)) == pytest.approx(0.6, abs=0.015)


def test_targets_that_disagree_are_named():
    ore = {"material": "ore"}
    mine = mine_with({"A": 6000, "B": 6000, "ore": 4000}, shovels={"A": ore, "B": ore})
    assert "The targets disagree" in " ".join(haulwise.run(mine, ["predictive"], runs=5).findings)


def test_a_fleet_too_small_for_a_partial_plan_has_the_ceiling_of_the_planned_work():
    cell = haulwise.run(mine_with({"B": 30_000}, trucks=2), ["predictive"], runs=20).comparison.cells[0]
    assert cell.kpis["tph"].mean < cell.ceiling.mean < 1.06 * 2 * 100 * 60 / 26


def test_an_outage_is_named_as_what_limits_the_plan():
    mine = mine_with({"A": 6000, "B": 6000}, outages=[{"of": "B", "start": 0, "end": 720}])
    assert "The plan is limited by the outage of B." in haulwise.run(mine, ["predictive"], runs=5).findings


def test_a_gain_that_is_all_rehandle_is_called_so():
    result = haulwise.run(
        two_shovels(5, cv=0.2, shift=SHIFT, shovels={"A": {"rehandle": 1}}), ["static", "predictive"], runs=10
    )
    assert "the gain is all rehandle" in result.answer


def test_targets_scale_with_the_run_that_a_setting_or_a_roster_makes(tmp_path):
    mine, roster = mine_with({"A": 6000, "B": 9000}), tmp_path / "roster.csv"
    roster.write_text("unit,start,end\nT,2025-03-01 00:00,2025-03-02 00:00\n")
    one = kpis(mine, "predictive", 5)["target.B"]
    assert kpis(mine, "predictive", 5, **{"shift.count": 4})["target.B"] == pytest.approx(one, rel=0.04)
    rostered = haulwise.run(mine, ["predictive"], runs=5, roster=roster).summary["target.B"][0]
    assert rostered == pytest.approx(one, rel=0.04)


def test_a_file_that_has_several_shifts_states_its_targets_for_all_of_them():
    found = kpis(mine_with({"A": 6000, "B": 9000}, shift={"count": 2}), "static", 2)
    assert found["target.B"] == pytest.approx(100 * found["tonnes.B"] / 9000)


def test_more_tonnes_off_the_plan_do_not_win():
    result = haulwise.run(mine_with({"A": 4000, "B": 6000}), ["mix:shares=[4,6]", "corrected", "predictive"], runs=100)
    _, corrected, predictive = result.to_dict()["results"]
    assert corrected["kpis"]["tph"]["mean"] > predictive["kpis"]["tph"]["mean"]
    assert (corrected["keeps_plan"], predictive["keeps_plan"]) == (False, True)
    assert "predictive gives" in result.answer and "% under predictive" in result.answer
    assert any(finding.startswith("Over 1.5 % off plan, and so not ranked: corrected") for finding in result.findings)
    assert any(finding.startswith("In minutes a load, predictive saves") for finding in result.findings)
    assert all(each["kpis"]["tph"]["mean"] < each["ceiling"]["mean"] for each in (corrected, predictive))
    assert predictive["ceiling"]["mean"] < corrected["kpis"]["tph"]["mean"]


def test_with_no_plan_the_answer_says_how_far_the_tonnes_moved():
    result = haulwise.run(mine_with({}), ["mix:shares=[1,1]", "predictive"], runs=20)
    even, near = (result.summary["tonnes.B"] / result.summary["tonnes"]).to_list()
    assert "off_plan" not in result.summary.columns
    assert any(f"predictive moves {100 * (even - near):.1f} % of the tonnes" in each for each in result.findings)


def test_a_twins_plan_is_what_its_own_dispatching_does_whatever_is_then_set():
    settings = {"fleets.T.count": [5, 3], "as_operated.backlog": 0.05}
    result = haulwise.run(twin(as_operated={"liking": {"B": 0.5}}), ["as-operated", "predictive"], settings, runs=100)
    today, *_ = shares = (result.summary["tonnes.B"] / result.summary["tonnes"]).to_list()
    assert today > 0.5
    assert shares[1::2] == pytest.approx([today, today], abs=0.015)
    assert any("already includes today's telemetry delay" in finding for finding in result.findings)


@pytest.mark.parametrize("policy", ["predictive", "lp", "neural"])
def test_neither_the_plan_nor_its_prices_know_of_an_outage(policy):
    def orders_before_it(**tables):
        log = events(twin(**tables), policy).filter(state="travelling_empty")
        return log.filter(log["start"] < 300).select("start", "station").rows()

    assert orders_before_it(outages=[{"of": "B", "start": 300, "end": 700}]) == orders_before_it()


@pytest.mark.parametrize("policy", ["predictive", "lp"])
def test_a_crusher_is_fed_though_the_stockpile_is_nearer(policy):
    pile = {
        "dumps": {"crusher": {"rate": 5000}, "pile": {"dump": 1}},
        "routes": {"pile": {"A": {"empty": 3, "full": 4}}},
    }
    found = kpis(clockwork(3, cv=0.2, shift=SHIFT, **pile), policy, 5)
    assert found["loads.pile"] < 0.05 * found["loads"]


def test_mine_b_feeds_its_crushers_from_the_start():
    shifts = 6
    log = pl.concat(events("mine-b", "predictive", seed) for seed in range(shifts))
    # The first loads arrive a quarter of an hour in, so neither could have had more than about 7,000 t.
    early = log.filter(log["start"] < 60, state="dumping", material="ore")
    tonnes = dict(early.select("station", pl.col("tonnes") / shifts).group_by("station").sum().rows())
    assert min(tonnes["north-crusher"], tonnes["south-crusher"]) > 4500 > tonnes.get("stockpile", 0)


def test_each_load_is_of_one_material_and_goes_where_that_does():
    shovel = {"dumps": {"crusher": 3, "tip": 7}, "materials": {"tip": {"waste": 5, "ore": 2}}, "rehandle": 0.25}
    tip = {"dumps": {"tip": {"dump": 1}}, "routes": {"tip": {"A": {"empty": 2, "full": 2}}}}
    mine = clockwork(2, shift={"length": 3000}, shovels={"A": shovel}, **tip)
    for policy in ("static", "nearest"):  # whether loads keep to the shares or not
        found = kpis(mine, policy)
        assert found["material.waste"] / found["tonnes"] == pytest.approx(0.5, abs=0.01)
        assert [found["rehandle"], found["ex_pit"]] == pytest.approx(np.array([0.25, 0.75]) * found["tonnes"])
    dumped = events(mine, "random").filter(state="dumping")
    assert set(dumped.filter(station="crusher")["material"]) == {"ore"}
    assert kpis(mine, "static")["loads.crusher"] / kpis(mine, "static")["loads"] == pytest.approx(0.3, abs=0.01)


def test_a_sweep_of_lags_on_a_twin_is_answered_against_the_mine_as_it_runs_today():
    routes = {"pile": {"A": {"empty": 12}, "B": {"empty": 3, "full": 4}}, "crusher": {"B": {"full": None}}}
    check = {"empty_travel": {"recorded": 7.5, "paired_afresh": 4.0}, "warnings": ["A day is missing."]}
    record = dict.fromkeys(("loads_per_shift", "loads_per_truck_hour", "loads_per_rostered_hour", "load_to_load"), 20)
    record |= {"first_shift": "2025-01-01T06:00", "last_shift": "2025-01-02T06:00", "shifts": 3, "approach": 10}
    mine = twin(dumps={"pile": {"dump": 1}}, routes=routes, calibration=record | check)
    result = haulwise.run(mine, ["as-operated", "predictive"], {"telemetry.lag": [0, 15]}, runs=100)
    today, _, _, late = result.summary["tph"]
    assert result.answer.startswith(f"Against the {today:,.0f} t/h of as-operated today, predictive gives +")
    assert f"({100 * (late / today - 1):+.1f} %) at 15 minutes' lag" in result.answer
    assert "in empty travel" in result.findings[0]
    assert result.findings[1].startswith("The export alone bears out") and "from 7.5 to 4.0" in result.findings[1]
    assert "A day is missing." in result.findings
