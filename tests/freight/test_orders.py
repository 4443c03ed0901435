from datetime import date, datetime

import polars as pl
import pytest

from haulwise.errors import InputError
from haulwise.freight.order_files import read_orders
from haulwise.freight.scenario import URGENT
from haulwise.tables.write import write_table

HEADER = "order,from,to,weight,ready,due,priority"
CLEAN = (HEADER, "7,PABE,PANI,453.59237,2027-06-14 08:00,2027-06-15 23:59,urgent")


@pytest.mark.parametrize(
    "lines",
    [
        ("Week 24", "", "Waybill;Origin;Destination;Weight (kg);Ready;Deadline;Priority", "",
         "7;bet;Aniak;453,59237;14/06/2027 08:00;15/06/2027;URGENT"),
        ("ID\tFrom\tTo\tweight_lb\tEarliest\tDue date\tPrio",
         "7\tBethel\xa0Airport\tani\t1000\t6/14/2027 8:00 AM\t6/15/2027\t1"),
        (HEADER, "7,PABE,PANI,453.59237,2027-06-14T16:00Z,2027-06-16T07:59Z,P1"),
    ],
)  # fmt: skip
def test_orders_read_as_people_save_them(read, write, lines):
    clean, saved = (read_orders(write("orders.csv", *each), read("alaska")) for each in (CLEAN, lines))
    assert (saved.names, saved.midnight) == (["7"], datetime(2027, 6, 14))
    assert saved.orders.tolist()[0] == pytest.approx(clean.orders.tolist()[0])
    assert (clean.orders.ready[0], clean.orders.due[0]) == (480, 2879)


def test_a_deadline_in_two_columns_and_an_urgent_flag(read, write):
    lines = (
        "from,to,weight,Ready,Due Date,Due Time,Urgent,Customer",
        "PABE,PANI,5,2027-06-14 08:00,2027-06-14,09:00,yes,3",
    )
    book = read_orders(write("orders.csv", *lines), read("alaska"))
    assert (book.orders.due[0], book.orders.priority[0]) == (540, URGENT)
    assert book.notes == ("orders.csv: this column was not used: Customer.",)
    with pytest.raises(InputError, match="no column due, and Needed On looks like it"):
        read_orders(write("orders.csv", HEADER.replace("due", "Needed On"), CLEAN[1]), read("alaska"))


def test_a_date_alone_is_the_end_of_that_day_but_midnight_is_midnight(read, write, tmp_path):
    rows = "1,PABE,PANI,5,2027-06-14,2027-06-15,", "2,PABE,PANI,5,2027-06-14,2027-06-15 00:00,"
    assert read_orders(write("orders.csv", HEADER, *rows), read("alaska")).orders.due.tolist() == [2879, 1440]
    day = date(2027, 6, 14)
    write_table(
        pl.DataFrame({"from": "PABE", "to": "PANI", "weight": 5, "ready": day, "due": day}), tmp_path / "o.xlsx"
    )
    assert read_orders(tmp_path / "o.xlsx", read("alaska")).orders.due.tolist() == [1439]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("8,PABE,PAMCC,5,,,", "the airfield PAMCC is not in the scenario. Did you mean PAMC"),
        ("8,PABE,PANI,5,2027-06-15 08:00,2027-06-14 08:00,", "the window is impossible: due 2027-06-14 08:00"),
        ("8,PABE,BET,5,,,", "the order is from PABE to the same airfield"),
        ("8,PABE,PANI,-5,,,", "weight is -5"),
        ("8,PABE,PANI,5,,,soon", "the priority soon is unknown"),
        ("7,PABE,PANI,5,,,", "order 7 is there twice"),
    ],
)
def test_a_faulty_order_is_named_with_its_row(read, write, row, message):
    with pytest.raises(InputError, match=f"orders.csv, row 3: {message}"):
        read_orders(write("orders.csv", *CLEAN, row), read("alaska"))
