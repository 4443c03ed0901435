"""The engines give the very same figures in plain Python as when compiled.

Plain Python takes none of the optimiser's liberties, so this also checks the promise that no two fields share memory.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import engine_cases
import pytest

pytestmark = pytest.mark.slow

SEEDS = os.environ.get("ENGINE_CASE_SEEDS", "1")


def play_every_case(disable_jit):
    command = [sys.executable, "-W", "error::RuntimeWarning", engine_cases.__file__, "--seeds", SEEDS]
    done = subprocess.run(command, env=os.environ | {"NUMBA_DISABLE_JIT": disable_jit}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout, parse_constant=str)  # as text, NaN equals itself


@pytest.fixture(scope="module")
def compiled_and_plain():
    with ThreadPoolExecutor() as threads:
        return list(threads.map(play_every_case, ["0", "1"]))


@pytest.mark.parametrize("case", [case.__name__ for case in engine_cases.CASES])
def test_plain_python_gives_the_compiled_figures(compiled_and_plain, case):
    compiled, plain = compiled_and_plain
    assert compiled[case]
    assert plain[case] == compiled[case]


def test_fields_that_share_memory_make_the_two_differ(compiled_and_plain):
    compiled, plain = compiled_and_plain
    assert (compiled["shared_memory"][0], plain["shared_memory"][0]) == ({"count": 7}, {"count": 0})
