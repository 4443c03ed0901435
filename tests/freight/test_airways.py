import numpy as np
import polars as pl
import pytest

import haulwise
from haulwise.contract.policy import Policy
from haulwise.errors import InputError
from haulwise.freight.demand import demand_of
from haulwise.freight.engine.state import MAX_ABOARD
from haulwise.freight.world import WORLD


@pytest.fixture
def log(read):
    def log(document, event, *columns, policy="nearest"):
        return WORLD.events(read(document), Policy("", policy), 0).filter(event=event).select("time", *columns).rows()

    return log


def test_distances_are_great_circles(read):
    places = read("alaska", {"airfields.LAX": {}, "airfields.KJFK": {}}).places
    assert places.km[places.find("KLAX"), places.find("jfk")] == pytest.approx(3974, abs=2)  # 2,146 nautical miles


def test_the_180th_meridian_is_no_seam(read, line):
    equator = {"A": {"lat": 0, "lon": 179.5}, "B": {"lat": 0, "lon": -179.5}}
    places = read(line(airfields=equator)).places
    assert places.km[0, 1] == pytest.approx(111.195, abs=0.001)
    assert places.drawn[1] - places.drawn[0] == pytest.approx([111.195, 0], abs=0.001)


def test_a_code_with_two_meanings_is_the_one_nearby(read, line):
    places = read(line(airfields=["PABE", "IIK", "AQH", "MDM"], otter={"base": "Bethel"})).places
    assert places.km.max() < 300


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"airfields.QQQQ": {}}, "no airfield has the code QQQQ"),
        ({"airfields.Lake": {"lat": 60}}, "both lat and lon"),
        ({"aircraft.Beaver.base": "PADK"}, "PADK is not under"),
        ({"shipments.live": 4}, "open square"),
        ({"shipments.per_day": 1e6}, "at most 100,000"),
    ],
)
def test_a_faulty_scenario_is_refused(read, settings, message):
    with pytest.raises(InputError, match=message):
        read("alaska", settings)


def test_a_plane_stops_for_fuel_and_turns_round_before_each_leg(line, log):
    document = line("1,A,D,100", otter={"range": 150, "turnaround": 10})
    assert log(document, "lands", "at")[:3] == [(70, "B"), (140, "C"), (210, "D")]


def test_shipments_share_a_plane_up_to_its_payload(line, log):
    document = line("1,A,C,300", "2,A,B,200", "3,A,B,100")
    assert log(document, "delivers", "shipment", policy="first-come") == [(60, 1), (120, 0), (300, 2)]


def test_a_pilot_keeps_to_the_duty_day_and_ends_it_at_base(line, log):
    duty = {"starts": "08:00", "max_duty": 7, "max_flying": 7}
    document = line("1,A,D,400", "2,A,D,400", duty=duty)
    assert log(document, "lands", "at", policy="first-come") == [(660, "D"), (900, "A"), (2100, "D"), (2340, "A")]


def test_nothing_flies_to_a_closed_airfield_and_an_order_past_its_time_is_missed(line, log):
    closure = {"airfield": "B", "start": "2027-06-07 00:00", "end": "2027-06-07 05:00"}
    document = line("1,A,B,10", "2,A,B,10,,2027-06-07 04:00", closures=[closure])
    assert log(document, "delivers", "shipment") == [(360, 0)]
    assert [shipment for _, shipment in log(document, "missed", "shipment")] == [1]


def test_a_plane_waits_at_the_drop_off_until_it_may_unload(line, log, write):
    document = line("1,A,B,100")
    write("orders.csv", "order,from,to,weight,unload_from", "1,A,B,100,2027-06-07 03:00")
    assert log(document, "lands", "at")[0] == (60, "B")
    assert log(document, "delivers", "shipment") == [(180, 0)]


def test_cargo_that_a_closure_holds_on_the_way_is_delivered_late(line):
    closure = {"airfield": "C", "start": "2027-06-07 00:30", "end": "2027-06-07 05:00"}
    document = line("1,A,C,100,,2027-06-07 03:00", otter={"range": 120}, closures=[closure])
    runs = haulwise.run(document, ["nearest"], runs=1).runs
    assert runs.select("deliveries", "late", "missed").row(0) == (1, 1, 0)


def test_a_full_manifest_leaves_the_rest_for_another_trip(line, log):
    document = line(*(f"{number},A,B,1" for number in range(MAX_ABOARD + 1)))
    assert log(document, "delivers") == [(60,)] * MAX_ABOARD + [(180,)]


def test_an_order_that_no_aircraft_can_lift_is_missed_at_once(line, log):
    assert log(line("1,A,B,501"), "missed", "shipment") == [(0, 0)]


@pytest.mark.parametrize("policy", ["assignment", "lookahead"])
def test_the_urgent_order_goes_first(line, log, policy):
    document = line("1,A,B,400", "2,A,B,400,,,urgent")
    assert log(document, "delivers", "shipment", policy=policy) == [(60, 1), (180, 0)]


@pytest.mark.parametrize("policy", WORLD.POLICIES)
def test_every_scheduler_keeps_the_rules_in_alaska(read, policy):
    scenario = read("alaska", {"breakdowns.every": 15, "weather.every": 30, "days": 14})
    orders, types = demand_of(scenario).orders(0, 0), list(scenario.aircraft.values())
    places, closed, broken, aboard, days = scenario.places, set(), set(), dict.fromkeys(scenario.fleet, 0), {}
    events = WORLD.events(scenario, Policy("", policy), 0)
    for time, event, plane, shipment, at, to in events.rows():
        aircraft = types[scenario.fleet.get(plane, 0)]
        if event in ("closes", "opens"):
            closed ^= {at}
        elif event in ("breaks down", "repaired"):
            broken ^= {plane}
        elif event in ("loads", "delivers"):
            aboard[plane] += orders.weight[shipment] * (1 if event == "loads" else -1)
            assert aboard[plane] <= aircraft.payload
            assert places.find(at) == orders[shipment]["origin" if event == "loads" else "destination"]
        elif event == "departs":
            km = places.km[places.find(at), places.find(to)]
            assert km <= aircraft.range and not {at, to} & closed and plane not in broken
            days.setdefault((plane, time // 1440), []).append((time % 1440, aircraft.turnaround, km / aircraft.speed))
    for legs in days.values():
        start, end = legs[0][0], legs[-1][0] + legs[-1][1] + 60 * legs[-1][2]
        assert start >= 7 * 60 and end <= min(21 * 60, start + 12 * 60) and sum(leg[2] for leg in legs) <= 8
    assert events.filter(event="delivers").height > len(orders) / 2


def test_weather_and_breakdowns_come_at_their_rates(read):
    events = WORLD.events(read("alaska", {"days": 360}), Policy("", "nearest"), 0)
    flying = WORLD.prepare(read("alaska", {"days": 360}), Policy("", "nearest"))(0, range(1)).kpis["flying_hours"][0]
    assert events.filter(event="breaks down").height == pytest.approx(flying / 80, rel=0.25)
    assert events.filter(event="closes").height == pytest.approx(21 * 360 * 24 / 120 * np.exp(-5 / 120), rel=0.08)


def test_lookahead_misses_fewer_orders_than_the_baselines(read):
    missed = {
        policy: WORLD.prepare(read("alaska"), Policy("", policy))(0, range(60)).kpis["missed"].mean()
        for policy in ("first-come", "nearest", "lookahead")
    }
    assert missed["lookahead"] < missed["nearest"] < missed["first-come"]


def test_fitted_demand_keeps_the_historys_lanes_weekdays_and_windows(read, line):
    # Ten days from a Monday: two Mondays with three orders each, and one Friday with two.
    mondays = [f"m{day}{k},A,B,50,2027-05-{day} 09:00,2027-05-{day} 15:00" for day in (10, 17) for k in range(3)]
    others = [f"f{k},C,D,70,2027-05-14 10:00" for k in range(2)] + ["w,B,A,1,2027-05-19 10:00"]
    demand = demand_of(read(line(*mondays, *others, days=14, shipments={"history": "fit"})))
    drawn = pl.DataFrame(np.concatenate([demand.orders(0, run) for run in range(300)]))
    for weight, time, weekly in ((50, 9 * 60, 3), (70, 4 * 1440 + 600, 2), (1, 2 * 1440 + 600, 0.5)):
        assert drawn.filter(weight=weight).height / 600 == pytest.approx(weekly, rel=0.15)
        assert set(drawn.filter(weight=weight)["ready"]) == {time, time + 7 * 1440}
    assert set(drawn.filter(weight=50).select(pl.col("due") - pl.col("ready"))["due"]) == {360}


def test_a_python_scheduler_flies_among_airfields(line, log):
    def heaviest_or_to_b(view):
        return {plane: max(view.waiting, key=lambda each: each.weight, default="b") for plane in view.idle}

    document = line("1,A,C,300", "2,A,D,400")
    assert log(document, "lands", "at", policy=heaviest_or_to_b) == [(180, "D"), (360, "A"), (480, "C"), (540, "B")]
