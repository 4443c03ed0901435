import os

import pytest
import xlsxwriter

import haulwise
from haulwise.scenarios.documents import open_document

EDITOR = "/api/scenarios/Mine A.xlsx/editor"


@pytest.fixture
def opened(client):
    client.post("/api/examples", json={"name": "mine-a"})
    return client.get(EDITOR).json()


def with_count(opened, count, **how):
    tables = {}
    for sheet in opened["sheets"]:
        headings = [column["heading"] for column in sheet["columns"]]
        down = sheet["upright"] and [["Setting", "Value"], *zip(headings, sheet["rows"][0], strict=True)]
        tables[sheet["name"]] = down or [headings, *sheet["rows"]]
    tables["Fleets"][1][1] = count
    return {"version": opened["version"], "tables": tables, "save": True, **how}


def test_saving_changes_only_the_cell_that_was_edited_and_keeps_the_earlier_file(client, folder, opened):
    before = open_document(folder / "Mine A.xlsx").contents
    assert client.post(EDITOR, json=with_count(opened, "30")).json()["saved"] == "Mine A.xlsx"
    (earlier,) = (folder / "earlier").iterdir()
    assert open_document(earlier).contents == before
    before["fleets"]["AHT"]["count"] = 30
    assert open_document(folder / "Mine A.xlsx").contents == before


def test_a_mistake_comes_back_with_its_cell_and_nothing_is_saved(client, folder, opened):
    before = (folder / "Mine A.xlsx").read_bytes()
    (mistake,) = client.post(EDITOR, json=with_count(opened, "2.5")).json()["mistakes"]
    assert (mistake["sheet"], mistake["row"], mistake["column"]) == ("Fleets", 1, 1)
    assert (folder / "Mine A.xlsx").read_bytes() == before


def test_a_file_that_excel_has_saved_meanwhile_is_not_written_over(client, folder, opened):
    haulwise.show("mine-b", folder / "Mine A.xlsx")
    os.utime(folder / "Mine A.xlsx", (0, 0))
    assert "has changed since you opened it" in client.post(EDITOR, json=with_count(opened, "30")).text
    assert client.post(EDITOR, json=with_count(opened, "30", copy_as="Mine A.xlsx")).json()["saved"] == "Mine A 2.xlsx"
    assert open_document(folder / "Mine A.xlsx").contents["name"] == "Mine B"


def test_what_saving_would_drop_is_named_beforehand(client, folder, opened):
    assert client.get(EDITOR).json()["lost"] == ""
    with xlsxwriter.Workbook(folder / "Mine A.xlsx") as book:
        fleets = book.add_worksheet("Fleets")
        fleets.write_row(0, 0, ["Fleet", "Payload (t)", "Comment"])
        fleets.write_row(1, 0, ["AHT", None, "From the weighbridge"])
        fleets.write_formula(1, 1, "=200+18", None, 218)
        book.add_worksheet("Shovels")
        book.add_worksheet("Costs").write(0, 0, "Tyres")
    assert client.get(EDITOR).json()["lost"] == "its formulas, its sheet Costs and its comments"


def test_a_chain_is_edited_as_text_and_saved_only_if_it_is_sound(client, folder):
    name = client.post("/api/examples", json={"name": "phosphate"}).json()["name"]
    opened = client.get(f"/api/scenarios/{name}/editor").json()
    for first_line, status in (("nonsense = 1\n", 422), ("[[", 422), ("# Ours.\n", 200)):
        response = client.post(f"/api/scenarios/{name}/editor", json=opened | {"text": first_line + opened["text"]})
        assert response.status_code == status
        assert (folder / name).read_text().startswith(first_line) == (status == 200)


def test_a_new_pit_has_what_the_form_said(client, folder):
    typed = {"name": "Top quarry", "tonnes": "4 000", "hours": "8", "km": "1,8", "lift": "60", "loaders": "2"}
    mine = open_document(folder / client.post("/api/new-pit", json=typed).json()["name"]).contents
    assert (mine["shift"], mine["targets"]) == ({"length": 480}, {"Crusher": 4000})
    assert mine["routes"] == {"Crusher": {f"Loader {n}": {"km": 1.8, "lift": 60} for n in (1, 2)}}
    for field, text in (("km", ""), ("lift", "900"), ("loaders", "1.5"), ("truck", "rules.py:pick")):
        assert client.post("/api/new-pit", json=typed | {field: text}).json()["field"] == field


def test_a_figure_in_the_wrong_unit_is_refused_at_its_cell_and_an_unusual_one_is_queried(client, opened):
    edit = with_count(opened, "23", save=False)
    headings, fleet = edit["tables"]["Fleets"]
    fleet[headings.index("Payload (t)")] = "218000"
    (mistake,) = client.post(EDITOR, json=edit).json()["mistakes"]
    assert (mistake["sheet"], mistake["heading"]) == ("Fleets", "Payload (t)")
    assert "If that is kilograms, write 218." in mistake["text"]
    fleet[headings.index("Payload (t)")] = "800"
    remarks = client.post(EDITOR, json=edit).json()["remarks"]
    assert any(remark.startswith("Check the payload of the AHT fleet: 800 tonnes") for remark in remarks)
