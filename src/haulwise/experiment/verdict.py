"""Says in a sentence what a comparison found. A difference inside its interval is never ranked."""

from collections.abc import Sequence

from haulwise.contract.results import Cell, Comparison


def verdict(comparison: Comparison, group: Sequence[Cell]) -> str:
    kpi, first, best = comparison.headline, group[0], comparison.best(group)
    unit = kpi.unit or kpi.label.lower()

    def level(cell: Cell) -> str:
        return f"{cell.kpis[kpi.name].text(kpi.decimals)} {unit}"

    tied = [cell for cell in group if cell is best or not best.minus(cell).detectable]
    behind = [cell for cell in group if all(cell is not other for other in tied)]
    if len(group) == 1 or comparison.runs == 1:
        claim = _listed([f"{cell.policy} gives {level(cell)}" for cell in group])
        claim += ". One run cannot rank them" * (len(group) > 1)
    elif not behind:
        claim = f"there is no detectable difference between {_listed([cell.policy for cell in group])}"
        claim += f" ({first.policy} gives {level(first)})"
    else:
        rival = first if behind[0] is first else comparison.best(behind)
        claim = f"{best.policy} gives {best.minus(rival).text(kpi.decimals)} {unit} more than {rival.policy}"
        claim += f", for {level(best)} in all"
        if others := [cell.policy for cell in tied if cell is not best]:
            claim += f", with no detectable difference from {_listed(others)}"
    opening = first.scenario.describe(first.settings) if first.settings else f"In {first.scenario.name}"
    return f"{opening}, {claim}."


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
