"""Converts other tools' files into scenarios."""

from pathlib import Path

from haulwise.errors import InputError
from haulwise.tables.files import check_output


def convert(source: str | Path, target: str | Path) -> str:
    """Write a scenario from an OpenMines configuration (.json) or a Li and Lim instance. Says what to know about it."""
    source, target = Path(source), Path(target)
    check_output(target, [".toml"])
    if not source.is_file():
        raise InputError(f"There is no file {source}.")
    if source.suffix.lower() == ".json":
        from haulwise.haulage import openmines

        return openmines.convert(source, target)
    from haulwise.freight import li_lim

    return li_lim.convert(source, target)
