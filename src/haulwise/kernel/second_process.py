"""Shortens the first run's wait: while this process compiles one entry, a second compiles others into the cache.

numba compiles one function at a time in a process, so threads would not help. Nothing depends on the second process.
If it fails, this one compiles those entries itself when it needs them.
"""

import atexit
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.compiler_lock import global_compiler_lock

from haulwise.kernel.bundle import Bundle
from haulwise.kernel.cache import can_keep, is_kept
from haulwise.kernel.plain import IN_PLAIN_PYTHON

LONGEST_WAIT = 10.0  # seconds, for a second process that has not finished when this one has


def compile_entry(entry: Any, argument: type[Bundle], meanwhile: str) -> None:
    """Loads or compiles an entry. If it must be compiled, the module named `meanwhile` is run beside that."""
    if IN_PLAIN_PYTHON or entry.overloads:
        return
    signature = (argument._numba_type_,)
    with global_compiler_lock:  # other threads wait, and so do not compile what the second process is compiling
        if entry.overloads or is_kept(entry, signature) or not _would_help():
            entry.compile(signature)
        else:
            with _running(meanwhile):
                entry.compile(signature)


def _would_help() -> bool:
    # Inside another program, such as QGIS, sys.executable would start a second copy of that program.
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    cores = numba.config.NUMBA_DEFAULT_NUM_THREADS
    return is_python and cores > 1 and can_keep()


@contextmanager
def _running(module: str) -> Iterator[None]:
    try:
        process = _start(module)
    except OSError:
        yield
        return
    atexit.register(process.kill)  # Ctrl-C can end Python while this thread is still compiling
    try:
        yield
        with suppress(subprocess.TimeoutExpired):
            process.wait(LONGEST_WAIT)
    finally:
        process.kill()
        process.wait()
        atexit.unregister(process.kill)


def _start(module: str) -> "subprocess.Popen[bytes]":
    """It imports this copy of Haulwise, and nothing from the working folder or the user's script."""
    folders = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(folders)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
