"""What a user's script depends on besides its code: the files that it reads, and the figures that it sets up."""

import hashlib
import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from haulwise.policies.own_code.imports import SCRIPT_GLOBAL
from haulwise.policies.own_code.origins import is_installed


def checksum(file: str | Path) -> str:
    """Empty if the file cannot be read."""
    with suppress(OSError), Path(file).open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
    return ""


@cache
def watch_reading() -> None:
    """From now on, a file that a script's code opens for reading is noted in the script's `files_read`."""
    sys.addaudithook(_note_reading)


def _note_reading(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open":
        return
    path, flags = arguments[0], arguments[2]
    if isinstance(path, int) or flags & (os.O_WRONLY | os.O_CREAT):
        return
    frame: Any = sys._getframe().f_back
    while frame and SCRIPT_GLOBAL not in frame.f_globals:
        if frame.f_code.co_filename.startswith("<frozen importlib") or frame.f_code is checksum.__code__:
            return  # a library is being imported, or this is the reading below
        frame = frame.f_back
    if frame:
        with suppress(OSError, ValueError):
            read = frame.f_globals[SCRIPT_GLOBAL].files_read
            file = Path(os.fsdecode(path)).absolute()
            if str(file) not in read and not is_installed(str(file)) and file.is_file():
                read[str(file)] = checksum(file)


def describe_data(names: Mapping[str, Any]) -> list[str]:
    """The numbers, text, arrays and tables among a module's globals."""
    described = []
    for name, value in names.items():
        if not name.startswith("__"):
            with suppress(TypeError, ValueError, RecursionError):
                described.append(json.dumps([name, value], default=_plain))
    return described


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic) and value.dtype != object:
        return hashlib.sha256(value.tobytes()).hexdigest()
    if type(value).__name__ in ("DataFrame", "Series"):
        return value.to_numpy().tolist()
    return type(value).__name__
