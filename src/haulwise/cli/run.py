import hashlib
import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from haulwise.cli import export_options, options, terminal
from haulwise.errors import InputError
from haulwise.tables.checkpoint_files import checkpoint_parts, clear_checkpoint

if TYPE_CHECKING:
    from haulwise.api.result import Result

SUMMARY_WIDTH = 70  # characters, before any further KPI
KPI_WIDTH = 14


def command(
    scenario: options.Scenario,
    policy: options.Policies = None,
    settings: options.Settings = None,
    lag: options.Lag = None,
    runs: options.Runs = None,
    precision: Annotated[
        str | None, Option(metavar="WIDTH", help="Add runs until the paired differences are this sharp: 0.1% or 5.")
    ] = None,
    reach: Annotated[
        str | None,
        Option(metavar="AMOUNT", help="Find the least swept setting that gives this: 30000t/h, 330000t or KPI=VALUE."),
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    roster: Annotated[Path | None, Option(metavar="FILE", help="Forecast from this table of who works when.")] = None,
    dates: export_options.Dates = None,
    start: Annotated[
        Path | None, Option(metavar="FILE", help="Start in mid-shift, from a journal or a table of how it stands.")
    ] = None,
    start_minute: Annotated[
        float | None, Option(metavar="MINUTE", help="The minute of the run to start at. A journal's last by default.")
    ] = None,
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
    from haulwise.scenarios.documents import open_document

    document = open_document(scenario)
    if replay:
        check_animated(document, from_mid_shift=start is not None)
    given = options.read_settings(settings, lag)
    checkpoint = _checkpoint(out, cluster, (document.contents, policy, given, runs, precision, seed, roster, dates))
    try:
        with terminal.progress_bar("Simulating") as progress:
            result = run(
                document, policy or None, given, runs, seed, precision=precision, reach=reach, roster=roster,
                dates=dates, start=start, start_minute=start_minute, jobs=jobs, cluster=cluster, checkpoint=checkpoint,
                destination=out, progress=progress,
            )  # fmt: skip
    except (KeyboardInterrupt, InputError):
        _say_what_is_kept(checkpoint)
        raise
    written = terminal.write_files(
        (out, result.write), (report, result.report), (events, result.write_events), (replay, result.replay)
    )
    if not written:
        _say_what_is_kept(checkpoint)
    elif checkpoint:
        clear_checkpoint(checkpoint)
    if as_json:
        terminal.print_json(result.to_dict())
    else:
        print_result(result, all_kpis)


def _checkpoint(out: Path | None, cluster: str | None, sweep: Any) -> Path | None:
    """Where finished runs are kept: beside the output or, for a cluster's sweep that has none, in the cache."""
    from haulwise.kernel.cache import cache_folder

    if out:
        return out.with_name(f"{out.name}.partial")
    folder = cache_folder() / "sweeps" / hashlib.sha256(repr(sweep).encode()).hexdigest()[:16]
    return folder if cluster or os.path.isdir(folder) else None  # noqa: PTH112 (Path's raises if it may not look)


def _say_what_is_kept(checkpoint: Path | None) -> None:
    if checkpoint and checkpoint_parts(checkpoint):
        print(f"The finished runs are kept in {checkpoint}. The same command carries on from them.", file=sys.stderr)


def print_result(result: "Result", all_kpis: bool = False) -> None:
    from haulwise.report.comparison import kpi_grids, summary_grid

    comparison = result.comparison
    main = [kpi for kpi in comparison.kpis[1:] if kpi.main and kpi.name != "off_plan"]
    if sys.stdout.isatty():
        spare_width = max(shutil.get_terminal_size().columns - SUMMARY_WIDTH - KPI_WIDTH * len(comparison.swept), 0)
        main = main[: spare_width // KPI_WIDTH]
    noun = comparison.noun
    basis = f"means of {comparison.runs:,} {noun}s with 95 % intervals" if comparison.runs > 1 else f"one {noun}"
    terminal.say(f"{result.name}: {basis}, seed {comparison.seed}")
    terminal.print_grid(summary_grid(comparison, main), titled=False)
    if all_kpis:
        for grid in kpi_grids(comparison):
            terminal.print_grid(grid)
    terminal.say("", result.answer, bold=True)
    terminal.say(*result.findings)
