from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from haulwise.cli import terminal


def command(
    file: Annotated[Path, Argument(help="An OpenMines configuration (.json), or a Li and Lim instance.")],
    out: Annotated[
        Path, Option("--out", "-o", metavar="SCENARIO", help="The file to write: .toml, or .xlsx for a mine.")
    ],
) -> None:
    """Convert another tool's file into a scenario."""
    from haulwise.api.convert import convert

    terminal.say(convert(file, out))
    terminal.wrote(out)
