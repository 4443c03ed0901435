"""Says in a sentence what a comparison found.

A difference inside its interval is never ranked, and nor is a policy that is off the plan.
"""

from collections.abc import Sequence

from haulwise.contract.results import Cell, Comparison
from haulwise.wording import listed, percent


def verdict(comparison: Comparison, group: Sequence[Cell]) -> str:
    first = group[0]
    opening = first.scenario.describe(first.settings) if first.settings else f"In {first.scenario.name}"
    claim, named = _claim(comparison, group)
    return f"{opening}, {claim}.{off_plan(named)}"


def _claim(comparison: Comparison, group: Sequence[Cell]) -> tuple[str, Sequence[Cell]]:
    """What can be said, and the cells whose figures it rests on."""
    kpi, first, best = comparison.headline, group[0], comparison.best(group)
    unit = kpi.unit or kpi.label.lower()

    def level(cell: Cell) -> str:
        return f"{cell.kpis[kpi.name].text(kpi.decimals)} {unit}"

    if len(group) == 1:
        return f"{first.policy} gives {level(first)}", group
    if comparison.runs == 1:
        levels = listed([f"{cell.policy} gives {level(cell)}" for cell in group])
        return f"{levels}. One run cannot rank them", group
    tied, behind = _standings(group, best)
    if not tied:
        claim = f"no policy keeps to the plan, so none is ranked. The nearest is {best.policy}, with {level(best)}"
        return claim, [best]
    if not behind and len(tied) == 1:
        return f"only {best.policy} keeps to the plan, and it gives {level(best)}", [best]
    if not behind:
        names = listed([cell.policy for cell in tied])
        return f"there is no detectable difference between {names} ({tied[0].policy} gives {level(tied[0])})", tied

    rival = first if behind[0] is first else comparison.best(behind)
    gain, base = best.minus(rival), rival.kpis[kpi.name].mean
    claim = f"{best.policy} gives {gain.text(kpi.decimals)} {unit} more than {rival.policy}"
    if "off_plan" in best.kpis and base > 0:
        claim += f" ({percent(gain.mean / base, '+')})"
    claim += f", for {level(best)} in all"
    if others := [cell.policy for cell in tied if cell is not best]:
        claim += f", with no detectable difference from {listed(others)}"
    return claim, [best, rival]


def _standings(group: Sequence[Cell], best: Cell) -> tuple[list[Cell], list[Cell]]:
    """Of those that keep to the plan: the best and those tied with it, and those behind.

    The first policy is what gains are quoted against, so it counts as behind even if it is off the plan.
    """
    tied, behind = [], []
    for cell in group:
        lead = best.minus(cell)
        if cell.keeps_plan and (cell is best or not lead.detectable):
            tied.append(cell)
        elif cell.keeps_plan or (cell is group[0] and lead.mean > lead.ci95):
            behind.append(cell)
    return tied, behind


def not_like_for_like(cells: Sequence[Cell]) -> list[str]:
    """For a result that shows each policy's figures and ranks none."""
    strays = [f"{cell.policy} ({cell.kpis['off_plan'].mean:.1f} %)" for cell in cells if not cell.keeps_plan]
    if not strays:
        return []
    return [f"These are off the mine's plan, so their tonnes are not like for like: {listed(strays)}."]


def off_plan(cells: Sequence[Cell]) -> str:
    """A sentence to follow a gain, in a mine that has a plan. With one loader and one dump, there is no mix to miss."""
    if "off_plan" not in cells[0].kpis or all(cell.kpis["off_plan"].mean < 1e-9 for cell in cells):
        return ""
    figures = [f"{cell.kpis['off_plan'].mean:.1f} % under {cell.policy}" for cell in cells]
    return f" The share of tonnes off plan is {listed(figures)}."
