import pytest
from mines import clockwork, two_shovels

import haulwise

HEADER = "Unit,State,Station,Tonnes,Back in (h)\n"


@pytest.fixture
def run_from(tmp_path):
    def run(rows, mine=None, minute=45, **keys):
        (tmp_path / "now.csv").write_text(HEADER + rows)
        mine = mine or clockwork(targets={"crusher": 600})
        return haulwise.run(mine, ["nearest"], start=tmp_path / "now.csv", start_minute=minute, jobs=1, runs=1, **keys)

    return run


def test_the_shift_ends_on_the_tonnes_so_far_and_what_can_still_be_hauled(run_from):
    result = run_from("crusher,,,300\nt-01,Queuing at source,a\n")  # it dumps at 55, 70, 85, and just too late
    row = result.summary.row(0, named=True)
    assert (row["tonnes"], row["tonnes.A"], row["plan_met"]) == (600, 600, 100)
    assert row["tph"] == pytest.approx(300 / (55 / 60))
    assert result.events()["start"].min() == 45


def test_what_is_down_comes_back_when_the_table_says(run_from):
    assert run_from("total,,,300\nT-01,queuing_at_source,A\nA,down,,,0.5\n").summary["tonnes"][0] == 400


@pytest.mark.parametrize("word", ["total", "TOTALS", "Grand total"])
def test_the_total_counts_in_the_last_row_too(run_from, word):
    assert run_from(f"T-01,queuing_at_source,A\n{word},,,300\n").summary["tonnes"][0] == 600


def test_settings_are_changes_from_then_on(run_from):
    result = run_from("crusher,,,300\nT-01,off\n", settings={"fleets.T.count": [1, 2]})
    assert result.summary["tonnes"].to_list() == [300, 600]
    with pytest.raises(haulwise.InputError, match="cannot change the shift"):
        run_from("crusher,,,300\n", settings={"shift.length": 200})


def test_trucks_that_are_not_listed_are_spread_round_their_cycle(run_from):
    mine = clockwork(4, shift={"length": 600})
    assert run_from("crusher,,,0\n", mine, minute=540).summary["tonnes"][0] == pytest.approx(4 * 4 * 100, abs=100)


def test_its_report_says_how_to_repeat_it_and_it_has_no_animation(run_from, tmp_path):
    result = run_from("crusher,,,300\n")
    result.report(tmp_path / "page.html")
    assert "--start now.csv --start-minute 45" in (tmp_path / "page.html").read_text(encoding="utf-8")
    with pytest.raises(haulwise.InputError, match="no animation"):
        result.replay(tmp_path / "replay.html")


@pytest.mark.parametrize(
    ("rows", "minute", "words"),
    [
        ("crushr,,,300\n", 45, "row 2: there is no .* called crushr. Did you mean crusher"),
        ("A,down\nA,,,100\n", 45, "row 3: A is in row 2 too"),
        ("A,loading\n", 45, "row 2: There is no state of A"),
        ("crusher,,,n/a\n", 45, "row 2: crusher has neither a state nor tonnes"),
        ("T-01,,,100\n", 45, "row 2: tonnes are"),
        ("A,up,,,2\n", 45, "row 2: back_in"),
        ("crusher,down,,,\nore,down\n", 45, "row 3: There is no truck, shovel or dump called ore"),
        ("crusher,,,900\nA,,,100\n", 45, "do not agree: dumps 900 t and shovels 100 t"),
        ("crusher,,,300\n", None, "Add --start-minute"),
        ("crusher,,,300\n", 100, "from 0 to under 100"),
    ],
)
def test_a_table_that_makes_no_sense_is_refused_by_its_row(run_from, rows, minute, words):
    with pytest.raises(haulwise.InputError, match=words):
        run_from(rows, two_shovels(), minute)
