"""Ctrl-C ends a program whose policy would never return."""

import signal
import subprocess
import sys

import pytest

STUCK = """
import sys, time

def waits(picture, mine, request):
    print("stuck", file=sys.stderr, flush=True)
    time.sleep(600)

def ignores(picture, mine, request):
    while True:
        try:
            waits(picture, mine, request)
        except KeyboardInterrupt:
            pass
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["-c", "import haulwise; haulwise.run('mine-a', 'own.py:waits')"], -signal.SIGINT),
        (["-m", "haulwise", "cycles", "mine-a", "-p", "own.py:ignores", "-o", "c.csv"], 130),
    ],
    ids=["in a thread", "in the main thread"],
)
def test_ctrl_c_is_obeyed(tmp_path, words, status):
    (tmp_path / "own.py").write_text(STUCK)

    def hear_ctrl_c():  # a shell has its background jobs ignore it
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [sys.executable, *words]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c) as process:
        try:
            assert any("stuck" in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == status
        finally:
            process.kill()
    assert [each.name for each in tmp_path.iterdir()] == ["own.py"]
