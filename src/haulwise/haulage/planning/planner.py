"""Sizes each period by itself, on any number of threads or on a cluster."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import polars as pl

from haulwise.contract.plan import Plan, Progress
from haulwise.contract.policy import Policy
from haulwise.errors import InputError, check_whole
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.planning.answer import Tables, answer, brief, headline_figures, peak_of, remarks
from haulwise.haulage.planning.hauls import check_hauls
from haulwise.haulage.planning.page import sections, summary
from haulwise.haulage.planning.places import Places, located
from haulwise.haulage.planning.schedule.reading import read_schedule
from haulwise.haulage.planning.search import Options, Sized, size_period
from haulwise.haulage.planning.sharing import Sharing
from haulwise.haulage.planning.tables import plan_tables
from haulwise.haulage.planning.working_time import working_time_notes
from haulwise.policies.trained import TrainedPolicy
from haulwise.seeds import check_seed
from haulwise.tables.columns import Spelling
from haulwise.wording import listed, some_of
from haulwise.workers.pool import workers

MAX_RUNS = 20_000
MOST_NOTES = 4  # on routes
KEEP_TO_A_PLAN = ("predictive", "neural", "lp")


def plan(
    scenario: PlannedScenario,
    schedule: str | Path | None = None,
    chance: float = 50,
    policy: Policy | None = None,
    runs: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    cluster: str | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    progress: Progress | None = None,
) -> Plan:
    if schedule is None:
        raise InputError(
            "A mine's plan needs its schedule. Give --schedule FILE, with tonnes by source and destination."
        )
    if not 50 <= chance <= 99:
        raise InputError(f"The chance is in percent, from 50 to 99, not {chance:g}.")
    check_seed(seed)
    if runs is not None:
        check_whole("runs", runs, 2, MAX_RUNS)
    policy = _in_place_of_the_usual(policy, scenario)
    places = Places(scenario)
    read = located(read_schedule(schedule, sheet, Spelling(dates, decimal, encoding)), places)
    on_hauls = check_hauls(read, places)
    sharing, options = Sharing(scenario, places), Options(chance, seed, runs, policy)
    tasks = [partial(size_period, scenario, places, sharing.with_shovels(period), options) for period in read.periods]
    sized = []
    with workers(jobs, cluster) as pool:
        for period in pool.map(tasks):
            sized.append(period)
            if progress:
                progress(len(sized) / len(tasks))
    tables = plan_tables(scenario, sized)
    figures = headline_figures(tables) | _for_true_tonnes(scenario, places, sized, tables, options)
    on_time = working_time_notes(scenario, [period.trial for period in sized if period.trial])
    notes = [
        *on_time,
        *remarks(scenario, tables, chance, policy),
        *read.notes,
        *on_hauls,
        *_assumed(sized),
        *scenario.remarks,
    ]
    said, page = answer(scenario, tables, figures, chance), sections(tables, len(scenario.layout.mine.trucks))
    # A workbook is passed on by itself, so it holds the words too.
    sheets = tables | {"Notes": pl.DataFrame({"note": [said, *notes]})}
    return Plan(said, sheets, page, figures, notes, summary(tables), brief(scenario, tables, chance))


def _in_place_of_the_usual(policy: Policy | None, scenario: PlannedScenario) -> Policy | None:
    if policy is None or (policy.source == "as-operated" and scenario.as_operated):
        return None
    if (policy.source.model if isinstance(policy.source, TrainedPolicy) else policy.source) not in KEEP_TO_A_PLAN:
        raise InputError(
            f"{policy.label} does not keep to a schedule's mix of sources, so it cannot size a fleet. "
            f"Choose from {listed(KEEP_TO_A_PLAN)}, or give no policy."
        )
    return policy


def _for_true_tonnes(
    scenario: PlannedScenario, places: Places, sized: list[Sized], tables: Tables, options: Options
) -> dict[str, int | None]:
    """The peak's trucks if the mine makes loads that the twin leaves out, and the schedule counts them."""
    left_out, peak = scenario.calibration and scenario.calibration.loads_left_out, peak_of(tables)
    if not left_out or peak is None:
        return {}
    period = next(each.period for each in sized if each.period.start == peak["start"])
    recorded = [movement._replace(tonnes=movement.tonnes / (1 + left_out)) for movement in period.movements]
    trial = size_period(scenario, places, period._replace(movements=recorded), options).trial
    return {"peak_trucks_for_true_tonnes": int(trial.counts.sum()) if trial else None}


def _assumed(periods: list[Sized]) -> list[str]:
    """What was made of the schedule's distances and lifts."""
    when: dict[str, list[str]] = defaultdict(list)
    for sized in periods:
        for note in sized.assumed:
            when[note].append(sized.period.name)
    notes = [f"{some_of(names, 3)}: {note}" for note, names in when.items()]
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = ["The schedule's other distances and lifts are treated in the same way."]
    return notes
