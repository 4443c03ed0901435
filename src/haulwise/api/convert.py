"""Converts other tools' files into scenarios."""

from importlib import import_module
from pathlib import Path

from haulwise.scenarios.saving import SUFFIXES
from haulwise.tables.files import check_apart, check_output, keeping_old


def convert(source: str | Path, target: str | Path) -> str:
    """Write a scenario from an OpenMines configuration (.json) or a Li and Lim instance. Says what to know about it."""
    source, target = Path(source), Path(target)
    is_a_mine = source.suffix.lower() == ".json"
    check_output(target, SUFFIXES if is_a_mine else [".toml"])
    check_apart(target, [source])
    reader = "haulage.openmines" if is_a_mine else "freight.li_lim"
    with keeping_old():
        return import_module(f"haulwise.{reader}").convert(source, target)
