"""Simulates policies on the same random draws and compares them."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from haulwise.api.result import Result
from haulwise.contract.plan import Progress
from haulwise.errors import InputError
from haulwise.experiment.policies import read_policies
from haulwise.experiment.precision import FIRST_RUNS, sharpen
from haulwise.experiment.reach import read_goal
from haulwise.experiment.runner import Experiment, Trial
from haulwise.experiment.worlds import world_of
from haulwise.scenarios.documents import Document, Source, open_document
from haulwise.scenarios.settings import choices, grid
from haulwise.workers.pool import workers
from haulwise.workers.threads import interruptibly


def run(
    scenario: Source | Document,
    policies: Any = None,
    settings: Mapping[str, Any] | None = None,
    runs: int | None = None,
    seed: int = 0,
    *,
    jobs: int | None = None,
    precision: str | float | None = None,
    reach: str | None = None,
    roster: str | Path | None = None,
    dates: str | None = None,
    start: str | Path | None = None,
    start_minute: float | None = None,
    cluster: str | None = None,
    checkpoint: str | Path | None = None,
    destination: str | Path | None = None,
    progress: Progress | None = None,
) -> Result:
    """Compare `policies` under every combination of `settings`.

    scenario: a built-in name, a TOML file, or its contents as a dictionary.
    policies: names, files and functions, in a list or in a dictionary by label.
    settings: scenario keys to override, such as {"telemetry.lag": [0, 15]}. A list is a sweep.
    precision: add runs until every paired difference has this half-width, such as "0.1%".
    reach: find the least setting that gives this much, such as "30000 t/h", "330000 t" or "material.waste=110000".
    roster: a table of who works when, to forecast from.
    dates: "day-first" or "month-first", where the roster's dates do not show it.
    start: a live service's journal, or a table of how the shift stands, from which to run to the end of that shift.
    start_minute: the minute of the run that the table is of; for a journal, its last unless given.
    cluster: the address of a Dask scheduler to use instead of `jobs` threads.
    checkpoint: a folder to write runs to as they finish. The same call then resumes from it.
    destination: the file that the rows are meant for, so that more than it can hold are refused before they are run.
    """
    document = open_document(scenario)
    world = world_of(document.kind)
    if roster is not None:
        document = _with_roster(document, Path(roster), dates)
    if start is not None:
        from haulwise.api.start import mid_shift_world

        world = mid_shift_world(document, Path(start), start_minute)
    elif start_minute is not None:
        raise InputError("--start-minute needs --start, a journal or a table of how the shift stands.")
    scenarios = [(combination, document.read(world.SCENARIO, combination)) for combination in grid(settings)]
    first = scenarios[0][1]
    chosen = read_policies(world.default_policies(first) if policies is None else policies, document.kind)
    trials = [Trial(combination, each, chosen) for combination, each in scenarios]
    if precision is None and runs is None:
        runs = world.default_runs(first, chosen)
    if destination is not None:
        _check_sheet_size(Path(destination), (runs or FIRST_RUNS) * len(trials) * len(chosen))
    goal = None if reach is None else read_goal(reach, world.kpis(first), choices(settings))
    folder = Path(checkpoint) if checkpoint else None
    experiment = interruptibly(lambda: Experiment(world, trials, seed, folder, goal, jobs))
    with workers(jobs, cluster) as pool:
        if precision is not None:
            sharpen(experiment, precision, runs or FIRST_RUNS, pool, progress)
        else:
            experiment.extend(runs or 0, pool, progress)
    return Result(document, experiment)


def _check_sheet_size(file: Path, rows: int) -> None:
    from haulwise.tables.write import SHEET_ROWS

    if file.suffix.lower() == ".xlsx" and rows > SHEET_ROWS:
        raise InputError(f"{file}: a sheet holds {SHEET_ROWS:,} rows, not {rows:,}. Write .csv or .parquet instead.")


def _with_roster(document: Document, roster: Path, dates: str | None) -> Document:
    from haulwise.haulage.roster.reading import apply_roster

    document.require("haulage", "A roster")
    return replace(document, contents=apply_roster(document, roster, dates), cells=None)
