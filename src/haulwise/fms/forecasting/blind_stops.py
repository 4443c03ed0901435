"""The shovels' long stops in a blind forecast, whose roster hides them. Without them, queues come out far too short."""

from collections.abc import Iterator
from statistics import median

from haulwise.fms.forecasting.rosters import Roster
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.roster.duty import Duty


def usual_shovel_stops(roster: Roster, scenario: PlannedScenario, early: float) -> list[Duty]:
    """Each shovel stands for its usual share of its hours, unless the roster's trucks need some of that time."""
    stops = list(_within_their_hours(roster, scenario, early))
    kept = _share_to_spare(stops, roster, scenario)
    return [stop._replace(end=stop.start + kept * (stop.end - stop.start)) for stop in stops if kept]


def _within_their_hours(roster: Roster, scenario: PlannedScenario, early: float) -> Iterator[Duty]:
    for _, shovel, first_load, last_load in roster.spells.filter(kind="shovel").rows():
        scale = (last_load - first_load) / scenario.shift.length
        for stop in scenario.stops:
            if stop.kind == "unrecorded" and stop.of == [shovel] and scale * stop.lasts:
                start = early + first_load + scale * stop.start
                yield Duty(shovel, "down", start, start + scale * stop.lasts)


def _share_to_spare(stops: list[Duty], roster: Roster, scenario: PlannedScenario) -> float:
    """Of these stops. It compares the loads that shovels and trucks would each make at their usual pace."""
    fit = scenario.calibration
    paces = {name: shovel.planned_share / 60 for name, shovel in scenario.shovels.items() if shovel.planned_share}
    if not (stops and fit and paces):
        return 1.0
    usual = median(paces.values())
    spells = roster.spells.filter(kind="shovel").rows()
    by_shovels = sum(paces.get(shovel, usual) * (last_load - first_load) for _, shovel, first_load, last_load in spells)
    by_trucks = fit.loads_per_rostered_hour * roster.truck_hours(fit.load_to_load)
    in_stops = sum(paces.get(stop.unit, usual) * (stop.end - stop.start) for stop in stops)
    return min(max((by_shovels - by_trucks) / in_stops, 0.0), 1.0)
