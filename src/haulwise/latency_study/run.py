"""The whole latency study of a mine: what late telemetry costs, and what rules and learning win back."""

from collections.abc import Mapping
from typing import Any

from haulwise.contract.plan import Progress
from haulwise.errors import InputError, check_whole
from haulwise.experiment.policies import read_policies
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.scenario import LAG
from haulwise.haulage.world import WORLD, truck_hours
from haulwise.latency_study.design import POLICIES, measure
from haulwise.latency_study.result import Study
from haulwise.scenarios.documents import Source, open_document
from haulwise.scenarios.settings import choices
from haulwise.seeds import check_seed
from haulwise.workers.pool import workers

LAGS = (0, 5, 15)
MAX_LAGS = 6
MAX_RUNS = 100_000
CELL_WORK = 2_000_000  # truck hours times stations


def study(
    scenario: Source,
    settings: Mapping[str, Any] | None = None,
    runs: int | None = None,
    seed: int = 0,
    *,
    policies: Any = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Study:
    """Compare eight dispatchers at several lags, and test five hypotheses about them.

    settings: scenario keys to override. Only "telemetry.lag" takes a list, which is [0, 5, 15] unless given.
    runs: shifts in each cell.
    policies: more to compare, given as to `run`.
    """
    document = open_document(scenario).require("haulage", "A latency study")
    given = choices({LAG: LAGS} | dict(settings or {}))
    wanted = given.pop(LAG)
    for path, values in given.items():
        if len(values) > 1:
            raise InputError(f"A study sweeps only the lag. Give {path} one value.")
    fixed = {path: values[0] for path, values in given.items()}
    if len(wanted) > MAX_LAGS:
        raise InputError(f"A study compares at most {MAX_LAGS} lags, and draws the curve between them itself.")
    scenarios = [document.read(PlannedScenario, fixed | {LAG: lag}) for lag in wanted]
    lags = sorted({each.telemetry.lag for each in scenarios})
    if len(lags) < 2:
        raise InputError("A study compares lags. Give at least two, as in --lag 0,5,15.")
    check_seed(seed)
    if runs is not None:
        check_whole("runs", runs, 2, MAX_RUNS)
    extra = []
    given_policies = read_policies(policies, "haulage") if policies else []
    for policy in given_policies:
        if policy.label in POLICIES and policy.source == policy.label:
            continue  # one of the study's own, which is run anyway
        if policy.label in POLICIES:
            raise InputError(f"The study already has a policy called {policy.label}. Give yours another name.")
        WORLD.prepare(scenarios[0], policy)  # refuses one that does not suit, before the work starts
        extra.append(policy)
    with workers(jobs, cluster) as pool:
        runs = runs or _default_runs(scenarios[0])
        found = measure(document, fixed, lags, extra, runs, seed, pool, progress or (lambda share: None))
    return Study(scenarios[0].name, document, fixed, found)


def _default_runs(scenario: PlannedScenario) -> int:
    affordable = CELL_WORK / (truck_hours(scenario) * len(scenario.layout.mine.stations))
    return next((runs for runs in (1000, 500, 200, 100, 50) if runs <= affordable), 25)
