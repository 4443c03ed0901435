import json

import pytest

import haulwise

CONFIG = {
    "mine": {"name": "Two sites"},
    "sim_time": 100,
    "charging_site": {"name": "park", "trucks": [{"type": "T", "count": 1, "capacity": 50, "speed": 30}]},
    "load_sites": [
        {"name": "west", "shovels": [{"name": "W", "tons": 20, "cycle_time": 2}]},
        {"name": "east", "shovels": [{"name": "E", "tons": 25, "cycle_time": 1}]},
    ],
    "dump_sites": [{"name": "tip", "dumpers": [{"count": 2, "cycle_time": 1}]}],
    "road": {"l2d_road_matrix": [[2], [4]], "d2l_road_matrix": [[6], [3]], "charging_to_load_road_matrix": [1, 5]},
}


def test_an_import_runs_by_openmines_rules(tmp_path):
    (source := tmp_path / "pit.json").write_text(json.dumps(CONFIG))
    assert "random events" in haulwise.convert(source, tmp_path / "pit.toml")
    log = haulwise.run(tmp_path / "pit.toml", ["nearest"], runs=1).events()
    # 2 + 5 + 4 + 1 minutes by the west site, and then 6 + 2 + 8 + 1 by the east.
    assert log.filter(state="dumping")["end"].to_list() == pytest.approx([12, 29, 46, 63, 80, 97])


@pytest.mark.parametrize("text", ["", "[]", "{}", json.dumps(CONFIG | {"dump_sites": []})])
def test_another_file_is_refused(tmp_path, text):
    (source := tmp_path / "pit.json").write_text(text)
    with pytest.raises(haulwise.InputError, match="not an OpenMines configuration"):
        haulwise.convert(source, tmp_path / "pit.toml")
    assert not (tmp_path / "pit.toml").exists()
