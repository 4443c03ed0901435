import tomllib
from datetime import datetime, timedelta

import polars as pl
import pytest

import haulwise
from haulwise import InputError


def figures(scenario, policy):
    return haulwise.run(scenario, [policy], runs=300, jobs=1).summary.row(0, named=True)


@pytest.fixture(scope="module")
def truth(pit):
    return figures(pit, "stale")


@pytest.fixture(scope="module")
def week(cycles):
    return cycles.filter(pl.col("Time Full") > datetime(2025, 3, 15, 7))


def test_a_round_trip_gives_back_the_times_and_the_throughput(pit, cycles, fitted, truth):
    twin = tomllib.loads(fitted.text)
    for name, shovel in pit["shovels"].items():
        assert twin["shovels"][name]["load"]["mean"] == pytest.approx(shovel["load"], rel=0.03)
        assert twin["shovels"][name]["spot"]["mean"] == pytest.approx(1, rel=0.03)
        for dump in shovel["dumps"]:
            assert twin["routes"][dump][name]["full"] == pytest.approx(pit["routes"][dump][name]["full"], rel=0.03)
    assert twin["shovels"]["EX1"]["dumps"]["Crusher"] == pytest.approx(75, abs=1)
    for policy in ("as-operated", "stale"):
        again = figures(twin, policy)
        assert again["tph"] == pytest.approx(truth["tph"], rel=0.02)
        assert again["minutes.travelling_empty"] == pytest.approx(
            cycles["Empty Travel Duration (s)"].mean() / 60, rel=0.03
        )
        assert again["queue_at_source"] == pytest.approx(truth["queue_at_source"], rel=0.25)


def test_locked_trucks_come_back_as_the_static_plan(save):
    twin = haulwise.calibrate(save(haulwise.cycles("mine-a", "static", runs=28))).scenario
    assert [round(shovel["planned_trucks"]) for shovel in twin["shovels"].values()] == [9, 5, 4, 3, 2]
    assert figures(twin, "as-operated")["tph"] == pytest.approx(figures("mine-a", "static")["tph"], rel=0.02)


def test_gains_are_quoted_against_todays_practice(fitted):
    assert haulwise.run(fitted.scenario, runs=2).comparison.policies[0] == "as-operated"
    with pytest.raises(InputError, match=r"no \[as_operated\] table"):
        haulwise.run("mine-a", ["as-operated"], runs=1)


def minestar(cycles):
    trucks = cycles.select(
        pl.selectors.ends_with("Duration (s)").exclude("^Spotting.*$").name.replace(" (s)", "", literal=True),
        **{"Cycle Type": pl.lit("TruckCycle"), "Primary Machine Name": "Truck", "Secondary Machine Name": "Shovel"},
        **{"Cycle Start Timestamp (GMT8)": "Assign Time", "Payload (kg)": pl.col("Payload (t)") * 1000},
        **{"Source Location Name": "Face", "Destination Location Name": "Dump", "Operator": pl.lit("Secret Name")},
    )
    swapped = {"Primary Machine Name": "Secondary Machine Name", "Secondary Machine Name": "Primary Machine Name"}
    return pl.concat([trucks, trucks.with_columns(**swapped, **{"Cycle Type": pl.lit("LoaderCycle")})])


def wenco(cycles):
    return cycles.select(
        HAULING_UNIT_IDENT=pl.col("Truck").str.slice(2).cast(int),
        LOADING_UNIT_IDENT=pl.col("Shovel").str.slice(2),  # the same numbers as three of the trucks
        START_TIMESTAMP="Assign Time",
        LOAD_START_TIMESTAMP=pl.col("Time Full") - pl.duration(seconds=pl.col("Loading Duration (s)").round()),
        DUMP_END_TIMESTAMP="Time Empty",
        LOAD_LOCATION_SNAME="Face",
        DUMP_LOCATION_SNAME="Dump",
        MATERIAL_IDENT="Material",
        QUANTITY_REPORTING="Payload (t)",
    )


def load_list(cycles):
    return cycles.select(
        pl.col("Time Full", "Time Empty").dt.strftime("%m/%d/%Y %H:%M"),
        "Truck",
        "Shovel",
        "Dump",
        Tonnage=pl.when(pl.int_range(pl.len()) % 7 > 0).then("Payload (t)"),
        **{"Truck Factor": pl.lit("99%")},
    )


def spanish(cycles):
    return cycles.select(
        PRIMARYMACHINENAME="Truck",
        SECONDARYMACHINENAME="Shovel",
        STARTTIME="Assign Time",
        ENDTIME="Time Empty",
        PAYLOAD="Payload (t)",
        TIEMPO_VIAJE=(pl.col("Empty Travel Duration (s)") + pl.col("Full Travel Duration (s)")) / 60,
        TIEMPO_CARGUIO=pl.col("Loading Duration (s)") / 60,
        **{"DISTANCIA_CARGADO_EFH(mts)": pl.col("Full Travel Duration (s)") * 5},
    )


@pytest.mark.parametrize("layout", [minestar, wenco, load_list, spanish])
def test_each_vendors_layout_gives_a_twin_with_the_mines_throughput(week, save, layout):
    result = haulwise.calibrate(save(layout(week)))
    summary = result.to_dict()
    assert (summary["rows_used"], summary["trucks"], summary["shovels"]) == (week.height, 16, 3)
    assert summary["rows_read"] == summary["rows_used"] + sum(summary["set_aside"].values())
    assert summary["mean_payload"] == pytest.approx(220, rel=0.01)
    assert figures(tomllib.loads(result.text), "as-operated")["loads"] == pytest.approx(week.height / 6, rel=0.02)
    assert any("no queue times" in note for note in summary["assumed"]) == (layout is not minestar)
    assert "Secret" not in result.text + str(summary) + result.set_aside.write_csv()


def test_a_delay_file_says_what_the_holds_were(week, save):
    hold = (pl.col("Time Arrive") - pl.col("Assign Time")).dt.total_seconds() - pl.col("Empty Travel Duration (s)")
    held = week.filter(hold.is_between(120, 1500), pl.col("Assign Time").dt.hour().is_in([7, 19]).not_())
    delays = held.select(
        **{"Target Machine Name": "Truck", "Delay Class Name": pl.lit("D-41"), "Notes": pl.lit("Secret\nName")},
        **{"Delay Start Timestamp (GMT8)": "Assign Time"},
        **{"Delay Finish Timestamp (GMT8)": pl.col("Assign Time") + hold.round().cast(int) * timedelta(seconds=1)},
    )
    mapping = save('[delays]\n"d-41" = "refuel"', "site.toml")
    result = haulwise.calibrate([save(delays.reverse(), "delays.csv"), save(week)], mapping=mapping)
    fleet = result.scenario["fleets"]["T"]
    assert fleet["refuel"]["lasts"]["mean"] == pytest.approx(held.select(hold.sum()).item() / 60 / 96, rel=0.1)
    assert fleet["enroute_delay"]["chance"] < 0.05
    assert f"{held.height} as refuel" in " ".join(result.notes)
    assert "Secret" not in result.text


def test_roads_time_a_route_that_no_truck_drove(week, save):
    roads = "from,to,empty,full,two_way\nCrusher,EX1,8,12,y\nCrusher,EX2,10,15,y\nWaste,EX3,7,10,y\nWaste,EX1,11,16,y"
    roads += "\nCrusher,EX3,12,18,y\nWaste,EX2,25,35,y"
    came_from = pl.col("Dump").shift().over("Truck")
    loads = week.with_columns(
        pl.when((came_from != "Waste") | (pl.col("Shovel") != "EX2")).then("Empty Travel Duration (s)")
    )
    places = save("name,x,y\nCrusher,0,0\nWaste,900,0\nEX1,0,500", "places.csv")
    twin = haulwise.calibrate([save(loads), save(roads, "roads.csv"), places]).scenario
    assert twin["calibration"]["road_lines"] == [[0, 0, 0, 500], [0, 500, 900, 0]]  # those with both ends placed
    assert twin["routes"]["Waste"]["EX2"]["empty"]["mean"] == pytest.approx(25, rel=0.05)


def test_names_stay_text_in_the_scenario(week, save):
    awkward = 'Pala "Ñ" #1.\\ = [x]'
    result = haulwise.calibrate(save(week.with_columns(pl.col("Shovel").replace("EX1", awkward))), name='a"\nb')
    assert awkward in tomllib.loads(result.text)["shovels"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Truck,Shovel,Time Full\n", "holds no loads"),
        ("Truck,Shovel,Time Full\nT1,S1,2025-03-10 08:00\n", "a fit needs 10"),
        ("Truck,Shovel,Time Full\nT1,S1,2025-03-10\n", "no times of day"),
        ("Truck,Shovel,Tonnage\nT1,S1,200\n", "no column for the time"),
        ("Truck,Shovel,Time Full\nT1,S1,03/10/2025 08:00\n", "--dates day-first"),
    ],
)
def test_an_export_that_cannot_be_fitted_leaves_no_scenario(save, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        haulwise.calibrate(save(text), tmp_path / "mine.toml")
    assert not (tmp_path / "mine.toml").exists()


def test_a_twin_that_was_corrected_by_hand_is_never_lost(fitted, tmp_path):
    twin = tmp_path / "mine.toml"
    for _ in range(2):
        fitted.write(twin)
    assert list(tmp_path.iterdir()) == [twin]
    corrected = fitted.text.replace("count = 16", "count = 15")
    twin.write_text(corrected, encoding="utf-8")
    fitted.write(twin)
    assert (tmp_path / "mine.old.toml").read_text(encoding="utf-8") == corrected != twin.read_text(encoding="utf-8")
