from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from haulwise.cli import export_options, options, terminal

Exports = Annotated[
    list[Path],
    Argument(metavar="EXPORT...", help="Cycles, with any delay, fuel, road and location files; or TOML averages."),
]
CompanionFiles = Annotated[list[Path] | None, Option(metavar="FILE", help="Read it as this, whatever its headings.")]


def command(
    exports: Exports,
    out: Annotated[Path | None, Option("--out", "-o", metavar="FILE", help="The scenario, as .xlsx or .toml.")] = None,
    name: Annotated[str | None, Option("--name", metavar="TEXT", help="The mine's name in reports.")] = None,
    set_aside: Annotated[Path | None, Option(metavar="FILE", help="Save the rows that were set aside.")] = None,
    add_lost_loads: Annotated[
        bool, Option("--add-lost-loads", help="Make the loads that the export lost at shift changes too.")
    ] = False,
    report: options.Report = None,
    as_json: options.Json = False,
    delays: CompanionFiles = None,
    refuellings: CompanionFiles = None,
    roads: CompanionFiles = None,
    locations: CompanionFiles = None,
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
    """Fit a haulage scenario to fleet-management exports."""
    options.check_outputs(tables=(set_aside,), pages=(report,), scenarios=(out,))
    from haulwise.api.calibrate import calibrate

    result = calibrate(
        exports, out, name=name, delays=delays or (), refuellings=refuellings or (), roads=roads or (),
        locations=locations or (), mapping=mapping, dates=dates, decimal=decimal, encoding=encoding, sheet=sheet,
        time_unit=time_unit, payload_unit=payload_unit, distance_unit=distance_unit, timezone=timezone,
        shift_start=shift_start, shift_hours=shift_hours, add_lost_loads=add_lost_loads or None,
    )  # fmt: skip
    if set_aside:
        result.write_set_aside(set_aside)
    if report:
        result.report(report)
    if as_json:
        terminal.print_json(result.to_dict())
    else:
        terminal.say(*result.figures.get("warnings", ()), bold=True)
        for grid in result.grids:
            terminal.print_grid(grid)
        terminal.say("", result.answer, bold=True)
        terminal.say(*result.notes)
        if out is None:
            terminal.say("Nothing was saved. Add -o my-mine.toml to keep the scenario.")
    for path in filter(None, (out, set_aside, report)):
        terminal.wrote(path)
