from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit

import pytest
import tomli_w
from mines import two_shovels

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
expect.set_options(timeout=30_000)
pytestmark = pytest.mark.slow

START = 1_772_431_200
TOKEN = "the-first-token-of-these-tests"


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
    process, client = launch("pit.toml", "--demo", "--speed", "120")
    hosts, errors = set(), []
    page.on("request", lambda request: hosts.add(urlsplit(request.url).netloc))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))

    page.goto(str(client.base_url.join("/docs")))
    expect(page.get_by_text("/overrides")).to_be_visible()

    page.goto(str(client.base_url))
    expect(page.locator("#advice")).to_contain_text("<script>")
    expect(page.locator("#map")).to_contain_text("<b>S1</b>")
    expect(page.locator("h1")).to_contain_text("<i>Pit</i>")
    expect(page.locator("#answer")).to_contain_text("Reports are late: 8.0 min")
    expect(page.locator("#cost-basis")).to_contain_text("pairs of runs")
    expect(page.locator("#clock")).not_to_have_text(page.locator("#clock").inner_text())

    expect(page.locator("#forecast-range")).to_contain_text("Nine times in ten")
    page.get_by_role("row", name="S2").get_by_role("button", name="Mark down").click()
    page.click("#mark-down")
    expect(page.locator("#queues")).to_contain_text("marked down")
    expect(page.locator("#forecast-notes")).to_contain_text("rest of the shift: S2.")
    expect(page.locator("#actions")).to_contain_text("Add 1 T truck")
    page.fill("#find", "script")
    page.press("#find", "Enter")
    expect(page.locator("#orders")).to_contain_text("<b>S1</b> is 3.0 min away")
    assert page.locator("main script, main img, main i, #queues b, #trucks b, #forecast b").count() == 0
    assert errors == []
    assert hosts - {""} == {client.base_url.netloc.decode()}

    other = page.context.browser.new_page()
    other.goto(other_site)
    assert other.evaluate(FROM_ELSEWHERE, str(client.base_url).rstrip("/")) == ["rejected"] * 3
    assert [each["name"] for each in client.get("/status").json()["stations"] if each["down"]] == ["S2"]

    process.kill()
    expect(page.locator("#answer")).to_contain_text("out of date")
    assert not list(tmp_path.glob("*.db"))


class Desk:
    """A service whose clock the test moves, with its page open."""

    def __init__(self, launch, page, folder, mine, *options):
        (folder / "pit.toml").write_text(tomli_w.dumps(mine))
        self.launch, self.page = launch, page
        self.arguments = "pit.toml", "--replay", "--shift-start", "2026-03-02T06:00Z"
        self.process, self.client = launch(*self.arguments, *options)

    def post(self, path, minute, **body):
        headers = {"Authorization": f"Bearer {TOKEN}"}
        return self.client.post(path, json={"now": START + 60 * minute, **body}, headers=headers).raise_for_status()

    def tell(self, minute, unit, state, station=None):
        report = {"unit": unit, "state": state, "station": station, "time": START + 60 * minute}
        self.post("/reports", minute, reports=[report])

    def open(self, truck):
        self.page.goto(str(self.client.base_url))
        self.page.fill("#find", truck)
        self.page.locator("#fleet button:visible").click()

    def overrides(self):
        return self.client.get("/status").json()["counts"].get("override", 0)

    def restart(self, *options):
        self.process.kill()
        self.process.wait()
        expect(self.page.locator("#answer")).to_contain_text("out of date")
        expect(self.page.locator("#pit")).to_have_css("filter", "grayscale(1)")
        self.process, self.client = self.launch(*self.arguments, *options, port=self.client.base_url.port)


def test_the_override_form(launch, page, tmp_path):
    desk = Desk(launch, page, tmp_path, two_shovels(3))
    desk.tell(1, "T-02", "travelling_empty", "A")
    desk.open("t02")
    expect(page.locator("#truck-state")).to_contain_text("Driving empty to A. Its last report is 0.0 s old.")
    expect(page.locator("#destination option")).to_have_text(["Override: send it to…", "A", "B"])

    page.select_option("#destination", "B")
    page.dblclick("#record")
    expect(page.locator("#outcome")).to_have_text("Recorded: T-02 to B.")
    assert desk.overrides() == 1
    desk.tell(2, "T-02", "queuing_at_source", "A")
    expect(page.locator("header")).to_contain_text("T-02: The override to B was not followed")

    # The service saves this one, and its answer never arrives.
    page.route("**/overrides", lambda route: (route.fetch(), route.abort("timedout")), times=1)
    page.select_option("#destination", "A")
    page.click("#record")
    expect(page.locator("#outcome")).to_have_text("Recorded: T-02 to A.")
    assert desk.overrides() == 2

    page.check("#every-destination")
    page.select_option("#destination", "crusher")
    expect(page.locator("#doubts")).to_have_text("T-02 is empty, and crusher is a dump.")
    desk.restart("-p", "nearest")
    expect(page.locator("h1")).to_contain_text("advice from nearest")
    expect(page.locator("#truck-name")).to_have_text("T-02")
    page.get_by_role("button", name="Record anyway").click()
    expect(page.locator("#outcome")).to_have_text("Recorded: T-02 to crusher.")


def test_the_headline_marks_and_a_changed_token(launch, page, tmp_path):
    desk = Desk(launch, page, tmp_path, two_shovels(3), "--token", TOKEN)
    desk.tell(1, "A", "down")
    desk.post("/advice", 1, id=1, truck="T-01")
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(str(desk.client.base_url.copy_with(username="anyone", password=TOKEN)))
    expect(page.locator("#answer")).to_contain_text("The feed is up")
    row = page.locator("#queues tr").first
    for opens, presses, state in [("Mark down", "#mark-down", "; marked down"), ("Change mark", "#mark-up", "")]:
        row.get_by_role("button", name=opens).click()
        page.click(presses)
        expect(row.locator("td").nth(4)).to_have_text(f"reported down{state}")

    page.locator("footer").scroll_into_view_if_needed()
    desk.post("/reports", 5, reports=[])
    expect(page.locator("#answer")).to_contain_text("quiet for 4 min")
    expect(page.locator("#answer")).to_be_in_viewport()
    expect(page.locator("#forecast")).to_have_css("filter", "grayscale(1)")

    desk.restart("--token", TOKEN.upper(), "-p", "nearest")
    expect(page.locator("#answer")).to_contain_text("Sign in again")
    page.fill("#token", TOKEN.upper())
    page.press("#token", "Enter")
    expect(page.locator("h1")).to_contain_text("advice from nearest")
    expect(page.locator("#sign-in")).to_be_hidden()
    expect(page.locator("#advice")).to_contain_text("predictive")


CUT_OR_OUTSIDE = """() => [...document.querySelectorAll("body :is(button, label, th, td, h1, h2, p, summary, .scroll)")]
  .filter((each) => each.checkVisibility())
  .filter((each) => {
    const [own, card] = [each, each.closest(".card, dialog, body")].map((node) => node.getBoundingClientRect());
    return each.scrollWidth > each.clientWidth + 1 || own.right > Math.min(card.right, innerWidth) + 1;
  })
  .map((each) => each.textContent)"""


def test_150_trucks_with_long_names_fit_a_laptop_and_a_tablet(launch, page, tmp_path):
    shovels = [f"Liebherr_R9800_Face_Shovel_North_{k:02}" for k in range(20)]
    dumps = ["Primary_Gyratory_Crusher_Number_One", "Western_Waste_Rock_Facility_Lift_3"]
    fleet = "Komatsu_930E5_Autonomous_North_Pit"
    mine = {
        "kind": "haulage",
        "shift": {"length": 120},
        "fleets": {fleet: {"count": 150, "payload": 290}},
        "shovels": {name: {"load": 3} for name in shovels},
        "dumps": {name: {"dump": 1, "bays": 6} for name in dumps},
        "routes": {dump: {name: {"empty": 6 + k / 2, "full": 9} for k, name in enumerate(shovels)} for dump in dumps},
    }
    desk = Desk(launch, page, tmp_path, mine)
    for k in range(1, 151):
        desk.post("/advice", 1, id=k, truck=f"{fleet}-{k:02}")
    desk.tell(2, f"{fleet}-07", "loading", shovels[0])
    for width, height, touch in [(1366, 650, False), (1024, 700, True), (768, 950, True)]:
        tab = page.context.browser.new_page(viewport={"width": width, "height": height}, has_touch=touch)
        press = "tap" if touch else "click"
        tab.goto(str(desk.client.base_url))
        expect(tab.locator("#forecast-range")).to_be_in_viewport(ratio=1)
        expect(tab.locator("#advice button").first).to_be_in_viewport(ratio=1)
        getattr(tab, press)("#show-fleet")
        expect(tab.locator("#fleet button:visible")).to_have_count(150)
        getattr(tab.locator("#fleet button").nth(139), press)()
        expect(tab.locator("#orders td").first).to_be_visible()
        assert tab.evaluate(CUT_OR_OUTSIDE) == []

        getattr(tab, press)("#close-truck")
        dot = tab.evaluate("document.querySelectorAll('.pit-map-truck circle')[6].getBoundingClientRect()")
        (tab.touchscreen.tap if touch else tab.mouse.click)(dot["x"] + 5, dot["y"] + 5)
        expect(tab.locator("#truck-state")).to_contain_text(f"Being loaded at {shovels[0]}")

        getattr(tab, press)("#try")
        tab.select_option("#change-kind", "park")
        tab.fill("#change-count", "50")
        getattr(tab.get_by_role("button", name="Try it"), press)()
        expect(tab.locator("#difference")).to_contain_text("−")
        assert tab.evaluate(CUT_OR_OUTSIDE) == []
        tab.close()
