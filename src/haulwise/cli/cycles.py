from pathlib import Path
from typing import Annotated

from typer import Option

from haulwise.cli import options, terminal


def command(
    scenario: options.Scenario,
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="A .csv, .parquet or .xlsx file.")],
    policy: Annotated[str | None, Option("--policy", "-p", metavar="NAME", help="Default: static.")] = None,
    runs: Annotated[int, Option(metavar="N", help="How many runs, back to back.")] = 14,
    seed: options.Seed = 0,
    start: Annotated[str, Option(metavar="TIME", help="When the first run begins.")] = "2025-01-06 06:00",
) -> None:
    """Export a simulated mine's haul cycles, as a fleet-management system would."""
    options.check_outputs(tables=(out,))
    from haulwise.api.cycles import cycles
    from haulwise.tables.files import keeping_old
    from haulwise.tables.write import write_table

    with keeping_old():  # the name may be that of a real export
        write_table(cycles(scenario, policy, runs, seed, start), out, sheet="Cycles")
    terminal.wrote(out)
