"""Each export is a day of the same simulated pit, laid out as some other system would."""

import tomllib
from datetime import datetime, timedelta

import polars as pl
import pytest

import haulwise
from haulwise import InputError
from haulwise.fms.reading.export import read_export
from haulwise.fms.reading.layouts.meanings import figure_meant, name_meant
from haulwise.fms.reading.layouts.vocabulary import ideas_in
from haulwise.fms.reading.mapping import read_mapping

PHASES = {
    "empty": "Empty Travel Duration (s)",
    "queue": "Queuing at Source Duration (s)",
    "spot": "Spotting at Source Duration (s)",
    "loading": "Loading Duration (s)",
    "full": "Full Travel Duration (s)",
    "dump_queue": "Queuing at Sink Duration (s)",
    "dumping": "Dumping Duration (s)",
}
MINUTES = {phase: (pl.col(heading) / 60).round(2) for phase, heading in PHASES.items()}


@pytest.fixture(scope="module")
def day(cycles):
    return cycles.filter(pl.col("Time Full").is_between(datetime(2025, 3, 13, 7), datetime(2025, 3, 14, 7)))


def assert_reads_as(export, day):
    loads, true = export.cycles, day.sort("Truck", "Time Full")
    assert loads.select("truck", "shovel").rows() == true.select("Truck", "Shovel").rows()
    assert export.date(loads["loaded"][0]) == pytest.approx(true["Time Full"][0], abs=timedelta(seconds=2))
    for phase, heading in PHASES.items():
        assert loads[phase].mean() == pytest.approx(true[heading].mean() / 60, abs=0.02), phase


@pytest.mark.parametrize(
    ("heading", "role"),
    [
        ("load_time_min", "loading"),
        ("QUEUINGATSINKDURATION_Q", "dump_queue"),
        ("TRAVELLINGEMPTYDURATION_Q", "empty"),
        ("PAYLOAD_Q", "payload"),
        ("PAYLOADNOMINAL_Q", "truck_factor"),
        ("Tiempo Viaje Cargado", "full"),
        ("Tempo de Manobra no Basculamento", "dump_spot"),
        ("LOADEDEFHDISTANCE_Q", "full_distance"),
    ],
)
def test_a_figures_heading_is_read_by_its_words(heading, role):
    assert figure_meant(ideas_in(heading)[0]) == role


@pytest.mark.parametrize(
    ("heading", "role"),
    [
        ("SOURCEDESTINATIONNAME", "face"),
        ("Dump Truck", "truck"),
        ("Equipo de Carguío", "shovel"),
        ("Caminhão", "truck"),
    ],
)
def test_a_names_heading_is_read_by_its_words(heading, role):
    assert name_meant(ideas_in(heading)[0]) == role


def test_a_vague_timestamp_is_placed_by_the_phases_round_it(day, read):
    initials = dict(zip(["TVV", "TFC", "TMC", "TC", "TVC", "TFB", "TB"], MINUTES.values(), strict=True))
    assert_reads_as(
        read(day.select(data_hora_inicio="Time Full", id_equipamento="Truck", id_carga="Shovel", **initials)), day
    )


def test_the_sum_of_the_phases_exposes_a_heading_that_misleads(day, read):
    stopped = (pl.int_range(pl.len()) % 7 / 10).round(2)
    report = day.select(
        "Truck",
        "Shovel",
        "Time Full",
        EMPTY_STOPPED_TIME=MINUTES["empty"] - stopped,
        EMPTY_TRAVEL=stopped,
        WAITING_TIME_LU=MINUTES["queue"],
        SPOTTING_TIME=MINUTES["spot"],
        LOADING_TIME=MINUTES["loading"],
        LOAD_HAUL_TIME=MINUTES["full"] - 1 - stopped,
        HAULING_STOPPED=1 + stopped,
        WAITING_TIME_DUMP=MINUTES["dump_queue"],
        DUMPING_TIME=MINUTES["dumping"],
        CYCLE_TIME=sum(MINUTES.values()),
    )
    assert_reads_as(read(report), day)


def test_headings_the_wrong_way_round_are_put_right(day, read):
    ways = {"Truck": "Shovel", PHASES["empty"]: PHASES["full"]}
    assert_reads_as(read(day.rename(ways | {after: before for before, after in ways.items()})), day)


def test_a_repeated_heading_is_told_apart_with_or_without_a_mapping(day, save):
    text = day.select("Shovel", pl.exclude("Shovel")).write_csv().replace("Shovel,Truck", "Unit,Unit", 1)
    for columns in ({}, {"truck": "Unit", "shovel": "Unit"}, {"truck": "Unit #2", "shovel": "Unit"}):
        assert_reads_as(read_export([save(text)], read_mapping(None, columns=columns)), day)


def test_dates_and_times_of_day_in_separate_columns(day, read):
    clocks = pl.selectors.datetime().dt.strftime("%H:%M:%S")
    assert_reads_as(read(day.with_columns(clocks, Date=pl.col("Assign Time").dt.date())), day)


def test_a_shifts_date_runs_on_past_midnight(day, read):
    shift_date = (pl.col("Time Full") - timedelta(hours=7)).dt.date()
    loads = day.select(
        pl.selectors.string(), *PHASES.values(), pl.col("Time Full").dt.strftime("%H:%M:%S"), shift_date=shift_date
    )
    assert_reads_as(read(loads), day)


def test_what_stays_unsure_is_asked_about_in_a_draft_mapping(day, save, tmp_path):
    export = save(day.select("Truck", "Shovel", "Time Full", "Time Empty", Q7="Payload (t)", Driver=pl.lit("Secret")))
    with pytest.raises(InputError, match=r"Is Q7 the column for payload") as asked:
        haulwise.calibrate(export, tmp_path / "mine.toml")
    draft = tmp_path / "export-mapping.toml"
    assert str(asked.value).count("\n- ") == 1
    assert tomllib.loads(draft.read_text())["columns"]["loaded"] == "Time Full"
    assert read_export([export], read_mapping(draft)).cycles["payload"].mean() == pytest.approx(220, rel=0.01)
    draft.write_text("# corrected by hand")
    with pytest.raises(InputError, match=r"export-mapping-2\.toml"):
        haulwise.calibrate(export, tmp_path / "mine.toml")
    assert draft.read_text() == "# corrected by hand"
    assert not (tmp_path / "mine.toml").exists()


def test_a_loader_column_that_holds_a_class_is_dealt_among_loaders(day, read):
    loads = read(day.with_columns(Shovel=pl.lit("Class A"), Face=None)).cycles
    assert loads["shovel"].n_unique() == 3
    room = pl.col("loaded").diff().over("shovel", order_by="loaded") - pl.col("loading")
    assert loads.select((room < 0).mean()).item() < 0.02


def test_loads_with_blank_or_placeholder_names_find_their_units(day, read):
    row = pl.int_range(pl.len())
    shovel = pl.when(row % 11 == 0).then(pl.lit("Unknown")).when(row % 13 > 0).then("Shovel")
    truck = pl.when(row % 29 == 20).then(pl.lit("--N.D--")).otherwise("Truck")
    loads = read(day.with_columns(Shovel=shovel, Truck=truck)).cycles
    assert loads.height >= day.height - 2
    assert (loads["shovel"] == loads["face"]).all()
    assert set(loads["truck"]) == set(day["Truck"])


def test_cycles_that_were_not_completed_are_no_loads(day, read):
    begun = day.tail(4).with_columns(pl.selectors.datetime() + timedelta(minutes=9), Completed=pl.lit("No"))
    export = read(pl.concat([day.with_columns(Completed=pl.lit("Yes")), begun]))
    assert export.set_aside["reason"].to_list() == ["cycle not completed"] * 4


def test_a_bare_model_heading_names_the_fleets_only_if_it_goes_with_the_truck(day, read):
    def fleets(on):
        model = pl.when(on).then(pl.lit("793F")).otherwise(pl.lit("930E"))
        return set(read(day.select("Truck", "Shovel", "Time Full", "Time Empty", Model=model)).cycles["fleet"])

    assert fleets(pl.col("Truck") < "T-07") == {"793F", "930E"}
    assert fleets(pl.int_range(pl.len()) % 7 < 3) == {"trucks"}


def test_an_inferred_loading_time_grows_with_the_truck(day, read):
    payload = pl.col("Payload (t)") * pl.when(pl.col("Truck") < "T-07").then(90 / 220).otherwise(1)
    loads = read(day.select("Truck", "Shovel", "Time Full", "Time Empty", Tonnes=payload)).cycles.filter(shovel="EX1")
    small, large = loads.group_by("fleet").agg(pl.col("loading").mean())["loading"].sort()
    assert large / small == pytest.approx(220 / 90, rel=0.03)


def test_tons_are_not_taken_for_tonnes_in_silence(day, read):
    tons = day.rename({"Payload (t)": "Tons"})
    assert "short-tons" in " ".join(read(tons).remarks)
    assert read(tons, payload_unit="short-tons").cycles["payload"].mean() == pytest.approx(220 * 0.9072, rel=0.01)


def test_an_option_settles_what_a_file_is(day, save):
    delays = save("id_equipamento,inicio,fim,descricao\nT-01,2025-03-13 09:00,2025-03-13 09:10,Abastecimento", "a.csv")
    places = save("Location_Id,Name,Latitude,Longitude\n1,EX1,-12.5,130.1\n2,Waste,-12.51,130.1", "b.csv")
    for stated in ({delays: "delays", places: "locations"}, {}):
        export = read_export([save(day), delays, places], read_mapping(None), stated=stated)
        assert export.delays[0]["description"].to_list() == ["Abastecimento"]
        assert export.places.positions == {"EX1": (0, 556), "Waste": (0, -556)}
