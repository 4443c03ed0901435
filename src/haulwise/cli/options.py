"""Options that mean the same in every command that has them."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from haulwise.tables.files import check_output, reserve

Scenario = Annotated[
    str, Argument(metavar="SCENARIO", help="A workbook, a TOML file, or a built-in name such as mine-a.")
]
Policies = Annotated[
    list[str] | None,
    Option("--policy", "-p", metavar="NAME", help="Repeatable. NAME, NAME:key=value, a trained file, or file.py:name."),
]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="PATH=VALUE", help="Override a scenario key. a,b,c or 20..30 or 0..30:5 sweeps it."),
]
Lag = Annotated[str | None, Option(metavar="MINUTES", help="Short for --set telemetry.lag=..., such as 0,5,15.")]
Runs = Annotated[int | None, Option(metavar="N", help="Replications per cell.")]
Seed = Annotated[int, Option(metavar="S", help="The same seed gives the same results.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Threads; default all cores. Results never depend on it.")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler instead of threads.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON, and nothing else.")]
Out = Annotated[Path | None, Option("--out", "-o", metavar="FILE", help="Write the table as .csv, .parquet or .xlsx.")]
Report = Annotated[Path | None, Option(metavar="FILE.html", help="Write one page that opens with no network.")]
Outputs = tuple[Path | None, ...]


def read_settings(assignments: list[str] | None, lag: str | None = None) -> dict[str, list[Any]]:
    from haulwise.scenarios.settings import parse_settings

    assignments = assignments or []
    if lag is not None:
        assignments = [f"telemetry.lag={lag}", *assignments]
    return parse_settings(assignments)


def check_outputs(tables: Outputs = (), pages: Outputs = (), scenarios: Outputs = (), others: Outputs = ()) -> None:
    """Refuse a bad name now rather than after the work, and keep the command from reading any of these."""
    for paths, suffixes in (
        (tables, (".csv", ".parquet", ".xlsx")),
        (pages, (".html", ".htm")),
        (scenarios, (".toml", ".xlsx")),
        (others, ()),
    ):
        for path in filter(None, paths):
            check_output(path, suffixes)
            reserve(path)
