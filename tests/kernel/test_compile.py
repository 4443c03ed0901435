"""The disk cache and bounds checks, each in a process of its own."""

import gc
import os
import subprocess
import sys

import numba
import numpy as np
import pytest
from numba.core.codegen import CPUCodegen

from haulwise.kernel import Bundle, Floats, entry, kernel

CALLER = """
from haulwise.kernel import entry
from callee import step

@entry
def twice(x):
    return step(step(x))

print(twice(1), bool(twice.stats.cache_hits))
"""
CALLEE = "from haulwise.kernel import kernel\n\n@kernel\ndef step(x):\n    return x + {}\n"


def run_caller(folder, increment, cache):
    (folder / "caller.py").write_text(CALLER)
    (folder / "callee.py").write_text(CALLEE.format(increment))
    environment = os.environ | {"HAULWISE_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run([sys.executable, folder / "caller.py"], env=environment, capture_output=True, text=True)
    return done.stdout.split(), done.stderr


def test_the_cache_is_used_until_a_callee_changes(tmp_path):
    printed, said = run_caller(tmp_path, 1, tmp_path / "cache")
    assert printed == ["3", "False"]
    assert "kept for later runs" in said
    assert run_caller(tmp_path, 1, tmp_path / "cache") == (["3", "True"], "")
    assert run_caller(tmp_path, 5, tmp_path / "cache") == (["11", "False"], said)


def doubling(x):
    return 2 * x


@pytest.mark.parametrize("keep", [0, 0.5, "a flipped bit"])
def test_a_damaged_file_in_the_cache_is_made_again(tmp_path, monkeypatch, keep):
    monkeypatch.setenv("HAULWISE_CACHE", str(tmp_path))
    entry(doubling)(1)
    (file,) = (tmp_path / "compiled").iterdir()
    whole = bytearray(file.read_bytes())
    whole[len(whole) // 2] ^= 1
    file.write_bytes(whole if isinstance(keep, str) else whole[: int(keep * len(whole))])
    for cached in (False, True):
        again = entry(doubling)
        assert (again(4), bool(again.stats.cache_hits)) == (8, cached)


def test_code_for_another_processor_is_never_used(tmp_path, monkeypatch):
    monkeypatch.setenv("HAULWISE_CACHE", str(tmp_path))
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(CPUCodegen, "magic_tuple", lambda self: ("another", "processor", ""))
        entry(doubling)(1)
    (theirs,) = (tmp_path / "compiled").iterdir()
    entry(doubling)(1)
    (ours,) = set((tmp_path / "compiled").iterdir()) - {theirs}
    ours.write_bytes(theirs.read_bytes())
    again = entry(doubling)
    assert (again(4), bool(again.stats.cache_hits)) == (8, False)


def test_it_runs_with_nowhere_to_keep_a_cache_and_says_so(tmp_path):
    printed, said = run_caller(tmp_path, 1, tmp_path / "caller.py" / "not a folder")
    assert printed == ["3", "False"]
    assert "not a folder cannot be written" in said
    assert "kept" not in said


@kernel
def shown(x):
    print(x)
    return x


def test_a_kernel_can_print(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HAULWISE_CACHE", str(tmp_path))
    assert entry(lambda x: shown(2 * x))(4) == 8
    assert capsys.readouterr().out == "8\n"


def test_compiling_leaves_numba_and_python_as_they_were_even_if_it_fails():
    search = numba.types.Function.get_call_type
    with pytest.raises(numba.TypingError):
        entry(lambda x: x.no_such_field)(1)
    assert numba.types.Function.get_call_type is search
    assert gc.isenabled()


class Row(Bundle, forward=True):
    values: Floats


@entry
def look_up(row, index):
    return row.values[index]


@pytest.mark.skipif(not os.environ.get("NUMBA_BOUNDSCHECK"), reason="bounds are checked only on request, as in CI")
@pytest.mark.parametrize("index", [3, -1])
def test_bounds_are_checked_when_asked(index):
    assert numba.config.BOUNDSCHECK
    with pytest.raises(IndexError):
        look_up(Row(values=np.zeros(3)), index)
