from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from haulwise.cli import export_options, options, terminal

MOST_ROUTES = 20  # in the terminal


def command(
    scenario: options.Scenario,
    exports: Annotated[list[Path] | None, Argument(metavar="EXPORT...", help="Cycles of a later period.")] = None,
    blind: Annotated[bool, Option("--blind", help="Withhold the downtime too, for a true forecast.")] = False,
    rolling: Annotated[bool, Option("--rolling", help="Refit before each day, to the days before it.")] = False,
    split: Annotated[
        str | None,
        Option(metavar="DATE", help="Fit to the shifts before this and test on the rest; needs no scenario."),
    ] = None,
    policy: Annotated[str | None, Option("--policy", "-p", metavar="NAME", help="Default: as-operated.")] = None,
    runs: options.Runs = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    as_json: options.Json = False,
    out: options.Out = None,
    report: options.Report = None,
    mapping: export_options.Mapping = None,
    dates: export_options.Dates = None,
    decimal: export_options.Decimal = None,
    encoding: export_options.Encoding = None,
    sheet: export_options.Sheet = None,
    time_unit: export_options.TimeUnit = None,
    payload_unit: export_options.PayloadUnit = None,
    distance_unit: export_options.DistanceUnit = None,
    timezone: export_options.Timezone = None,
    shift_start: export_options.ShiftStart = None,
    shift_hours: export_options.ShiftHours = None,
) -> None:
    """Test a scenario against a period that it was not fitted to."""
    options.check_outputs(tables=(out,), pages=(report,))
    from haulwise.api.validate import validate
    from haulwise.fms.validating.page import error_grid, part_grid, route_grid, shift_grid

    with terminal.progress_bar("Predicting") as progress:
        result = validate(
            scenario, exports or (), blind=blind, rolling=rolling, split=split, policy=policy, runs=runs, seed=seed,
            jobs=jobs, progress=progress, mapping=mapping, dates=dates, decimal=decimal, encoding=encoding, sheet=sheet,
            time_unit=time_unit, payload_unit=payload_unit, distance_unit=distance_unit, timezone=timezone,
            shift_start=shift_start, shift_hours=shift_hours,
        )  # fmt: skip
    terminal.write_files((out, result.write), (report, result.report))
    if as_json:
        return terminal.print_json(result.to_dict())
    terminal.print_grid(shift_grid(result.checks))
    terminal.print_grid(part_grid(result.parts))
    terminal.print_grid(route_grid(result.routes, MOST_ROUTES))
    terminal.print_grid(error_grid(result.summary))
    terminal.say("", result.answer, bold=True)
    terminal.say(*result.findings)
