"""Tells one copy of Haulwise from another. Its version number does not, since most commits leave that as it is."""

import hashlib
import os
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent
_CALCULATING_LIBRARIES = ("numpy", "scipy", "numba", "highspy")


def _stamp_source() -> str:
    digest = hashlib.sha256()
    for folder, folders, names in os.walk(PACKAGE):
        # Leave out bytecode, and editors' hidden copies.
        folders[:] = sorted(name for name in folders if not name.startswith((".", "_")))
        for name in sorted(name for name in names if name.endswith((".py", ".json")) and not name.startswith(".")):
            text = Path(folder, name).read_bytes()
            digest.update(name.encode() + text.replace(b"\r\n", b"\n"))  # git may add these on Windows
    return digest.hexdigest()[:12]


# Taken at import, so that it stands for the code that this process runs, whatever later happens to the files.
SOURCE_STAMP = _stamp_source()


@cache
def engine_identity() -> str:
    """Differs whenever a change to Haulwise, or to what it calculates with, could change a result."""
    from importlib.metadata import version

    return " ".join([SOURCE_STAMP, *map(version, _CALCULATING_LIBRARIES)])
