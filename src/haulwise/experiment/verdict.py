"""Says in a sentence what a comparison found.

A difference inside its interval is never ranked, and nor is a policy that is off the plan.
"""

from collections.abc import Sequence

from haulwise.contract.results import Cell, Comparison
from haulwise.wording import listed, percent


def verdict(comparison: Comparison, group: Sequence[Cell]) -> str:
    kpi, first, best = comparison.headline, group[0], comparison.best(group)
    unit = kpi.unit or kpi.label.lower()

    def level(cell: Cell) -> str:
        return f"{cell.kpis[kpi.name].text(kpi.decimals)} {unit}"

    ranked = [cell for cell in group if cell.keeps_plan]
    tied = [cell for cell in ranked if cell is best or not best.minus(cell).detectable]
    behind = [cell for cell in ranked if all(cell is not other for other in tied)]
    if first is not best and not first.keeps_plan and best.minus(first).mean > best.minus(first).ci95:
        behind.insert(0, first)
    named = [best]
    if len(group) == 1 or comparison.runs == 1:
        claim = listed([f"{cell.policy} gives {level(cell)}" for cell in group])
        claim, named = claim + ". One run cannot rank them" * (len(group) > 1), list(group)
    elif not ranked:
        claim = f"no policy keeps to the plan, so none is ranked. The nearest is {best.policy}, with {level(best)}"
    elif len(tied) == 1 and not behind:
        claim = f"only {best.policy} keeps to the plan, and it gives {level(best)}"
    elif not behind:
        claim = f"there is no detectable difference between {listed([cell.policy for cell in tied])}"
        claim, named = f"{claim} ({tied[0].policy} gives {level(tied[0])})", tied
    else:
        rival = first if behind[0] is first else comparison.best(behind)
        gain, base = best.minus(rival), rival.kpis[kpi.name].mean
        claim = f"{best.policy} gives {gain.text(kpi.decimals)} {unit} more than {rival.policy}"
        if "off_plan" in best.kpis and base > 0:
            claim += f" ({percent(gain.mean / base, '+')})"
        claim, named = f"{claim}, for {level(best)} in all", [best, rival]
        if others := [cell.policy for cell in tied if cell is not best]:
            claim += f", with no detectable difference from {listed(others)}"
    opening = first.scenario.describe(first.settings) if first.settings else f"In {first.scenario.name}"
    return f"{opening}, {claim}.{off_plan(named)}"


def not_like_for_like(cells: Sequence[Cell]) -> list[str]:
    """For a result that shows each policy's figures and ranks none."""
    strays = [f"{cell.policy} ({cell.kpis['off_plan'].mean:.1f} %)" for cell in cells if not cell.keeps_plan]
    return (
        [f"These are off the mine's plan, so their tonnes are not like for like: {listed(strays)}."] if strays else []
    )


def off_plan(cells: Sequence[Cell]) -> str:
    """A sentence to follow a gain, in a mine that has a plan."""
    if "off_plan" not in cells[0].kpis:
        return ""
    figures = [f"{cell.policy} {cell.kpis['off_plan'].mean:.1f} %" for cell in cells]
    return f" Off plan: {listed(figures)}."
