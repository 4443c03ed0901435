"""Tells one copy of Haulwise from another. Its version number does not, since most commits leave that as it is."""

import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
_CALCULATING_LIBRARIES = ("numpy", "scipy", "numba", "highspy")


def _stamp_source() -> str:
    files = {file.relative_to(PACKAGE).as_posix(): file for kind in ("*.py", "*.json") for file in PACKAGE.rglob(kind)}
    digest = hashlib.sha256()
    for name in sorted(name for name in files if "/." not in f"/{name}"):  # editors keep hidden copies
        digest.update(name.encode() + files[name].read_bytes().replace(b"\r\n", b"\n"))  # git may add these on Windows
    return digest.hexdigest()[:12]


# Taken at import, so that it stands for the code that this process runs, whatever later happens to the files.
SOURCE_STAMP = _stamp_source()


@cache
def engine_identity() -> str:
    """Differs whenever a change to Haulwise, or to what it calculates with, could change a result."""
    from importlib.metadata import version

    return " ".join([SOURCE_STAMP, *map(version, _CALCULATING_LIBRARIES)])
