from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest

sync_api = pytest.importorskip("playwright.sync_api")


MINE = """
kind = "haulage"
name = "<i>Pit</i>"
telemetry = { lag = 8 }
fleets.T = { count = 3, payload = 200, names = ["<script>", "<img src=x>"] }
shovels = { "<b>S1</b>" = { load = 3 }, S2 = { load = 3 } }
dumps.tip = { dump = 1 }
routes.tip = { "<b>S1</b>" = { empty = 3, full = 4 }, S2 = { empty = 4, full = 5 } }
"""
FROM_ELSEWHERE = """async (service) => {
  const body = JSON.stringify({ unit: "tip", down: true }), headers = { "Content-Type": "application/json" };
  const tries = await Promise.allSettled([
    fetch(service + "/status"),
    fetch(service + "/notices", { method: "POST", body, headers }),
    fetch(service + "/notices", { method: "POST", body, mode: "no-cors" }),
  ]);
  return tries.map((each) => each.status);
}"""


@pytest.fixture
def other_site(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_the_demo_page_in_a_browser(launch, other_site, page, tmp_path):
    (tmp_path / "pit.toml").write_text(MINE)
    process, client = launch("pit.toml", "--demo", "--speed", "600")
    expect, hosts, errors = sync_api.expect, set(), []
    expect.set_options(timeout=30_000)
    page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("dialog", lambda dialog: dialog.accept())

    page.goto(str(client.base_url.join("/docs")))
    expect(page.get_by_text("/overrides")).to_be_visible()

    page.goto(str(client.base_url))
    expect(page.locator("#advice")).to_contain_text("<script>")
    expect(page.locator("#map")).to_contain_text("<b>S1</b>")
    expect(page.locator("h1")).to_contain_text("<i>Pit</i>")
    assert page.locator("main script, main img, main i, #queues b, #advice b").count() == 0
    expect(page.locator("#answer")).to_contain_text("Reports are late: 8.0 min")
    expect(page.locator("#cost-basis")).to_contain_text("pairs of runs")
    expect(page.locator("#clock")).not_to_have_text(page.locator("#clock").inner_text())

    page.get_by_role("row", name="S2").get_by_role("button", name="Mark down").click()
    expect(page.locator("#queues")).to_contain_text("marked down")
    page.get_by_role("button", name="Record").click()
    expect(page.locator("#outcome")).to_have_text("Recorded: <script> to <b>S1</b>.")
    assert errors == []
    assert hosts - {""} == {client.base_url.netloc.decode()}

    other = page.context.browser.new_page()
    other.goto(other_site)
    assert other.evaluate(FROM_ELSEWHERE, str(client.base_url).rstrip("/")) == ["rejected"] * 3
    assert [each["name"] for each in client.get("/status").json()["stations"] if each["down"]] == ["S2"]

    process.kill()
    expect(page.locator("#answer")).to_contain_text("out of date")
    assert not list(tmp_path.glob("*.db"))
