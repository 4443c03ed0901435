"""What a manager needs beside the answer to a comparison: what it covers, how sure it is, and what to do."""

from collections.abc import Iterator, Sequence

from haulwise.contract.figures import Brief
from haulwise.contract.policy import Policy
from haulwise.contract.results import Cell, Comparison
from haulwise.contract.world import World
from haulwise.policies.catalogue import explained
from haulwise.wording import counted, listed, some_of


def comparison_brief(comparison: Comparison, world: World, policies: Sequence[Policy]) -> Brief:
    periods = dict.fromkeys(world.period(group[0].scenario) for group in comparison.groups)
    runs = f"the mean of {comparison.runs:,} simulations" if comparison.runs > 1 else "from one simulation"
    covers = f"Each figure is {runs} of {some_of(list(periods))}."
    group, baseline = world.contest(comparison)
    if comparison.runs == 1:
        sureness = ["Not at all, since one run cannot tell a real difference from luck."]
        advice = ["Ask for more runs before you act on this."]
    else:
        sureness = list(_sureness(comparison, group, baseline))
        advice = list(_advice(comparison, world, group, baseline))
    return world.brief(comparison, Brief(covers, sureness, advice, explained(policies, world.POLICIES)))


def _sureness(comparison: Comparison, group: Sequence[Cell], baseline: Cell) -> Iterator[str]:
    kpi, best = comparison.headline, comparison.best(group)
    unit = kpi.unit or kpi.label.lower()
    opening = f"{best.scenario.describe(best.settings)}, the" if comparison.swept else "The"
    if best is baseline:
        span = best.kpis[kpi.name].span(kpi.decimals)
        yield f"{opening} average under {best.policy} is {span} {unit}, with 95 % confidence."
    else:
        span = best.minus(baseline).span(kpi.decimals, "+")
        yield (
            f"{opening} average gain of {best.policy} over {baseline.policy} is {span} {unit}, with 95 % confidence. "
            f"It did better in {round(best.wins(baseline) * comparison.runs):,} of the "
            f"{counted(comparison.runs, comparison.noun)}."
        )


def _advice(comparison: Comparison, world: World, group: Sequence[Cell], baseline: Cell) -> Iterator[str]:
    noun, best, choice = world.POLICY_NOUN, comparison.best(group), comparison.recommendation
    if choice and choice.suffices:
        under = f", under {choice.cell.policy}" if len(group) > 1 else ""
        yield f"Plan on {choice.cell.named(comparison.swept or choice.cell.settings)}{under}."
        return
    if choice:
        yield "Do not plan on any of these. Try a wider range, or ease what is asked."
        return
    if len(group) > 1:
        yield _on_policies(noun, group, best, baseline)
    elif not comparison.swept:
        yield f"Take this as what {best.policy} gives. To see what another {noun} is worth, run it beside this one."
    if set(comparison.swept) - set(world.EXPLAINED):
        yield _on_settings(comparison, best)


def _on_policies(noun: str, group: Sequence[Cell], best: Cell, baseline: Cell) -> str:
    if not best.keeps_plan:
        return f"Do not choose a {noun} on these figures, since none keeps to the plan. Check that the plan can be met."
    gain = best.minus(baseline)
    if baseline.keeps_plan and gain.mean <= gain.ci95:
        return f"Keep to {baseline.policy}. Like for like, no other {noun} here gives detectably more."
    tied = [cell.policy for cell in group if cell is not best and cell.keeps_plan and not best.minus(cell).detectable]
    if tied:
        return f"Choose among {listed([best.policy, *tied])}, which these runs cannot tell apart."
    return f"Of these {noun}s, choose {best.policy}."


def _on_settings(comparison: Comparison, like: Cell) -> str:
    cells = [comparison.like(like, group) for group in comparison.groups]
    best = comparison.best(cells)
    if not any(best.minus(cell).detectable for cell in cells):
        return f"Choose among these settings on other grounds. Under {best.policy}, none makes a detectable difference."
    return f"Under {best.policy}, the most comes with {best.named(comparison.swept)}. Weigh that against its cost."
