import io
from unicodedata import normalize

import pytest

import haulwise
from haulwise.scenarios.documents import open_document

pytestmark = pytest.mark.slow


@pytest.fixture
def tab(page, start):
    page.set_viewport_size({"width": 1366, "height": 768})
    page.set_default_timeout(120_000)
    bench, requests = start(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(bench.address)
    yield page
    assert all(url.startswith((bench.address, "data:", "blob:")) for url in requests)


def press(tab, name, role="button"):
    """Only what is on the first screen, with no scrolling."""
    from playwright.sync_api import expect

    control = tab.get_by_role(role, name=name).last
    expect(control).to_be_in_viewport(ratio=0.99, timeout=120_000)  # this waits, while a list is being drawn again
    control.click()


def answer_on(tab, frame=0):
    return tab.frame_locator("iframe").nth(frame).locator(".answer").inner_text()


def test_from_nothing_to_a_truck_count_then_an_edit_and_the_two_side_by_side(tab, folder):
    press(tab, "Describe a pit", "link")
    tab.get_by_label("Name").fill("Lime & Sons' quarry")
    press(tab, "How many trucks?")
    assert tab.locator(".field", has_text="Tonnes needed").get_by_text("Fill it in").inner_text()
    for label, text in (("Tonnes needed", "4000"), ("Haul distance", "1.8"), ("Lift", "60")):
        tab.get_by_label(label).fill(text)
    press(tab, "How many trucks?")
    assert "3 haul trucks" in answer_on(tab)

    tab.locator("nav").get_by_text("Lime & Sons' quarry.xlsx").click()
    press(tab, "Edit the tables", "link")
    press(tab, "Shovels")
    tab.get_by_label("Shovel, row 1").fill("<b>Big loader")
    press(tab, "Routes")
    assert tab.get_by_label("Shovel or face, row 1").input_value() == "<b>Big loader"
    length = tab.get_by_label("Length (km), row 1")
    length.fill("far")
    assert "should be a number" in length.locator("xpath=..").locator(".problem:not(:empty)").inner_text()
    length.fill("5")
    tab.get_by_text("No mistakes").wait_for()
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.reload()  # before it is saved
    tab.get_by_role("button", name="Save", exact=True).click()
    tab.get_by_text("Saved.", exact=True).wait_for()
    routes = open_document(folder / "Lime & Sons' quarry.xlsx").contents["routes"]
    assert routes == {"Crusher": {"<b>Big loader": {"km": 5, "lift": 60}}}

    press(tab, "Map", "link")
    tab.locator(".map svg text", has_text="<b>Big loader").first.wait_for()
    press(tab, "Ask", "link")
    tab.locator(".split").get_by_text("How many trucks?").click()
    tab.get_by_label("Production needed").wait_for()
    press(tab, "Work it out")
    longer_haul = answer_on(tab)
    tab.get_by_label("Compare with").select_option(index=1)
    tab.locator("iframe").nth(1).wait_for()
    assert answer_on(tab, 0) == longer_haul != answer_on(tab, 1)
    assert all(frame.bounding_box()["width"] > 500 for frame in tab.locator("iframe").all())


def test_a_paste_leaves_hidden_rows_alone_and_other_sheets_follow_its_names(tab, folder):
    press(tab, "Describe a pit", "link")
    for label, text in (("Tonnes needed", "4000"), ("Haul distance", "2"), ("Loaders", "13")):
        tab.get_by_label(label).fill(text)
    press(tab, "Only save it")
    press(tab, "Edit the tables", "link")
    press(tab, "Shovels")
    tab.get_by_label("Find rows").fill("Loader 1")
    tab.get_by_label("Shovel, row 1", exact=True).evaluate(
        """cell => {
            const clipboardData = new DataTransfer();
            clipboardData.setData("text", "North\\r\\nSouth\\r\\n");
            cell.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        }"""
    )
    tab.get_by_role("button", name="Save", exact=True).click()
    tab.get_by_text("Saved.", exact=True).wait_for()
    pit = open_document(folder / "My quarry.xlsx").contents
    assert [list(pit["shovels"])[row] for row in (0, 1, 9)] == ["North", "Loader 2", "South"]
    assert set(pit["routes"]["Crusher"]) == set(pit["shovels"])


def test_from_an_export_to_a_printed_answer(tab, folder, tmp_path, lopsided_mine):
    from pypdf import PdfReader

    loads = haulwise.cycles(lopsided_mine, "static", runs=4)
    loads.with_columns(second_scale=90).write_csv(tmp_path / "week.csv")
    tab.locator("input[type=file]").set_input_files(tmp_path / "week.csv")
    tab.get_by_text("Check how your export was read").wait_for()
    press(tab, "Start something new", "link")
    press(tab, "Use the files already in this project")
    tab.get_by_text(f"{loads.height:,} loads by 4 trucks").wait_for()
    with tab.expect_response("**/exports/columns"):
        tab.get_by_label("Read second_scale as").select_option("payload")
    press(tab, "Fit the twin")
    assert "4 trucks" in answer_on(tab)
    page = tab.frame_locator("iframe").locator("body").inner_text()
    assert "when loading ends" in page and " --" not in page
    payload = open_document(folder / "My mine.xlsx").contents["fleets"].popitem()[1]["payload"]
    assert payload in (90, {"mean": 90, "cv": 0})
    assert "second_scale" in (folder / "My mine mapping.toml").read_text()

    press(tab, "Ask this twin a question", "link")
    press(tab, "Work it out")
    answer = answer_on(tab)
    tab.evaluate("document.querySelector('iframe').contentWindow.print = () => window.printed = true; 0")
    press(tab, "Print")
    assert tab.evaluate("window.printed")
    with tab.expect_download() as download:
        press(tab, "Download page", "link")
    download.value.save_as(tmp_path / "answer.html")
    printed = tab.context.browser.new_page()
    printed.goto((tmp_path / "answer.html").as_uri())
    on_paper = PdfReader(io.BytesIO(printed.pdf(format="A4"))).pages[0].extract_text()
    assert "".join(answer.split()) in "".join(normalize("NFKC", on_paper).split())  # ff is printed as one sign
