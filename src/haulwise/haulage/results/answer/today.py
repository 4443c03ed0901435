"""The answer to a sweep of lags on a calibrated twin.

as-operated already includes the mine's own delay, so only with no added lag is it the mine as it runs today. A gain
over it at any other lag would flatter the winner.
"""

from collections.abc import Sequence

from haulwise.contract.results import Cell, Comparison
from haulwise.haulage.scenario import LAG
from haulwise.wording import listed, percent

MOST_LAGS_NAMED = 4


def by_lag(comparison: Comparison) -> list[Sequence[Cell]]:
    """The groups of a sweep of lags, from the least, with any other settings as the answer has them."""
    if LAG not in comparison.swept or comparison.runs < 2:
        return []
    return sorted(comparison.along([LAG]), key=lambda group: group[0].scenario.telemetry.lag)


def today_in(group: Sequence[Cell]) -> Cell | None:
    return next((cell for cell in group if cell.policy == "as-operated"), None)


def todays_group(comparison: Comparison) -> Sequence[Cell] | None:
    """The group with no added lag, if another dispatcher beats as-operated there and keeps to the plan at every lag."""
    groups = by_lag(comparison)
    if not groups:
        return None
    least_lag = groups[0]
    today = today_in(least_lag)
    if today is None or today.scenario.telemetry.lag > 0 or not today.kpis["tph"].mean:
        return None
    best = comparison.best(least_lag)
    gain = best.minus(today)
    position = comparison.policies.index(best.policy)
    always_keeps_plan = all(group[position].keeps_plan for group in groups)
    return least_lag if gain.mean > gain.ci95 and always_keeps_plan else None


def against_today(comparison: Comparison) -> str | None:
    fresh = todays_group(comparison)
    if fresh is None or not (today := today_in(fresh)):
        return None
    best = comparison.best(fresh)
    cells = [group[comparison.policies.index(best.policy)] for group in by_lag(comparison)]
    named = cells if len(cells) <= MOST_LAGS_NAMED else [cells[0], cells[-1]]
    level = today.kpis["tph"].mean
    gains = []
    for cell in named:
        gain, lag = cell.minus(today), cell.scenario.telemetry.lag
        size = f"{gain.text(0, '+')} t/h ({percent(gain.mean / level, '+')})"
        when = f"at {lag:g} minutes' lag" if lag else "with no lag"
        gains.append(f"{size if gain.detectable else 'no detectable gain'} {when}")
    others = {path: value for path, value in today.settings.items() if path != LAG}
    opening = f"{today.scenario.describe(others)}, against" if others else "Against"
    sentence = f"{opening} the {level:,.0f} t/h of as-operated today, {best.policy} gives {listed(gains)}."
    if "off_plan" in best.kpis:
        sentence += f" It is at most {max(cell.kpis['off_plan'].mean for cell in cells):.1f} % off plan."
    return sentence


def charged_twice(comparison: Comparison) -> str:
    """What must follow a verdict that compares others with as-operated under added lag."""
    group = comparison.focus
    if len(group) > 1 and today_in(group) and group[0].scenario.layout.mine.mean_delay > 0:
        return (
            " But as-operated bears this lag on top of its own, so any gain over today is smaller: add lag 0 to see it."
        )
    return ""
