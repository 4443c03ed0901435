"""The plan's tables. Hours, fuel and cost are those of moving the scheduled tonnes, and no more."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from haulwise.haulage import slots
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.planning.chance import chance_of_meeting
from haulwise.haulage.planning.limits import longest_wait
from haulwise.haulage.planning.search import Sized
from haulwise.haulage.planning.textbook import Textbook
from haulwise.haulage.planning.trial import ON_DUTY, Trial
from haulwise.wording import listed

CROWDED = 0.3  # hours in queues for each hour of work
Row = dict[str, Any]
PHASES = {
    "travelling_empty": (slots.TRAVELLING_EMPTY,),
    "queue_at_source": (slots.QUEUING_AT_SOURCE,),
    "spot_and_load": slots.SERVICE_AT_SOURCE,
    "travelling_full": (slots.TRAVELLING_FULL,),
    "held_on_the_road": (slots.ROAD_WAIT,),
    "queue_at_sink": (slots.QUEUING_AT_SINK,),
    "spot_and_dump": slots.SERVICE_AT_SINK,
}
STEPS = ("textbook_trucks", "queues_add", "routing_adds", "rounding_adds")  # which add up to the fleet
# Every table begins with the period's start, end and name.
_WHEN: Row = {"start": pl.Datetime, "end": pl.Datetime, "period": pl.String}
_TEXT = ("fleet", "shovel", "limit", "longest_wait")
_WHOLE = ("trucks", "trucks_to_own", "trucks_for_those")
_COLUMNS = {
    "Fleet": "fleet trucks trucks_to_own truck_hours rostered_hours textbook_hours limit",
    "Periods": "tonnes trucks trucks_to_own chance_percent unmoved_by_todays_fleet rostered_hours_a_day tonnes_planned "
    "truck_hours loader_hours fuel_litres electricity_kwh co2_tonnes cost cost_per_tonne",
    "Limits": "limit tonnes out_of_reach tonnes_planned trucks_for_those",
    "Textbook": "tonnes_planned cycle_minutes truck_hours availability_percent utilisation_percent textbook_trucks "
    "queues_add routing_adds rounding_adds trucks longest_wait",
    "Cycle": f"cycle_minutes {' '.join(PHASES)}",
    "Loaders": "shovel tonnes loader_hours busy_percent",
}


def plan_tables(scenario: PlannedScenario, periods: Sequence[Sized]) -> dict[str, pl.DataFrame]:
    rows: dict[str, list[Row]] = {title: [] for title in _COLUMNS}
    for sized in periods:
        period = sized.period
        for title, row in _rows(scenario, sized):
            rows[title].append({"start": period.start, "end": period.end, "period": period.name} | row)
    tables = {}
    for title, names in _COLUMNS.items():
        kinds = {
            name: pl.String if name in _TEXT else pl.Int64 if name in _WHOLE else pl.Float64 for name in names.split()
        }
        tables[title] = pl.DataFrame(rows[title], _WHEN | kinds).with_columns(pl.col(pl.Float64).round(3))
    return tables


def to_a_tenth(textbook: pl.DataFrame) -> pl.DataFrame:
    """Rounds the running total and not each step, so that the steps still add up as they are shown."""
    totals = [pl.lit(0.0), *(pl.sum_horizontal(STEPS[: k + 1]).round(1) for k in range(len(STEPS)))]
    return textbook.with_columns(**{name: (totals[k + 1] - totals[k]).round(1) for k, name in enumerate(STEPS)})


def _rows(scenario: PlannedScenario, sized: Sized) -> Iterator[tuple[str, Row]]:
    period, trial, paper = sized.period, sized.trial, sized.paper
    limit = listed(sized.limits) or None
    counts = trial.counts.tolist() if trial else [0] * len(scenario.fleets)
    spare = scenario.calibration.spare_trucks if scenario.calibration else 0.0
    owned = [math.ceil(count * (1 + spare) - 0.05) for count in counts]
    # The hours for which the fleet must work. They are fewer than the period's, since trucks come in whole numbers.
    worked = sized.planned.tonnes / trial.tonnes if trial else 0.0
    in_cycle = trial.truck_hours[:, list(slots.CYCLE)].sum(axis=1) * worked if trial else np.zeros(len(counts))
    on_paper = paper.trucks.sum(axis=1) * period.hours if paper else np.zeros(len(counts))
    rostered = trial.truck_hours[:, ON_DUTY].sum(axis=1) * period.hours if trial else np.zeros(len(counts))
    for k, name in enumerate(scenario.fleets):
        trucks = {"limit": limit} if limit else {"trucks": counts[k], "trucks_to_own": owned[k]}
        hours = {"truck_hours": in_cycle[k], "rostered_hours": rostered[k], "textbook_hours": on_paper[k]}
        yield "Fleet", {"fleet": name} | trucks | hours

    whole: Row = {"tonnes": period.tonnes, "unmoved_by_todays_fleet": sized.unmoved, "truck_hours": in_cycle.sum()}
    planned = {"tonnes_planned": sized.planned.tonnes}
    whole |= planned
    if limit:
        rest = planned | {"trucks_for_those": sum(counts)}
        yield "Limits", {"limit": limit, "tonnes": period.tonnes, "out_of_reach": sized.out_of_reach} | rest
        whole["chance_percent"] = 0.0
    else:
        chance = chance_of_meeting(trial.attained, sized.spread) if trial else None
        whole |= {"trucks": sum(counts), "trucks_to_own": sum(owned), "chance_percent": chance}
    if trial is None or paper is None:
        yield "Periods", whole
        return
    whole["rostered_hours_a_day"] = 24 * trial.trucks_rostered
    yield "Periods", whole | _consumed(trial, worked, period.hours)
    yield (
        "Textbook",
        _textbook(trial, paper, worked / period.hours)
        | planned
        | {
            "truck_hours": on_paper.sum(),
            "longest_wait": longest_wait(scenario, trial)[0] if trial.waiting > CROWDED else None,
        },
    )
    minutes = 60 * trial.truck_hours.sum(axis=0) / trial.loads
    phases = {name: minutes[list(chosen)].sum() for name, chosen in PHASES.items()}
    yield "Cycle", {"cycle_minutes": sum(phases.values())} | phases
    for shovel, busy in trial.loader_hours.items():
        tonnes = sum(each.tonnes for each in sized.planned.movements if each.shovel == shovel)
        hours = {"loader_hours": busy * worked, "busy_percent": 100 * busy * worked / period.hours}
        yield "Loaders", {"shovel": shovel, "tonnes": tonnes} | hours


def _consumed(trial: Trial, worked: float, hours: float) -> Row:
    row = {
        "loader_hours": sum(trial.loader_hours.values()) * worked,
        "fuel_litres": trial.fuel * worked,
        "electricity_kwh": trial.electricity * worked,
        "co2_tonnes": trial.co2 * worked,
    }
    if trial.fixed_cost is not None:
        row["cost"] = trial.fixed_cost * hours + trial.variable_cost * worked
        row["cost_per_tonne"] = row["cost"] / (trial.tonnes * worked)
    return row


def _textbook(trial: Trial, paper: Textbook, working_share: float) -> Row:
    """Trucks = truck hours / (calendar hours x availability x utilisation), with the factors that the runs showed."""
    hours = trial.truck_hours.sum(axis=0)
    in_cycle, driving = hours[list(slots.CYCLE)].sum(), hours[[slots.TRAVELLING_EMPTY, slots.TRAVELLING_FULL]].sum()
    availability = 1 - hours[list(slots.DOWNTIME)].sum() / hours[list(slots.ROSTERED)].sum()
    factor = in_cycle / hours.sum()
    added = in_cycle * working_share - paper.trucks.sum()
    # Waiting in a bay for a crusher to clear is queuing too, so queues are whatever driving does not explain.
    queues = max(added - (driving * working_share - paper.driving), 0.0)
    return {
        "cycle_minutes": 60 * paper.trucks.sum() / paper.loads.sum(),
        "availability_percent": 100 * availability,
        "utilisation_percent": 100 * factor / availability,
        "textbook_trucks": paper.trucks.sum() / factor,
        "queues_add": queues / factor,
        "routing_adds": (added - queues) / factor,
        "rounding_adds": trial.counts.sum() * (1 - working_share),
        "trucks": int(trial.counts.sum()),
    }
