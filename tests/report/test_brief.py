"""What a manager reads first: the period, how sure the answer is, and what to do."""

import pytest
from mines import clockwork, two_shovels

import haulwise
from haulwise.charts import colours
from haulwise.experiment.worlds import world_of
from haulwise.haulage.build import BuiltScenario
from haulwise.report.brief import comparison_brief
from haulwise.scenarios.documents import load_scenario


def brief(mine, policies, settings=None, runs=10):
    result = haulwise.run(mine, policies, settings, runs=runs, jobs=1)
    return comparison_brief(result.comparison, result.experiment.world, result.experiment.trials[0].policies)


@pytest.mark.parametrize(
    ("shift", "period", "noun"),
    [
        ({"length": 480}, "an 8-hour shift.", "shifts"),
        ({"length": 1440}, "a 24-hour run.", "runs"),
        ({"length": 720, "count": 2, "warm_up": 60}, "2 shifts of 12 hours.", "runs"),
    ],
)
def test_the_period_is_named_for_what_it_is(lopsided_mine, shift, period, noun):
    found = brief(lopsided_mine | {"shift": shift}, ["random", "nearest"])
    assert f"simulations of {period}" in found.covers
    assert ("totals are for 23 hours" in found.covers) == ("warm_up" in shift)
    assert f"better in 10 of the 10 {noun}" in found.sureness[0]


def test_a_change_is_advised_only_for_a_gain_that_the_runs_show(lopsided_mine):
    advice = brief(lopsided_mine, ["random", "nearest"]).advice
    assert advice[0] == "Of these dispatchers, choose nearest."
    assert "to come from other shovels" in advice[1]
    assert brief(lopsided_mine, ["nearest", "random"]).advice[0].startswith("Keep to nearest")
    assert brief(clockwork(2, cv=0.2), ["static", "nearest"]).advice[0].startswith("Keep to static")
    assert brief(lopsided_mine, ["random", "nearest"], runs=1).advice == ["Ask for more runs before you act on this."]


def test_each_dispatcher_is_explained_whatever_its_label():
    meanings = brief(two_shovels(), {"mine": "corrected:assumed_lag=5"}, runs=1).policies
    assert meanings == {"mine": f"{world_of('haulage').POLICIES['corrected']} It is given assumed lag 5."}


@pytest.mark.parametrize("kind", ["haulage", "chain", "freight"])
def test_a_policy_has_a_colour_of_its_own_whatever_it_is_run_beside(kind):
    names = [*world_of(kind).POLICIES, "rules.py:mine"]
    together = colours(names)
    assert len(set(together.values())) == len(names)
    assert all(colours([name])[name] == together[name] for name in names)


@pytest.mark.parametrize(
    ("path", "value", "name"),
    [
        ("fleets.T.count", 1, "1 T truck"),
        ("telemetry.lag", 0, "no lag"),
        ('dumps."Tip_2.b".blockage.every', 300, "dump Tip_2.b blockage every at 300 min"),
        ("outages[1].end", 60, "outage 1 end at 60 min"),
        ("telemetry", {"lag": 3, "dead_spots": []}, "telemetry (lag 3, dead spots none)"),
    ],
)
def test_any_setting_is_named_in_words(path, value, name):
    assert load_scenario(BuiltScenario, clockwork()).setting_name(path, value) == name
