from typing import Annotated

from typer import Argument, Option

from haulwise.cli import options, terminal


def command(
    source: Annotated[
        str | None, Argument(metavar="[PROFILE or SCENARIO]", help="A haul profile as a table, or a haulage scenario.")
    ] = None,
    models: Annotated[
        list[str] | None,
        Option("--model", "-m", metavar="NAME", help="Repeatable. A truck of the library, such as 290t."),
    ] = None,
    payload: Annotated[float | None, Option(metavar="TONNES", help="Default: the model's own.")] = None,
    km: Annotated[float | None, Option("--km", metavar="N", help="With no profile: the length of the haul.")] = None,
    lift: Annotated[float | None, Option(metavar="METRES", help="With --km: from the shovel up to the dump.")] = None,
    start: Annotated[str | None, Option("--from", metavar="NAME", help="In a scenario: the shovel or face.")] = None,
    end: Annotated[str | None, Option("--to", metavar="NAME", help="In a scenario: the dump.")] = None,
    rolling_resistance: Annotated[
        float | None, Option(metavar="PERCENT", help="Where the road states none. Default: 2.")
    ] = None,
    speed_limit: Annotated[float | None, Option(metavar="KM/H", help="Where the road states none.")] = None,
    settings: options.Settings = None,
    as_json: options.Json = False,
    out: options.Out = None,
    report: options.Report = None,
) -> None:
    """Work out one haul on its own: a truck's speed, time and fuel along the road, loaded and back."""
    options.check_outputs(tables=(out,), pages=(report,))
    from haulwise.api.haul import haul
    from haulwise.contract.figures import Grid

    result = haul(
        source,
        models or (),
        options.read_settings(settings),
        payload=payload,
        km=km,
        lift=lift,
        start=start,
        end=end,
        rolling_resistance=rolling_resistance,
        speed_limit=speed_limit,
    )
    terminal.write_files((out, result.write), (report, result.report))
    if as_json:
        return terminal.print_json(result.to_dict())
    terminal.say(result.answer, bold=True)
    for grid in (item for section in result.sections for item in section.items if isinstance(item, Grid)):
        terminal.print_rows(grid, len(grid.rows))
    terminal.say("", *result.notes)
