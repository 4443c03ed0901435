import json

import pytest

import haulwise
from haulwise import InputError
from haulwise.haulage.scenario.operations import Telemetry
from haulwise.latency_study.design import patterns
from haulwise.latency_study.verdict_charts import verdict_sections
from haulwise.wording import listed

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def mine_a():
    return haulwise.study("mine-a", runs=25)


def supported(study):
    return {name: verdict["supported"] for name, verdict in study.to_dict()["hypotheses"].items()}


def test_mine_a_gives_the_published_verdicts(mine_a):
    assert supported(mine_a) == {"H1": True, "H2": True, "H3": False, "H4": True, "H5": True}


def test_lag_cannot_hurt_a_mine_with_one_shovel(lopsided_mine):
    one_shovel = {"shovels": {"near": {"load": 1}}, "routes": {"tip": {"near": {"empty": 4, "full": 4}}}}
    study = haulwise.study(lopsided_mine | one_shovel | {"shift": {"length": 60}}, {"telemetry.lag": [0, 5]}, runs=5)
    assert not any(supported(study).values())
    assert "no detectable difference" in study.answer


def test_its_cells_are_those_of_run(mine_a):
    policies = ["stale", "linear-q", "neural", "corrected:assumed_lag=5"]
    *expected, mismatched = haulwise.run("mine-a", policies, {"telemetry.lag": 15}, runs=25).summary["tph"]
    found = json.loads(json.dumps(mine_a.to_dict(), allow_nan=False))
    late = {each["policy"]: each["kpis"]["tph"]["mean"] for each in found["results"][-8:]}
    assert [late[policy] for policy in policies[:3]] == pytest.approx(expected)
    cross = {(each["set_for"], each["lag"]): each["tph"]["mean"] for each in found["cross_deployment"]["corrected"]}
    assert cross[5, 15] == pytest.approx(mismatched)
    assert len({each["tph"]["mean"] for each in found["training_seeds"]}) > 10


def test_every_pattern_of_telemetry_has_the_same_mean_delay():
    assert [Telemetry(**table).mean_delay(0.25) for table in patterns(7).values()] == pytest.approx([7] * 5)


def test_the_third_verdict_names_every_lag_at_which_its_chart_shows_a_lead(mine_a):
    sections = verdict_sections(mine_a.measurements, "")
    (table,) = sections[0].items
    claim = mine_a.hypotheses["H3"].claim
    (section,) = [each for each in sections if each.title == table.links[claim]]
    (bars,) = section.items[0].traces
    ahead = [lag for lag, gain, ci95 in zip(bars["x"], bars["y"], bars["error_y"]["array"], strict=True) if gain > ci95]
    assert len(bars["x"]) == 7
    assert f"ahead only at {listed(ahead)} min" in section.text


def test_the_page_and_table_hold_the_findings(mine_a, tmp_path):
    mine_a.report(tmp_path / "study.html")
    mine_a.write(tmp_path / "study.csv")
    page = (tmp_path / "study.html").read_text(encoding="utf-8")
    assert all(verdict.evidence in page for verdict in mine_a.hypotheses.values())
    assert len((tmp_path / "study.csv").read_text().splitlines()) == 1 + 8 * 3


@pytest.mark.parametrize(
    ("scenario", "keywords", "reason"),
    [
        ("outback", {}, "is for haulage"),
        ("mine-a", {"settings": {"telemetry.lag": 5}}, "at least two"),
        ("mine-a", {"settings": {"cv": [0.1, 0.2]}}, "sweeps only the lag"),
        ("mine-a", {"runs": 1}, "runs must be"),
    ],
)
def test_bad_input_is_refused(scenario, keywords, reason):
    with pytest.raises(InputError, match=reason):
        haulwise.study(scenario, **keywords)
