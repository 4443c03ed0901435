import copy

import pytest
import xlsxwriter

import haulwise
from haulwise.haulage.build import BuiltScenario
from haulwise.scenarios.documents import load_scenario, open_document

QUARRY = {
    "Fleets": [["Fleet", "Count", "Payload (t)"], ["Old trucks", 4, 40]],
    "Shovels": [["Shovel", "Load (min)"], ["North loader", 2.5]],
    "Dumps": [["Dump", "Tipping (min)"], ["Crusher", 1]],
    "Routes": [
        ["Dump", "Shovel or face", "Empty travel (min)", "Full travel (min)"],
        ["Crusher", "North loader", 4, 6],
    ],
}
AS_TOML = {
    "kind": "haulage",
    "name": "quarry",
    "fleets": {"Old trucks": {"count": 4, "payload": 40}},
    "shovels": {"North loader": {"load": 2.5}},
    "dumps": {"Crusher": {"dump": 1}},
    "routes": {"Crusher": {"North loader": {"empty": 4, "full": 6}}},
}


class Percent(float):
    """As a spreadsheet holds 8 %: 0.08, with a format."""


@pytest.fixture
def save(tmp_path):
    def save(**changed):
        sheets = copy.deepcopy(QUARRY) | {name.replace("_", " "): rows for name, rows in changed.items()}
        with xlsxwriter.Workbook(tmp_path / "quarry.xlsx") as book:
            for name, rows in sheets.items():
                if rows is not None:
                    sheet = book.add_worksheet(name)
                    for row, cells in enumerate(rows):
                        for column, cell in enumerate(cells):
                            sheet.write(
                                row,
                                column,
                                cell,
                                book.add_format({"num_format": "0.0%"} if isinstance(cell, Percent) else {}),
                            )
        return tmp_path / "quarry.xlsx"

    return save


def test_a_workbook_of_four_small_sheets_is_a_mine(save):
    assert open_document(save()).contents == AS_TOML


def test_titles_gaps_letter_case_other_units_and_comments_make_no_difference(save):
    untidy = save(
        Fleets=None,
        FLEET=[
            [None, "Our trucks"],
            [],
            [None, "PAYLOAD [kg]", " fleet", "count", "Comment"],
            [],
            [None, "40 000", "Old trucks ", "4", "sold in May"],
        ],
        Shovels=[["shovel", "load (s)"], ["North loader", 150]],
        Dumps=[["Dump", "dump.mean"], ["Crusher", "60 s"]],
        Routes=[QUARRY["Routes"][0], ["CRUSHER", "north Loader", "4,0", "0:06:00"]],
    )
    assert open_document(untidy).contents == AS_TOML


def test_a_cell_that_shows_a_percentage_is_that_percentage(save):
    settings = [
        ["Setting", "Value"],
        ["Roads rolling resistance (%)", Percent(0.03)],
        ["Telemetry dropout", Percent(0.07)],
    ]
    contents = open_document(save(Settings=settings)).contents
    assert contents["roads"] == {"rolling_resistance": 3}
    assert contents["telemetry"] == {"dropout": 0.07}


def test_a_sheet_that_is_not_used_is_named_with_every_result(save):
    assert "Workings" in load_scenario(BuiltScenario, save(Workings=[[1, 2]])).remarks[0]


ROUTE = QUARRY["Routes"][0]
MISTAKES = [
    (
        {"Fleets": [["Fleet", "Count", "Payload"], ["T", "four", 40]]},
        r"Fleets, cell B2: Count \(trucks\) should be a number, not 'four'",
    ),
    (
        {"Fleets": [[], [None, "Fleet", "Count", "Payload"], [None, "T", -4, 40]]},
        "Fleets, cell C3: Count .* greater than or equal to 0",
    ),
    ({"Fleets": [["Fleet", "Count", "Payload"], ["T", None, 40]]}, "Fleets, cell B2: Count .* is empty"),
    ({"Fleets": [["Fleet", "Count"], ["T", 4]]}, r"Fleets, row 2: Payload \(t\) is empty"),
    ({"Fleets": [["Fleet", "Count", "Payload"], ["T", 4, "1,200"]]}, "cell C2: .* may be 1200 or 1.200"),
    ({"Fleets": [["Fleet", "Count", "Paylod"], ["T", 4, 40]]}, "cell C1: Paylod is not known. Did you mean Payload"),
    ({"Fleets": [["Fleet", "Count", "Payload (m3)"], ["T", 4, 40]]}, "cell C1: .* cannot be converted. Give it in t"),
    ({"Fleets": [["Fleet", "Count", "Payload"], ["T", 4, 40, 85]]}, "cell D2: its column has no heading"),
    ({"Fleets": [*QUARRY["Fleets"], ["Old trucks", 1, 9]]}, "cell A3: Old trucks has a row already"),
    ({"Fleets": [*QUARRY["Fleets"], ["TOTAL", 4, 40]]}, "cell A3: TOTAL looks like a row of totals"),
    ({"Fleets": [*QUARRY["Fleets"], [None, 1, 9]]}, "cell A3: Fleet is empty"),
    ({"Fleets": [["Fleet", "Count", "Model"], ["T", 4, "793F"]]}, "Fleets, cell C2: .*the library has no model 793F"),
    ({"Fleets": None}, "sheet Fleets: it needs at least one row"),
    ({"Shovels": [["Shovel", "Load"], ["North loader", -2]]}, r"Shovels, cell B2: Load \(min\) should be greater"),
    ({"Shovels": [["Shovel", "Load"], ["(defaults)", -2], ["North loader"]]}, r"Shovels, cell B2: Load"),
    (
        {"Shovels": [*QUARRY["Shovels"], ["South loader", 2]]},
        "Shovels, cell A3: .*South loader has no route.* on the sheet Routes",
    ),
    (
        {"Routes": [ROUTE, ["Crusher", "North loader", 4, 6], ["Crusher", "Nort loader", 4, 6]]},
        "Routes, cell [AB]3: .*Did you mean North loader",
    ),
    (
        {"Shovel_grades": [["Shovel", "Element", "Grade"], ["Loader", "Cu", 1]]},
        "Shovel grades, cell A2: Shovels has no row for Loader",
    ),
    ({"Stops": [["Kind", "Start", "Lasts", "Of"], ["Meal", 1, 2, "EX-9"]]}, "Stops, cell D2: .*EX-9"),
    ({"Stops": [["Kind", "Start", "Lasts"], ["Meal", 1, 2], ["tea", 1, 2]]}, "Stops, cell A3: Kind should be"),
    ({"Targets": [["Shovel, dump or material", "Target"], ["gold", 5]]}, "Targets, cell A2: .*gold"),
    ({"Settings": [["Setting", "Value"], ["Name", "Q"], ["Shift length (h)", -1]]}, "Settings, cell B3: Shift length"),
    ({"Settings": [["Setting", "Value"], ["Shift lenght", 600]]}, "Settings, cell A2: .*Did you mean Shift length"),
    ({"Stop": [["Kind", "Start", "Lasts"]], "Stops": [["Kind"]]}, "sheet Stops: there is a sheet Stop too"),
    ({"Outage_s": [["Of", "Start", "End"], ["Crusher", 9, 5]]}, "cell A2: it ends at 5, before it starts at 9"),
]


@pytest.mark.parametrize(("sheets", "message"), MISTAKES)
def test_a_mistake_is_named_by_its_sheet_and_cell(save, sheets, message):
    with pytest.raises(haulwise.InputError, match=f"quarry.xlsx, .*{message}"):
        load_scenario(BuiltScenario, save(**sheets))


def test_a_formula_with_no_value_is_not_taken_for_an_empty_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "quarry.xlsx") as book:
        for name, rows in (QUARRY | {"Settings": [["Setting", "Value"], ["Telemetry lag"]]}).items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                sheet.write_row(row, 0, cells)
        sheet.write_formula("B2", "=1/0", None, "#DIV/0!")
    with pytest.raises(haulwise.InputError, match=r"Settings, cell B2: .* formula that has no value"):
        open_document(tmp_path / "quarry.xlsx")


def test_a_bad_setting_is_not_blamed_on_a_cell(save):
    with pytest.raises(haulwise.InputError, match=r"xlsx with .*: fleets.Old trucks.count should be"):
        load_scenario(BuiltScenario, save(), {"fleets.Old trucks.count": -1})


def test_commands_tell_a_scenario_workbook_from_a_table(save, tmp_path):
    mine = save(
        Fleets=[["Fleet", "Count", "Model"], ["T", 4, "40t"]],
        Routes=[[*ROUTE[:2], "Length"], ["Crusher", "North loader", 2]],
    )
    haulwise.cycles(mine, "static", runs=2).write_csv(tmp_path / "cycles.csv")
    assert haulwise.validate(mine, tmp_path / "cycles.csv", runs=3).shifts.height == 2
    assert "a haul of 2.00 km" in haulwise.haul(mine, models="90t").answer
    haulwise.run(mine, ["static"], runs=2).write(tmp_path / "runs.xlsx")
    with pytest.raises(haulwise.InputError, match="is not a scenario"):
        haulwise.run(tmp_path / "runs.xlsx")


def test_the_headings_that_people_type_are_understood(save):
    typed = save(
        Fleets=[["Name", "Number", "Payload (tonnes)"], ["Old trucks", 4, 40]],
        Shovels=[["Loader", "Load time (s)"], ["North loader", 150]],
        Dumps=[["Name", "Dump time"], ["Crusher", 1]],
        Routes=[["From", "To", "Empty travel", "Full travel"], ["North loader", "Crusher", 4, 6]],
    )
    assert open_document(typed).contents == AS_TOML


def test_a_payload_in_kilograms_is_refused_by_its_cell(save):
    path = save(
        Fleets=[["Fleet", "Count", "Model", "Payload"], ["T", 4, "40t", 40000]],
        Routes=[["Dump", "Shovel", "Length"], ["Crusher", "North loader", 2]],
    )
    with pytest.raises(haulwise.InputError, match=r"sheet Fleets, cell D2.*kilograms, write 40\."):
        load_scenario(BuiltScenario, path)
