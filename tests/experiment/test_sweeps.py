"""Sweeps of the clockwork mine, where each truck adds 400 t/h until five keep its shovel busy."""

import numpy as np
import polars as pl
import pytest
from mines import changed, clockwork
from scipy import stats

import haulwise
from haulwise.report.comparison import comparison_sections

COUNT, LOAD = "fleets.T.count", "shovels.A.load"
MINE = clockwork(shift={"length": 1600, "warm_up": 100})
COSTED = changed(MINE, fleets={"T": {"cost_per_hour": 100}}, shovels={"A": {"cost_per_hour": 500}})


def sweep(mine, settings, **options):
    return haulwise.run(mine, ["static"], settings, **{"runs": 2, "jobs": 1} | options)


def test_differences_between_settings_are_paired_t_tests():
    result = sweep(COSTED | {"cv": 0.3}, {LOAD: [2, 3], COUNT: [2, 3, 4]}, runs=30)
    last = result.summary.row(-1, named=True)

    def runs(load, count, kpi):
        return result.runs.filter(pl.col(LOAD) == load, pl.col(COUNT) == count)[kpi].to_numpy()

    for pairing, other in [("vs_first_setting", (2, 2)), ("vs_previous_setting", (3, 3))]:
        for column, kpi in [(pairing, "tph"), (f"{pairing}_cost_per_tonne", "cost_per_tonne")]:
            interval = stats.ttest_rel(runs(3, 4, kpi), runs(*other, kpi)).confidence_interval()
            assert last[column] + np.array([-1, 1]) * last[f"{column}_ci95"] == pytest.approx(np.array(interval))
    assert result.summary["vs_previous_setting"].is_null().to_list() == [True, False, False] * 2


def test_the_best_fleet_is_the_cheapest_that_meets_the_plan():
    # Five trucks have the lowest cost per tonne, but three move the 1,100 t/h that are wanted.
    result = sweep(COSTED | {"targets": {"A": 1100 * 25}}, {COUNT: range(1, 8)})
    assert result.recommended == {"policy": "static", "settings": {COUNT: 3}}
    assert "With 3 T trucks, static gives 1,200" in result.answer
    assert "7 T" not in " ".join([result.answer, *result.findings])


def test_a_plan_that_no_fleet_meets_gets_no_recommendation():
    result = sweep(COSTED | {"targets": {"A": 2500 * 25}}, {COUNT: range(3, 8)})
    assert result.recommended is None
    assert result.answer.startswith("None of these fleets meets the plan. The nearest is 5 T trucks")


def test_the_best_of_two_keys_is_the_best_of_the_whole_grid():
    result = sweep(COSTED, {LOAD: [2, 4], COUNT: range(2, 8)})
    cheapest = result.summary.sort("cost_per_tonne").row(0, named=True)
    assert result.recommended["settings"] == {LOAD: cheapest[LOAD], COUNT: cheapest[COUNT]} == {LOAD: 2, COUNT: 5}


@pytest.mark.parametrize(("loads", "kinds"), [([2, 4], [None] * 3), ([2, 3, 4, 5, 6], ["heatmap", None])])
def test_two_keys_are_drawn_as_lines_or_a_heat_map_with_the_best_marked(loads, kinds):
    result = sweep(COSTED, {LOAD: loads, COUNT: range(2, 8)})
    chart = comparison_sections(result.comparison, "shift")[0][0].items[0]
    assert [trace.get("type") for trace in chart.traces] == kinds
    assert (chart.traces[-1]["name"], str(chart.traces[-1]["x"][0])) == ("best", "5")


@pytest.mark.parametrize(
    ("settings", "reach", "expected"),
    [
        ({COUNT: range(1, 8)}, "1,200 t/h", {COUNT: 3}),
        ({COUNT: [7, 4, 3, 5]}, "30001t", {COUNT: 4}),
        ({"fleets.T.payload": [200, 100, 150]}, "tph=500", {"fleets.T.payload": 150}),
        ({LOAD: [2, 7, 17]}, "290t/h", {LOAD: 7}),  # the slowest loading that is enough
        ({LOAD: [2, 7, 17]}, "500t/h", None),
    ],
)
def test_the_least_setting_that_reaches_a_tonnage(settings, reach, expected):
    recommended = sweep(MINE, settings, reach=reach).recommended
    assert (recommended and recommended["settings"]) == expected


@pytest.mark.parametrize(
    ("settings", "reach", "message"),
    [
        ({COUNT: 2}, "5t", "numbers of a sweep"),
        ({COUNT: [1, 2]}, 500, "as in 500t/h"),
        ({COUNT: [1, 2]}, "tones=5", "Did you mean tonnes"),
        ({COUNT: [1, 2]}, "tonnes=5 Mt", "not in Mt"),
        ({COUNT: [1, 2]}, "1,5t", "an amount above zero"),
    ],
)
def test_an_unclear_goal_is_refused(settings, reach, message):
    with pytest.raises(haulwise.InputError, match=message):
        sweep(MINE, settings, reach=reach)


def test_a_fleet_that_is_enough_on_average_says_how_often_it_is_and_which_is_safe():
    result = sweep(
        clockwork(cv=0.3, targets={"A": 7500}, shift={"length": 600}, drift={"travel": 0.2}),
        {COUNT: [1, 2, 3, 4]},
        runs=40,
    )
    met = dict(result.runs.group_by(COUNT).agg((pl.col("tonnes") >= 7500).sum()).rows())
    best, safe = result.recommended["settings"][COUNT], min(count for count in met if met[count] >= 36)
    assert best < safe
    assert f"It meets the target in {met[best]} of the 40 shifts." in result.answer
    assert f"nine shifts out of ten takes {safe} T trucks" in result.answer
    assert "off plan" not in result.answer


def test_a_sweep_of_lags_answers_what_the_lag_costs():
    result = haulwise.run("mine-a", ["stale"], {"telemetry.lag": [0, 15]}, runs=10, jobs=1)
    fresh, late = result.summary["tph"]
    assert f"Going from no lag to 15 minutes' lag costs stale {fresh - late:,.0f} ± " in result.answer


def test_with_nothing_to_reach_the_answer_is_what_a_truck_adds_and_its_page_names_no_option(tmp_path):
    result = sweep(MINE | {"fleets": {"Old trucks": MINE["fleets"]["T"]}}, {"fleets.Old trucks.count": [2, 3, 4]})
    assert result.answer.startswith("From 2 Old trucks to 4 Old trucks, each truck adds 400 t/h on average.")
    assert any("(--reach)" in finding for finding in result.findings)
    result.report(tmp_path / "page.html")
    assert "say what production is needed. Or" in (tmp_path / "page.html").read_text(encoding="utf-8")
