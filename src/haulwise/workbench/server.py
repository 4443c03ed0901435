"""Starts the workbench."""

import socket
import sys
import threading
import webbrowser
from contextlib import closing, suppress
from importlib import import_module
from pathlib import Path

from haulwise.errors import InputError
from haulwise.web.listening import listen

HOST = "127.0.0.1"
USUAL_PORT = 8100


def open(folder: str | Path = ".", *, port: int | None = None, browser: bool = True) -> None:
    """Serve the workbench to this computer alone, until interrupted.

    folder: the project. Its scenarios, tables and answers are ordinary files, which every command can use too.
    port: 8100 unless given, or any that is free if that is taken.
    """
    import uvicorn

    from haulwise.workbench.app import application
    from haulwise.workbench.asking.jobs import Jobs
    from haulwise.workbench.project import Project

    if Path(folder).is_file():
        raise InputError(f"{folder} is a file. Give the folder that holds it.")
    with _listen(port) as listener:
        Path(folder).mkdir(parents=True, exist_ok=True)
        project = Project(Path(folder))
        with closing(Jobs(project)) as jobs:
            config = uvicorn.Config(
                application(project, jobs), log_level="warning", ws="none", timeout_graceful_shutdown=1
            )
            config.load()
            address = f"http://{HOST}:{listener.getsockname()[1]}"
            print(f"The workbench is at {address}", f"Its files are in {project.folder}", sep="\n", file=sys.stderr)
            print("Leave this window open. Press Ctrl+C to stop.", file=sys.stderr, flush=True)
            threading.Thread(target=_get_ready, args=(address if browser else None,), daemon=True).start()
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(InputError):
            return listen(HOST, USUAL_PORT)
    return listen(HOST, port or 0)


def _get_ready(address: str | None) -> None:
    """The engine takes seconds to import, which it does while the user reads the first page."""
    if address:
        webbrowser.open(address)
    import_module("haulwise.haulage.world")
    import_module("haulwise.fms.reading.preview")
