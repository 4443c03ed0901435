"""Runs that start from a stated position."""

import numpy as np
import polars as pl
import pytest
from mines import clockwork, events, spans, two_shovels

from haulwise.contract.policy import Policy
from haulwise.haulage import slots
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.engine.log import blank_log
from haulwise.haulage.engine.position import PastFeed, parked
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.model.paper_mine import NOBODY
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.events import event_table
from haulwise.scenarios.documents import load_scenario


class Start:
    """A position to fill in by names, and the run that follows from it."""

    def __init__(self, document, now):
        self.scenario = load_scenario(PlannedScenario, document)
        self.mine = self.scenario.layout.mine
        self.position = parked(self.mine, self.scenario.layout.starts, now)

    def put(self, name, phase, station=None, since=0.0, until=None, loaded_at=None, place=None):
        mine, truck = self.mine, self.position.trucks[self.mine.truck_names.index(name)]
        truck.phase, truck.since, truck.until = slots.BY_NAME[phase], since, until or self.position.now
        truck.station = NOBODY if station is None else mine.station_names.index(station)
        if place or station:
            truck.place = mine.place_names.index(place or station)
        if loaded_at:
            truck.face, truck.shovel = mine.face_names.index(loaded_at), mine.station_names.index(loaded_at)
        truck.tonnes = 100 if loaded_at or slots.STAGE[truck.phase] == slots.IN_BAY else 0

    def play(self, policy="nearest"):
        log, rule = blank_log(5000, 5000, 5000), rule_for(self.scenario, Policy("", policy))
        self.runs = Simulator(self.scenario.layout, rule, log).play(0, range(1), self.position)
        log.entries = log.entries[: log.entry_count]
        return event_table(self.mine, log)


def test_trucks_carry_on_from_the_road_the_queue_and_the_bay():
    start = Start(clockwork(4), now=50)
    start.put("T-01", "queuing_at_source", "A", since=49)
    start.put("T-02", "queuing_at_source", "A", since=47)
    start.put("T-03", "loading", "A", since=49, until=51)
    start.put("T-04", "travelling_full", "crusher", since=48, until=54, loaded_at="A")
    log = start.play()
    assert [spans(log, "loading", f"T-0{k}")[0] for k in (3, 2, 1)] == [(50, 51), (52, 54), (55, 57)]
    assert spans(log, "dumping", "T-04")[0] == (54, 55)
    assert start.runs.tallies.minutes.sum() == pytest.approx(4 * 50)


@pytest.mark.parametrize("now", [0.5, 7.3, 21.7, 33.1, 48.9])
def test_a_run_that_is_cut_and_taken_up_again_ends_as_it_would_have(now):
    document = two_shovels(9, shift={"length": 150}, shovels={"B": {"load": 4.4}}, dumps={"crusher": {"dump": 1.9}})
    whole, start = events(document, "static"), Start(document, now)
    for name in start.mine.truck_names:
        own = whole.filter(unit=name)
        present, *later = own.filter(pl.col("end") > now).iter_rows(named=True)
        until = later[0]["end"] if present["state"] == "spotting_at_source" else present["end"]
        start.put(name, present["state"], present["station"], present["start"], until, present["face"])
    dumped = whole.filter(pl.col("state") == "dumping", pl.col("end") <= now)
    start.position.stations[2] = 0, dumped.height, dumped["tonnes"].sum()
    rest = start.play("static")
    for name in start.mine.truck_names:
        ends = [end for _, end in spans(whole, "dumping", name) if end > now]
        assert ends and [end for _, end in spans(rest, "dumping", name)] == ends
    assert (
        start.runs.tallies.tonnes[0] == whole.filter(pl.col("state") == "dumping", pl.col("end") < 150)["tonnes"].sum()
    )


@pytest.mark.parametrize("loading", [False, True])
def test_trucks_give_up_on_a_shovel_that_is_down(loading):
    start = Start(two_shovels(2), now=20)
    start.put("T-01", "queuing_at_source", "A", since=19)
    if loading:
        start.put("T-02", "loading", "A", since=19, until=21)
    start.position.stations[0].down_until = 80
    log = start.play()
    assert spans(log, "down", "A") == [(21 if loading else 20, 80)]
    assert log.filter(unit="T-01", state="loading")["station"][0] == "B"


def test_no_order_is_given_before_the_present_of_a_late_position():
    start = Start(clockwork(), now=20)
    start.position.first_order_at = 32
    assert spans(start.play(), "travelling_empty")[0] == (32, 37)


def test_breaks_that_are_past_are_not_taken_again_and_off_duty_trucks_stay_parked():
    meals = [{"kind": "meal", "of": "T", "start": 10, "lasts": 5, "every": 60}]
    log = Start(clockwork(2, stops=meals, hours={"T-02": [[0, 30], [90, 100]]}), now=40).play()
    assert spans(log, "meal") == [(70, 75)]
    assert spans(log, "off", "T-02") == [(40, 90)]


def test_a_blend_window_remembers_what_was_fed():
    blend = {"crusher": {"blend": {"window": 30, "grades": {"Cu": [0.9, 1.1]}}}}
    start = Start(two_shovels(shovels={"A": {"grades": {"Cu": 1}}, "B": {"grades": {"Cu": 3}}}, dumps=blend), now=50)
    # More rich loads than the ring first holds. The last leaves the window at minute 75.
    start.position.feeds = PastFeed.table(200, time=np.linspace(5, 45, 200), station=2, face=1, tonnes=100)
    start.play()
    assert (start.runs.stations[2].fed, start.runs.stations[2].in_spec) == pytest.approx((50, 25))


def test_the_dispatcher_is_shown_the_position():
    start, seen = Start(two_shovels(3, telemetry={"lag": 30}), now=50), []
    start.put("T-02", "travelling_empty", "B", since=48, until=58)
    start.put("T-03", "travelling_full", "crusher", since=49, until=55, loaded_at="A")
    start.position.stations[0] = 70, 4, 400
    start.position.stations[2] = 0, 4, 400

    def watcher(picture, mine, request):
        seen.append([picture.stations[column].tolist() for column in ("committed", "down", "tonnes")])
        return request.candidates[-1]

    start.play(watcher)
    assert seen[0] == [[0, 1, 1], [True, False, False], [500, 100, 600]]


@pytest.mark.parametrize(
    ("trucks", "problem"),
    [
        ([("T-01", "loading", "crusher")], "T-01 is bound for a station that cannot serve it"),
        ([("T-01", "travelling_full", "crusher")], "T-01 cannot be travelling_full without a load"),
        ([("T-02", "travelling_empty")], "T-02 needs a station"),
        ([("T-01", "loading", "A", 0, 49)], "T-01 must have begun its phase"),
        ([("T-01", "loading", "A"), ("T-02", "loading", "A")], "A has more trucks in its bays"),
    ],
)
def test_a_position_that_cannot_be_is_refused(trucks, problem):
    start = Start(clockwork(2), now=50)
    for truck in trucks:
        start.put(*truck)
    with pytest.raises(ValueError, match=problem):
        start.play()


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda position: setattr(position, "now", 100), "outside the run"),
        (lambda position: setattr(position, "material_tonnes", [0, 0]), "of another mine"),
        (lambda position: position.trucks.phase.fill(99), "is in no phase"),
        (lambda position: position.trucks.place.fill(99), "is at no place"),
        (lambda position: position.trucks.face.fill(99), "has a load from no face"),
        (lambda position: setattr(position, "feeds", PastFeed.table(1, station=0)), "no blend window"),
        (lambda position: setattr(position, "feeds", PastFeed.table(1, station=1, face=9)), "from no face"),
        (lambda position: setattr(position, "feeds", PastFeed.table(1, station=1, time=51)), "in order of time"),
    ],
)
def test_numbers_that_would_lead_compiled_code_astray_are_refused(spoil, problem):
    blend = {"crusher": {"blend": {"grades": {"Cu": [0.9, 1.1]}}}}
    start = Start(clockwork(shovels={"A": {"grades": {"Cu": 1}}}, dumps=blend), now=50)
    spoil(start.position)
    with pytest.raises(ValueError, match=problem):
        start.play()
