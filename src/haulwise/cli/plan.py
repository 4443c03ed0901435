from pathlib import Path
from typing import Annotated

from typer import Option

from haulwise.cli import export_options, options, terminal


def command(
    scenario: options.Scenario,
    schedule: Annotated[
        Path | None, Option(metavar="FILE", help="Mine: tonnes by period, source and destination.")
    ] = None,
    chance: Annotated[
        float | None, Option(metavar="PERCENT", help="Mine: the chance of meeting each period; 50 unless given.")
    ] = None,
    state: Annotated[
        Path | None, Option(metavar="FILE", help="Chain: today's stocks, layers, assays and deliveries so far.")
    ] = None,
    policy: Annotated[
        str | None, Option("--policy", "-p", metavar="NAME", help="Mine: the dispatcher. Chain: the planner.")
    ] = None,
    runs: options.Runs = None,
    orders: Annotated[Path | None, Option(metavar="FILE", help="Freight: the orders to schedule.")] = None,
    posted: Annotated[Path | None, Option(metavar="FILE", help="Freight: the posted schedule to replan.")] = None,
    now: Annotated[str | None, Option(metavar="TIME", help="Freight: the time now, when replanning.")] = None,
    changes: Annotated[Path | None, Option(metavar="FILE", help="Freight: what has changed since posting.")] = None,
    displace: Annotated[
        bool, Option("--displace", help="Freight: let any new order take the place of an accepted one.")
    ] = False,
    seconds: Annotated[float | None, Option(help="How long the solver may take.")] = None,
    settings: options.Settings = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    dates: export_options.Dates = None,
    decimal: export_options.Decimal = None,
    encoding: export_options.Encoding = None,
    sheet: export_options.Sheet = None,
    as_json: options.Json = False,
    out: options.Out = None,
    report: options.Report = None,
) -> None:
    """Plan the fleet for a mine schedule, a chain's flows, or a freight schedule."""
    options.check_outputs(tables=(out,), pages=(report,))
    from haulwise.api.plan import plan

    with terminal.progress_bar("Planning") as progress:
        result = plan(
            scenario,
            options.read_settings(settings),
            schedule=schedule,
            chance=chance,
            state=state,
            policy=policy,
            runs=runs,
            orders=orders,
            posted=posted,
            now=now,
            changes=changes,
            displace=displace or None,
            seconds=seconds,
            seed=seed,
            jobs=jobs,
            cluster=cluster,
            dates=dates,
            decimal=decimal,
            encoding=encoding,
            sheet=sheet,
            progress=progress,
        )
    terminal.write_files((out, result.write), (report, result.report))
    if as_json:
        return terminal.print_json(result.to_dict())
    for grid in result.printed:
        terminal.print_rows(grid, len(grid.rows))
    for title, table in result.tables.items():
        if table.height and not result.printed:
            terminal.print_frame(title, table)
    terminal.say("", result.answer, bold=True)
    terminal.say(*result.notes)
