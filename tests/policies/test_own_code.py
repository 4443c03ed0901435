"""A result comes from a user's files as they now are, and from no one else's."""

import os
import sys
from importlib import import_module

import pytest
from mines import two_shovels

import haulwise

PICK = "\ndef pick(picture, mine, request):\n    "

# Each is the files of a policy that sends every truck to shovel number {0}.
LAYOUTS = {
    "a helper": {"rules.py": f"from helpers import K{PICK}return K", "helpers.py": "K = {0}"},
    "a helper's helper": {
        "rules.py": f"import helpers{PICK}return helpers.deep.K",
        "helpers.py": "import deep",
        "deep.py": "K = {0}",
    },
    "a package": {
        "rules.py": f"import tools{PICK}return tools.K",
        "tools/__init__.py": "from .costs import K",
        "tools/costs.py": "K = {0}",
    },
    "folders": {"rules.py": f"{PICK}from tools.more.costs import K\n    return K", "tools/more/costs.py": "K = {0}"},
    "a late import": {"rules.py": f"{PICK}import helpers\n    return helpers.K", "helpers.py": "K = {0}"},
    "an import by name": {
        "rules.py": f"import importlib{PICK}return importlib.import_module('help' + 'ers'.lower()).K",
        "helpers.py": "K = {0}",
    },
    "a folder that it adds": {
        "rules.py": f"import sys\nsys.path.insert(0, __file__[:-8] + 'lib')\nfrom helpers import K{PICK}return K",
        "lib/helpers.py": "K = {0}",
    },
    "a data file": {
        "rules.py": f"from pathlib import Path{PICK}return int(Path(__file__).with_name('k.txt').read_text())",
        "k.txt": "{0}",
    },
    "a table": {
        "rules.py": f"import polars\nK = polars.read_csv(__file__[:-8] + 'k.csv'){PICK}return K.item()",
        "k.csv": "k\n{0}",
    },
}


def write(folder, layout, shovel):
    """Every edit has the same size and time, which is all that Python's bytecode files check."""
    for name, text in LAYOUTS[layout].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text.format(shovel))
        os.utime(folder / name, (1e9, 1e9))
    return f"{folder / 'rules.py'}:pick"


def shovels_used(policies, **keywords):
    runs = haulwise.run(two_shovels(), policies, runs=1, **keywords).runs
    return "".join("A" if loads else "B" for loads in runs["loads.A"])


@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_folders_keep_their_own_helpers(tmp_path, layout):
    path = list(sys.path)
    assert shovels_used([write(tmp_path / "v1", layout, 0), write(tmp_path / "v2", layout, 1)]) == "AB"
    assert not {"helpers", "tools"} & set(sys.modules)
    assert sys.path == path


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sweep_resumes_until_something_is_edited(tmp_path, layout, capsys):
    sweep = {"settings": {"telemetry.lag": range(5)}, "checkpoint": tmp_path / "kept"}
    for shovel, resumes in ((0, False), (0, True), (1, False)):
        assert shovels_used(write(tmp_path, layout, shovel), **sweep) == 5 * "AB"[shovel]
        assert ("Resuming" in capsys.readouterr().err) == resumes


def test_a_module_that_the_program_has_imported_is_neither_used_nor_disturbed(tmp_path, monkeypatch):
    write(tmp_path / "v1", "a helper", 0)
    monkeypatch.syspath_prepend(tmp_path / "v1")
    theirs = import_module("helpers")
    try:
        assert shovels_used([write(tmp_path / "v2", each, 1) for each in ("a helper", "a late import")]) == "BB"
    finally:
        assert sys.modules.pop("helpers") is theirs
