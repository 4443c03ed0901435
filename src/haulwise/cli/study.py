from typing import TYPE_CHECKING, Annotated

from typer import Option

from haulwise.cli import options, terminal

if TYPE_CHECKING:
    from haulwise.latency_study.result import Study


def command(
    scenario: options.Scenario,
    policy: options.Policies = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="PATH=VALUE", help="Override a scenario key.")
    ] = None,
    lag: Annotated[str | None, Option(metavar="MINUTES", help="The lags to compare; default 0,5,15.")] = None,
    runs: options.Runs = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
    out: options.Out = None,
    report: options.Report = None,
) -> None:
    """Find what late telemetry costs a mine, and what rules and learning win back."""
    options.check_outputs(tables=(out,), pages=(report,))
    from haulwise.latency_study.run import study

    with terminal.progress_bar("Studying") as progress:
        given = options.read_settings(settings, lag)
        result = study(scenario, given, runs, seed, policies=policy, jobs=jobs, cluster=cluster, progress=progress)
    terminal.write_files((out, result.write), (report, result.report))
    if as_json:
        terminal.print_json(result.to_dict())
        return
    _print_study(result)
    if not report:
        terminal.say("", "Add --report study.html for the charts, the learning check and the weights.")


def _print_study(result: "Study") -> None:
    from haulwise.latency_study import grids

    found = result.measurements
    terminal.say(f"{result.name}: means of {found.runs:,} {found.shift.noun}s with 95 % intervals, seed {found.seed}")
    for grid in (
        grids.results_grid(found),
        grids.differences_grid(found),
        grids.information_grid(found),
        *(grids.mismatch_grid(found, policy) for policy in found.cross),
        grids.irregular_grid(found),
        grids.seeds_grid(found),
    ):
        terminal.print_grid(grid)
    for name, verdict in result.hypotheses.items():
        terminal.say("", f"{name} is {'' if verdict.supported else 'not '}supported: {verdict.claim}.", bold=True)
        terminal.say(verdict.evidence)
    terminal.say("", result.answer, bold=True)
    terminal.say(*result.findings)
