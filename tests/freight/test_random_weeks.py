"""Random airlines, orders and news. `plan` puts every schedule through the checker, and raises if one fails."""

import csv
from datetime import datetime, timedelta

import numpy as np
import pytest

import haulwise

START = datetime(2027, 6, 7)
FIELDS = ("change", "airfield", "aircraft", "start", "end", "minutes", "actual")
FIELDS += ("order", "from", "to", "weight", "ready", "due", "priority", "volume", "goods", "locked", "loading")
FIELDS += ("unloading", "revenue", "penalty")
# New orders, locks and cancellations take nothing from the fleet, so with these alone no promise may suffer.
HARMLESS = ("order", "lock", "cancel")
DISRUPTIVE = ("closure", "breakdown", "movement", "urgent", "reweigh", "redirect", "pin")


def clock(minutes):
    return f"{START + timedelta(minutes=int(minutes)):%F %R}"


class Airline:
    def __init__(self, seed, folder):
        self.random, self.folder, self.news = np.random.default_rng(seed), folder, []
        random = self.random
        self.airfields = list("ABCDEF")
        airfields = {name: {"x": int(random.integers(320)), "y": int(random.integers(320))} for name in self.airfields}
        for name in "CDEF":
            airfields[name] |= {"fuel": not self.chance(0.4), "runway": int(random.choice([500, 900, 900]))}
        big = {"base": "A", "speed": 240, "payload": 900, "turnaround": 20, "hourly_cost": 900, "runway": 700}
        big |= {"useful_load": 1300, "burn": 200, "volume": 6, "barred_goods": ["dangerous"]}
        small = {"base": "AB"[seed % 2], "count": 2, "speed": 160, "payload": 400, "turnaround": 10, "range": 520}
        small |= {"hourly_cost": 400, "volume": 3, "daily_cost": 300 * self.chance(0.5)}
        self.scenario = {"kind": "freight", "start": "2027-06-07", "days": 3, "airfields": airfields}
        self.scenario |= {"aircraft": {"Big": big, "Small": small}, "shipments": {"split": self.chance(0.5)}}
        if self.chance(0.9):
            self.scenario["duty"] = {"ends": "19:00", "max_duty": 10, "max_flying": 6, "nights_away": self.chance(0.8)}
        self.priced = self.chance(0.3)
        self.orders = [self.order(f"O{number}", 0) for number in range(random.integers(6, 24))]
        self.save("orders.csv", self.orders, FIELDS[7:])

    def chance(self, share):
        return bool(self.random.random() < share)

    def pick(self, items):
        return items[self.random.integers(len(items))]

    def order(self, name, earliest):
        random = self.random
        ends, ready = random.choice(self.airfields, 2, replace=False), earliest + random.integers(2000)
        order = {"order": name, "from": "A" if ends[1] != "A" and self.chance(0.4) else ends[0], "to": ends[1]}
        order |= {"weight": self.pick([5, 60, 150, 380, 380, 700, 1100]), "volume": self.pick([0, 1, 2.5])}
        order |= {"ready": clock(ready), "due": clock(ready + random.integers(150, 1800))}
        order |= {"priority": self.pick(["low", "normal", "normal", "high"]), "locked": self.chance(0.1)}
        order |= {
            "goods": "dangerous" if self.chance(0.15) else "",
            "loading": self.pick([0, 5]),
            "unloading": self.pick([0, 8]),
        }
        if self.priced:
            order |= {"revenue": self.pick([300, 1500, 4000]), "penalty": self.pick([0, 100])}
        return order

    def change(self, kind, now, plan):
        """One of that kind that could happen now, if there is one."""
        moment, legs = START + timedelta(minutes=now), plan.tables["Legs"].to_dicts()
        aircraft, order = self.pick(["Big", "Small-1", "Small-2"]), self.pick(self.orders)
        until = clock(now + self.random.integers(30, 1500))
        if kind in ("order", "urgent"):
            return self.order(f"N{len(self.news)}", now - 600) | {"change": kind}
        if kind == "closure":
            return {"change": kind, "airfield": self.pick(self.airfields), "start": clock(now), "end": until}
        if kind == "breakdown":
            return {"change": kind, "aircraft": aircraft, "start": clock(now), "end": until}
        if kind in ("cancel", "lock", "pin"):
            return {"change": kind, "order": order["order"], "aircraft": aircraft if kind == "pin" else ""}
        if kind == "reweigh":
            return {"change": kind, "order": order["order"], "weight": 2 * order["weight"]}
        if kind == "redirect":
            elsewhere = [name for name in self.airfields if name != order["from"]]
            return {"change": kind, "order": order["order"], "to": self.pick(elsewhere)}
        kind = self.pick(["delay", "divert", "arrived"])
        if kind == "delay":
            return {"change": kind, "aircraft": aircraft, "start": clock(now), "minutes": self.random.integers(5, 200)}
        for leg in legs:
            if leg["departs"] < moment < leg["arrives"]:
                if kind == "divert":
                    return {
                        "change": kind,
                        "aircraft": leg["aircraft"],
                        "airfield": self.pick(self.airfields),
                        "start": clock(now),
                    }
                if leg["arrives"] - moment < timedelta(minutes=20):  # much earlier, and it could mean another leg
                    return {"change": kind, "aircraft": leg["aircraft"], "airfield": leg["to"], "actual": clock(now)}
        return None

    def save(self, name, rows, fields):
        with (self.folder / name).open("w", newline="") as file:
            writer = csv.DictWriter(file, fields)
            writer.writeheader()
            writer.writerows(rows)

    def plan(self, posted=None, now=None):
        files = {"orders": self.folder / "orders.csv"}
        if posted:
            posted.write(self.folder / "posted.csv")
            self.save("changes.csv", self.news, FIELDS)
            files |= {"posted": self.folder / "posted.csv", "now": clock(now)}
            files["changes"] = self.folder / "changes.csv" if self.news else None
        return haulwise.plan(self.scenario, **files)


def orders_of(plan):
    return {row["order"]: row for row in plan.tables["Orders"].to_dicts()}


def fly_a_week(seed, folder):
    airline = Airline(seed, folder)
    plan, now = airline.plan(), 420
    assert all(order["penalty"] for order in orders_of(plan).values() if order["status"] == "late")
    for kinds in (DISRUPTIVE, HARMLESS, DISRUPTIVE, DISRUPTIVE, HARMLESS):
        now += int(airline.random.integers(20, 600))
        before = airline.plan(plan, now)
        assert_promises_stand(plan, before, set())
        news = [airline.change(kind, now, before) for kind in airline.random.choice(kinds, 3, replace=False)]
        airline.news += filter(None, news)
        plan = airline.plan(before, now)
        assert_the_past_stands(before, plan)
        for order in orders_of(plan).values():
            assert order["reason"] or (order["status"] in ("scheduled", "delivered") and order["arrives"])
        if kinds == HARMLESS:
            assert_promises_stand(before, plan, {each["order"] for each in news if each["change"] == "cancel"})


def assert_promises_stand(before, after, cancelled):
    now = orders_of(after)
    for name, was in orders_of(before).items():
        if was["arrives"] and name.partition("/")[0] not in cancelled:
            assert now[name]["arrives"], (name, now[name]["reason"])
            assert now[name]["status"] != "late" or was["status"] == "late", (name, now[name]["reason"])


def assert_the_past_stands(before, after):
    """A leg that has left may since have been delayed or diverted, but it is still the same take-off."""

    def take_offs(plan):
        legs = plan.tables["Legs"].filter("flown")
        return set(legs.select("aircraft", "from", "departs").rows())

    assert take_offs(before) == take_offs(after)


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr("haulwise.freight.planning.planner.SEARCH_STEPS", 40)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_no_accepted_order_is_lost_without_a_cause(seed, tmp_path):
    fly_a_week(seed, tmp_path)
