"""What a comparison says of the plan: who keeps to it, and what stops it from being met."""

from collections.abc import Iterator, Sequence

import numpy as np

from haulwise.contract.results import Cell, Comparison, listed, percent
from haulwise.haulage.answer.gain import winner_over_first
from haulwise.haulage.plan.attainable import attainable
from haulwise.haulage.plan.mix import TOLERANCE

SHORT = 95  # percent of a target
MOST_NAMED = 8


def plan_keeping(comparison: Comparison) -> Iterator[str]:
    group = comparison.groups[-1]
    best, plan = comparison.best(group), group[0].scenario.plan
    if plan is None:
        yield from _tonnes_moved(comparison, group)
        return
    if not plan.stated:
        yield "The plan is the mix of tonnes by shovel, material and destination that the mine's own dispatching gives."
    strays = [cell for cell in group if not cell.keeps_plan]
    if strays and best.keeps_plan:
        named = listed([f"{cell.policy} ({cell.kpis['off_plan'].mean:.1f} %)" for cell in strays])
        yield f"Over {TOLERANCE:g} % off plan, and so not ranked: {named}."
    if (by_chance := best.kpis["off_plan"].ci95) > TOLERANCE:
        yield f"With so few runs, chance alone can put a dispatcher {by_chance:.1f} % off plan. Raise --runs."
    yield from _what_limits_it(best)


def _what_limits_it(cell: Cell) -> Iterator[str]:
    attained = {name: cell.kpis[f"target.{name}"].mean for name in cell.scenario.targets}
    missed = [
        f"{name} ({share:.0f} %)" for name, share in sorted(attained.items(), key=lambda item: item[1]) if share < SHORT
    ]
    if missed:
        more = f", and {len(missed) - MOST_NAMED} more" if len(missed) > MOST_NAMED else ""
        named = ", ".join(missed[:MOST_NAMED]) + more
        yield f"Under {cell.policy}, these fall more than 5 % short of their targets: {named}."
    on_paper = attainable(cell.scenario)
    if (missed or not on_paper.can_be_met) and on_paper.limits:
        verdict = (
            "The plan can be met on paper, but is limited"
            if on_paper.can_be_met
            else "The plan cannot be met. It is limited"
        )
        yield f"{verdict} by {listed(on_paper.limits)}."


def shovel_shares(cell: Cell) -> np.ndarray:
    tonnes = np.array([cell.kpis[f"tonnes.{name}"].mean for name in cell.scenario.shovels])
    return tonnes / max(tonnes.sum(), 1e-9)


def _tonnes_moved(comparison: Comparison, group: Sequence[Cell]) -> Iterator[str]:
    first, best, names = group[0], winner_over_first(comparison, group), list(group[0].scenario.shovels)
    if best is None or len(names) < 2 or not first.kpis["tonnes"].mean:
        return
    before, after = shovel_shares(first), shovel_shares(best)
    changes = [
        f"{names[k]} goes from {percent(before[k])} of them to {percent(after[k])}"
        for k in ((after - before).argmax(), (after - before).argmin())
    ]
    yield (
        f"The mine has no plan, and {best.policy} moves {percent(np.abs(after - before).sum() / 2)} of the tonnes to "
        f"other shovels than {first.policy} uses: {listed(changes)}. To hold a mix, give the scenario [targets]."
    )
