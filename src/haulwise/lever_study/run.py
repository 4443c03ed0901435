"""Tries each lever on the same random draws as the mine as it is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from haulwise.contract.plan import Progress
from haulwise.contract.results import Cell
from haulwise.errors import InputError, check_whole
from haulwise.experiment.policies import read_policy
from haulwise.experiment.runner import MAX_RUNS, Experiment, Trial
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.results.delay_cost import NO_DELAY
from haulwise.haulage.scenario.operations import Telemetry
from haulwise.haulage.world import WORLD
from haulwise.lever_study import dispatching, equipment, operating
from haulwise.lever_study.bottleneck import find_bottlenecks
from haulwise.lever_study.lever import PLAN_KEEPERS, LeftOut, Lever, Mine
from haulwise.lever_study.own import own_levers
from haulwise.lever_study.probe import Probe, probe
from haulwise.lever_study.result import LeversResult, Request
from haulwise.lever_study.worth import Worth
from haulwise.scenarios.documents import Document, Source, open_document
from haulwise.scenarios.settings import grid
from haulwise.seeds import check_seed
from haulwise.workers.pool import workers
from haulwise.workers.threads import interruptibly

USUAL_RUNS = 500
# A new lever is a function of today's mine that yields it, or the reason why it does not apply, and a name here.
STANDARD = (
    *(equipment.trucks, equipment.shovel, equipment.dump, equipment.charger, equipment.wider_roads),
    *(operating.payload, operating.roads, operating.availability, operating.shift_change),
    *(dispatching.dispatcher, dispatching.telemetry),
)


def levers(
    scenario: Source | Document,
    add: Mapping[str, Mapping[str, Any]] | None = None,
    settings: Mapping[str, Any] | None = None,
    runs: int | None = None,
    seed: int = 0,
    *,
    policy: Any = None,
    value: float | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> LeversResult:
    """Name a mine's bottleneck, and rank what each lever is worth.

    add: your own levers by name. Each has settings, and may have a `price` and a `policy`.
    settings: scenario keys to override for the whole study, with one value each.
    policy: the mine's dispatcher. It is as-operated in a calibrated twin, and otherwise predictive.
    value: what one more tonne is worth before the cost of hauling it, for payback.
    """
    _check(runs, seed, value)
    document = open_document(scenario).require("haulage", "levers")
    combination, *others = grid(settings)
    if others:
        raise InputError("Levers are for one mine. Give each setting one value, or sweep it with haulwise run.")
    own = own_levers(add or {})
    mine = _as_it_runs_today(document, combination, policy)
    own_trials = [(lever, _own_trial(mine, lever)) for lever in own]
    if runs is None:
        policies = [mine.policy, *(lever.policy for lever in own if lever.policy)]
        runs = min(USUAL_RUNS, WORLD.default_runs(mine.scenario, policies))

    with workers(jobs, cluster) as pool:
        today = interruptibly(partial(probe, mine))
        if not today.mean("tph"):
            raise InputError(f"{document.origin}: no load is dumped in a run, so no lever can be judged. Lengthen it.")
        bottlenecks = pool.submit(partial(find_bottlenecks, today))
        standard, left_out = interruptibly(partial(_standard_trials, today))
        tried = [*standard, *own_trials]
        trials = _with_baselines(mine, tried)
        experiment = interruptibly(lambda: Experiment(WORLD, list(trials.values()), seed, jobs=jobs))
        experiment.extend(runs, pool, progress, with_ceilings=False)
        limits = pool.outcome(bottlenecks)

    cells = dict(zip(trials, experiment.comparison().cells, strict=True))
    worths = [_worth(lever, trial, cells, value) for lever, trial in tried]
    worths.sort(key=lambda worth: -worth.gain.mean)
    notes = [note for name in (None, *(lever.name for lever in own)) for note in cells[name].scenario.remarks]
    request = Request(document, combination, add or {}, value, runs, seed)
    return LeversResult(request, cells[None], limits, worths, left_out, list(dict.fromkeys(notes)))


def _check(runs: int | None, seed: int, value: float | None) -> None:
    check_seed(seed)
    if runs is not None:
        check_whole("runs", runs, 2, MAX_RUNS)
    if value is not None and not (isinstance(value, int | float) and 0 < value < math.inf):
        raise InputError(f"The value of a tonne should be a number above zero, not {value}.")


def _as_it_runs_today(document: Document, settings: Mapping[str, Any], policy: Any) -> Mine:
    scenario = document.read(PlannedScenario, settings)
    chosen = read_policy(policy or ("as-operated" if scenario.as_operated else dispatching.BEST), "haulage")
    mine = Mine(document.with_settings(PlannedScenario, settings), scenario, chosen)
    if mine.as_operated and scenario.telemetry != Telemetry():
        return replace(mine.changed({"telemetry": NO_DELAY}), delay_in_habits=mine.document.contents["telemetry"])
    return mine


def _standard_trials(today: Probe) -> tuple[list[tuple[Lever, Trial]], list[LeftOut]]:
    tried, left_out = [], []
    for found in (each for make in STANDARD for each in make(today)):
        if isinstance(found, LeftOut):
            left_out.append(found)
            continue
        try:
            tried.append((found, _trial(today.mine, found)))
        except InputError as error:
            problem = str(error).splitlines()[0].rpartition(": ")[2].removesuffix(".")
            left_out.append(LeftOut(found.name, f"the scenario cannot take it ({problem})"))
    return tried, left_out


def _trial(mine: Mine, lever: Lever) -> Trial:
    scenario = mine.document.read(PlannedScenario, lever.settings) if lever.settings else mine.scenario
    return Trial({}, scenario, [lever.policy or mine.policy])


def _own_trial(mine: Mine, lever: Lever) -> Trial:
    try:
        return _trial(mine, lever)
    except InputError as error:
        raise InputError(f"The lever {lever.name}: {error}") from None


def _with_baselines(mine: Mine, tried: Sequence[tuple[Lever, Trial]]) -> dict[str | None, Trial]:
    """By the lever's name. None is the mine as it is."""
    trials: dict[str | None, Trial] = {None: Trial({}, mine.scenario, [mine.policy])}
    for lever, trial in tried:
        if lever.against and lever.against.name not in trials:
            trials[lever.against.name] = _trial(mine, lever.against)
        if lever.name in trials:
            raise InputError(f"There is already a lever called {lever.name}. Give yours another name.")
        trials[lever.name] = trial
    return trials


def _worth(lever: Lever, trial: Trial, cells: Mapping[str | None, Cell], value: float | None) -> Worth:
    cell, against = cells[lever.name], cells[lever.against.name if lever.against else None]
    rehearsed = cell.scenario.plan is not None and trial.policies[0].source in PLAN_KEEPERS
    return Worth(lever, cell, against, rehearsed, value)
