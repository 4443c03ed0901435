import json
import socket

import pytest

import haulwise
from haulwise.live.clock import read_start
from haulwise.live.messages import MAX_BATCH, MAX_BODY

JSON = {"content-type": "application/json"}
TOKEN = "a-token-for-these-tests"


def test_a_bad_report_is_named_and_none_of_its_batch_is_taken(room):
    live = room().at(5)
    good, before = live.report("AHT-01", "loading", 4, "SH-1"), live.state()
    for change, words in [
        ({"unit": "AHT-99"}, "no truck, shovel or dump called AHT-99"),
        ({"time": "2099-01-01T00:00:00Z"}, "in the future"),
        ({"time": "9999-12-31T23:59:59-23:00"}, "in the future"),
        ({"time": 12.5}, "over a week ago"),
        ({"time": "2026-03-02T06:04:00"}, "timezone"),
        ({"time": float("nan")}, "time"),
        ({"state": "Loading "}, "Did you mean loading"),
        ({"station": "crusher"}, "cannot be loading"),
        ({"at": "nowhere"}, "called nowhere"),
        ({"serial": 2**63}, "serial"),
        ({"unit": "\ud800"}, "unit"),
        ({"truck": "AHT-01"}, "no such key"),
    ]:
        reply = live.client.post("/reports", content=json.dumps({"reports": [good, good | change]}), headers=JSON)
        assert reply.status_code == 422
        assert "reports[1]" in reply.json()["detail"] and words in reply.json()["detail"]
    assert live.state() == before
    assert live.service.store.last("reports") == 0


def test_other_bad_messages_are_named_and_change_nothing(room):
    live = room().at(5)
    before = live.state()
    for path, body, words in [
        ("/reports", '{"reports": [}', "not valid JSON at character 14"),
        ("/reports", "", "The body"),
        ("/reports", "[" * 100_000, "body"),
        ("/reports", b"\xff\xfe\xfd", "body"),
        ("/reports", json.dumps({"reports": [live.report("SH-1", "up", 1)] * (MAX_BATCH + 1)}), "at most 5000"),
        ("/reports", " " * (MAX_BODY + 1), "at most 2,000,000 bytes"),
        ("/reports", iter([b" " * MAX_BODY, b"{}"]), "at most 2,000,000 bytes"),
        ("/reports", '{"reports": [], "now": "2099-01-01T00:00:00Z"}', "now:"),
        ("/advice", '{"truck": "AHT-01"}', "id: Field required"),
        ("/advice", '{"id": 1, "truck": "SH-1"}', "no truck called SH-1"),
        ("/advice", '{"id": 1, "truck": "AHT-01", "loaded": true}', "Nothing says where AHT-01 was loaded"),
        ("/overrides", '{"id": 1, "truck": "AHT-01", "destination": "SH-9"}', "called SH-9"),
        ("/notices", '{"unit": "SH-9", "down": true}', "called SH-9"),
    ]:
        reply = live.client.post(path, content=body, headers=JSON)
        assert 400 <= reply.status_code < 500 and words in reply.json()["detail"]
    assert live.state() == before
    assert "SH-9" in live.client.get("/status").json()["last_refusal"][1]


def test_other_sites_can_neither_post_nor_read(room):
    live, notice = room(), {"unit": "SH-1", "down": True}
    for headers in [
        {"origin": "https://example.com"},
        {"origin": "http://localhost:9000"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"host": "example.com:8000", "origin": "http://example.com:8000"},
        {"host": "localhost.example.com"},
    ]:
        assert live.client.post("/notices", json=notice, headers=headers).status_code == 403
        assert live.client.get("/status", headers=headers).status_code == 403
    assert live.client.post("/notices", content=json.dumps(notice)).status_code == 415
    assert not live.advisor.picture.stations.down.any()
    link = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    assert live.client.get("/", headers=link).status_code == 200
    assert live.client.post("/notices", json=notice, headers={"origin": "http://localhost:8000"}).status_code == 200


def test_a_token_is_needed_everywhere_once_it_is_set(room):
    client = room(token=TOKEN).client
    for path in ("/", "/status", "/metrics", "/health", "/docs", "/static/page.js"):
        assert client.get(path).status_code == 401
        assert client.get(path, headers={"authorization": f"Bearer {TOKEN}x"}).status_code == 401
        assert client.get(path, headers={"authorization": f"Bearer {TOKEN}", "host": "dispatch"}).status_code == 200
        assert client.get(path, auth=("anyone", TOKEN)).status_code == 200


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"host": "0.0.0.0"}, "needs a token"),
        ({"host": "::"}, "needs a token"),
        ({"host": ""}, "needs a token"),
        ({"host": "192.0.2.1"}, "needs a token"),
        ({"host": "localhost.example.com"}, "needs a token"),
        ({"host": "0.0.0.0", "token": ""}, "at least 16"),
        ({"keep_days": 0}, "--keep-days"),
        ({"replay": True}, "--shift-start"),
        ({"shift_start": "6 am"}, "not a time"),
        ({"shift_start": "06:00", "settings": {"shift.length": 600}}, "a date too"),
    ],
)
def test_bad_options_are_refused_before_any_socket_is_made(monkeypatch, options, words):
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: pytest.fail("it went on to listen"))
    with pytest.raises(haulwise.InputError, match=words):
        haulwise.serve("mine-a", **options)


def test_a_shift_start_may_be_a_time_of_day_or_have_a_zone():
    assert read_start("2026-03-02T06:00+08:00", 600) == 1772402400
    assert read_start("18:30", 720) - read_start("6:00", 720) == 12.5 * 3600
