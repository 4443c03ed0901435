import os
import sys

import numba
import pytest

from haulwise.kernel import Bundle, entry, second_process
from haulwise.kernel.second_process import compile_entry


class Count(Bundle):
    value: int


def doubled(count):
    return 2 * count.value


@pytest.fixture
def compile_beside(tmp_path, monkeypatch):
    """Compiles an entry beside a script, and tells whether the script was run."""
    monkeypatch.setenv("HAULWISE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(numba.config, "NUMBA_DEFAULT_NUM_THREADS", 2)
    mark, processes, start = tmp_path / "ran", [], second_process._start

    def start_and_note(module):
        processes.append(start(module))
        return processes[-1]

    monkeypatch.setattr(second_process, "_start", start_and_note)

    def beside(script=""):
        mark.unlink(missing_ok=True)
        (tmp_path / "meanwhile.py").write_text(f"open({str(mark)!r}, 'w').close()\n{script}")
        compiled = entry(doubled)
        compile_entry(compiled, Count, "meanwhile")
        assert compiled.overloads
        assert compiled(Count(value=4)) == 8
        assert all(process.returncode is not None for process in processes)
        return mark.exists()

    return beside


def test_it_is_started_only_when_the_entry_has_to_be_compiled(compile_beside):
    assert compile_beside()
    assert not compile_beside()


def test_its_failure_is_not_seen(compile_beside, capfd):
    assert compile_beside("raise ValueError('broken')")
    assert "broken" not in capfd.readouterr().err


def test_it_is_ended_if_it_hangs(compile_beside, monkeypatch):
    monkeypatch.setattr(second_process, "LONGEST_WAIT", 0.1)
    compile_beside("import time; time.sleep(3600)")


def test_it_is_not_started_with_no_cache_to_write_to(compile_beside, monkeypatch):
    monkeypatch.setenv("HAULWISE_CACHE", f"{__file__}{os.sep}not a folder")
    assert not compile_beside()


def test_it_is_not_started_on_one_core(compile_beside, monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_DEFAULT_NUM_THREADS", 1)
    assert not compile_beside()


def test_a_python_that_cannot_be_started_does_no_harm(compile_beside, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    assert not compile_beside()
