from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from haulwise.cli import export_options, options, terminal


def command(
    export: Annotated[Path, Argument(metavar="EXPORT", help="Event and received times, or the service's journal.")],
    priced_in: Annotated[str | None, Argument(metavar="[SCENARIO]", help="The same as --scenario.")] = None,
    scenario: Annotated[
        str | None, Option("--scenario", metavar="NAME", help="Say what the delay costs there.")
    ] = None,
    policy: options.Policies = None,
    runs: options.Runs = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
    out: Annotated[Path | None, Option("--out", "-o", metavar="FILE.toml", help="Write the [telemetry] table.")] = None,
    report: options.Report = None,
    clock_offset: Annotated[
        float | None, Option(metavar="MINUTES", help="By which the received times' clock is ahead; found otherwise.")
    ] = None,
    mapping: export_options.Mapping = None,
    dates: export_options.Dates = None,
    decimal: export_options.Decimal = None,
    encoding: export_options.Encoding = None,
    sheet: export_options.Sheet = None,
    timezone: export_options.Timezone = None,
) -> None:
    """Measure telemetry delay and, given a scenario, what it costs."""
    scenario = scenario or priced_in
    options.check_outputs(pages=(report,), scenarios=(out,))
    from haulwise.api.latency import latency
    from haulwise.fms.latency.page import delay_grids

    with terminal.progress_bar("Simulating") as progress:
        result = latency(
            export, scenario, policy, runs=runs, seed=seed, jobs=jobs, clock_offset=clock_offset, progress=progress,
            mapping=mapping, dates=dates, decimal=decimal, encoding=encoding, sheet=sheet, timezone=timezone,
        )  # fmt: skip
    terminal.write_files((out, result.write), (report, result.report))
    if as_json:
        return terminal.print_json(result.to_dict())
    for grid in delay_grids(result.found):
        terminal.print_grid(grid)
    if result.costs:
        terminal.print_grid(result.cost_grid)
    terminal.say("", result.answer, bold=True)
    terminal.say(*result.findings)
    if out is None:
        terminal.say("Add -o telemetry.toml for the matching [telemetry] table.")
