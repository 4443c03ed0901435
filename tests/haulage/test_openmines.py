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


CLEAN = json.dumps(CONFIG)
SPELLINGS = {
    "clean": CLEAN,
    "numbers as text": json.dumps(json.loads(CLEAN, parse_int=str)),
    "whole numbers with a point": json.dumps(json.loads(CLEAN, parse_int=float)),
    "two load sites of one name": CLEAN.replace('"east"', '"west"'),
    "a dump named like the park": CLEAN.replace('"tip"', '"park"'),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_import_runs_by_openmines_rules(tmp_path, spelling):
    (source := tmp_path / "pit.json").write_text(SPELLINGS[spelling])
    assert "random events" in haulwise.convert(source, tmp_path / "pit.toml")
    log = haulwise.run(tmp_path / "pit.toml", ["nearest"], runs=1).events()
    # 2 + 5 + 4 + 1 minutes by the west site, and then 6 + 2 + 8 + 1 by the east.
    assert log.filter(state="dumping")["end"].to_list() == pytest.approx([12, 29, 46, 63, 80, 97])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        ("[]", "no table of keys"),
        ("{}", "mine is missing"),
        (f"// Our pit\n{CLEAN}", "not valid JSON.*line 1.*// Our pit"),
        (json.dumps(CONFIG | {"dump_sites": []}), "a column for each dump site"),
        (CLEAN.replace('"tons": 25', '"tons": 0'), r"load_sites\[2\].shovels\[1\].tons should be greater than 0"),
        (CLEAN.replace('"count": 2', '"count": 0'), r"dump_sites\[1\]: it has no dumpers"),
    ],
)
def test_another_file_is_refused_with_the_cause(tmp_path, text, cause):
    (source := tmp_path / "pit.json").write_text(text)
    with pytest.raises(haulwise.InputError, match=f"not an OpenMines configuration: .*{cause}"):
        haulwise.convert(source, tmp_path / "pit.toml")
    assert not (tmp_path / "pit.toml").exists()
