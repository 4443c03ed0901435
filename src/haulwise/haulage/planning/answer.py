"""What the plan says in words."""

from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from haulwise.contract.figures import Brief
from haulwise.contract.policy import Policy
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.planning.tables import to_a_tenth
from haulwise.haulage.planning.working_time import time_assumed
from haulwise.haulage.results.answer.caveats import CORRECT_FIRST, misses
from haulwise.haulage.results.energy import burns_fuel
from haulwise.wording import counted, listed, some_of

Tables = Mapping[str, pl.DataFrame]
CUT_BACK = " (cut back)"  # after the name of a period that cannot be met
TINY = 0.05  # of the mine's fleet


def _tonnes(tonnes: float) -> str:
    return f"{tonnes / 1e6:,.2f} Mt" if tonnes >= 1e6 else f"{tonnes:,.0f} t"


def _periods(names: pl.Series) -> str:
    return some_of(names.to_list())


def peak_of(tables: Tables) -> dict[str, Any] | None:
    """The period that needs most trucks. Of several, it is the one with least to spare."""
    met = tables["Textbook"].join(tables["Limits"], "start", "anti")
    ranked = met.sort("trucks", "rounding_adds", "start", descending=[True, False, False])
    return to_a_tenth(ranked).row(0, named=True) if met.height else None


def headline_figures(tables: Tables) -> dict[str, Any]:
    periods, peak = tables["Periods"], peak_of(tables)
    owned = tables["Fleet"].group_by("fleet").agg(pl.col("trucks_to_own").max())["trucks_to_own"].sum()
    return {
        "tonnes": periods["tonnes"].sum(),
        "peak_trucks": peak and peak["trucks"],
        "trucks_to_own": owned if peak else None,
        "unmoved_by_todays_fleet": periods["unmoved_by_todays_fleet"].sum(),
        "periods_not_met": tables["Limits"]["period"].to_list(),
    }


def answer(scenario: PlannedScenario, tables: Tables, figures: Mapping[str, Any], chance: float) -> str:
    return " ".join(
        [
            *_fleet_needed(scenario, tables),
            *time_assumed(tables["Periods"]["rostered_hours_a_day"]),
            *_limits(tables, chance),
            *_crowding(tables),
            _todays_fleet(scenario, tables),
            *_in_true_tonnes(figures),
        ]
    )


def _fleet_needed(scenario: PlannedScenario, tables: Tables) -> Iterator[str]:
    if (peak := peak_of(tables)) is None:
        return
    met, figures = tables["Periods"].drop_nulls("trucks"), headline_figures(tables)
    subject = "The periods that can be met need" if tables["Limits"].height else "The schedule needs"
    fleets = tables["Fleet"].filter(pl.col("trucks") > 0, start=peak["start"]).select("trucks", "fleet").rows()
    split = f" ({listed([f'{count} {name}' for count, name in fleets])})" if len(scenario.fleets) > 1 else ""
    least = min(filter(None, met["trucks"]))
    if least == peak["trucks"]:
        yield f"{subject} {counted(least, 'truck')} on a shift{split}."
    else:
        yield f"{subject} from {least} to {peak['trucks']} trucks on a shift, with the peak in {peak['period']}{split}."
    if figures["trucks_to_own"] > peak["trucks"]:
        yield f"That means owning {figures['trucks_to_own']}."


def _in_true_tonnes(figures: Mapping[str, Any]) -> Iterator[str]:
    if trucks := figures.get("peak_trucks_for_true_tonnes"):
        yield (
            "All of that is for tonnes as the export counts them, and it has lost loads. If the schedule is in true "
            f"tonnes, as from a mine plan or a survey, the peak needs {counted(trucks, 'truck')} on a shift."
        )


def _limits(tables: Tables, chance: float) -> Iterator[str]:
    surely = f" with a {chance:g} % chance" if chance > 50 else ""
    for (limit,), rows in tables["Limits"].group_by("limit", maintain_order=True):
        yield (
            f"No number of trucks can meet {_periods(rows['period'])}{surely}: output is limited by {limit}, "
            f"which puts {_tonnes(float(rows['out_of_reach'].sum()))} out of reach."
        )


def _crowding(tables: Tables) -> Iterator[str]:
    crowded = (
        tables["Textbook"].drop_nulls("longest_wait").join(tables["Limits"], "start", "anti", maintain_order="left")
    )
    for (limit,), rows in crowded.group_by("longest_wait", maintain_order=True):
        yield f"In {_periods(rows['period'])}, {limit} is close to its limit, so many of the trucks only queue."


def _todays_fleet(scenario: PlannedScenario, tables: Tables) -> str:
    periods, trucks = tables["Periods"], sum(fleet.count for fleet in scenario.fleets.values())
    short = periods.filter(pl.col("unmoved_by_todays_fleet") >= 1)
    fleet = f"A fixed fleet of {counted(trucks, 'truck')}"
    if short.is_empty():
        return f"{fleet} would leave nothing unmoved."
    unmoved = float(short["unmoved_by_todays_fleet"].sum())
    where = _periods(short["period"]) if short.height <= 3 else f"{short.height} of the {periods.height} periods"
    share = 100 * unmoved / float(periods["tonnes"].sum())
    return f"{fleet} would leave {_tonnes(unmoved)} unmoved ({share:.1f} %), in {where}."


def remarks(scenario: PlannedScenario, tables: Tables, chance: float, policy: Policy | None) -> Iterator[str]:
    """How to read the answer."""
    if peak := peak_of(tables):
        yield (
            f"In {peak['period']} the textbook formula gives {peak['textbook_trucks']:.1f} trucks. Queues add "
            f"{peak['queues_add']:z.1f}, the routes that trucks take back to the shovels "
            f"{'add' if peak['routing_adds'] >= 0 else 'save'} {abs(peak['routing_adds']):.1f}, and rounding up"
            f"{' to a safe fleet' if chance > 50 else ''} adds {peak['rounding_adds']:z.1f}, "
            f"which makes {peak['trucks']}."
        )
        if peak["textbook_trucks"] < TINY * sum(fleet.count for fleet in scenario.fleets.values()):
            yield "That is very little for this mine. If the schedule is in kt or Mt, say so in its headings."
    if tables["Limits"].height:
        yield f"Figures marked{CUT_BACK} are for the tonnes that are planned instead, not for all that are scheduled."
    yield from _sureness(scenario, chance)
    if policy:
        yield f"Trucks are dispatched by {policy.label}, held to each period's mix of sources and destinations."
    elif scenario.as_operated:
        yield "Trucks are dispatched as the mine does today, held to each period's mix of sources and destinations."
    else:
        yield "Each truck goes to a near shovel with a short queue, within its period's mix of sources and dumps."
    if burns_fuel(scenario) and not scenario.has_physics:
        yield "Fuel and CO2 are rough, since the scenario's trucks have no model."
    if scenario.outages or scenario.weather:
        yield "The scenario's outages and weather are taken to come again in every run of its length."


def _sureness(scenario: PlannedScenario, chance: float) -> Iterator[str]:
    if chance == 50:
        yield (
            "Each fleet is the smallest that moves its period's tonnes on average. "
            "For a safer one, ask for a higher chance of meeting each period (--chance 90)."
        )
    else:
        yield f"Each fleet is the smallest that has a {chance:g} % chance of meeting its period."
    if calibration := scenario.calibration:
        yield (
            "Trucks on a shift are counted as in the export: every one that carries a load, though it may break down "
            f"or start late. The chances allow for the twin's own error, from a fit to {calibration.shifts} shifts."
        )
        yield from calibration.warnings
    else:
        yield (
            "Trucks on a shift include those under repair. The chances take the scenario's figures as right, "
            "and allow only for luck."
        )


def brief(scenario: PlannedScenario, tables: Tables, chance: float) -> Brief:
    periods = tables["Periods"]
    names = periods["period"]
    span = f"{periods.height:,} periods, from {names[0]} to {names[-1]}" if periods.height > 1 else names[0]
    covers = f"The schedule covers {span}, and moves {_tonnes(float(periods['tonnes'].sum()))}."
    advice = [CORRECT_FIRST] if misses(scenario) else list(_advice(scenario, tables))
    return Brief(covers, list(_sureness(scenario, chance)), advice)


def _advice(scenario: PlannedScenario, tables: Tables) -> Iterator[str]:
    if scenario.calibration and scenario.calibration.loads_left_out:
        yield (
            "If the schedule is in true tonnes, first fit the twin again with its lost loads added, and plan again. "
            "The rest of this advice holds only for tonnes as the export counts them."
        )
    if tables["Limits"].height:
        yield f"Cut back {_periods(tables['Limits']['period'])}, or ease what limits output then."
    if (peak := peak_of(tables)) is None:
        return
    trucks = sum(fleet.count for fleet in scenario.fleets.values())
    short = tables["Periods"].filter(pl.col("trucks") > trucks)["period"]
    if short.is_empty():
        spare = trucks - peak["trucks"]
        yield f"Add no trucks. The fleet of {trucks} on a shift has {spare or 'none'} to spare in {peak['period']}."
    else:
        yield (
            f"The fleet of {trucks} on a shift is first too small in {short[0]}. Have {peak['trucks'] - trucks} more "
            f"by {peak['period']}, or move tonnes to another period."
        )
