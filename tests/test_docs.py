"""The manual's examples run, and its links lead somewhere."""

import re
import tomllib
from pathlib import Path

import pytest

import haulwise

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "DEVELOPERS.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


def with_examples():
    for page in PAGES:
        if blocks(page, "python"):
            yield pytest.param(page, id=page.name, marks=[pytest.mark.slow] if page.name.startswith("tutorial") else [])


@pytest.mark.parametrize("page", list(with_examples()))
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page.name, "exec"), {"__name__": "example"})


def test_the_scenario_examples_run():
    least, roads, calendar = map(tomllib.loads, blocks(ROOT / "docs" / "scenarios.md", "toml"))
    on_roads = {key: value for key, value in least.items() if key != "routes"} | roads
    speed = {"gradients": [-10, 10], "empty": [30, 25], "full": [18, 11]}
    for scenario in (least, least | calendar, on_roads):
        assert haulwise.run(scenario, ["static"], {"fleets.haul.speed": speed}, runs=2).summary["tph"][0] > 1000


def test_the_electric_examples_run():
    (least,) = map(tomllib.loads, blocks(ROOT / "docs" / "electric.md", "toml"))
    assert haulwise.run(least, ["static"], runs=2).summary["charging_time"][0] > 1
    diesel, trolley, battery = (
        haulwise.run(ROOT / "examples" / f"deep-pit{kind}.toml", ["corrected"], runs=5).summary.row(0, named=True)
        for kind in ("", "-trolley", "-battery")
    )
    assert battery["tph"] < diesel["tph"] < trolley["tph"]
    assert battery["fuel"] == 0 < trolley["fuel"] < diesel["fuel"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor
