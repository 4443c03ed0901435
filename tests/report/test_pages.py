import shlex

from mines import clockwork

import haulwise
from haulwise.scenarios.settings import parse_settings

NASTY = "</script><b>A"
MINE = clockwork(
    2,
    name="<i>Pit</i>",
    cv=0.2,
    shovels={"A": None, NASTY: {"load": 2, "place": "A"}},
    fleets={"T": {"names": ["<img src=x>"]}},
)


def test_a_report_and_a_replay_open_offline_and_show_names_as_text(page, tmp_path):
    settings = {"telemetry.lag": [0, 5], "outages": [[{"of": "crusher", "start": 1, "end": 2}]]}
    result = haulwise.run(MINE, ["static", "nearest"], settings, runs=5)
    result.report(tmp_path / "report.html")
    result.replay(tmp_path / "replay.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))

    page.goto((tmp_path / "report.html").as_uri())
    page.evaluate("chartsDrawn")
    assert page.inner_text("h1") == "<i>Pit</i>"
    assert page.text_content(".answer") == result.answer
    assert page.locator(".chart").count() == page.locator(".chart .cartesianlayer .xtick >> visible=true").evaluate_all(
        "ticks => new Set(ticks.map(tick => tick.closest('.chart'))).size"
    )
    assert NASTY in page.locator(".xtick").all_text_contents()
    words = shlex.split(page.locator("pre").first.inner_text())
    assert parse_settings(words[k + 1] for k, word in enumerate(words) if word == "--set") == settings

    page.goto((tmp_path / "replay.html").as_uri())
    page.click("#play")
    page.wait_for_function("document.getElementById('time').valueAsNumber > 1")
    page.locator("canvas").last.click(position={"x": 200, "y": 4})
    assert "<img src=x> is " in page.inner_text("#stage")
    assert all(url.startswith(("file:", "data:")) for url in requests)
