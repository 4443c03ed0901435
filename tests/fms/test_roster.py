import pytest

import haulwise
from haulwise import InputError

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
