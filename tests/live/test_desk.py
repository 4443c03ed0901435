"""What a controller does: look at a truck, override, mark, and ask how the shift will end."""

import re
from contextlib import suppress

import pytest
from mines import changed, clockwork, two_shovels

import haulwise
from haulwise.live.messages import Batch, Override
from haulwise.live.twin import conversation

# A digs ore for the crusher, and B waste for the tip.
PIT = changed(
    two_shovels(3),
    shovels={"B": {"material": "waste"}},
    dumps={"crusher": {"accepts": ["ore"]}, "tip": {"dump": 1, "accepts": ["waste"]}},
    routes={"tip": {"A": {"empty": 5}, "B": {"empty": 4, "full": 5}}},
)


@pytest.fixture
def live(room):
    return room(PIT, "nearest").at(10)


def truck(live, name="T-01"):
    return live.client.get(f"/trucks/{name}").raise_for_status().json()


def status(live):
    return live.client.get("/status").json()


def override(live, destination, **more):
    live.asked += 1
    return live.post("/overrides", id=live.asked, truck="T-01", destination=destination, **more)


def test_a_truck_shows_its_state_its_age_and_its_orders_in_minutes(room):
    live = room(two_shovels(3, targets={"A": 300, "B": 300})).at(10)
    live.tell("T-02", "loading", 10, "A")
    live.tell("T-01", "dumping", 9, "crusher")
    answer = live.ask("T-01", at="crusher")
    live.at(12).tell("T-01", "travelling_empty", 10.5)
    found = truck(live)
    assert (found["state"], found["station"], found["age"]) == ("travelling_empty", answer["destination"], 1.5)
    assert found["orders"] == [answer]
    minutes = {each["destination"]: each for each in answer["alternatives"]}
    assert [[minutes[name][part] for part in ("drive", "queue", "onward")] for name in "AB"] == [
        [5, 0, 10],
        [10, 0, 16],
    ]
    assert minutes["B"]["plan"] < minutes["A"]["plan"]  # equal targets need a price on the further shovel
    for each in minutes.values():
        parts = sum(each[part] for part in ("drive", "queue", "onward", "plan", "knock_on"))
        assert parts == pytest.approx(each["score"], abs=0.25)
    assert "5.0 min on driving" in answer["reason"]
    assert live.client.get("/trucks/T-1").status_code == 404


def test_the_queue_in_a_reason_is_that_of_the_trucks_ahead(room):
    live = room(clockwork(4), "nearest").at(10)
    for name in ("T-02", "T-03", "T-04"):
        live.tell(name, "queuing_at_source", 10, "A")
    assert "A is 5.0 min away, with about 4.0 min of queue" in live.ask("T-01", at="crusher")["reason"]


@pytest.mark.parametrize(
    ("reports", "destination", "words"),
    [
        ([("T-01", "travelling_empty", 9, "A")], "crusher", "T-01 is empty"),
        ([("T-01", "travelling_full", 9, "crusher")], "A", "T-01 is loaded"),
        ([("T-01", "breakdown", 9)], "A", "T-01 is broken down"),
        ([("T-01", "travelling_empty", 9, "A"), ("B", "down", 9)], "B", "B is down"),
    ],
)
def test_an_override_that_the_reports_speak_against_needs_confirming(live, reports, destination, words):
    for report in reports:
        live.tell(*report)
    before, reply = live.state(), override(live, destination)
    assert reply.status_code == 409 and reply.json()["confirm"] and words in reply.json()["detail"]
    assert live.state() == before and not truck(live)["orders"]
    assert words in next(each for each in truck(live)["destinations"] if each["name"] == destination)["doubts"][0]
    assert override(live, destination, confirm=True).status_code == 200
    assert truck(live)["station"] == destination


def test_a_loads_face_comes_from_the_reports_and_not_from_the_order(live):
    override(live, "B").raise_for_status()
    live.at(20).tell("T-01", "loading", 16, "A")
    live.tell("T-01", "travelling_full", 19)
    found = truck(live)
    assert (found["station"], found["material"]) == ("crusher", "ore")
    assert [each["name"] for each in found["destinations"] if not each["doubts"]] == ["crusher"]
    assert override(live, "tip").status_code == 422
    assert override(live, "crusher").status_code == 200


@pytest.mark.parametrize("seconds_fast", [0, 10])
def test_an_override_holds_when_the_trucks_clock_is_fast(live, seconds_fast):
    live.tell("T-01", "travelling_empty", 10 + seconds_fast / 60, "A")
    override(live, "B").raise_for_status()
    live.tell("T-01", "queuing_at_source", 9.9, "A")  # an older one, come late
    assert [each["on_the_way"] for each in status(live)["stations"]] == [0, 1, 0, 0]


def test_a_report_that_goes_against_an_override_is_pointed_out_until_the_truck_follows(live):
    override(live, "B").raise_for_status()
    live.at(11).tell("T-01", "travelling_empty", 11, "A")
    assert status(live)["unfollowed"] == [{"truck": "T-01", "destination": "B", "reported": "A"}]
    live.at(12).tell("T-01", "travelling_empty", 12, "B")
    assert status(live)["unfollowed"] == []
    live.at(20).tell("T-01", "loading", 20, "B")
    live.at(40).tell("T-01", "travelling_empty", 40, "A")  # its next trip
    assert status(live)["unfollowed"] == []


@pytest.mark.parametrize("reported_first", [True, False])
@pytest.mark.parametrize(("unit", "state"), [("A", "down"), ("T-01", "breakdown")])
def test_lifting_a_mark_leaves_a_reported_breakdown(live, unit, state, reported_first):
    steps = [lambda: live.tell(unit, state, 8), lambda: live.post("/notices", unit=unit, down=True)]
    for step in steps if reported_first else reversed(steps):
        step()
    live.at(11).post("/notices", unit=unit, down=False).raise_for_status()
    station = status(live)["stations"][0]
    assert (station["down"] and not station["notice"]) if unit == "A" else truck(live)["state"] == "breakdown"


def test_advice_that_has_to_use_a_station_that_is_down_says_so(live):
    live.post("/notices", unit="crusher", down=True)
    answer = live.ask("T-01", loaded=True, at="A")
    assert answer["down"] and re.fullmatch("crusher is down. .* The truck can go nowhere else.", answer["reason"])


def test_old_advice_keeps_the_name_of_its_dispatcher(live, room):
    live.ask("T-01")
    live.crash()
    again = room(PIT, "corrected")
    again.ask("T-02", id="later")
    assert [each["dispatcher"] for each in status(again)["recent"]] == ["corrected", "nearest"]


def test_the_forecast_follows_loads_and_marks_across_a_restart_and_a_what_if_changes_nothing(room, tmp_path):
    mine = clockwork(targets={"crusher": 600})
    live = room(mine, "nearest")
    for minute in (0, 15, 30, 45):
        live.at(minute).ask("T-01", at="crusher")
        live.tell("T-01", "travelling_empty", minute, "A")
    forecast = live.at(47).client.get("/forecast").json()
    assert (forecast["tonnes"]["so_far"], forecast["tonnes"]["mean"], forecast["chance"]) == (300, 600, 1)
    assert forecast["shift"] == {"start": live.start, "end": live.start + 6000}
    before, down = live.state(), {"unit": "A", "until": live.start + 60 * 70}
    assert live.post("/what-if", down=[down]).json()["difference"]["tonnes"]["mean"] == -100
    assert live.post("/actions", down=[down]).json()["actions"][0]["action"] == "Add 1 T truck"
    assert live.post("/what-if", down=[{"unit": "Z"}]).status_code == 422
    assert live.state() == before
    assert live.post("/notices", unit="A", down=True, until=live.start).status_code == 422
    live.post("/notices", **down, down=True).raise_for_status()
    marked = live.client.get("/forecast").json()
    assert (marked["tonnes"]["mean"], marked["at_risk"]) == (500, True)
    from_the_journal = haulwise.run(mine, ["nearest"], runs=1, start=tmp_path / "journal.db")
    assert from_the_journal.summary["tonnes"][0] == 500
    rewound = haulwise.run(mine, ["nearest"], runs=1, start=tmp_path / "journal.db", start_minute=31)
    assert rewound.summary["tonnes"][0] == 600 and "has moved 200 t" in rewound.answer
    live.crash()
    assert room(mine, "corrected").client.get("/forecast").json()["tonnes"] == marked["tonnes"]


@pytest.mark.parametrize("state", ["travelling_empty", "travelling_full"])
def test_the_demos_trucks_follow_overrides(room, state):
    """One that is on its way turns, and one that is hauling goes there next. `nearest` itself never uses B."""
    live, overrides, loaded_at, answer = room(two_shovels(3), "nearest"), {}, [], None
    service, steps = live.service, conversation(live.advisor, live.start, overrides=overrides)
    with suppress(StopIteration):
        while True:
            moment, message = steps.send(answer)
            service.clock.reach(moment)
            if not isinstance(message, Batch):
                answer = service.order(message)
                continue
            service.take(message)
            for report in (each for each in message.reports if each.unit == "T-01"):
                loaded_at += [report.station] if report.state == "spotting_at_source" else []
                if report.state == state and loaded_at and not service.store.order("o"):
                    overrides["T-01"] = service.order(Override(id="o", truck="T-01", destination="B", confirm=True))
    assert loaded_at.count("B") == 1 and loaded_at.index("B") == 1
