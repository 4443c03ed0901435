import copy

import pytest
import tomli_w
from chain.small_chains import quarry

import haulwise
from haulwise.tables.write import write_table

TODAY = {
    "day": 57,
    "mines": {
        "north": {"layer": 3, "left": 0},
        "central": {"layer": 3, "left": 90_000, "grade": [28.9, 0.66, 31]},
        "south": {"layer": 2, "left": 1500},
    },
    "piles": {
        "north_pile": {"stock": 2000, "grade": [30, 0.5, 15]},
        "central_pile": {"stock": 0},
        "south_pile": {"stock": 0},
        "common_pile": {"stock": 900, "grade": [26, 1.1, 22]},
    },
    "processes": {"washing": {"yield": 0.8}},
    "clients": {
        "premium_export": {"delivered": 60_000},
        "low_cadmium": {"delivered": 80_000},
        "acid_plant": {"delivered": 239_000},
        "superphosphate": {"delivered": 110_000},
    },
}


@pytest.fixture(scope="module")
def late():
    return haulwise.plan("phosphate", state=TODAY, runs=2)


def test_a_plan_that_can_be_worked_on_paper():
    plan = haulwise.plan(quarry(client={"daily_cap": 150}), runs=2)
    assert plan.tables["Today's flows"]["tonnes"].to_list() == pytest.approx([100, 100, 100])
    assert plan.figures["profit"] == pytest.approx({"mean": 10_500, "low": 10_500, "high": 10_500})
    assert plan.tables["Contracts"].row(0) == pytest.approx(("buyer", 10_000, 0, 300, 300, 9700, 100))
    assert plan.tables["Limits"].rows() == [
        ("mine's daily cap", "pit", "yes", 100, pytest.approx(3 * 5 * 35), "105 t a day")
    ]


def test_a_plan_starts_from_the_state(late):
    flows = late.tables["Today's flows"]

    def moved(**where):
        return flows.filter(**where)["tonnes"].sum()

    assert (moved(**{"from": "north"}), moved(to="low_cadmium")) == (0, 0)
    assert moved(to="acid_plant") <= 1000.001
    assert moved(**{"from": "south"}) <= 1500.001
    assert flows.filter(**{"from": "central"})["P2O5 (%)"][0] == 28.9
    risk = dict(late.tables["Contracts"].select("client", "risk of falling short (%)").rows())
    assert (risk["premium_export"], risk["low_cadmium"]) == (100, 0)


@pytest.mark.parametrize("name", ["plan.xlsx", "state.csv", "state.toml"])
def test_each_form_of_the_state_gives_the_same_plan(late, tmp_path, name):
    file = tmp_path / name
    if file.suffix == ".xlsx":
        late.write(file)
    elif file.suffix == ".csv":
        write_table(late.tables["State"], file)
    else:
        file.write_text(tomli_w.dumps(TODAY))
    assert haulwise.plan("phosphate", state=file, runs=2).answer == late.answer


def test_a_typed_spreadsheet_is_read(tmp_path):
    file = tmp_path / "today.csv"
    file.write_text(
        "Monday\n\nKind;Name;Day;Layer;Left;Stock;Delivered;P\nMine;PIT;2;1;40,5;;;31,5\nPile;Heap;;;;0;;\nClient;buyer;;;;;7;\n"
    )
    assert haulwise.plan(quarry(), state=file, runs=2).figures["cash_today"] == pytest.approx(40.5 * 35)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("mine,pot,0,1,5,,\n", "row 2: the scenario has no mine pot"),
        ("quarry,pit,0,1,5,,\n", "row 2: the kind quarry is unknown"),
        ("mine,pit,0,1,,5,\n", "row 2: a mine has no stock"),
        ("mine,pit,0,1,5,,\nmine,pit,0,1,6,,\n", "row 3: pit is listed twice"),
        ("mine,pit,0,1,5,,\npile,heap,1,,,0,\n", "column day that gives one number"),
    ],
)
def test_a_bad_spreadsheet_names_the_row(tmp_path, rows, message):
    (tmp_path / "today.csv").write_text("kind,name,day,layer,left,stock,P\n" + rows)
    with pytest.raises(haulwise.InputError, match=message):
        haulwise.plan(quarry(), state=tmp_path / "today.csv")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda state: state.update(day=60), "days run from 0 to 59"),
        (lambda state: state["piles"].pop("south_pile"), "piles.south_pile is missing"),
        (lambda state: state["piles"]["south_pile"].update(stock=5), "has stock, so add its grade"),
        (lambda state: state["mines"]["south"].update(layer=4), "layer is 4, of 3"),
        (lambda state: state["mines"]["south"].update(grade=[1]), "one figure for each of P2O5, MgO, Cd"),
        (lambda state: state["processes"].update(washin={}), "Did you mean washing"),
    ],
)
def test_a_bad_state_names_the_key(change, message):
    state = copy.deepcopy(TODAY)
    change(state)
    with pytest.raises(haulwise.InputError, match=message):
        haulwise.plan("phosphate", state=state)


def test_a_survey_at_odds_with_the_scenario_is_taken_as_it_is():
    state = {
        "day": 1,
        "mines": {"pit": {"layer": 1, "left": 1200}},
        "piles": {"heap": {"stock": 520, "grade": [30]}},
        "clients": {"buyer": {"delivered": 10_100}},
    }
    plan = haulwise.plan(quarry(), state=state, runs=2)
    assert plan.tables["Days"]["closing stock (t)"].to_list() == [520, 520]
    for words in ("heap holds 520 t, above", "pit has 1,200 t left in layer 1", "buyer has had 10,100 t"):
        assert any(words in note for note in plan.notes)


def test_easing_a_grade_limit_is_worth_the_cheaper_blend():
    scenario = quarry([(1000, 20, 30)], days=2)
    lean = [{"tonnes": 1000, "cost": 10, "grade_mean": [20]}]
    scenario["mines"]["lean"] = {"daily_cap": 100, "piles": ["spare"], "layers": lean}
    scenario["piles"]["spare"] = {"capacity": 0}
    limit = haulwise.plan(scenario, runs=2).tables["Limits"].filter(limit="lowest P").row(0)
    assert limit[-2:] == (pytest.approx(2 * 5 * 10), "24.5")  # each day, 5 t more of ore that costs 10 less


def test_the_range_of_profit_is_one_that_futures_reached():
    scenario = quarry([(1000, 10, 26)], days=4)
    scenario["mines"]["pit"]["layers"][0]["grade_sd"] = [2]
    profit = haulwise.plan(scenario, policy="greedy", runs=8).figures["profit"]
    assert 0 < profit["low"] < profit["mean"] < profit["high"] == pytest.approx(4 * 3500)


def test_an_assay_in_another_unit_is_pointed_out():
    state = {"day": 0, "mines": {"pit": {"layer": 1, "left": 500, "grade": [0.3]}}}
    assert any("pit has P of 0.3" in note for note in haulwise.plan(quarry(), state=state, runs=2).notes)


def test_a_plan_out_of_time_still_has_flows_and_says_so():
    plan = haulwise.plan("phosphate", {"days": 3}, policy="greedy", seconds=1e-9)
    assert plan.figures["cash_today"] > 0
    assert plan.figures["runs"] == 2
    assert any("ran out of time" in note for note in plan.notes)
