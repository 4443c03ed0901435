import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

import haulwise
from haulwise.haulage.generate import random_mine
from haulwise.haulage.scenario import HaulageScenario
from haulwise.scenarios.documents import Document, load_scenario, open_document
from haulwise.scenarios.saving import save_scenario
from haulwise.scenarios.workbook.filling import fill
from haulwise.scenarios.workbook.layout import sheets_of
from haulwise.tables.headings import fold

STORED = Path(__file__).parents[2] / "stored" / "version-1"
EVERY_SHEET = [
    STORED / "every-sheet.toml",
    STORED / "every-road-sheet.toml",
    STORED.parent / "version-2" / "rest-of-shift.toml",
]
MINES = ["mine-a", "mine-a-dashboard", "mine-b", "mine-c", STORED / "twin.toml"]


def keys_of(source):
    """As text, so that the order of machines counts too."""
    return repr(load_scenario(HaulageScenario, source).model_dump(exclude={"shovel_defaults"}))


@pytest.mark.parametrize("source", MINES)
def test_a_mine_is_the_same_after_a_trip_through_a_workbook_and_back_to_toml(source, tmp_path):
    haulwise.show(source, tmp_path / "mine.xlsx")
    haulwise.show(tmp_path / "mine.xlsx", tmp_path / "mine.toml")
    assert keys_of(source) == keys_of(tmp_path / "mine.xlsx") == keys_of(tmp_path / "mine.toml")


@pytest.mark.parametrize("source", EVERY_SHEET)
def test_a_stored_workbook_opens_whole(source):
    assert keys_of(source.with_suffix(".xlsx")) == keys_of(source)


def test_the_stored_workbooks_use_every_sheet():
    filled = [each for source in EVERY_SHEET for each in fill(open_document(source).contents, HaulageScenario)]
    assert {each.sheet.name for each in filled if each.rows} == {sheet.name for sheet in sheets_of(HaulageScenario)}


def test_generated_mines_and_every_sheet_can_be_saved(tmp_path):
    for source in [*(random_mine(seed) for seed in range(3)), EVERY_SHEET[0]]:
        document = open_document(source)
        save_scenario(document, tmp_path / "mine.xlsx")
        after = open_document(tmp_path / "mine.xlsx").contents | {"name": document.contents.get("name", "Unnamed")}
        assert keys_of(after) == keys_of(document.contents)
    with zipfile.ZipFile(tmp_path / "mine.xlsx") as book:
        assert b"=Every sheet" in book.read("xl/sharedStrings.xml")
        assert not any(b"<f>" in book.read(part) for part in book.namelist())


def test_every_column_has_its_own_heading_a_line_of_help_and_a_unit_if_it_is_a_number():
    for sheet in sheets_of(HaulageScenario):
        titles = [fold(column.title) for column in sheet.all_columns]
        assert sheet.help and all(titles) and len(set(titles)) == len(titles), sheet.name
        for column in sheet.columns:
            assert column.help or not column.path, (sheet.name, column.title)
            assert column.unit or column.value.kind != "number", (sheet.name, column.title)
            assert "_" not in column.heading


def test_what_cells_cannot_hold_is_refused_and_not_lost(tmp_path, lopsided_mine):
    everything_lost = lopsided_mine | {"telemetry": {"dead_spots": [{}]}}  # a row with nothing in it
    with pytest.raises(haulwise.InputError, match="telemetry dead_spots would change"):
        save_scenario(Document(everything_lost, "mine", tmp_path), tmp_path / "mine.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_results_are_identical_after_libreoffice_has_saved_the_workbook_again(tmp_path):
    books = [tmp_path / f"{Path(source).stem}.xlsx" for source in MINES]
    for source, book in zip(MINES, books, strict=True):
        haulwise.show(source, book)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", tmp_path / "again", *books], check=True
    )
    for source, book in zip(MINES, books, strict=True):
        again = tmp_path / "again" / book.name
        assert keys_of(again) == keys_of(source)
        assert haulwise.run(again, ["corrected"], runs=3).runs.equals(haulwise.run(source, ["corrected"], runs=3).runs)
