from datetime import datetime, timedelta

import polars as pl
import pytest
from xlsxwriter import Workbook

from haulwise import InputError
from haulwise.tables.columns import MINUTES, TONNES
from haulwise.tables.read import Column, Spelling, read_table, sheet_names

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


def test_percentages_durations_and_other_columns(read):
    wanted = [Column("share", "number"), Column("grade", "percent"), Column("wait", "number", units=MINUTES)]
    table = read("share,grade,wait,Port A\n99%,8 %,0:02:30,4\n", wanted, others="number")
    assert table.rows.row(0) == pytest.approx((2, 0.99, 8, 2.5, 4))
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
