"""Each kind of page is printed by a real browser, and the PDF is searched for all that the screen shows."""

import io
import re
import unicodedata
from datetime import datetime, timedelta

import pytest
from mines import two_shovels
from pypdf import PdfReader

import haulwise
from haulwise.contract.figures import Grid, Listing, Section
from haulwise.report.page import write_page

pytestmark = pytest.mark.slow

A4_WIDTH = 695  # pixels, inside the margins
RAW_KEY = re.compile(r"\b(tph|telemetry\.lag|(fleets|shovels|dumps|shipments|noise)\.\w+)")
MINE = two_shovels(6, cv=0.2, shift={"length": 720})

TABLES = """() => [...document.querySelectorAll(".scroll")].map(holder => [...holder.children].map(
    table => [...table.rows].map(row => [...row.cells].map(cell => cell.textContent))))"""
CHARTS = """() => [...document.querySelectorAll(".figure")].map(card => {
    const chart = card.querySelector(".printed-chart"), frame = chart.getBoundingClientRect();
    const labels = [...chart.querySelectorAll("text")].filter(text => text.checkVisibility({ opacityProperty: true }));
    const cut = labels.filter(text => {
        const box = text.getBoundingClientRect();
        return box.width && Math.max(frame.left - box.left, box.right - frame.right, box.bottom - frame.bottom) > 3;
    });
    const textOf = nodes => nodes.map(node => node.textContent);
    return { texts: textOf([card.querySelector("h3"), ...labels]), cut: textOf(cut) };
})"""


def saved(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def export(folder):
    haulwise.cycles(MINE, "stale", runs=6, start="2025-03-10 07:00").write_csv(folder / "cycles.csv")
    return folder / "cycles.csv"


def feed(folder):
    times = [datetime(2025, 3, 20) + timedelta(minutes=k) for k in range(700)]
    rows = [f"T{k % 70},{time},{time + timedelta(minutes=k % 9)}" for k, time in enumerate(times)]
    return saved(folder / "reports.csv", "\n".join(["unit,event time,received", *rows]))


def schedule(folder):
    months = [f"{datetime(2027, month, 1):%b %Y}" for month in range(1, 7)]
    tonnes = [str(400_000 + 250_000 * k) for k in range(6)]
    return saved(folder / "schedule.csv", f"source,destination,{','.join(months)}\nA,crusher,{','.join(tonnes)}")


DISPATCHERS = ["static", "nearest", "stale", "corrected", "predictive", "lp", "random", "least-shovel-wait"]
SWEEP = {"fleets.T.count": [2, 3, 4, 5, 6], "telemetry.lag": [0, 10], "dumps.crusher.dump": [1, 2]}
PAGES = {
    "run": lambda _: haulwise.run("mine-c", DISPATCHERS, runs=3).report,
    "sweep": lambda _: haulwise.run(MINE, ["static", "stale"], SWEEP, runs=3).report,
    "study": lambda _: haulwise.study(MINE | {"shift": {"length": 120}}, runs=5).report,
    "calibrate": lambda folder: haulwise.calibrate(export(folder)).report,
    "validate": lambda folder: haulwise.validate(MINE, export(folder), runs=5).report,
    "latency": lambda folder: haulwise.latency(feed(folder), "mine-a", runs=5).report,
    "haul": lambda _: haulwise.haul(models=["290t", "230t"], km=3, lift=120).report,
    "schedule": lambda folder: haulwise.plan(MINE, schedule=schedule(folder), runs=4).report,
    "levers": lambda _: haulwise.levers("mine-a", runs=10).report,
    "chain run": lambda _: haulwise.run("phosphate", ["greedy", "random"], {"days": 3}, runs=2).report,
    "chain plan": lambda _: haulwise.plan("phosphate", {"days": 3}).report,
    "freight run": lambda _: haulwise.run("outback", ["first-come", "nearest"], {"shipments.live": [5, 9]}, 2).report,
    "freight plan": lambda _: haulwise.plan("alaska", seconds=1).report,
    "replay": lambda _: haulwise.run("mine-b", ["corrected"], runs=1).replay,
    "freight replay": lambda _: haulwise.run("alaska", ["nearest"], runs=1).replay,
}


def squashed(*texts):
    """Lines break anywhere in a PDF, and it joins letters such as f and i."""
    return "".join(unicodedata.normalize("NFKC", "".join(texts)).split())


def printed(page, paper):
    return PdfReader(io.BytesIO(page.pdf(format=paper))).pages


def as_laid_out_for_paper(page):
    """The parts of each table, and the text of each chart."""
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_WIDTH, "height": 900})
    assert page.evaluate("document.documentElement.scrollWidth") <= A4_WIDTH  # or the browser would shrink or cut it
    return page.evaluate(TABLES), page.evaluate(CHARTS)


def check_printed_whole(page, path):
    page.goto(path.as_uri())
    on_screen, words = page.evaluate(TABLES), page.locator("h1, h2, main > p, li").all_text_contents()
    pdfs = [printed(page, paper) for paper in ("A4", "Letter")]
    assert page.evaluate(TABLES) == on_screen
    tables, charts = as_laid_out_for_paper(page)
    for (whole,), parts in zip(on_screen, tables, strict=True):
        columns = {column for part in parts for column in zip(*part, strict=True)}
        assert columns >= set(zip(*whole, strict=True))
    assert not [text for chart in charts for text in chart["cut"]]
    for pdf in pdfs:
        sheets = [squashed(re.sub(r"Page\s\d+\sof\s\d+", "", sheet.extract_text())) for sheet in pdf]
        assert not [text for text in words if squashed(text) not in "".join(sheets)]
        for header, *rows in (part for parts in tables for part in parts):
            with_the_header = [sheet for sheet in sheets if squashed(*header) in sheet]
            assert not [row for row in rows if not any(squashed(*row) in sheet for sheet in with_the_header)]
        for chart in charts:
            assert any(all(squashed(text) in sheet for text in chart["texts"]) for sheet in sheets), chart["texts"]
    return pdfs[0]


@pytest.mark.parametrize("kind", PAGES)
def test_a_page_prints_whole_and_shows_no_raw_key(kind, page, tmp_path):
    PAGES[kind](tmp_path)(tmp_path / "page.html")
    pdf = check_printed_whole(page, tmp_path / "page.html")
    shown = page.locator("h1, h2, h3, p, li, dd, th, td, svg text").all_text_contents()
    assert not [text for text in shown if RAW_KEY.search(text)]
    if kind.endswith("replay"):
        assert any(sheet.images for sheet in pdf)  # the timeline, or the freight map
        labels = page.locator(".pit-map-labels text").all_text_contents()
        assert all(squashed(label) in squashed(pdf[0].extract_text()) for label in labels)


def test_a_long_and_wide_table_is_printed_in_parts_and_listings_are_accounted_for(page, tmp_path):
    rows = [[f"Row {row}", *(f"{row}.{column:03} ± 0.5" for column in range(24))] for row in range(130)]
    items = [
        Grid("Large", ["Name", *(f"Column {column}" for column in range(24))], rows),
        Listing("Short", "a line\n" * 20 + "the short end"),
        Listing("Long", "a line\n" * 1200),
    ]
    write_page(tmp_path / "page.html", "Title", "Answer.", [], [Section("Section", "", items)])
    text = squashed(*(sheet.extract_text() for sheet in check_printed_whole(page, tmp_path / "page.html")))
    assert all(squashed(each) in text for each in ("Part 2 of", "the short end", "its 1,200 lines are not printed"))
