"""What a plan shows: its working time, and columns that add up."""

import pytest
from mines import changed, clockwork, two_shovels

from haulwise.haulage.planning.page import summary

TEN_HOURS = clockwork(shift={"length": 600})
ONE_TRUCKS_MONTH = ("A", "crusher", 0.99 * 400 * 744)
WEEKDAYS = [[1440 * day, 1440 * day + 600] for day in range(5)]


def notes(result):
    return " ".join(result.tables["Notes"]["note"])


def shown(result, title):
    [grid] = [grid for grid in summary(result.tables) if grid.title == title]
    return grid.rows


def test_work_round_the_clock_is_stated_with_the_way_to_change_it(plan):
    result = plan(TEN_HOURS, ONE_TRUCKS_MONTH)
    assert "needs 1 truck on a shift. This assumes work round the clock" in result.answer
    assert "length = 1440 and count = 1 under [shift] in the scenario, and trucks = [[0, 600]]" in notes(result)


@pytest.mark.parametrize(
    ("tables", "weekly", "trucks"),
    [
        ({"shift": {"length": 1440}, "hours": {"trucks": [[0, 600]]}}, 70, 3),
        ({"stops": [{"kind": "off", "of": "T", "start": 600, "lasts": 840, "every": 1440}]}, 70, 3),
        ({"shift": {"length": 1440, "count": 7}, "hours": {"trucks": WEEKDAYS}}, 50, 4),
    ],
)
def test_shorter_hours_are_stated_and_need_more_trucks(plan, tables, weekly, trucks):
    result = plan(changed(TEN_HOURS, **tables), ONE_TRUCKS_MONTH)
    assert f"needs {trucks} trucks on a shift. This assumes that trucks are rostered {weekly} hours" in result.answer


def test_a_dump_that_shuts_at_night_is_stated(plan):
    mine = clockwork(shift={"length": 1440}, hours={"crusher": [[0, 720]]})
    assert "crusher for 12 hours a day" in notes(plan(mine, ("A", "crusher", 100_000)))


def test_the_textbook_columns_add_up_to_the_fleet_as_shown(plan):
    mine = two_shovels(
        cv=0.3, dumps={"tip": {"dump": 1}}, routes={"tip": {"A": {"empty": 2}, "B": {"empty": 14, "full": 15}}}
    )
    rows = ("A", "crusher", 5e5, 7e5, 3e5), ("B", "tip", 4e5, 2e5, 6e5)
    steps = shown(
        plan(mine, *rows, head="source,destination,Jan 2027,Feb 2027,Mar 2027"), "From the textbook to the fleet"
    )
    assert len(steps) == 3
    for _, _, *parts, trucks in steps:
        assert sum(map(float, parts)) == pytest.approx(int(trucks))
        assert 0 <= float(parts[-1]) <= 1


def test_a_period_that_is_cut_back_shows_its_own_tonnes_and_names_its_limit_once(plan):
    mine = clockwork(
        fleets={"T": {"battery": 300, "model": "90t", "start": None}},
        chargers={"plug": {"power": 300}},
        routes={"crusher": {"A": {"km": 3}, "plug": {"empty": 1}}, "plug": {"A": {"empty": 5}}, "park": None},
    )
    result = plan(mine, ("A", "crusher", 1800 * 744))
    limit = result.tables["Limits"].row(0, named=True)
    assert limit["limit"] == "charging at plug"
    for title in ("From the textbook to the fleet", "Hours, fuel and cost"):
        assert shown(result, title)[0][:2] == ["Jan 2027 (cut back)", f"{limit['tonnes_planned']:,.0f}"]
