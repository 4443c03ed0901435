"""The `haulwise` command. Each file here that defines `command` is a subcommand, and imports its work only when run."""

import gc
import io
import sys
from contextvars import copy_context
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from haulwise import __version__
from haulwise.cli.interruption import obeying_ctrl_c
from haulwise.cli.terminal import FAILURES
from haulwise.errors import InputError

BAD_INPUT = 2
LISTED_FIRST = ("open", "run", "list", "show")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"haulwise {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Decide what moves where next under uncertainty: mine haulage, ore supply chains and air freight."""


def application() -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    modules = {found.name.rstrip("_"): import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__)}
    for name in dict.fromkeys([*LISTED_FIRST, *modules]):
        if hasattr(modules[name], "command"):
            app.command(name)(modules[name].command)
    return app


def _run_command() -> None:
    try:
        application()(prog_name="haulwise")
    except SystemExit:
        if failures := FAILURES.get():
            raise InputError("\n".join(failures)) from None
        raise


def main() -> None:
    # Importing numba and Polars makes a great many objects that are never garbage.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks a letter is no reason to fail
    try:
        with obeying_ctrl_c():
            copy_context().run(_run_command)  # so that its output names and failures do not outlive it
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(BAD_INPUT)
    except OSError as error:
        print(f"{error.filename}: {error.strerror}." if error.filename else error, file=sys.stderr)
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()  # otherwise Python would walk through all those objects once more as it exits
