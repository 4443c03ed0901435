"""How a schedule's faces are timed, and who digs them."""

import numpy as np
import polars as pl
import pytest
from mines import changed, clockwork

FITTED = {"first_shift": "2026-01-01T08:00:00", "last_shift": "2026-01-05T08:00:00", "shifts": 10, "approach": 10}
PACE = {"loads_per_shift": 100, "loads_per_truck_hour": 2, "loads_per_rostered_hour": 2, "load_to_load": 30}


def route(km, lift, full):
    return {"km": km, "lift": lift, "full": full, "empty": full / 2}


# No physics would give Bench its recorded 14 minutes. Each shovel can load 2,000 t/h.
TWIN = clockwork(
    4,
    shift={"length": 720},
    fleets={"T": {"model": "90t", "start": None}},
    shovels={name: {"spot": 1, "load": 2, "planned_share": 10} for name in "ABC"},
    dumps={"crusher": {"bays": 8}},
    routes={"park": None, "crusher": {"A": route(1, 0, 4), "B": route(2.1, 100, 14.5), "C": route(3, 200, 19)}},
    calibration=FITTED | PACE | {"routes": {"crusher": {"Bench": route(2, 100, 14)}}},
)
MOSTLY_A = {"A": {"Bench": {"crusher": 284}}, "C": {"Bench": {"crusher": 1}}}


def loaded_minutes(result):
    return result.tables["Cycle"]["travelling_full"].to_numpy()


def notes_on(face, result):
    return [note for note in result.tables["Notes"]["note"] if f"{face} to crusher" in note]


@pytest.mark.parametrize("shovel", ["A", "C"])
def test_a_face_deepens_smoothly_from_its_recorded_time_whoever_digs_it(plan, shovel):
    lifts = (90, 100, 101, 110, 120)
    rows = [(2027 + year, "Bench", "crusher", shovel, 3e6, lift) for year, lift in enumerate(lifts)]
    result = plan(TWIN, *rows, head="year,source,destination,shovel,tonnes,lift")
    higher, today, *deeper = result.tables["Textbook"]["cycle_minutes"]
    assert today == pytest.approx(14 + 7 + 4)
    a_metre = (np.array(deeper) - today) / (1, 10, 20)
    assert a_metre == pytest.approx(a_metre[-1], rel=0.05)
    assert 0.05 < a_metre[-1] < 0.15  # 12.5 m of ramp each way, at 10 to 30 km/h
    assert (today - higher) / 10 == pytest.approx(a_metre[-1], rel=0.05)
    [note] = [note for note in notes_on("Bench", result) if note.startswith("2030: ")]
    assert "2.1 km, with a lift of 110 m" in note
    assert "14.0 minutes loaded (2.0 km" in note


def test_a_scenario_keeps_its_own_time_for_the_length_that_it_has(plan):
    mine = clockwork(fleets={"T": {"speed": 30}}, routes={"crusher": {"A": {"km": 2}}})
    rows = (2027, "A", "crusher", 1e6, 2000), (2028, "A", "crusher", 1e6, 2500)
    result = plan(mine, *rows, head="year,source,destination,tonnes,full_distance")
    assert loaded_minutes(result) == pytest.approx([6, 7], abs=0.02)


def test_a_new_face_that_shovels_share_has_one_time(plan):
    result = plan(TWIN, ("Cut", "crusher", 2500, 1e6), head="source,destination,full_distance,Jan 2027")
    assert result.tables["Loaders"].height == 3
    [note] = notes_on("Cut", result)
    assert float(note.partition("takes ")[2].split()[0]) == pytest.approx(loaded_minutes(result)[0], rel=0.03)


@pytest.mark.parametrize(
    ("loads", "tph", "dug"),
    [
        (MOSTLY_A, 900, {"A": 900}),
        (MOSTLY_A, 1500, {"A": 1200, "B": 300}),
        ({}, 900, {"B": 900}),
    ],
)
def test_a_face_goes_to_the_shovel_that_dug_it_and_then_to_the_nearest(plan, loads, tph, dug):
    result = plan(changed(TWIN, calibration={"dug": loads}), ("Bench", "crusher", tph * 744))
    assert dict(result.tables["Loaders"].select("shovel", pl.col("tonnes") / 744).rows()) == pytest.approx(dug)
