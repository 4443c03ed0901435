"""Files as commit 3ff15db wrote them, from invented inputs. `expected.json` has what that commit made of each.

If a test here fails, users' files no longer open whole. Mend the reader or add a migration; never rewrite the files.
"""

import json
import shutil
import tomllib
from datetime import UTC, datetime
from pathlib import Path

import pytest

import haulwise
from haulwise.fms.journal import read_reports
from haulwise.policies.trained import TrainedPolicy

STORED = Path(__file__).with_name("version-1")
EXPECTED = json.loads((STORED / "expected.json").read_text())


def headline(scenario, policy, settings, runs):
    cell = haulwise.run(STORED / scenario, [policy], settings, runs).comparison.cells[0]
    return cell.headlines.mean()


@pytest.mark.parametrize(
    ("scenario", "policy", "settings", "runs"),
    [
        ("mine-b.toml", "static", {}, 20),
        ("twin.toml", "as-operated", {}, 200),
        ("phosphate.toml", "greedy", {"days": 2}, 2),
        ("alaska.toml", "nearest", {}, 5),
        ("outback.toml", "nearest", {}, 5),
    ],
)
def test_a_scenario_gives_what_it_gave(scenario, policy, settings, runs):
    mean, ci95 = EXPECTED["headlines"][scenario]
    assert headline(scenario, policy, settings, runs) == pytest.approx(mean, abs=2 * ci95)


def test_a_mapping_file_still_maps():
    found = haulwise.calibrate([STORED / "cycles.csv"], mapping=STORED / "mapping.toml").to_dict()
    loads = len((STORED / "cycles.csv").read_text().splitlines()) - 1
    assert (found["rows_used"], found["trucks"], found["shovels"], found["shifts"]) == (loads, 3, 3, 3)
    twin = tomllib.loads((STORED / "twin.toml").read_text(encoding="utf-8"))
    assert found["dumps"] == len(twin["dumps"])


def test_a_tuned_rule_is_the_rule_with_its_parameters():
    params = TrainedPolicy.load(STORED / "tuned-rule.json").settings["params"]
    typed = "predictive:" + ",".join(f"{key}={value}" for key, value in params.items())
    tuned, by_hand = haulwise.run("mine-a", [STORED / "tuned-rule.json", typed], runs=2).comparison.cells
    assert len(params) == 11
    assert tuned.headlines.tolist() == by_hand.headlines.tolist()


def test_a_trained_scheduler_gives_what_it_gave():
    mean, ci95 = EXPECTED["pilots"]
    assert headline("outback.toml", STORED / "pilots.json", {}, 5) == pytest.approx(mean, abs=2 * ci95)


@pytest.mark.parametrize("state", ["state.toml", "chain-plan.xlsx"])
def test_a_chain_state_is_read_whole(state):
    plan = haulwise.plan(STORED / "phosphate.toml", state=STORED / state, policy="random", runs=2)
    assert [list(row) for row in plan.tables["State"].rows()] == [pytest.approx(row) for row in EXPECTED["state"]]


@pytest.mark.parametrize("posted", ["posted.xlsx", "posted.csv"])
def test_a_posted_schedule_keeps_every_leg(posted):
    given = {"orders": STORED / "orders.csv", "posted": STORED / posted, "now": "2027-06-14 07:00"}
    legs = haulwise.plan(STORED / "alaska.toml", **given).to_dict()["tables"]["Legs"]
    columns = ("aircraft", "from", "to", "departs", "arrives", "load", "unload")
    assert [[leg[each] for each in columns] for leg in legs] == [
        [leg[each] for each in columns] for leg in EXPECTED["legs"]
    ]


def test_a_journal_gives_back_its_picture_and_answers(tmp_path):
    """Mine B under `predictive`, past its warm-up, with a notice before the last checkpoint and an override after."""
    pytest.importorskip("fastapi_offline")
    from haulwise.live.clock import Clock
    from haulwise.live.service import Limits, Service

    journal, then = shutil.copy(STORED / "mine-b-journal.db", tmp_path), EXPECTED["journal"]
    assert read_reports(journal).height == then["reports"] - 1
    start, advisor = datetime(2026, 3, 2, 6, tzinfo=UTC).timestamp(), haulwise.Advisor(STORED / "mine-b.toml")
    service = Service(advisor, Path(journal), Clock("replay", start), None, Limits())
    try:
        assert service.tracker.minutes(service.clock.now()) == pytest.approx(then["minute"])
        assert service.store.last("orders") == then["orders"]
        assert service.store.order("by hand").destination == "SH-04"
        for table in ("trucks", "stations"):
            for column, values in then[table].items():
                assert getattr(advisor.picture, table)[column].tolist() == pytest.approx(values), column
        assert advisor.picture.material_tonnes.tolist() == pytest.approx(then["material_tonnes"])
    finally:
        service.store.close()


def test_an_answer_of_the_workbench():
    from haulwise.workbench.asking.answers import read_answer

    folder = Path(__file__).parent / "version-1"
    assert read_answer(folder).model_dump(mode="json") == json.loads((folder / "answer.json").read_text())
