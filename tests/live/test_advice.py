import math

import pytest
from prometheus_client.parser import text_string_to_metric_families

import haulwise
from haulwise.live.pricing import Pricer


def test_advice_gives_the_alternatives_best_first_and_the_age_of_the_picture(room):
    live = room().at(10)
    live.tell("AHT-02", "queuing_at_source", 7, "SH-1")
    answer = live.at(11).ask("AHT-01", at="crusher")
    scores = [each["score"] for each in answer["alternatives"]]
    assert len(scores) == 5 and scores == sorted(scores)
    assert answer["destination"] == answer["alternatives"][0]["destination"]
    assert (answer["basis"], answer["picture_age"]) == ("dispatcher", 4)


def test_a_repeated_request_gets_the_same_answer_and_is_one_order(room):
    live = room()
    first = live.ask("AHT-01", id="a")
    live.at(2).tell(first["destination"], "down", 1)
    assert live.ask("AHT-01", id="a") == first
    assert live.advisor.picture.orders_made == 1
    assert live.post("/advice", id="a", truck="AHT-02").status_code == 409


def test_repeated_reports_change_nothing(room):
    live = room().at(5)
    batch = [live.report("AHT-01", "loading", 4, "SH-1"), live.report("AHT-01", "travelling_empty", 1, "SH-1")]
    assert live.post("/reports", reports=batch + batch).json() == {"accepted": 2, "repeated": 2}
    before = live.state()
    assert live.at(9).post("/reports", reports=batch).json() == {"accepted": 0, "repeated": 2}
    assert live.state() == before
    assert live.client.get("/status").json()["trucks"][0]["state"] == "loading"


def test_a_quiet_feed_falls_back_on_the_static_plan_and_says_so(room):
    live = room()
    live.tell("AHT-01", "dumping", 0, "crusher")
    assert live.at(10).ask("AHT-22")["basis"] == "dispatcher"
    live.at(10.5).tell("AHT-01", "dumping", 0, "crusher")  # a stuck link that repeats itself
    answer = live.ask("AHT-06")
    assert (answer["basis"], answer["destination"]) == ("fallback", "SH-5")
    assert "quiet for 10.5 minutes" in answer["reason"]
    assert "feed" in live.client.get("/health").json()["problems"]
    live.post("/reports", reports=[], heartbeat=True)
    assert live.ask("AHT-21")["basis"] == "dispatcher"


def test_the_fallback_sends_no_truck_to_a_shovel_that_is_known_to_be_down(room):
    live = room()
    live.tell("SH-5", "down", 0)
    answer = live.at(20).ask("AHT-06")
    assert answer["basis"] == "fallback" and answer["destination"] != "SH-5"


def test_a_dispatcher_that_fails_gives_way_to_the_plan(room):
    def broken(picture, mine, request):
        raise KeyError("pit")

    answer = room(policy=broken).ask("AHT-06")
    assert (answer["basis"], answer["destination"]) == ("fallback", "SH-5")
    assert "KeyError" in answer["reason"]


def test_an_override_takes_the_place_of_the_advice(room):
    live = room()
    assert live.ask("AHT-01")["destination"] == "SH-1"
    for _ in range(2):
        assert live.post("/overrides", id="o", truck="AHT-01", destination="SH-4").json()["basis"] == "override"
    assert live.advisor.picture.stations.tonnes.tolist() == [0, 0, 0, 338, 0, 338]
    assert [each["on_the_way"] for each in live.client.get("/status").json()["stations"]] == [0, 0, 0, 1, 0, 0]


def test_a_notice_holds_against_the_feed_until_it_is_lifted(room):
    live = room()
    live.post("/notices", unit="SH-1", down=True)
    live.at(1).tell("SH-1", "up", 1)
    assert "SH-1" not in [each["destination"] for each in live.ask("AHT-01")["alternatives"]]
    live.post("/notices", unit="SH-1", down=False)
    assert live.ask("AHT-02")["destination"] == "SH-1"


def test_silent_trucks_are_those_at_work_and_unheard(room):
    live = room(settings={"fleets.AHT.count": 4})
    live.tell("AHT-01", "loading", 0, "SH-1")
    live.tell("AHT-02", "breakdown", 0)
    assert live.client.get("/status").json()["silent"] == []
    live.at(31).tell("AHT-03", "refuel", 31)
    silent = [{"unit": "AHT-04", "minutes": None}, {"unit": "AHT-01", "minutes": 31}]
    assert live.client.get("/status").json()["silent"] == silent


def test_delays_reach_the_page_the_alert_and_prometheus(room):
    live = room(alert=9).at(20)
    live.post("/reports", reports=[live.report("AHT-01", "hold", 20 - k / 10) for k in range(1, 101)])
    status = live.client.get("/status").json()
    assert [status["latency"][key] for key in ("p50", "p95", "p99")] == pytest.approx([5, 9.5, 9.9])
    assert (status["status"], list(status["problems"])) == ("degraded", ["latency"])
    families = text_string_to_metric_families(live.client.get("/metrics").text)
    figures = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    assert figures["haulwise_reports_total",] == 100
    assert figures["haulwise_report_delay_seconds_bucket", "300"] == 50
    assert figures["haulwise_recent_delay_seconds", "95"] == pytest.approx(570)
    assert live.at(36).client.get("/status").json()["latency"]["p95"] is None


def test_the_cost_of_delay_is_what_run_gives_for_that_lag():
    pricer = Pricer(haulwise.Advisor("mine-a", "stale"))
    pricer.update([15.0] * 50)
    prompt, late = haulwise.run("mine-a", ["stale"], {"telemetry.lag": [0, 15]}, pricer.runs, jobs=1).summary["tph"]
    assert pricer.cost.tonnes == pytest.approx(12 * (prompt - late), rel=0.02)
    assert 0 < pricer.cost.ci95 < pricer.cost.tonnes < math.inf


def test_the_cost_of_delay_is_for_one_shift_of_a_longer_run():
    settings = {"shift.length": 120, "shift.count": 3, "shift.warm_up": 30, "telemetry.lag": 4}
    pricer = Pricer(haulwise.Advisor("mine-a", "stale", settings))
    pricer.update([15.0] * 50)
    swept = haulwise.run("mine-a", ["stale"], settings | {"telemetry.lag": [0, 15]}, pricer.runs, jobs=1)
    prompt, late = swept.summary["tph"]
    assert pricer.cost.of_tonnes == pytest.approx(2 * prompt)
    assert pricer.cost.tonnes == pytest.approx(2 * (prompt - late), rel=0.02)
