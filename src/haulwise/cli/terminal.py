"""Text, tables and progress on the terminal. Nothing printed here is read as markup."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from haulwise.errors import InputError

if TYPE_CHECKING:
    import polars as pl
    from rich.console import Console

    from haulwise.contract.figures import Grid

MOST_ROWS = 60
FAILURES: ContextVar[tuple[str, ...]] = ContextVar("failures", default=())


def _console() -> "Console":
    from rich.console import Console

    # A pipe or file has no width to fit.
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 10_000)


def say(*sentences: str, bold: bool = False) -> None:
    for sentence in sentences:
        _console().print(sentence, style="bold" if bold else None)


def print_json(result: Any) -> None:
    print(json.dumps(result, indent=1))


def print_grid(grid: "Grid", titled: bool = True) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for k, title in enumerate(grid.header):
        table.add_column(title, justify="left" if k < grid.labels else "right", overflow="fold")
    for row in grid.rows:
        table.add_row(*row)
    say("", bold=True)
    if titled:
        say(grid.title, bold=True)
    _console().print(table)


def print_frame(title: str, frame: "pl.DataFrame") -> None:
    """Without the columns that are empty."""
    from haulwise.charts import frame_grid

    shown = frame.select(column for column in frame if any(value not in (None, "") for value in column))
    print_rows(frame_grid(title, shown.head(MOST_ROWS), _figure), frame.height)


def print_rows(grid: "Grid", count: int) -> None:
    """The first few of a table that has `count` rows."""
    print_grid(replace(grid, rows=grid.rows[:MOST_ROWS]))
    if count > MOST_ROWS:
        say(f"... and {count - MOST_ROWS:,} more rows, which --out writes.")


def _figure(value: float) -> str:
    return f"{value:z,.0f}" if abs(value) >= 1000 else f"{value:z,.2f}"


def wrote(path: Path) -> None:
    print(f"Wrote {path}", file=sys.stderr)


def write_files(*outputs: tuple[Path | None, Callable[[Path], None]]) -> bool:
    """Write those that the user gave a name for, and say whether all were written.

    A failure costs neither the other files nor the printed results: `main` reports it once the command has ended.
    """
    failures = []
    for path, write in outputs:
        if path:
            try:
                with redirect_stdout(sys.stderr):  # writing events runs the policy again, and it may print
                    write(path)
                wrote(path)
            except InputError as error:
                failures.append(str(error))
            except Exception as error:  # for a full disk, each writing library raises a type of its own
                failures.append(f"{path} cannot be written: {error}")
    FAILURES.set((*FAILURES.get(), *failures))
    return not failures


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None] | None]:
    """Gives a function to tell the share that is done, or None when nobody is watching.

    Whatever a user's own policy prints meanwhile goes beside the bar, so that it does not spoil the JSON.
    """
    with redirect_stdout(sys.stderr):
        if not sys.stderr.isatty():
            yield None
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=1)
            yield lambda share: bar.update(task, completed=share)
