import tomllib
from pathlib import Path

import pytest

import haulwise
from haulwise import InputError
from haulwise.fms.fitting.averages.dashboard import AVERAGES

AVERAGES_FILE = Path(__file__).parents[3] / "examples" / "mine-a-averages.toml"


def test_the_shipped_mine_meets_every_average_of_its_dashboard():
    kpis = haulwise.run("mine-a-dashboard", ["static"], runs=2000, jobs=1).summary.row(0, named=True)
    for name, value in tomllib.loads(AVERAGES_FILE.read_text())["averages"].items():
        assert kpis[AVERAGES[name]] == pytest.approx(value, rel=0.025), name


def test_a_mine_can_be_fitted_to_averages_alone(save):
    given = {"travelling_empty": 12, "travelling_full": 18, "loading": 3, "availability": 88, "utilization": 75}
    text = "trucks = 20\nshovels = 3\npayload = 200\n[averages]\n" + "\n".join(f"{k} = {v}" for k, v in given.items())
    twin = tomllib.loads(haulwise.calibrate(save(text, "averages.toml")).text)
    kpis = haulwise.run(twin, ["static"], runs=1000, jobs=1).summary.row(0, named=True)
    assert {name: kpis[AVERAGES[name]] for name in given} == pytest.approx(given, rel=0.015)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[averages]\nloading = 3", "trucks is missing"),
        ("[averages]\nhangtime = 3", "Did you mean hang_time"),
        ("[averages]\navailability = 0.85", "in percent"),
    ],
)
def test_bad_averages_are_refused(save, text, message):
    with pytest.raises(InputError, match=message):
        haulwise.calibrate(save(text, "averages.toml"))
