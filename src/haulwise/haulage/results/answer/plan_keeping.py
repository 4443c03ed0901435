"""What a comparison says of the plan: who keeps to it, and what stops it from being met."""

from collections.abc import Iterator, Sequence

from haulwise.contract.results import Cell, Comparison
from haulwise.haulage.model.mine_plan import SHOVEL_LINE, TOLERANCE
from haulwise.haulage.plan.attainable import attainable
from haulwise.haulage.results.answer.gain import baseline, headline_group, share_moved, shovel_shares, winner
from haulwise.wording import listed, percent

SHORT = 95  # percent of a target
FEW_LOADS = 2  # a shortfall this small is not worth saying
MOST_NAMED = 8


def plan_keeping(comparison: Comparison) -> Iterator[str]:
    group = headline_group(comparison)
    best, plan = comparison.best(group), group[0].scenario.plan
    if plan is None or (plan.kinds == SHOVEL_LINE).sum() < len(best.scenario.shovels):
        yield from _tonnes_moved(comparison, group)
    if plan is None:
        return
    if not plan.stated:
        yield "The plan is the mix of tonnes by shovel, material and destination that the mine's own dispatching gives."
    strays = [cell for cell in group if not cell.keeps_plan]
    if strays and best.keeps_plan:
        named = listed([f"{cell.policy} ({cell.kpis['off_plan'].mean:.1f} %)" for cell in strays])
        yield f"Over {TOLERANCE:g} % off plan, and so not ranked: {named}."
    by_chance = best.kpis["off_plan"].ci95
    if by_chance > TOLERANCE:
        yield f"With so few runs, chance alone can put a dispatcher {by_chance:.1f} % off plan. Ask for more (--runs)."
    yield from _what_limits_it(best)


def _what_limits_it(cell: Cell) -> Iterator[str]:
    on_paper = attainable(cell.scenario)
    missed = missed_targets(cell)
    if missed:
        more = f", and {len(missed) - MOST_NAMED} more" if len(missed) > MOST_NAMED else ""
        named = ", ".join(f"{name} (it reaches {share:.0f} %)" for name, share in missed[:MOST_NAMED]) + more
        yield f"Under {cell.policy}, these fall more than 5 % short of their targets: {named}."
    if on_paper.at_odds:
        yield f"The targets disagree: the others cannot have their share unless {listed(on_paper.at_odds)} run over."
    # The plan on paper knows nothing of scripted outages, so it cannot name them as a limit.
    out = [name for outage in cell.scenario.outages for name in outage.of if name in dict(missed)]
    if out:
        yield f"The plan is limited by the outage of {listed(list(dict.fromkeys(out)))}."
    elif on_paper.limits and not on_paper.can_be_met:
        yield f"The plan cannot be met. It is limited by {listed(on_paper.limits)}."
    elif on_paper.limits and missed:
        yield f"The plan could be met only with no queues or outages. It is limited by {listed(on_paper.limits)}."


def missed_targets(cell: Cell) -> list[tuple[str, float]]:
    """Each with the percentage that it reaches, the least first."""
    least_shortfall = FEW_LOADS * cell.scenario.layout.mine.fleets.payload.max()
    missed = []
    for name, tonnes in cell.scenario.targets_for_run().items():
        share = cell.kpis[f"target.{name}"].mean
        if share < SHORT and tonnes * (1 - share / 100) > least_shortfall:
            missed.append((name, share))
    return sorted(missed, key=lambda pair: pair[1])


def _tonnes_moved(comparison: Comparison, group: Sequence[Cell]) -> Iterator[str]:
    first, best = baseline(group), winner(comparison, group)
    names = list(first.scenario.shovels)
    if best is None or len(names) < 2 or not first.kpis["tonnes"].mean:
        return
    before, after = shovel_shares(first), shovel_shares(best)
    changes = [
        f"{names[k]} goes from {percent(before[k])} of them to {percent(after[k])}"
        for k in ((after - before).argmax(), (after - before).argmin())
    ]
    opening = "The plan leaves some shovels free" if best.scenario.plan else "The mine has no plan"
    yield (
        f"{opening}, and {best.policy} moves {percent(share_moved(best, first))} of the tonnes to other shovels than "
        f"{first.policy} uses: {listed(changes)}. To hold their mix, give each shovel a target."
    )
