"""Dumps, fleets, blend, roads and the calendar, each against a case worked out by hand."""

import pytest
from mines import changed, clockwork, dump_times, events, kpis, spans, two_shovels

import haulwise
from haulwise.scenarios.documents import load_scenario

SECOND_DUMP = {"dumps": {"pile": {"dump": 1}}, "routes": {"pile": {"A": {"empty": 2, "full": 3}}}}


def destinations(log, state="dumping"):
    return log.filter(state=state)["station"].to_list()


def test_a_load_goes_only_where_its_material_is_accepted():
    mine = changed(clockwork(**SECOND_DUMP), dumps={"pile": {"accepts": ["waste"]}})
    assert set(destinations(events(mine))) == {"crusher"}
    assert set(destinations(events(changed(mine, shovels={"A": {"material": "waste"}})))) == {"pile"}


@pytest.mark.parametrize(("policy", "binding"), [("static", False), ("nearest", True)])
def test_loads_follow_a_faces_shares(policy, binding):
    mine = clockwork(**SECOND_DUMP, shift={"length": 2000}, dispatch={"keep_dump_shares": binding})
    dumps = destinations(events(changed(mine, shovels={"A": {"dumps": {"crusher": 3, "pile": 1}}}), policy))
    assert dumps[:100].count("crusher") == 75


def test_the_static_plan_can_be_flow_shares():
    mine = two_shovels(4, shift={"length": 2000}, shovels={"A": {"planned_share": 1}, "B": {"planned_share": 4}})
    assert destinations(events(mine, "static"), "travelling_empty")[:100].count("A") == 20


def test_trucks_bound_for_a_dump_that_closes_go_elsewhere():
    log = events(clockwork(**SECOND_DUMP, outages=[{"of": "pile", "start": 9, "end": 100}]))
    # It reaches the pile at 11, waits a minute, and drives 60 % of the crusher's 6.
    assert dump_times(log)[0] == pytest.approx(11 + 1 + 3.6 + 1)
    assert set(destinations(log)) == {"crusher"}


def test_a_crusher_takes_no_more_than_its_rate():
    mine = clockwork(10, shift={"length": 1100, "warm_up": 100}, dumps={"crusher": {"rate": 600, "bays": 2}})
    assert kpis(mine)["tph"] == pytest.approx(600)


def test_loading_time_comes_from_passes_or_dig_rate():
    by_passes = clockwork(shovels={"A": {"load": None, "bucket": 30, "pass_time": 0.5}})
    assert spans(events(by_passes), "loading")[0] == (6, 8)
    assert kpis(by_passes)["passes"] == 4
    assert spans(events(clockwork(shovels={"A": {"load": None, "dig_rate": 1200}})), "loading")[0] == (6, 11)


def test_fleets_have_their_own_payload_speed_and_shovels():
    small = {"count": 1, "payload": 40, "speed_factor": 2, "start": "park"}
    mine = two_shovels(fleets={"S": small}, shovels={"A": {"fleets": ["T"]}})
    assert dump_times(events(mine), "S-01")[0] == 5 + 3 + 6 + 1 + 1  # it reaches the crusher just behind T-01
    assert kpis(mine)["tonnes.B"] == 40 * 6


def test_payloads_have_their_spread():
    mine = clockwork(4, shift={"length": 20_000}, fleets={"T": {"payload": {"mean": 100, "cv": 0.1}}})
    tonnes = events(mine).filter(state="dumping")["tonnes"]
    assert (tonnes.mean(), tonnes.std()) == (pytest.approx(100, abs=0.4), pytest.approx(10, abs=0.3))


def test_a_sites_shovels_share_arriving_trucks():
    mine = clockwork(3, shovels={"A": None, "A1": {"site": "A", "load": 3}, "A2": {"site": "A", "load": 9}})
    first = events(mine).filter(state="loading").head(3)
    assert first.select("start", "station").rows() == [(5, "A1"), (5, "A2"), (8, "A1")]


def test_a_shovel_moves_between_faces():
    moves = [{"face": "A1"}, {"face": "A2", "start": 24, "move": 20}]
    routes = {"A1": {"empty": 5, "full": 6}, "A2": {"empty": 10, "full": 2}, "A": None}
    mine = clockwork(
        shovels={"A": {"faces": moves}},
        faces={"A1": {}, "A2": {"material": "waste"}},
        routes={"crusher": routes, "park": {"A": None, "A1": {"empty": 5}}},
    )
    # It leaves at 30 for the new face, waits there from 40 to 44, and then goes round in 16 minutes.
    assert dump_times(events(mine)) == [15, 30, 50, 66, 82, 98]
    assert (kpis(mine)["material.ore"], kpis(mine)["material.waste"]) == (200, 400)


def test_a_truck_with_no_way_to_any_shovel_holds_until_there_is_one():
    postings = [{"face": "near"}, {"face": "far", "start": 12}, {"face": "near", "start": 28}]
    routes = {"crusher": {"near": {"empty": 5, "full": 6}, "far": {"full": 6}}}
    routes |= {"park": {"near": {"empty": 5}}, "pile": {"far": {"empty": 9}}}
    mine = clockwork(routes=None, faces={"near": {}, "far": {}}, shovels={"A": {"faces": postings}})
    log = events(changed(mine, routes=routes, dumps={"pile": {"dump": 1}}))
    assert spans(log, "hold") == [(15, 20), (20, 25), (25, 30)]
    assert dump_times(log)[:2] == [15, 45]


def test_time_in_specification():
    # Loads of 1.0 and 3.0 take turns, dumped at 15, 41, 56, 82 and 97. Over 30 minutes their mean is 2.0 only
    # while one of each is in the window: 41 to 45, 56 to 71, 82 to 86 and 97 to 100, of the 85 minutes fed.
    mine = two_shovels(
        shovels={"A": {"grades": {"Cu": 1}, "planned_share": 1}, "B": {"grades": {"Cu": 3}, "planned_share": 1}},
        dumps={"crusher": {"blend": {"window": 30, "grades": {"Cu": [1.5, 2.5]}}}},
    )
    assert dump_times(events(mine, "static")) == [15, 41, 56, 82, 97]
    assert kpis(mine, "static")["in_spec"] == pytest.approx(100 * 26 / 85)


def test_a_starved_shovel_shows_in_plan_compliance():
    found = kpis(two_shovels(targets={"A": 300, "B": 200}))
    assert (found["target.A"], found["target.B"]) == (200, 0)
    assert (found["plan_compliance"], found["worst_target"]) == (60, 0)


def on_roads(segments, trucks=1, **keys):
    joined = [{"from": "park", "to": "crusher", "empty": 0, "full": 0}, *segments]
    return clockwork(trucks, routes=None, roads={"segments": joined, **keys})


def road(start, end, minutes, **keys):
    return {"from": start, "to": end, "empty": minutes, "full": minutes, "two_way": True, **keys}


SHORT_AND_LONG = [road("crusher", "fork", 1), road("fork", "A", 2), road("fork", "detour", 3), road("detour", "A", 4)]


def test_trucks_take_the_quickest_open_way():
    assert dump_times(events(on_roads(SHORT_AND_LONG)))[:2] == [10, 20]
    # Closed as it reaches the fork at 11: out by the detour, and back by the short way.
    closed = on_roads(SHORT_AND_LONG, closures=[{"between": ["A", "fork"], "start": 10.5, "end": 20}])
    assert dump_times(events(closed))[:2] == [10, 10 + 8 + 3 + 3 + 1]


@pytest.mark.parametrize("policy", ["nearest", "predictive", "lp"])
def test_a_closure_that_cuts_the_pit_in_two_holds_trucks_until_it_ends(policy):
    log = events(on_roads(SHORT_AND_LONG, closures=[{"between": ["crusher", "fork"], "start": 7, "end": 67}]), policy)
    assert spans(log, "road_wait") == [(8, 67)]
    assert dump_times(log)[0] == 69


def test_speed_depends_on_gradient_and_load():
    speed = {"gradients": [-10, 0, 10], "empty": [30, 60, 20], "full": [10, 40, 10]}
    ramp = {"from": "A", "to": "crusher", "metres": 1500, "gradient": 5, "two_way": True}
    log = events(changed(on_roads([ramp]), fleets={"T": {"speed": speed}}))
    assert spans(log, "travelling_empty")[0] == (0, 2)  # downhill at 45 km/h
    assert spans(log, "travelling_full")[0] == (5, 8.6)  # uphill at 25


@pytest.mark.parametrize(("bunching", "arrives"), [(True, 8.5), (False, 4)])
def test_a_fast_truck_bunches_behind_a_slow_one(bunching, arrives):
    mine = on_roads([road("park", "A", 8, two_way=False), road("A", "crusher", 20)], bunching=bunching, headway=0.5)
    log = events(changed(mine, fleets={"F": {"count": 1, "payload": 100, "speed_factor": 2, "start": "park"}}))
    at_shovel = log.filter(unit="F-01").filter(log.filter(unit="F-01")["state"].str.ends_with("at_source"))
    assert at_shovel["start"][0] == arrives


def test_trucks_cannot_meet_on_a_single_lane():
    # Both drive in together. The first leaves at 8 and dumps by 14, but the second is on the lane from 11 to 16.
    log = events(on_roads([road("crusher", "A", 5, single_lane=True)], trucks=2))
    assert spans(log, "road_wait", "T-01")[0] == (14, 16)


OWN = "from,to,empty,full,two_way\npark,crusher,0,0,no\ncrusher,A,5,6,yes\n"
SAVED_IN_EUROPE = "Haul roads\n\nFrom;To;Empty (s);Full (s);Two way\npark;crusher;0;0;No\ncrusher;A;300,0;360,0;Yes\n"
EXPORTED = (
    "Id,FieldLocstart,FieldLocend,FieldDist,FieldTimeempty,FieldTimeloaded,FieldClosed\n"
    "1,7,8,0,0,0,0\n2,8,9,900,300,999,0\n3,9,8,900,999,360,0\n4,7,9,10,1,1,1\n"
)


@pytest.mark.parametrize("text", [OWN, SAVED_IN_EUROPE, EXPORTED])
def test_roads_load_from_files(tmp_path, text):
    (tmp_path / "roads.csv").write_text(text)
    (tmp_path / "places.csv").write_text("Id,FieldId,FieldXloc,FieldYloc\n7,park,0,0\n8,crusher,1,0\n9,A,5,5\n")
    files = {"file": str(tmp_path / "roads.csv"), "places_file": str(tmp_path / "places.csv")}
    assert dump_times(events(clockwork(routes=None, roads=files))) == [15, 30, 45, 60, 75, 90]


def test_a_blast_halts_a_truck_where_it_is():
    log = events(clockwork(stops=[{"kind": "blast", "start": 10, "lasts": 20}]))
    assert spans(log, "travelling_full")[:2] == [(8, 10), (30, 34)]
    assert spans(log, "blast") == [(10, 30)]


def test_a_meal_is_taken_between_loads_and_in_full():
    log = events(clockwork(stops=[{"kind": "meal", "of": "T", "start": 20, "lasts": 8, "every": 50}]))
    assert spans(log, "meal") == [(30, 38), (83, 91)]


def test_working_hours_and_the_gmg_figures():
    mine = clockwork(
        hours={"T": [[10, 100]]},
        stops=[
            {"kind": "maintenance", "of": "T", "start": 25, "lasts": 18},
            {"kind": "shift_change", "start": 60, "lasts": 9},
        ],
        fleets={"T": {"refuel": {"between": [70, 70], "lasts": 7}, "cost_per_hour": 200}},
        shovels={"A": {"cost_per_hour": 60}},
    )
    found = kpis(mine)
    assert dump_times(events(mine)) == [25, 58, 82]
    assert found["physical_availability"] == pytest.approx(100 * 72 / 90)
    assert found["use_of_availability"] == pytest.approx(100 * 63 / 72)
    assert found["operating_efficiency"] == pytest.approx(100 * 56 / 63)
    assert found["cost_per_tonne"] == pytest.approx((300 + 100) / 300)


def test_weather_slows_trips_begun_in_it():
    assert dump_times(events(clockwork(weather=[{"start": 7, "end": 21.5, "speed": 0.5}])))[:2] == [21, 41]


@pytest.mark.parametrize("policy", ["static", "nearest", "mix", "corrected", "predictive", "lp", "shortest-queue"])
def test_dispatchers_avoid_a_shovel_that_will_have_stopped(policy):
    mine = two_shovels(hours={"A": [[0, 18]]}, telemetry={"lag": 60}, shovels={"A": {"planned_trucks": 1}})
    later = events(mine, policy).filter(state="travelling_empty")[1:]
    assert set(later["station"]) == {"B"}


def test_a_month_runs_in_the_memory_of_a_shift():
    from haulwise.contract.policy import Policy
    from haulwise.haulage.engine.simulator import Simulator
    from haulwise.haulage.world import WORLD

    def state_bytes(shifts):
        scenario = load_scenario(WORLD.SCENARIO, "mine-b", {"shift.count": shifts})
        simulator = Simulator(scenario.layout, WORLD.prepare(scenario, Policy("", "corrected")).rule)
        assert simulator.play(0, range(1)).tallies.loads[0] > 900 * shifts
        return simulator.blank.copies.nbytes + simulator.sim.in_flight.nbytes + simulator.sim.feed.nbytes

    assert state_bytes(60) < 2.5 * state_bytes(1)


def test_a_sweep_names_the_fleet_size_with_the_lowest_cost():
    # The shovel is kept busy by 15 / 3 = 5 trucks. Fewer waste its cost, and more waste their own.
    costs = {"fleets": {"T": {"cost_per_hour": 100}}, "shovels": {"A": {"cost_per_hour": 500}}}
    mine = clockwork(shift={"length": 1600, "warm_up": 100}, **costs)
    result = haulwise.run(mine, ["static"], {"fleets.T.count": range(2, 9)}, runs=2)
    assert result.answer.startswith("The best fleet is 5 T trucks")
    assert result.summary["match_factor"].to_list() == pytest.approx([n / 5 for n in range(2, 9)])
    # The ceiling allows for a load under way when counting starts: 3 minutes of the shovel's 1,500, or 15 of a truck's.
    assert result.comparison.groups[-1][0].ceiling.mean == pytest.approx(2000 * 1503 / 1500)
    assert result.comparison.groups[0][0].ceiling.mean == pytest.approx(800 * 1515 / 1500)


def test_the_match_factor_and_the_cost_count_only_those_who_are_rostered():
    costs = {"fleets": {"T": {"cost_per_hour": 60}}, "shovels": {"A": {"cost_per_hour": 120}}}
    parked = {"kind": "off", "of": ["T-03", "T-04"], "start": 0, "lasts": 1500}
    for away in ({"hours": {"T-03": [], "T-04": []}}, {"stops": [parked]}):
        found = kpis(clockwork(4, shift={"length": 1500}, **costs, **away), "static")
        assert found["match_factor"] == pytest.approx(2 / 5, rel=0.01)
        assert found["cost_per_tonne"] * found["tonnes"] == pytest.approx(25 * (2 * 60 + 120))


def test_queued_trucks_drive_after_a_shovel_that_moves():
    faces = {"faces": {"old": {}, "new": {}}, "shovels": {"A": {"faces": ["old", {"face": "new", "start": 6}]}}}
    ways = [("park", "old", 5), ("old", "new", 10), ("old", "crusher", 6)]
    roads = {"segments": [{"from": a, "to": b, "empty": t, "full": t, "two_way": True} for a, b, t in ways]}
    log = events(clockwork(2, routes=None, roads=roads, **faces))
    assert spans(log, "spotting_at_source", "T-02")[0] == (18, 19)  # the first load ends at 8, and the drive takes 10


def test_each_shift_of_a_run_drifts_on_its_own():
    def spread(shifts):
        mine = clockwork(shift={"length": 720, "count": shifts}, drift={"travel": 0.2})
        return haulwise.run(mine, ["static"], runs=300).runs["tph"].std()

    assert spread(16) == pytest.approx(spread(1) / 4, rel=0.2)


def test_unrecorded_time_ends_with_its_shift_and_counts_against_no_kpi():
    """A truck dumps every 20 minutes. It stops at minute 80 of each 120, and starts each shift afresh."""
    mine = {
        "kind": "haulage",
        "cv": 0,
        "shift": {"length": 120, "count": 3},
        "fleets": {"T": {"count": 1, "payload": 100, "start": "tip"}},
        "shovels": {"A": {"load": 4}},
        "dumps": {"tip": {"dump": 1}},
        "routes": {"tip": {"A": {"empty": 5, "full": 10}}},
        "stops": [{"kind": "unrecorded", "of": "T", "start": 70, "lasts": 50, "every": 120}],
    }
    kpis = haulwise.run(mine, ["static"], runs=1).summary.row(0, named=True)
    assert (kpis["loads"], kpis["cycle_time"], kpis["utilization"]) == (12, 20, 100)
    assert kpis["share.unrecorded"] == pytest.approx(100 / 3)


def test_trucks_wait_at_a_pits_only_shovel_while_it_is_down():
    log = events(clockwork(outages=[{"of": "A", "start": 0, "end": 60}]))
    assert spans(log, "travelling_empty")[:2] == [(0, 5), (70, 75)]
