"""Takes the manual's pictures, by doing in a real browser what each tutorial says.

    python docs/pictures.py [NAME ...]

It needs the test extra, Pillow and Chromium. It prints each answer, to check the tutorial's figures against.
"""

import io
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

import haulwise

DOCS = Path(__file__).parent
WINDOW = {"width": 1100, "height": 620}
PATIENCE = 600_000  # milliseconds


@contextmanager
def serving(tab, folder, *arguments):
    command = [sys.executable, "-m", "haulwise", *arguments, "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        try:
            tab.goto(next(found[0] for line in process.stderr if (found := re.search(r"http\S+", line))))
            yield
        finally:
            process.terminate()


def save(tab, name):
    picture = Image.open(io.BytesIO(tab.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.FASTOCTREE).save(DOCS / f"{name}.png", optimize=True)


def press(tab, name):
    tab.locator("main").get_by_text(name).first.click()


def read_answer(page):
    print(page.locator(".answer").inner_text())
    print(*page.locator(".brief p, ul li").all_inner_texts(), sep="\n")


@contextmanager
def in_the_workbench(tab, folder, name):
    """The picture is of the answer that is asked for inside it."""
    with serving(tab, folder, "open", "--no-browser"):
        yield
        tab.get_by_text("Ask again").wait_for()
        read_answer(tab.frame_locator("iframe"))
        tab.locator("#folder").evaluate("line => line.hidden = true")  # it names a temporary folder
        save(tab, name)


def workbench(tab, folder):
    with in_the_workbench(tab, folder, "workbench"):
        press(tab, "An open-pit copper mine")
        press(tab, "What does late data cost?")
        tab.get_by_label("Delays to try").wait_for()
        press(tab, "Work it out")


def dispatch(tab, folder):
    haulwise.cycles("mine-b", "corrected", runs=6).write_csv(folder / "cycles.csv")
    with in_the_workbench(tab, folder, "dispatch"):
        press(tab, "Use the files already in this project")
        press(tab, "Fit the twin")
        press(tab, "Ask this twin a question")
        press(tab, "Work it out")


def trucks(tab, folder):
    with in_the_workbench(tab, folder, "trucks"):
        press(tab, "Describe a pit")
        for label, text in (("Tonnes needed", "4000"), ("Haul distance", "2.5"), ("Lift", "80")):
            tab.get_by_label(label).fill(text)
        tab.get_by_role("button", name="How many trucks?").click()


def electric(tab, folder):
    sweep = {"fleets.haul.count": range(25, 29), "chargers.yard.bays": range(4, 7)}
    pit = DOCS.parent / "examples" / "deep-pit-battery.toml"
    haulwise.run(pit, ["predictive"], sweep, runs=200, reach="10682t/h").report(folder / "page.html")
    tab.goto((folder / "page.html").as_uri())
    tab.evaluate("chartsDrawn")
    read_answer(tab)
    tab.locator("section").first.evaluate("section => section.scrollIntoView()")
    save(tab, "electric")


def shift(tab, folder):
    tab.set_viewport_size({"width": 1366, "height": 768})
    with serving(tab, folder, "serve", "mine-b", "--demo"):
        tab.get_by_text("Nine times in ten").wait_for()
        tab.wait_for_timeout(75_000)  # for the trucks to spread out, and some tonnes to be dumped
        save(tab, "shift")


PICTURES = {each.__name__: each for each in (workbench, dispatch, trucks, electric, shift)}


def main(names):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-lcd-text"])
        for name in names or PICTURES:
            tab = browser.new_page(viewport=WINDOW)
            tab.set_default_timeout(PATIENCE)
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                PICTURES[name](tab, Path(folder))
            tab.close()


if __name__ == "__main__":
    main(sys.argv[1:])
