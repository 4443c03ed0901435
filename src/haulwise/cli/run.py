import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from haulwise.cli import options, terminal

if TYPE_CHECKING:
    from haulwise.api.result import Result


def command(
    scenario: options.Scenario,
    policy: options.Policies = None,
    settings: options.Settings = None,
    lag: options.Lag = None,
    runs: options.Runs = None,
    precision: Annotated[
        str | None, Option(metavar="WIDTH", help="Add runs until the paired differences are this sharp: 0.1% or 5.")
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    roster: Annotated[Path | None, Option(metavar="FILE", help="Forecast from this table of who works when.")] = None,
    as_json: options.Json = False,
    all_kpis: Annotated[bool, Option("--all-kpis", help="Print every KPI beside its target.")] = False,
    out: options.Out = None,
    report: options.Report = None,
    events: Annotated[Path | None, Option(metavar="FILE", help="Write the log of the last cell's first run.")] = None,
    replay: Annotated[Path | None, Option(metavar="FILE.html", help="Animate the last cell's first run.")] = None,
) -> None:
    """Simulate policies on the same random draws and compare them."""
    options.check_outputs(tables=(out, events), pages=(report, replay))
    from haulwise.api.result import check_animated
    from haulwise.api.run import run
    from haulwise.contract.documents import open_document
    from haulwise.tables.files import clear_checkpoint

    document = open_document(scenario)
    if replay:
        check_animated(document)
    checkpoint = out and out.with_name(f"{out.name}.partial")
    with terminal.progress_bar("Simulating") as progress:
        result = run(
            document, policy or None, options.read_settings(settings, lag), runs, seed, precision=precision,
            roster=roster, jobs=jobs, cluster=cluster, checkpoint=checkpoint, progress=progress,
        )  # fmt: skip
    terminal.write_files(
        (replay, result.replay), (events, result.write_events), (report, result.report), (out, result.write)
    )
    if checkpoint:
        clear_checkpoint(checkpoint)
    if as_json:
        terminal.print_json(result.to_dict())
    else:
        print_result(result, all_kpis)


def print_result(result: "Result", all_kpis: bool = False) -> None:
    from haulwise.report.comparison import kpi_grids, summary_grid

    comparison = result.comparison
    spare = (shutil.get_terminal_size().columns - 70) // 14 if sys.stdout.isatty() else None
    main = [kpi for kpi in comparison.kpis[1:] if kpi.main and kpi.name != "off_plan"][: spare and max(spare, 0)]
    noun = result.experiment.world.RUN_NOUN
    terminal.say(f"{result.name}: means of {comparison.runs:,} {noun}s with 95 % intervals, seed {comparison.seed}")
    terminal.print_grid(summary_grid(comparison, main), titled=False)
    for grid in kpi_grids(comparison) if all_kpis else ():
        terminal.print_grid(grid)
    terminal.say("", result.answer, bold=True)
    terminal.say(*result.findings)
