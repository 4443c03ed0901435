import pytest

import haulwise
from haulwise import InputError
from haulwise.haulage.roster.reading import apply_roster

# With no randomness and no queue, a truck dumps every 20 minutes: 5 empty, 4 loading, 10 full and 1 dumping.
CLOCKWORK = {
    "kind": "haulage",
    "cv": 0,
    "fleets": {"T": {"count": 2, "payload": 100, "start": "crusher", "speed": {"empty": 30, "full": 15}}},
    "shovels": {"A": {"load": 4}, "B": {"load": 4}},
    "dumps": {"crusher": {"dump": 1, "bays": 2}},
    "routes": {"crusher": {"A": {"empty": 5, "full": 10}, "B": {"empty": 5, "full": 10}}},
}
HEADER = "unit,status,start,end,face,dump,share,full_distance (km),count,like\n"


@pytest.fixture
def forecast(save):
    def forecast(rows, scenario=CLOCKWORK, policy="static", runs=1):
        result = haulwise.run(scenario, [policy], roster=save(HEADER + rows, "roster.csv"), runs=runs, jobs=1)
        return result.summary.row(0, named=True)

    return forecast


@pytest.mark.parametrize(
    ("rows", "loads"),
    [
        ("T-01,works,08:00,09:59", 6),
        ("t-01,Works,22:00,01:59", 12),
        ("T-01,,2025-03-20 08:00,2025-03-20 11:59\nT-01,down,2025-03-20 08:59,2025-03-20 10:00", 9),
        ("T-01,,2025-03-20 08:00,2025-03-20 08:59\nT-01,,2025-03-22 08:00,2025-03-22 08:59", 6),
        ("T,works,08:00,08:59,,,,,1", 3),
        ("T-01,works,08:00,08:59\nHired,works,09:00,09:59,,,,,,T", 6),
        # 5 km takes 10 minutes empty and 20 full, so a cycle is 35.
        ("T-01,works,08:00,09:44\nA,works,,,North,crusher,,5", 3),
    ],
)
def test_a_roster_says_who_works_when(forecast, rows, loads):
    assert forecast(rows)["loads"] == loads


def test_a_shovels_loads_follow_its_shares_to_a_new_dump(forecast, fitted):
    kpis = forecast("EX1,works,,,,Crusher,25%\nEX1,works,,,,Waste,75%", fitted.scenario, "as-operated", 20)
    assert kpis["loads.EX2"] == 0
    assert kpis["loads.Waste"] / kpis["loads"] == pytest.approx(0.75, abs=0.02)
    shared = CLOCKWORK | {"dispatch": {"keep_dump_shares": True}}
    kpis = forecast("A,works,,,,crusher,1\nA,works,,,,Tip,1,2.5", shared)
    assert kpis["loads.Tip"] == pytest.approx(kpis["loads.crusher"], abs=1)
    assert kpis["minutes.travelling_full"] == pytest.approx(10, rel=0.03)


def test_a_shovel_moves_between_faces(forecast):
    rows = "T-01,works,08:00,19:00\nA,works,08:00,12:00,Near,crusher,,1\nA,works,12:00,20:00,Far,crusher,,8"
    events = forecast(rows)
    assert 4 < events["minutes.travelling_full"] < 32
    assert events["loads"] == pytest.approx(240 / 11 + 420 / 53, abs=1.5)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("T-99x,works", "row 2: the scenario has no T-99x"),
        ("A,broken", "works, down or route"),
        ("A,works,,,Nowhere,crusher", "give its full_distance"),
        ("A,works,2025-03-20 08:00,2025-03-19 08:00", "ends no later than it starts"),
        ("A,works,2025-03-20 08:00,2035-03-20 08:00", "Check its dates"),
        ("T-01,works,,,A,crusher", "not a shovel"),
        ("A,works,,,,crusher,0", "shares of A are 0"),
        ("", "from 1 to"),
    ],
)
def test_a_bad_roster_is_refused_by_row(forecast, rows, message):
    with pytest.raises(InputError, match=message):
        forecast(rows)


@pytest.mark.parametrize(
    "text",
    [
        "Unit,Status,Start Time,End Time\nT-01,works,2025-03-20 22:00,2025-03-21 01:59",
        "Equipment,Start Date,Start Time,End Date,End Time\nT-01,20/03/2025,22:00,21/03/2025,01:59",
        "Date,Unit,From,To\n2025-03-20,T-01,10:00 PM,1:59 AM",
    ],
)
def test_a_rosters_times_as_people_lay_them_out(save, text):
    assert haulwise.run(CLOCKWORK, ["static"], roster=save(text), runs=1).summary["loads"][0] == 12


def test_times_under_another_heading_are_not_dropped(save):
    with pytest.raises(InputError, match="no column start, and Down Since looks like it"):
        haulwise.run(CLOCKWORK, ["static"], roster=save("unit,status,Down Since\nA,down,08:00"), runs=1)


def test_a_roster_names_what_it_leaves_out_and_switches_off(save):
    result = haulwise.run("mine-a", ["static"], roster=save("unit,Supervisor\nAHT-01,Day crew"), runs=1)
    assert "this column was not used: Supervisor" in " ".join(result.findings)
    assert "switches off 22 of the 23 trucks" in " ".join(result.findings)


def test_a_rosters_dates_can_be_settled(save):
    roster = save("unit,start,end\nT-01,03/04/2025 08:00,04/04/2025 08:00")
    with pytest.raises(InputError, match="--dates day-first"):
        apply_roster(CLOCKWORK, roster)
    assert apply_roster(CLOCKWORK, roster, dates="day-first")["hours"]["T-01"] == [[0, 1440]]
