import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from haulwise.cli import options, terminal


def command(
    scenario: options.Scenario,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="FILE", help="Write it as .toml, or as an .xlsx workbook.")
    ] = None,
) -> None:
    """Print a scenario, to start your own from."""
    from haulwise.api.catalogue import show

    text = show(scenario, out)
    if out:
        terminal.wrote(out)
    else:
        sys.stdout.buffer.write(text.encode())  # TOML is UTF-8, whatever the console uses
