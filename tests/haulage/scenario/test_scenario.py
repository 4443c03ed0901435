"""A scenario that cannot work is refused, by name."""

import re

import pytest
from mines import clockwork, two_shovels

import haulwise

ROAD = {"from": "crusher", "to": "A", "empty": 1, "full": 1}
ROADS = {"routes": None, "fleets": {"T": {"start": None}}}


@pytest.mark.parametrize(
    ("mine", "message"),
    [
        (clockwork(fleets={"T": {"paylod": 3}}), "fleets.T: unknown key paylod. Did you mean payload?"),
        (clockwork(shovel_defaults={"spott": 3}), "shovel_defaults: unknown key spott. Did you mean spot?"),
        (clockwork(shovels={"A": {"spot": -1}}), "shovels.A.spot.mean should be greater than or equal to 0"),
        (clockwork(telemetry={"lag": float("nan")}), "telemetry.lag should be a finite number"),
        (clockwork(telemetry={"lag": True}), "lag must be a number"),
        (
            two_shovels(routes={"crusher": {"B": None}}),
            "shovels.B has no route to a dump. Add B under [routes.crusher]",
        ),
        (two_shovels(routes={"crusher": {"B": {"empty": None}}}), "shovels.B cannot be reached"),
        (clockwork(routes={"crusher": {"a": {"empty": 1}}}), "no shovel, site or face called a. Did you mean A?"),
        (clockwork(0), "the fleets have 0 trucks"),
        (clockwork(10**9), "fleets.T.count should be less than or equal to 5000"),
        (clockwork(shift={"warm_up": 100}), "warm_up takes the whole run"),
        (clockwork(shift={"length": 1e6}), "a run is at most a year"),
        (clockwork(shovels={"A": {"spot": 0, "load": 0}}), "shovels.A loads in no time"),
        (clockwork(shovels={"A": {"dig_rate": 5}}), "one of load, dig_rate, or bucket"),
        (clockwork(shovels={"A": {"fleets": []}}), "no shovel can load fleets.T"),
        (clockwork(dumps={"crusher": {"accepts": "waste"}}), "shovels.A digs ore, which no dump accepts"),
        (clockwork(dumps={"crusher": {"blend": {"grades": {"Cu": [0, 1]}}}}), "no grade at any face called Cu"),
        (clockwork(dumps={"A": {"dump": 1}}), "two things are called A"),
        (clockwork(targets={"oer": 5}), "Did you mean ore?"),
        (
            clockwork(outages=[{"of": "B", "start": 0, "end": 1}]),
            "outages[1]: there is no truck, fleet, shovel or dump",
        ),
        (clockwork(outages=[{"of": "A", "start": 5, "end": 1}]), "outages[1]: it ends at 1, before it starts at 5"),
        (clockwork(roads={"segments": [ROAD]}), "[routes] and [roads] are alternatives"),
        (clockwork(**ROADS, roads={"segments": [ROAD]}), "no road leads from A to crusher"),
        (clockwork(**ROADS, roads={"segments": [ROAD | {"to": "B"}]}), "A is not on any road"),
        (clockwork(**ROADS, roads={"segments": [{"from": "A", "to": "crusher", "metres": 900}]}), "needs a speed"),
        (clockwork(**ROADS, roads={"file": "nowhere.csv"}), "nowhere.csv"),
        (clockwork(kind="haul"), "kind 'haul' is unknown"),
    ],
)
def test_is_refused(mine, message):
    with pytest.raises(haulwise.InputError, match=re.escape(message)):
        haulwise.run(mine, ["static"], runs=1)


def test_a_list_of_edges_is_read_as_roads(tmp_path):
    (tmp_path / "edges.csv").write_text("from_node,to_node,length_ft,two_way,surface\ncrusher,A,6562,yes,gravel")
    roads = {"file": str(tmp_path / "edges.csv"), "cv": 0}
    mine = clockwork(routes=None, roads=roads, fleets={"T": {"start": "crusher", "speed": 20}}, shift={"length": 161})
    result = haulwise.run(mine, ["static"], runs=1)
    assert result.summary["loads"][0] == 10  # 6 minutes each way, and 4 at the ends
    assert "edges.csv: this column was not used: surface." in result.findings
