from datetime import date

import pytest
from chain.small_chains import port

import haulwise
from haulwise.tables.write import write_table

DATED = {"start": date(2027, 3, 1)}
UNDER_WAY = {
    "day": date(2027, 3, 2),
    "mines": {"pit": {"layer": 1, "left": 9000}},
    "piles": {"yard": {"stock": 0}},
    "ships": {"Aster": {"delivered": 80, "grade": [59]}},
    "trains": [{"to": "yard", "arrives": date(2027, 3, 3), "tonnes": 120, "grade": [63]}],
}


def test_the_plan_says_what_to_dig_rail_and_load_on_each_day(tmp_path):
    plan = haulwise.plan(port(days=4, rail={"transit_days": 1, "load_size": 50}, **DATED), runs=2)
    assert plan.answer.startswith("On 1 Mar, dig 100 t and rail 100 t in 2 trains.")
    days = plan.tables["Days"].select("date", "dug (t)", "trains", "loaded (t)").rows()
    assert days[:3] == [(date(2027, 3, 1), 100, 2, 0), (date(2027, 3, 2), 100, 2, 100), (date(2027, 3, 3), 0, 0, 100)]
    assert plan.tables["Ships"].select("sails", "risk late (%)", "why").row(0) == (date(2027, 3, 3), 0, None)
    plan.report(tmp_path / "plan.html")
    page = (tmp_path / "plan.html").read_text(encoding="utf-8")
    assert all(title in page for title in ("ship&#39;s loading", "Morning stock", "Fe at the faces", "at least 60"))


@pytest.mark.parametrize(
    ("scenario", "why"),
    [
        (port(ship={"grade_min": [63]}), "Nothing can satisfy it: it wants Fe of at least 63"),
        (port(ship={"tonnes": 500}), "berth and reclaimers can load 450 t by day 2, and it needs 500 t"),
        (port(ship={"tonnes": 400}), "yard runs out of ore, with pit at its cap"),
        (port(shutdowns=[{"at": "rail", "start": 1, "end": 3}]), "yard runs out of ore, after the shutdown at rail"),
        (port(yard={"stock": 900, "grade": [55]}), "the ore in yard is outside the ship's limit on Fe"),
    ],
)
def test_a_ship_at_risk_is_named_with_the_cause(scenario, why):
    plan = haulwise.plan(scenario, runs=2)
    assert plan.answer.endswith("Ships at risk, 1 of 1: Aster.")
    assert why in plan.tables["Ships"]["why"][0]


def test_the_rest_is_planned_around_a_ship_that_cannot_be_filled():
    scenario = port()
    scenario["ships"]["Fussy"] = scenario["ships"]["Aster"] | {"grade_min": [70], "shortfall_penalty": 1000}
    plan = haulwise.plan(scenario, runs=2)
    assert plan.notes[0].startswith("Nothing can satisfy Fussy")
    assert plan.tables["Ships"]["planned cargo (t)"].to_list() == pytest.approx([200, 0])


def test_a_part_loaded_ship_and_a_train_on_its_way_are_planned_from_in_any_form(tmp_path):
    scenario = port(rail={"transit_days": 2}, **DATED)
    plan = haulwise.plan(scenario, state=UNDER_WAY, runs=2)
    assert plan.figures["profit"]["mean"] == pytest.approx(120 * 50)
    assert plan.tables["Cargoes"]["Fe (grade)"][0] == pytest.approx((80 * 59 + 120 * 63) / 200)
    assert any("aboard Aster is off specification" in note for note in plan.notes)
    write_table(plan.tables["State"], tmp_path / "state.csv")
    plan.write(tmp_path / "plan.xlsx")
    for name in ("state.csv", "plan.xlsx"):
        assert haulwise.plan(scenario, state=tmp_path / name, runs=2).tables["State"].equals(plan.tables["State"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ships": {}}, "ships.Aster is missing"),
        ({"ships": {"Aster": {"delivered": 80}}}, "add the grade of its cargo"),
        ({"trains": [UNDER_WAY["trains"][0] | {"arrives": 1}]}, "or count it as stock"),
        ({"trains": [UNDER_WAY["trains"][0] | {"to": "pit"}]}, "no link with transit_days ends there"),
    ],
)
def test_a_bad_position_at_a_port_names_what_is_wrong(change, message):
    with pytest.raises(haulwise.InputError, match=message):
        haulwise.plan(port(rail={"transit_days": 2}, **DATED), state=UNDER_WAY | change)


@pytest.mark.slow
def test_iron_ore_is_planned_with_grades_to_the_digits_of_their_limits():
    plan = haulwise.plan("iron-ore", {"days": 8}, runs=2)
    assert "0.1050" in plan.printed[0].rows[0]
    assert plan.tables["Ships"]["ship"].to_list() == ["Cape Aster", "Ocean Finch", "Iron Larkspur"]
