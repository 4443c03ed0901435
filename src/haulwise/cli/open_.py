from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    folder: Annotated[Path, Argument(help="The project's folder, which is made if need be.")] = Path(),
    port: Annotated[int | None, Option(metavar="N", help="8100 unless given, or any that is free.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Start the workbench in your browser."""
    from haulwise.workbench import server

    server.open(folder, port=port, browser=not no_browser)
