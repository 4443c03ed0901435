from datetime import datetime, timedelta

import polars as pl
import pytest
from xlsxwriter import Workbook

from haulwise import InputError
from haulwise.tables.columns import MINUTES, TONNES
from haulwise.tables.read import Column, Spelling, read_table, sheet_names
from haulwise.tables.write import write_table

WANTED = [
    Column("truck", synonyms=["Hauling unit"]),
    Column("payload", "number", units=TONNES),
    Column("loaded", "time"),
    Column("ore", "flag", required=False),
]
CLEAN = "truck,payload,loaded,ore\nT1,1306.5,2022-11-07 20:05:00,yes\nT2,290,2022-11-13 00:30:00,no\n"
ROWS = [("T1", 1306.5, datetime(2022, 11, 7, 20, 5), True), ("T2", 290, datetime(2022, 11, 13, 0, 30), False)]


@pytest.fixture
def read(tmp_path):
    def read(text, columns=WANTED, **options):
        path = tmp_path / "loads [1].csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_table(path, columns, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace(",1306.5", ', "1,306.5"'),
        CLEAN.replace("truck,", "Truck ID,")
        .replace("loaded", "Loaded Date,Loaded Time")
        .replace(" 20:", ",20:")
        .replace(" 00:", ",00:"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace("1306.5", "1.306,5"),
        CLEAN.replace(",", "\t").replace("1306.5", "1 306.5"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("1306.5", '"1,306.5"'),
        CLEAN.replace("\n", ",\n"),
        'Loads by truck\n"Printed on\nMonday", by truck\n\n'
        + CLEAN.replace("\nT2", "\n,,,\n\nT2")
        + "Total,1596.5,,\n",
        CLEAN.replace("truck,payload", " HAULING_UNIT ,Payload (t)"),
        CLEAN.replace("payload", "payload_kg").replace("1306.5", "1306500").replace("290", "290000"),
        CLEAN.replace("ore\n", "ore\n,kg,,\n").replace("1306.5", "1306500").replace("290", "290000"),
        CLEAN.replace("1306.5", "1306.5 t").replace("290", "290000 kg"),
        CLEAN.replace("T2", "truck,payload,loaded,ore\n# night shift\nT2"),
    ],
)
def test_a_file_saved_another_way_reads_the_same(read, text):
    assert read(text).rows.drop("row").rows() == ROWS


@pytest.mark.parametrize(
    "spelt",
    [
        "%d/%m/%Y %H:%M",
        "%m/%d/%y %I:%M:%S %p",
        "%d.%m.%Y %H:%M",
        "%d-%b-%Y %H:%M",
        '"%B %d, %Y %I:%M %p"',
        "%Y/%m/%d %H:%M:%S.000",
        "%Y-%m-%dT%H:%M:%S+08:00",
        "%Y%m%d%H%M%S",
        lambda time: str((time - datetime(1899, 12, 30)) / timedelta(days=1)),
        lambda time: str(int((time - datetime(1970, 1, 1)).total_seconds())),
    ],
)
def test_dates_in_any_spelling(read, spelt):
    times = [row[2] for row in ROWS]
    cells = [spelt(time) if callable(spelt) else time.strftime(spelt) for time in times]
    assert read("\n".join(["loaded", *cells]), [WANTED[2]]).rows["loaded"].to_list() == times


def test_times_either_side_of_a_clock_change_keep_their_true_distance(read):
    rows = read("loaded\n2022-10-30T02:50:00+02:00\n2022-10-30T02:10:00+01:00\n", [WANTED[2]]).rows
    assert rows["loaded"].diff()[1] == timedelta(minutes=20)
    assert rows["loaded_as_written"][1] == datetime(2022, 10, 30, 2, 10)


def test_an_ambiguous_date_names_the_option_that_settles_it(read):
    text = "loaded\n07/11/2022 08:00\n"
    with pytest.raises(InputError, match=r"row 2: 07/11/2022 08:00 .* --dates day-first or --dates month-first"):
        read(text, [WANTED[2]])
    assert read(text, [WANTED[2]], spelling=Spelling(dates="month-first")).rows["loaded"][0].month == 7


def test_an_ambiguous_number_names_the_option_that_settles_it(read):
    text = "truck;payload\nT1;1,234\n"
    with pytest.raises(InputError, match='decimal = "comma"'):
        read(text, WANTED[:2], spelling=Spelling(option='{key} = "{value}"'))
    assert read(text, WANTED[:2], spelling=Spelling(decimal="point")).rows["payload"][0] == 1234
    assert read(text + "T2;2,5\n", WANTED[:2]).rows["payload"][0] == 1.234


def test_percentages_and_durations(read):
    wanted = [Column("share", "number"), Column("grade", "percent"), Column("wait", "number", units=MINUTES)]
    table = read("share,grade,wait\n99%,8 %,0:02:30\n", wanted)
    assert table.rows.row(0) == pytest.approx((2, 0.99, 8, 2.5))
    assert table.units == {"wait": "h:mm:ss"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + CLEAN.replace("290", "heavy"), "row 5: payload should be a number, not 'heavy'"),
        (CLEAN.replace("290", "inf"), "row 3: payload should be a number"),
        (CLEAN.replace("11-13", "02-30"), "row 3: loaded should be a date"),
        (CLEAN.replace("T2", ""), "row 3: truck is empty"),
        (CLEAN.replace("1306.5", "1306,5"), "row 2: there are more cells than headings"),
        (CLEAN.replace("payload", "mass"), "no column for: payload"),
        (CLEAN.replace("payload", "payload (m3)"), "unknown unit"),
        (CLEAN.replace("ore", "truck"), "two columns headed truck"),
        (CLEAN.replace("T1", '"T1'), "quotation mark"),
        (CLEAN.replace("T1", "Camión").encode("cp1252"), "--encoding cp1252"),
        ((CLEAN * 500 + "Camión,1,2022-11-07,no").encode("cp1252"), "--encoding cp1252"),
        (CLEAN.replace("1306.5", "1.306"), "1.306 may hold a decimal mark or a thousands mark"),
        ("", "is empty"),
    ],
)
def test_a_fault_is_refused_by_name(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_lenient_reading_counts_what_it_cannot_read(read):
    table = read(CLEAN.replace("290", "heavy").replace(",ore", ",other"), lenient=True)
    assert table.rows["payload"].to_list() == [1306.5, None]
    assert table.rows["ore"].to_list() == [None, None]
    assert table.unreadable == {"payload": 1}


def test_a_header_alone_is_a_table_with_no_rows(read):
    assert read("truck,payload,loaded").rows.shape == (0, 5)


def test_a_workbook_is_searched_for_the_sheet_with_the_columns(tmp_path):
    path = tmp_path / "loads.XLSX"
    with Workbook(path, {"default_date_format": "dd/mm/yy hh:mm"}) as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        book.add_worksheet("Blank")
        sheet = book.add_worksheet("Loads")
        for number, row in enumerate([["November"], ["Truck", "Payload", "Loaded", "Ore"], *ROWS], start=2):
            sheet.write_row(number, 1, row)
    assert read_table(path, WANTED).rows.rows() == [(5, *ROWS[0]), (6, *ROWS[1])]
    assert sheet_names(path) == ["Notes", "Blank", "Loads"]
    with pytest.raises(InputError, match="Did you mean Loads"):
        read_table(path, WANTED, sheet="lods")


def test_parquet(tmp_path):
    pl.DataFrame(ROWS, ["Truck", "Payload", "Loaded", "Ore"], orient="row").write_parquet(tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet", WANTED).rows.drop("row").rows() == ROWS


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_damaged_file_is_refused(tmp_path, name):
    (tmp_path / name).write_text(CLEAN)
    with pytest.raises(InputError, match="cannot be read"):
        read_table(tmp_path / name, WANTED)


def test_a_no_break_space_in_a_name_is_a_space(tmp_path):
    (tmp_path / "t.csv").write_text("place,x\nNorth\xa0ramp,1\n", encoding="utf-8")
    assert read_table(tmp_path / "t.csv", [Column("place")]).rows["place"].to_list() == ["North ramp"]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (CLEAN.replace("ore\n", "ore,Driver\n"), "this column was not used: Driver."),
        (CLEAN.replace("ore\n", "ore,\n").replace("yes", "yes,7"), "column 5 (no heading)"),
        (CLEAN + "Total,1596.5\n", "row 4 was not used (a total)"),
        (CLEAN + "# night shift\n", "row 4 was not used (a comment)"),
        (CLEAN.replace("ore\n", "ore,note\n,,,,see Tuesday\n"), "row 2 was not used (empty in every column"),
        ("T0,300,2022-11-07 19:00,no\n" + CLEAN, "row 1 was not used (above the headings)"),
        (CLEAN.replace("payload", "payload (tons)"), "taken as tonnes"),
    ],
)
def test_what_is_not_used_is_named(read, text, note):
    table = read(text)
    assert table.rows.drop("row").rows() == ROWS
    assert note in " ".join(table.notes)
    assert not read("Loads\n" + CLEAN).notes


def test_a_filled_row_is_never_a_comment(read):
    assert read(CLEAN.replace("T1", "# 1")).rows["truck"].to_list() == ["# 1", "T2"]


@pytest.mark.parametrize("heading", ["Ores", "Ore or not"])
def test_a_heading_that_looks_like_a_missing_column_stops_the_reading(read, heading):
    with pytest.raises(InputError, match=f"no column ore, and {heading} looks like it"):
        read(CLEAN.replace("ore", heading))


@pytest.mark.parametrize("cell", ["#REF!", "#N/A", "?"])
def test_a_default_never_stands_in_for_an_unreadable_cell(read, cell):
    with pytest.raises(InputError, match="row 2: ore should be yes or no"):
        read(CLEAN.replace("yes", cell))


def test_short_tons_are_converted(read):
    for heading in ("payload (short tons)", "payload_short_tons"):
        assert read(CLEAN.replace("payload", heading)).rows["payload"][1] == pytest.approx(263.08, abs=0.01)


def test_times_of_day_take_the_date_of_their_row(read):
    wanted = [Column("start", "time"), Column("end", "time", required=False, overnight=0)]
    rows = read("Date,Start,End\n13/11/2022,10:00 PM,0600\n14/11/2022,08:00,\n", wanted).rows
    assert rows.drop("row").rows() == [
        (datetime(2022, 11, 13, 22), datetime(2022, 11, 14, 6)),
        (datetime(2022, 11, 14, 8), None),
    ]


def test_a_workbooks_long_durations_and_failed_formulas(tmp_path):
    with Workbook(tmp_path / "stops.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 1, ["lasts", "cost"])
        sheet.write_column(1, 1, [0.25, 1.25, 70.5], book.add_format({"num_format": "[h]:mm:ss"}))
        sheet.write_formula(2, 2, "=1/0", None, "#DIV/0!")
    lasts = Column("lasts", "number", units=MINUTES)
    assert read_table(tmp_path / "stops.xlsx", [lasts]).rows["lasts"].to_list() == [360, 1800, 101_520]
    with pytest.raises(InputError, match="row 3: cost should be a number"):
        read_table(tmp_path / "stops.xlsx", [lasts, Column("cost", "number", required=False)])


def test_a_csv_file_that_we_write_tells_excel_its_encoding(tmp_path):
    write_table(pl.DataFrame({"truck": ["Camión"]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_bytes() == "truck\nCamión\n".encode("utf-8-sig")
