from haulwise.contract.policy import Policy
from haulwise.freight.world import WORLD
from haulwise.report.page import write_replay

COUNT_COLOURS = """() => {
  const canvas = document.querySelector("canvas");
  const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
  return [0xff50981a, 0xff2730d7].map(colour => pixels.filter(pixel => pixel === colour).length);
}"""


def test_the_replay_shows_the_run_in_green_and_red(read, page, tmp_path):
    scenario, policy = read("outback", {"square.steps": 300, "shipments.live": 8}), Policy("nearest", "nearest")
    write_replay(tmp_path / "replay.html", WORLD.replay(scenario, policy, 0))
    deliveries = WORLD.prepare(scenario, policy)(0, range(1)).kpis["deliveries"][0]
    page.goto((tmp_path / "replay.html").as_uri())
    page.fill("#time", "300")
    assert page.inner_text("#stage p").startswith(f"{deliveries:.0f} delivered")
    assert min(page.evaluate(COUNT_COLOURS)) > 100
    page.fill("#time", "0")
    assert page.inner_text("#stage p") == "0 delivered, 0 aboard, 8 waiting"
