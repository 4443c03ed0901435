"""The service is the dispatcher that the twin tested."""

from contextlib import suppress
from datetime import UTC, datetime

import pytest

import haulwise
from haulwise.haulage.engine.simulator import logged_run
from haulwise.haulage.generate import random_mine
from haulwise.live.messages import Answer, Batch
from haulwise.live.twin import conversation

pytestmark = pytest.mark.slow

OUTAGES = [{"of": "dispatch", "start": 100, "end": 140}, {"of": "SH-1", "start": 30, "end": 90}]
SHORT = {"shift.length": 240}


def inside_the_simulator(advisor):
    mine, decisions = advisor.mine, logged_run(advisor.scenario.layout, advisor.rule, seed=3).decisions
    return [(mine.truck_names[each.truck], mine.station_names[each.station]) for each in decisions]


def through(send, advisor, start):
    steps, answer, orders = conversation(advisor, start, seed=3), None, []
    with suppress(StopIteration):
        while True:
            moment, message = steps.send(answer)
            message.now = datetime.fromtimestamp(moment, UTC)
            if answer := send(message):
                orders.append((message.truck, answer.destination))
    return orders


def test_a_shift_sent_over_http_gets_the_decisions_of_the_simulator(launch):
    start = datetime(2026, 3, 2, 6, tzinfo=UTC)
    _, client = launch("mine-a", "--lag", "15", "--replay", "--shift-start", start.isoformat())

    def send(message):
        reply = client.post(
            "/reports" if isinstance(message, Batch) else "/advice", json=message.model_dump(mode="json")
        )
        body = reply.raise_for_status().json()
        return None if isinstance(message, Batch) else Answer(**body)

    advisor = haulwise.Advisor("mine-a", "predictive", {"telemetry.lag": 15})
    expected = inside_the_simulator(advisor)
    assert len(expected) > 400
    assert through(send, advisor, start.timestamp()) == expected


@pytest.mark.parametrize(
    ("scenario", "policy", "settings"),
    [
        ("mine-b", "predictive", SHORT),
        ("mine-b", "predictive", SHORT | {"dispatch.keep_dump_shares": True}),
        ("mine-a", "lp", SHORT),
        ("mine-a", "corrected", SHORT | {"telemetry.lag": 5, "outages": OUTAGES, "dispatch.approval": 1}),
        ("mine-a", "static", SHORT | {"outages": OUTAGES}),
        ("mine-c", "predictive", SHORT | {"outages": [{"of": "tip-charger", "start": 60, "end": 150}]}),
        ("mine-c", "corrected", SHORT),
        (random_mine(1), "predictive", {"shift.length": 90}),
        (random_mine(6), "stale", {"shift.length": 90}),
    ],
)
def test_other_mines_and_dispatchers_agree_too(room, scenario, policy, settings):
    live = room(scenario, policy, settings)

    def send(message):
        if isinstance(message, Batch):
            live.service.take(message)
            return None
        return live.service.order(message)

    advisor = haulwise.Advisor(scenario, policy, settings)
    assert through(send, advisor, live.start) == inside_the_simulator(advisor)
