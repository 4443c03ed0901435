"""The steps of a plan: read, schedule, check, assess the risk, present."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from haulwise.contract.plan import Plan, Progress
from haulwise.errors import InputError
from haulwise.freight.check import violations
from haulwise.freight.planning.results.page import sections_of
from haulwise.freight.planning.results.summary import Tables, answer_of, figures_of, tables_of
from haulwise.freight.planning.results.warnings import landings_while_closed, overloads, without_effect
from haulwise.freight.planning.risk import assess
from haulwise.freight.planning.scheduling import Schedule, make_schedule
from haulwise.freight.planning.search.phases import Budget
from haulwise.freight.planning.situation import File, read_situation
from haulwise.freight.scenario import FreightScenario
from haulwise.freight.stoppages import rates_of
from haulwise.seeds import check_seed
from haulwise.wording import counted, some_of
from haulwise.workers.pool import workers

SEARCH_STEPS = 2000  # for each order
SEARCH_EFFORT = 1.5e9  # at most; that is some seconds
REPLANNING = 0.04  # of those: it is a smaller job than making a schedule, and more pressing
MOST_SECONDS, MOST_RUNS = 86_400, 10_000


def plan(
    scenario: FreightScenario,
    *,
    orders: File = None,
    posted: File = None,
    now: str | datetime | None = None,
    changes: File = None,
    displace: bool = False,
    runs: int | None = None,
    seed: int = 0,
    seconds: float | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Plan:
    """With no `seconds`, the search does a set amount of work, so that a seed repeats exactly."""
    _check_options(scenario, posted, now, runs, seconds)
    check_seed(seed)
    situation, before, notes = read_situation(scenario, orders, posted, now, changes, seed)
    rates = rates_of(scenario) if runs else None
    budget = Budget(SEARCH_STEPS * max(len(situation.book.names), 1), SEARCH_EFFORT)
    budget = replace(budget * (REPLANNING if situation.accepted else 1), seconds=seconds)
    tell, searching = progress or (lambda share: None), 0.2 if runs else 1.0
    schedule = make_schedule(replace(situation, displace=displace), seed, budget, lambda share: tell(searching * share))
    tables = tables_of(schedule, before)
    _check(schedule, tables)
    figures = figures_of(schedule, tables)
    answer, risk = answer_of(schedule, figures), None
    if rates and runs:
        with workers(1, cluster) as pool:  # replanning is mostly Python, so more threads would only take turns
            risk = assess(schedule, rates, runs, seed, pool, lambda share: tell(searching + (1 - searching) * share))
        notes += rates.notes if risk else ["No order is still to be delivered, so none is at risk."]
    if risk:
        tables["Risk"], figures["risk"], answer = risk.table, risk.figures, f"{answer} {risk.answer}"
    notes = [*_alerts(schedule, tables), *notes, *without_effect(schedule)]
    return Plan(answer, tables, sections_of(schedule, tables, risk), figures, notes)


def _check_options(
    scenario: FreightScenario, posted: File, now: object, runs: int | None, seconds: float | None
) -> None:
    if scenario.on_square:
        raise InputError(
            f"{scenario.name} has no airfields, so no schedule to post. Start from `haulwise show alaska`."
        )
    if posted is not None and now is None and runs is None:
        raise InputError("Replanning needs the time now (--now), such as 2027-06-08 10:30.")
    if seconds is not None and not 0 < seconds <= MOST_SECONDS:
        raise InputError(f"seconds must be above 0 and at most {MOST_SECONDS:,}, not {seconds:g}.")
    if runs is not None and not 1 <= runs <= MOST_RUNS:
        raise InputError(f"runs must be from 1 to {MOST_RUNS:,}, not {runs}.")
    if runs and not (scenario.weather or scenario.breakdowns):
        raise InputError(
            f"{scenario.name} has no [weather] or [breakdowns] to fly through. Add one, or ask for no runs (--runs)."
        )


def _check(schedule: Schedule, tables: Tables) -> None:
    scenario, book = schedule.problem.scenario, schedule.problem.book
    units = [("closure", name) for name in scenario.airfields] + [("breakdown", name) for name in scenario.fleet]
    stoppages: list[Any] = [
        (*units[unit], book.clock(start) or datetime.min, book.clock(end) or datetime.max)
        for unit, start, end in schedule.situation.stoppages.tolist()
    ]
    accepted = {book.names[order] for order in schedule.situation.accepted}
    if broken := violations(scenario, tables["Legs"].to_dicts(), tables["Orders"].to_dicts(), stoppages, accepted):
        raise RuntimeError(
            f"The planner made a schedule that breaks a rule, which is a fault in Haulwise: {broken[:3]}"
        )


def _alerts(schedule: Schedule, tables: Tables) -> list[str]:
    alerts = [f"{each[0].upper()}{each[1:]}." for each in dict.fromkeys(overloads(schedule).values())]
    if troubled := tables["Exceptions"].height:
        alerts.append(f"Not going as ordered: {counted(troubled, 'order')}, each listed with its reason.")
    if "Nights away" in tables:
        stays = [f"{name} at {airfield} on {arrives:%A}" for name, airfield, arrives, _ in tables["Nights away"].rows()]
        alerts.append(f"Staying the night away from base: {some_of(stays)}.")
    return alerts + landings_while_closed(schedule)
