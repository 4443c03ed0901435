"""Every way of writing one schedule gives the same periods, and what cannot be read is refused with its cause."""

from datetime import datetime

import pytest

from haulwise import InputError
from haulwise.haulage.planning.schedule.reading import read_schedule

JAN, FEB, MAR = (datetime(2027, month, 1) for month in (1, 2, 3))
TWO_MONTHS = [
    (JAN, FEB, {("Pit", "mill"): 1_500_000, ("Pit", "tip"): 2_000_000}),
    (FEB, MAR, {("Pit", "mill"): 900_000}),
]


def periods(path):
    return [
        (period.start, period.end, {(each.source, each.destination): round(each.tonnes) for each in period.movements})
        for period in read_schedule(path).periods
    ]


def long(head, january, february, tonnes=(1500000, 2000000, 900000)):
    rows = (f"{january},Pit,mill", f"{january},Pit,tip", f"{february},Pit,mill")
    return "\n".join([head, *(f"{row},{amount}" for row, amount in zip(rows, tonnes, strict=True))])


@pytest.mark.parametrize(
    "text",
    [
        long("start,end,source,destination,tonnes", "2027-01-01,2027-02-01", "2027-02-01,2027-03-01"),
        long("Start,End,Source,Destination,Tonnes", "01/01/2027,31/01/2027", "01/02/2027,28/02/2027"),
        long("start,end,from,to,tonnes", "2027-01-01,2027-01-31 23:59:59", "2027-02-01,2027-02-28 23:59"),
        long("start,source,destination,kt", "2027-01-01", "2027-02-01", (1500, 2000, 900)),
        long("start,end,source,destination,tonnes (Mt)", "Jan 2027,Jan 2027", "Feb 2027,Feb 2027", (1.5, 2, 0.9)),
        long("month,source,destination,tonnes (mt)", "2027-01", "2027-02"),
        long("year,month,source,destination,tonnes", "2027,January", "2027,February"),
        long("year,month,source,destination,tonnes", "2027,1", "2027,2"),
        long("period,source,destination,tonnes", "Jan-27", "Feb-27") + "\nTotal,,,4400000",
        "source,destination,Jan-27,Feb-27\nPit,mill,1500000,900000\nPit,tip,2000000,",
        "source;destination;01.01.2027 (Mt);01.02.2027 (Mt)\nPit;mill;1,5;0,9\n;tip;2;-",
        "source,destination,unit,2027-01-31,2027-02-28\nPit,mill,kt,1500,900\nPit,tip,Mt,2,0",
        "Budget in kt\n,,2027\nsource,destination,Jan,Feb,Total\nPit,mill,1500,900,2400\nPit,tip,2000,,2000\n"
        "Pit total,,3500,900,4400",
        "source,destination,Jan 2027,Feb 2027,2027\n,,kt,kt,kt\nPit,mill,1500,900,2400\nPit,tip,2000,,2000",
    ],
)
def test_a_schedule_reads_the_same_however_it_is_written(save, text):
    assert periods(save(text)) == TWO_MONTHS


def test_months_may_give_way_to_quarters_and_years(save):
    read = read_schedule(save("source,destination,Dec-26,Q1 2027,2027 Q2,H2 2027,FY28,2029\nPit,mill,1,1,1,1,1,1"))
    assert [period.hours / 24 for period in read.periods] == [31, 90, 91, 184, 366, 365]


def test_numbered_quarters_are_not_months_and_july_to_june_stays_in_order(save):
    quarters = read_schedule(save("year,quarter,source,destination,tonnes\n2027,1,Pit,mill,1\n2027,2,Pit,mill,1"))
    assert [period.name for period in quarters.periods] == ["Q1 2027", "Q2 2027"]
    months = read_schedule(save("source,destination,Nov,Dec,Jan\nPit,mill,1,2,3"))
    assert [period.tonnes for period in months.periods] == [1, 2, 3]


def test_a_row_that_spans_several_periods_is_spread_by_their_lengths(save):
    text = "period,source,destination,tonnes\nJan 2027,Pit,mill,5\nQ1 2027,Pit,tip,900"
    assert [tonnes["Pit", "tip"] for *_, tonnes in periods(save(text))] == [310, 590]


def test_one_odd_distance_or_lift_is_mended_and_named(save):
    rows = ("A,mill,0,,1", "B,mill,1000,400,1", "C,mill,1000,50,1", "D,mill,2000,90,1")
    read = read_schedule(save("\n".join(["source,destination,distance,lift,2027", *rows])))
    assert [(each.full_distance, each.lift) for each in read.periods[0].movements[:2]] == [(None, None), (1000, 150)]
    assert ["row 2" in read.notes[0], "row 3" in read.notes[1]] == [True, True]


def test_a_distance_stands_for_its_own_route_until_a_later_row_changes_it(save):
    rows = ("2029,P,mill,1,4", "2026,P,mill,1,", "2027,P,mill,1,2", "2028,P,mill,1,", "2030,P,tip,1,")
    read = read_schedule(save("\n".join(["year,source,destination,tonnes,distance (km)", *rows])))
    assert [period.movements[0].full_distance for period in read.periods] == [None, 2000, 2000, 4000, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("source,destination,2027\nPit,mill,-5", "row 2: its tonnes are negative"),
        ("source,destination,2027\nPit,,5", "row 2: the destination is empty"),
        ("source,destination,2027\nPit,mill,#REF!", "row 2: 2027 should be a number"),
        ("source,destination,2027 (bcm)\nPit,mill,5", "unknown unit"),
        ("source,destination,2027,2057\nPit,mill,5,5", "the most is 30 years"),
        ("source,destination,Jan-27,Fbe-27,Mar-27\nPit,mill,5,5,5", "Fbe-27 is headed as no period"),
        ("source,destination,Jan-27,Feb-27,Mra-27\nPit,mill,5,5,5", "Mra-27 is headed as no period"),
        ("source,destination,Jan-27,2027\nPit,mill,5,50", "2027 overlaps other columns"),
        ("source,destination,01/02/2027,01/03/2027\nPit,mill,5,5", "--dates day-first"),
        ("period,source,destination,tonnes\nspring,Pit,mill,5", "row 2: 'spring' is no period"),
        ("start,end,source,destination,tonnes\n2027-02-01,2027-01-01,Pit,mill,5", "row 2: it ends no later"),
        (
            "year,source,destination,tonnes,distance\n2027,Pit,mill,5,3.2",
            r"row 2: .* head it full_distance \(km",
        ),
        ("source,destination,07-Jan,14-Jan\nPit,mill,5,5", "14-Jan may be a day or a month"),
        ("source,tonnes\nPit,5", "no column for: destination"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(save, text, message):
    with pytest.raises(InputError, match=message):
        read_schedule(save(text))
