from datetime import datetime, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from haulwise import InputError
from haulwise.fms.reading.export import read_export
from haulwise.fms.reading.mapping import read_mapping
from haulwise.tables.write import write_table

SECONDS = pl.selectors.ends_with("(s)")
STAMPS = pl.selectors.datetime()


@pytest.fixture(scope="module")
def day(cycles):
    """13 March, when a date cannot be read in two ways."""
    return cycles.filter(pl.col("Time Full").is_between(datetime(2025, 3, 13, 7), datetime(2025, 3, 14, 7)))


def unitless(table):
    return table.rename(lambda name: name.removesuffix(" (s)").removesuffix(" (t)"))


def test_a_file_saved_another_way_gives_the_same_loads(day, read, save, tmp_path):
    clean = read(day).cycles
    european = day.write_csv(separator=";", decimal_comma=True, datetime_format="%d.%m.%Y %H:%M:%S")
    header, first, rest = european.split("\n", 2)
    forms = [
        f"Informe de ciclos\n\n{header.upper()}\n{first.lower()}\n;;;\n\n{rest}",
        day.write_csv(datetime_format="%m/%d/%Y %I:%M:%S %p"),
        day.reverse().select(day.columns[::-1]),
        unitless(day),
        unitless(day.with_columns(SECONDS / 60, pl.col("Payload (t)") * 1000)),
    ]
    for form in forms:
        assert_frame_equal(read(form).cycles, clean, check_column_order=False)
    for name in ("day.xlsx", "day.parquet"):
        write_table(day, tmp_path / name)
        assert_frame_equal(read_export([tmp_path / name], read_mapping(None)).cycles, clean)


def test_a_unit_that_cannot_be_told_names_its_option(day, read):
    odd = unitless(day.with_columns(pl.col("Payload (t)") * 10))
    with pytest.raises(InputError, match=r"unit of Payload cannot be told.*--payload-unit t"):
        read(odd)
    assert read(odd, payload_unit="t").cycles["payload"].mean() == pytest.approx(2200, rel=0.01)
    with pytest.raises(InputError, match="--time-unit s"):
        read(unitless(day.with_columns(SECONDS * 1000)))


def test_every_row_is_used_or_set_aside_for_a_counted_reason(day, read):
    faults = [
        day.head(3),
        day[5].with_columns(Truck=pl.lit(None, pl.String)),
        day[6].with_columns(STAMPS - timedelta(days=9000)),
        day[7].with_columns(pl.when(False).then(STAMPS).name.keep()),
    ]
    export = read(pl.concat([day, *faults]))
    assert (export.rows_read, export.cycles.height) == (day.height + 6, day.height)
    assert dict(export.set_aside["reason"].value_counts().rows()) == {
        "repeated load": 3,
        "no truck": 1,
        "date far from the rest": 1,
        "no readable time": 1,
    }
    assert export.set_aside["row"].to_list() == list(range(day.height + 2, day.height + 8))


def test_a_failed_weighing_is_still_a_load(day, read):
    payload = pl.col("Payload (t)")
    broken = pl.when(Truck="T-01").then(0).when(pl.int_range(pl.len()) % 50 == 0).then(65_500).otherwise(payload)
    loads = read(day.with_columns(broken.alias("Payload (t)"))).cycles
    assert loads.height == day.height
    assert loads["payload"].mean() == pytest.approx(220, rel=0.01)


def test_trucks_of_different_sizes_become_fleets(day, read):
    small = pl.col("Truck") < "T-06"
    loads = read(day.drop("Fleet").with_columns(pl.col("Payload (t)") * pl.when(small).then(0.5).otherwise(1))).cycles
    fleets = loads.group_by("fleet").agg(pl.col("truck").n_unique(), pl.col("payload").mean()).sort("payload")
    assert fleets["truck"].to_list() == [5, 11]


def test_shifts_are_found_from_the_lull_and_run_across_midnight(cycles, read):
    export = read(cycles)
    assert str(export.rota) == "12-hour shifts from 07:00 and 19:00"
    true = (cycles["Time Full"] - datetime(2025, 3, 10, 7)).dt.total_minutes() // 720
    assert export.shifts["loads"].to_list() == true.value_counts().sort("Time Full")["count"].to_list()


@pytest.mark.parametrize("change", [datetime(2025, 3, 30, 1), datetime(2025, 10, 26, 1)])
def test_a_clock_change_loses_nothing(day, read, change):
    moved = day.with_columns(STAMPS + (change - datetime(2025, 3, 14, 1)))
    zoned = moved.with_columns(STAMPS.dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/Madrid"))
    local = zoned.with_columns(STAMPS.dt.replace_time_zone(None))
    true = (day["Time Empty"] - day["Assign Time"]).dt.total_seconds().sum() / 60
    assert read(local).cycles.height == day.height
    for export in (read(zoned), read(local, timezone="Europe/Madrid")):
        assert export.cycles.height == day.height
        assert (export.cycles["dumped"] - export.cycles["assigned"]).sum() == pytest.approx(true)


def test_it_notices_cycles_missing_at_shift_change(cycles, read):
    chained = cycles.with_columns(PrevDumpLoc=pl.col("Dump").shift().over("Truck"))
    assert not read(chained).doubts
    shift = (pl.col("Time Full") - datetime(2025, 3, 10, 7)).dt.total_minutes() // 720
    (doubt,) = read(chained.filter(~pl.struct("Truck", shift).is_first_distinct())).doubts
    assert "looks incomplete" in doubt


def test_a_mapping_file_covers_any_other_layout(day, save):
    export = save(day.select(Rig="Truck", Digs="Shovel", When="Time Full", Tipped="Time Empty"))
    mapping = save('[columns]\ntruck = "Rig"\nshovel = "digs"\nloaded = "When"\ndumped = "Tipped"', "site.toml")
    assert read_export([export], read_mapping(mapping)).cycles["shovel"].n_unique() == 3
    with pytest.raises(InputError, match="Did you mean truck"):
        read_mapping(save('[columns]\ntruk = "Rig"', "site.toml"))
