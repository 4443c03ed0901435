"""Converts other tools' files into scenarios."""

from importlib import import_module
from pathlib import Path

from haulwise.errors import InputError
from haulwise.tables.files import check_output


def convert(source: str | Path, target: str | Path) -> str:
    """Write a scenario from an OpenMines configuration (.json) or a Li and Lim instance. Says what to know about it."""
    source, target = Path(source), Path(target)
    check_output(target, [".toml"])
    if not source.is_file():
        raise InputError(f"There is no file {source}.")
    reader = "haulage.openmines" if source.suffix.lower() == ".json" else "freight.li_lim"
    return import_module(f"haulwise.{reader}").convert(source, target)
