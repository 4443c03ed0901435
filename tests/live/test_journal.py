import random
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import datetime
from itertools import count, islice

import httpx
import numpy as np
import pytest

import haulwise
from haulwise.fms.journal import read_reports
from haulwise.haulage import slots
from haulwise.live.messages import Batch, Notice, Override, Question
from haulwise.live.twin import conversation


def play(live, steps, how_many):
    answer = None
    for _ in range(how_many):
        moment, message = steps.send(answer)
        live.service.clock.reach(moment)
        if isinstance(message, Batch):
            live.service.take(message)
        else:
            answer = live.service.order(message)
    live.service.commit()


def test_a_restart_keeps_every_trucks_charge_and_the_orders_to_charge(room):
    live = room("mine-c", "predictive")
    play(live, conversation(haulwise.Advisor("mine-c", "predictive"), live.start), 1200)
    assert any(answer.charge_to for answer in live.service.recent)
    before = live.state()
    live.service.tracker.restore()
    assert live.state() == before
    assert not np.isnan(live.service.advisor.picture.gauges.charge).any()


def column(journal, query):
    with closing(sqlite3.connect(journal)) as database:
        return [value for (value,) in database.execute(query)]


@pytest.mark.parametrize("policy", ["predictive", "lp", "corrected"])
def test_a_restart_rebuilds_the_picture_and_memory_even_after_pruning(room, tmp_path, policy):
    live = room("mine-b", policy, keep_days=10 / 1440)
    steps = conversation(haulwise.Advisor("mine-b", policy), live.start)
    play(live, steps, 900)
    live.post("/notices", unit="SH-02", down=True).raise_for_status()
    live.service.tend(save=True)
    live.post("/notices", unit="T290-05", down=True).raise_for_status()
    live.post("/overrides", id="o", truck="T290-01", destination="SH-04", confirm=True).raise_for_status()
    live.tell("T290-02", "refuel", live.service.tracker.minutes(live.service.clock.now()))
    answer = live.at(725).ask("T290-03", id="next shift", at="stockpile")
    live.post("/reports", reports=[], heartbeat=True)
    live.ask("T290-04", at="stockpile")
    live.service.tend()
    before = live.state()
    live.crash()
    assert min(column(tmp_path / "journal.db", "SELECT number FROM reports")) > 300

    again = room("mine-b", policy)
    assert again.state() == before
    assert again.ask("T290-03", id="next shift", at="stockpile") == answer
    assert not again.service.tracker.rebuilt


@pytest.mark.parametrize("policy", ["predictive", "lp"])
def test_a_feed_that_makes_no_sense_still_gets_advice_and_restarts_alike(room, policy):
    live, chance, minute = room("mine-b", policy), random.Random(1), 0.0
    mine, service = live.advisor.mine, live.service
    for turn in range(600):
        live.at(minute := minute + chance.expovariate(0.25))
        truck, station = chance.choice(mine.truck_names), chance.choice(mine.station_names)
        at, down = chance.choice([None, station, chance.choice(mine.place_names)]), chance.random() < 0.3
        sent = minute - chance.expovariate(0.1) + 0.5
        reports = [
            live.report(truck, chance.choice(slots.SLOTS[:14]).name, sent, chance.choice([None, station]), at=at),
            live.report(station, "down" if down else "up", sent),
        ]
        with suppress(haulwise.InputError):
            service.take(Batch(reports=reports))
        if turn % 9 == 0:
            service.notice(Notice(unit=chance.choice([truck, station]), down=down))
        with suppress(haulwise.InputError):
            asks = {"id": turn, "truck": chance.choice(mine.truck_names), "at": at, "redirect": down}
            override = Override(**asks, destination=station, confirm=True)
            answer = service.order(override if turn % 5 == 0 else Question(**asks, loaded=turn % 3 == 0))
            assert "failed" not in answer.reason
        if turn == 300:
            service.tend(save=True)
    live.ask("T180-01", at="stockpile")
    picture, before = live.advisor.picture, live.state()
    assert picture.orders_made > 250
    assert picture.stations.committed.tolist() == [(picture.trucks.station == k).sum() for k in range(14)]
    assert live.client.get("/status").status_code == 200
    live.crash()
    assert room("mine-b", policy).state() == before


def test_a_changed_scenario_or_dispatcher_keeps_what_still_applies(room):
    live = room(keep_days=1)
    live.tell("SH-2", "down", 0)
    live.post("/notices", unit="SH-3", down=True)
    live.at(3000).tell("AHT-23", "loading", 2999, "SH-1")
    live.service.tend(save=True)
    live.tell("AHT-01", "queuing_at_source", 3000, "SH-1")
    destination = live.ask("AHT-02")["destination"]
    live.crash()

    status = room(policy="corrected", settings={"fleets.AHT.count": 20}).client.get("/status").json()
    assert [each["name"] for each in status["stations"] if each["down"]] == ["SH-2", "SH-3"]
    assert [each["station"] for each in status["trucks"][:3]] == ["SH-1", destination, None]
    assert status["minute"] == 120


def test_pruning_keeps_pace_with_a_feed_in_large_batches(room, tmp_path):
    live = room(keep_days=2 / 1440)
    for minute in range(10):
        live.at(minute).post("/reports", reports=[live.report("AHT-01", "hold", minute, serial=k) for k in range(1000)])
        live.service.tend(save=True)
    assert len(column(tmp_path / "journal.db", "SELECT number FROM reports")) == 3000


def test_the_journals_own_file_catches_up_at_each_checkpoint(room, tmp_path):
    live = room()
    live.tell("AHT-01", "hold", 0)
    live.service.tend(save=True)
    (tmp_path / "copy.db").write_bytes((tmp_path / "journal.db").read_bytes())
    assert column(tmp_path / "copy.db", "SELECT unit FROM reports") == ["AHT-01"]


def test_a_full_journal_gives_an_error_and_takes_nothing(room):
    live = room(policy="lp")
    database = live.service.store.database
    database.execute("PRAGMA max_page_count = 1")  # SQLite then answers as it does to a full disk
    for path, messages in [
        ("/reports", ({"reports": [live.report("AHT-01", "hold", 0, serial=k)]} for k in range(1000))),
        ("/advice", ({"id": k, "truck": "AHT-01"} for k in range(1000))),
    ]:
        for message in messages:
            before, reply = live.state(), live.post(path, **message)
            if reply.status_code != 200:
                break
        assert reply.status_code == 503 and "disk is full" in reply.json()["detail"]
        live.service.commit()
        assert live.state() == before
    assert live.client.get("/health").status_code == 503
    database.execute("PRAGMA max_page_count = 1000000")
    assert live.post(path, **message).status_code == 200
    assert live.client.get("/health").status_code == 200


def hammer(client, numbers):
    """Gives the numbers of the reports and orders that were acknowledged, and the statuses that were seen."""
    reports, orders, statuses = set(), set(), set()
    with suppress(httpx.TransportError):
        for number in islice(numbers, 60):
            report = {"unit": "AHT-01", "state": "hold", "time": time.time(), "serial": number}
            for path, body, acknowledged in [
                ("/reports", {"reports": [report]}, reports),
                ("/advice", {"id": number, "truck": "AHT-02"}, orders),
            ]:
                statuses.add(status := client.post(path, json=body).status_code)
                if status == 200:
                    acknowledged.add(number)
    return reports, orders, statuses


def assert_all_kept(journal, results):
    reports, orders, _ = (set().union(*each) for each in zip(*results, strict=True))
    assert reports and reports <= set(column(journal, "SELECT serial FROM reports"))
    assert orders and orders <= set(map(int, column(journal, "SELECT id FROM orders")))


@pytest.mark.slow
def test_a_killed_service_loses_nothing_that_it_acknowledged(launch, tmp_path):
    numbers, results = count(), []
    for _ in range(2):
        process, client = launch("mine-a")
        with ThreadPoolExecutor() as pool:
            running = [pool.submit(hammer, client, numbers) for _ in range(4)]
            for _ in range(1000):
                if client.get("/status").json()["counts"].get("dispatcher", 0) > 30:
                    break
            process.kill()
        process.wait()
        results += [each.result() for each in running]
    assert_all_kept(tmp_path / "mine-a-journal.db", results)


@pytest.mark.slow
def test_a_disk_that_refuses_writes_is_never_acknowledged(launch, tmp_path):
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("this system cannot limit the size of another process's files")
    process, client = launch("mine-a")
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (400_000, resource.RLIM_INFINITY))
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(hammer, [client] * 2, [iter(range(40)), iter(range(40, 80))]))
    assert results[0][2] | results[1][2] == {200, 503}
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    results.append(hammer(client, iter([100])))
    assert results[-1][2] == {200}
    process.kill()
    process.wait()
    assert_all_kept(tmp_path / "mine-a-journal.db", results)


def test_latency_reads_the_journal_of_a_running_service(room, tmp_path):
    live = room()
    for minute in range(3, 30):
        live.at(minute).tell("AHT-01", "hold", minute - 2)
        live.tell("AHT-01", "hold", 1)
    live.post("/notices", unit="SH-1", down=True)
    first = ("AHT-01", datetime(2026, 3, 2, 6, 1), datetime(2026, 3, 2, 6, 3))
    assert read_reports(tmp_path / "journal.db").row(0) == first
    found = haulwise.latency(tmp_path / "journal.db").to_dict()
    assert found["rows_used"] == 27 and found["delay"]["mean"] == pytest.approx(2)


def test_files_that_are_not_this_services_journal_are_refused_and_left_alone(room, tmp_path):
    (tmp_path / "notes.txt").write_text("the night shift's notes\n" * 10)
    column(tmp_path / "other.db", "CREATE TABLE loads (tonnes)")
    room(journal="later.db").crash()
    column(tmp_path / "later.db", "PRAGMA user_version = 99")
    for name, words in [("notes.txt", "not a database"), ("other.db", "not a journal"), ("later.db", "format 99")]:
        before = (tmp_path / name).read_bytes()
        with pytest.raises(haulwise.InputError, match=words):
            room(journal=name)
        with pytest.raises(haulwise.InputError, match=words):
            read_reports(tmp_path / name)
        assert (tmp_path / name).read_bytes() == before


def test_two_services_cannot_share_a_journal_and_a_demo_cannot_spoil_one(room, tmp_path):
    first = room()
    with pytest.raises(haulwise.InputError, match="Another service"):
        room()
    first.crash()
    with pytest.raises(haulwise.InputError, match="earlier replay service"):
        haulwise.serve("mine-a", demo=True, port=0, journal=tmp_path / "journal.db")
