"""What no mine has is refused, and what few have gets a warning. Both name the unit that was probably meant."""

from pathlib import Path

import pytest
from mines import clockwork

import haulwise
from haulwise.scenarios.documents import Document
from haulwise.scenarios.saving import save_scenario

FAR = {"routes": {"crusher": {"A": {"km": 2500}}}}


def cautions(mine):
    return [each for each in haulwise.run(mine, ["static"], runs=1).findings if each.startswith("Check")]


@pytest.mark.parametrize(
    ("changes", "key", "words", "advice"),
    [
        (FAR, "routes.crusher.A.km", "the length of the haul from A to crusher is 2,500 km", "metres, write 2.5"),
        ({"shovels": {"A": {"load": 180}}}, "shovels.A.load", "loading time of A is 180 minutes", "seconds, write 3"),
        ({"dumps": {"crusher": {"dump": 45}}}, "dumps.crusher.dump", "tipping time", "seconds, write 0.75"),
        ({"fleets": {"T": {"payload": 290_000}}}, "fleets.T.payload", "290,000 tonnes", "kilograms, write 290"),
        ({"fleets": {"T": {"wheel_power": 1.8}}}, "fleets.T.wheel_power", "of the T fleet", "MW, write 1800"),
        ({"shift": {"length": 12}}, "shift.length", "a shift is 12 minutes", "hours, write 720"),
        ({"roads": {"rolling_resistance": 0.03}}, "roads.rolling_resistance", "0.03 %", "a fraction, write 3"),
    ],
)
def test_a_figure_that_no_mine_has_is_refused(changes, key, words, advice):
    with pytest.raises(haulwise.InputError, match=f"{key}: .*{words}.*no mine has. If that is {advice}.$"):
        haulwise.run(clockwork(**changes), ["static"], runs=1)


def test_in_a_workbook_the_refusal_names_the_sheet(tmp_path):
    save_scenario(Document(clockwork(**FAR), "mine", Path()), tmp_path / "mine.xlsx")
    with pytest.raises(haulwise.InputError, match=r"Routes.*is 2,500 km"):
        haulwise.run(tmp_path / "mine.xlsx", ["static"], runs=1)


def test_a_haul_on_its_own_is_refused_by_its_option():
    with pytest.raises(haulwise.InputError, match=r"^--km: the length of the haul is 2,500 km"):
        haulwise.haul(models="290t", km=2500)


def test_an_unusual_figure_runs_with_a_warning():
    assert not cautions(clockwork())
    assert cautions(clockwork(shovels={"A": {"load": 50}})) == [
        "Check the loading time of A: 50 minutes is very unusual. If that is seconds, write 0.833."
    ]


def test_a_fuel_factor_is_said_not_to_apply_to_electricity():
    fleet = {"model": "290t", "fuel_factor": 1.3, "trolley_power": 3000}
    mine = clockwork(fleets={"T": fleet}, routes={"crusher": {"A": {"km": 2, "lift": 100, "trolley": True}}})
    assert any("does not apply to electricity" in note for note in haulwise.haul(mine).notes)
