import json
from itertools import combinations

import numpy as np
import pytest
from mines import clockwork

import haulwise
from haulwise.haulage import slots
from haulwise.haulage.build import BuiltScenario
from haulwise.haulage.results import replay
from haulwise.haulage.results.pit_map import SCRIPT, pit_map
from haulwise.scenarios.documents import load_scenario

SPEED = {"gradients": [-15, 15], "empty": [60, 60], "full": [60, 60]}
CORNER = [[0, 0, 0], [1000, 0, 0], [1000, 800, 0]]


def mapped(document):
    return json.loads(json.dumps(pit_map(load_scenario(BuiltScenario, document))))


def crowded_mine():
    """Twelve shovels with a route to each of 22 dumps, in two clusters, and some at the very same place."""
    shovels, dumps = [f"SHOVEL-{k}" for k in range(12)], [f"WASTE_DUMP_{k}" for k in range(22)]
    spots = np.random.default_rng(0).normal(0, 400, (34, 2)).round(-2) + 3000 * (np.arange(34) % 2)[:, None]
    return {
        "kind": "haulage",
        "fleets": {"T": {"count": 3, "payload": 100}},
        "shovels": {name: {"load": 2} for name in shovels},
        "dumps": {name: {"dump": 1} for name in dumps},
        "routes": {dump: {shovel: {"empty": 5, "full": 6} for shovel in shovels} for dump in dumps},
        "places": dict(zip(shovels + dumps, spots.tolist(), strict=True)),
    }


@pytest.mark.parametrize("given_as", ["route", "segment", "centre line"])
def test_a_road_is_drawn_through_its_points(given_as, tmp_path):
    (tmp_path / "lines.csv").write_text("\n".join(["Road,X,Y,Z", *(f"R,{x},{y},{z}" for x, y, z in CORNER)]))
    ways = {
        "route": {"routes": {"tip": {"A": {"points": CORNER}}}},
        "segment": {"roads": {"segments": [{"from": "A", "to": "tip", "points": CORNER, "two_way": True}]}},
        "centre line": {"roads": {"centre_lines": str(tmp_path / "lines.csv")}},
    }
    mine = {
        "kind": "haulage",
        "fleets": {"T": {"count": 2, "payload": 100, "speed": SPEED}},
        "shovels": {"A": {"load": 2}},
        "dumps": {"tip": {"dump": 1}},
        "places": {"A": CORNER[0], "tip": CORNER[-1]},
    }
    pit = mapped(mine | ways[given_as])
    (road,) = pit["roads"]
    line = [pit["points"][road["ends"][0]], *road["bends"], pit["points"][road["ends"][1]]]
    assert np.linalg.norm(np.diff(line, axis=0), axis=1).sum() == pytest.approx(1800)


def test_of_many_routes_few_are_drawn_and_they_reach_every_station():
    pit = mapped(crowded_mine())
    drawn = [road["ends"] for road in pit["roads"] if road["kind"] != "hidden"]
    assert len(drawn) <= 34
    assert {end for ends in drawn for end in ends} == {station["place"] for station in pit["stations"]}
    assert f"main {len(drawn)} of 264 routes" in pit["note"]


def test_every_phase_has_its_words():
    assert all(slot.doing for slot in slots.SLOTS)


def test_a_replay_covers_every_shift_or_says_where_it_stops(tmp_path, monkeypatch):
    result = haulwise.run(clockwork(shift={"length": 480, "count": 3}), ["static"], {"fleets.T.count": [2]}, runs=1)
    result.replay(tmp_path / "whole.html")
    whole = (tmp_path / "whole.html").read_text(encoding="utf-8")
    assert all(text in whole for text in ('max="1440', "whole of 3 shifts of 8 hours", "seed 0, with 2 T trucks"))
    monkeypatch.setattr(replay, "MOST_ENTRIES", 200)
    result.replay(tmp_path / "part.html")
    assert "Only the first" in (tmp_path / "part.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_a_queue_does_not_reach_its_shovel_s_label(page):
    pit = mapped("mine-a")
    shovel = next(station for station in pit["stations"] if station["kind"] == "shovel")
    waiting = {"phase": "wait_for_load", "station": shovel["name"], "from": shovel["place"]}
    page.set_content('<div id="map" style="height: 620px"></div>')
    page.add_script_tag(path=SCRIPT)
    trucks = [{"name": f"T{k}", **waiting} for k in range(7)]
    page.evaluate("([pit, trucks]) => new PitMap(document.getElementById('map'), pit).show({trucks})", [pit, trucks])
    label = page.locator(".pit-map-labels text", has_text=shovel["name"]).bounding_box()
    dots = [dot.bounding_box() for dot in page.locator(".pit-map-truck").all()]
    assert len(dots) == 7
    for dot in dots:
        beside = dot["x"] > label["x"] + label["width"] or label["x"] > dot["x"] + dot["width"]
        assert beside or dot["y"] > label["y"] + label["height"] or label["y"] > dot["y"] + dot["height"]


@pytest.mark.slow
def test_the_map_works_under_a_strict_policy(page):
    trucks = [
        {"name": "T1", "phase": "wait_for_load", "station": "SHOVEL-0", "from": 0},
        {"name": "T2", "phase": "travelling_full", "station": "WASTE_DUMP_1", "from": 0, "to": 13, "share": 0.5},
    ]
    files = {
        "index.html": '<div id="map"></div><script src="map.js"></script><script src="page.js"></script>',
        "map.js": SCRIPT.read_text(encoding="utf-8"),
        "page.js": "const box = document.getElementById('map'); box.style.height = '620px';"
        f"new PitMap(box, {json.dumps(mapped(crowded_mine()))}).show({{trucks: {json.dumps(trucks)}}});",
    }

    def serve(route):
        name = route.request.url.rpartition("/")[2]
        kind = f"text/{'html' if name.endswith('html') else 'javascript'}; charset=utf-8"
        route.fulfill(body=files[name], headers={"Content-Type": kind, "Content-Security-Policy": "default-src 'self'"})

    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.route("**/*", serve)
    page.goto("http://localhost/index.html")

    boxes = page.locator(".pit-map-labels text").evaluate_all("all => all.map(each => each.getBoundingClientRect())")
    assert len(boxes) == 34
    for one, other in combinations(boxes, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) <= 3  # each has a white edge of 1.5 pixels

    status, dot = page.locator(".pit-map-status"), page.locator(".pit-map-truck circle").last
    page.select_option(".pit-map select", "T1")
    assert status.inner_text() == "T1 is waiting to be loaded at SHOVEL-0."
    page.press(".pit-map-view > svg", "Escape")
    spot = dot.bounding_box()
    page.mouse.click(spot["x"] + 5, spot["y"] + 5)
    assert status.inner_text() == "T2 is hauling a load to WASTE_DUMP_1."

    page.mouse.wheel(0, -700)
    page.wait_for_function("() => document.querySelectorAll('.pit-map-labels text').length < 34")
    assert dot.bounding_box()["x"] == pytest.approx(spot["x"], abs=15)  # it zooms about the pointer
    before = dot.bounding_box()["x"]
    page.mouse.down()
    page.mouse.move(spot["x"] + 105, spot["y"] + 5)
    page.mouse.up()
    assert dot.bounding_box()["x"] == pytest.approx(before + 100, abs=1)
    page.keyboard.press("0")
    assert dot.bounding_box() == spot
    page.keyboard.press("n")
    assert status.inner_text().startswith("T1 is")
    assert not complaints
