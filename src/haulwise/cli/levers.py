from typing import Annotated

from typer import Option

from haulwise.cli import options, terminal


def command(
    scenario: options.Scenario,
    lever: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help='Repeatable. A lever of your own: "NAME: path=value, path=value, price=N".'),
    ] = None,
    value: Annotated[
        float | None, Option(metavar="MONEY", help="What one more tonne is worth before haulage, for payback.")
    ] = None,
    policy: Annotated[
        str | None,
        Option("--policy", "-p", metavar="NAME", help="The mine's dispatcher; as-operated, or else predictive."),
    ] = None,
    settings: options.Settings = None,
    runs: options.Runs = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
    out: options.Out = None,
    report: options.Report = None,
) -> None:
    """Name a mine's bottleneck, and rank what each lever is worth."""
    options.check_outputs(tables=(out,), pages=(report,))
    from haulwise.lever_study.own import parse_levers
    from haulwise.lever_study.run import levers
    from haulwise.lever_study.tables import lever_grid, lever_notes

    own, given = parse_levers(lever or []), options.read_settings(settings)
    with terminal.progress_bar("Simulating") as progress:
        result = levers(
            scenario, own, given, runs, seed, policy=policy, value=value, jobs=jobs, cluster=cluster, progress=progress
        )
    terminal.write_files((out, result.write), (report, result.report))
    if as_json:
        return terminal.print_json(result.to_dict())
    played = f"{result.request.runs:,} {result.today.scenario.shift.noun}s"
    terminal.say(f"{result.name}: paired differences over {played} with 95 % intervals, seed {seed}")
    terminal.print_grid(lever_grid(result.worths), titled=False)
    terminal.say("", result.answer, bold=True)
    terminal.say(*result.findings, "", *(f"{name}: {note}" for name, note in lever_notes(result.worths)))
