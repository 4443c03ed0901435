"""The answer, and the sentences that follow it: the gain and its sources, the plan, lag, fleet size and the ceiling."""

import math
from collections.abc import Iterator

from haulwise.contract.results import Cell, Comparison, estimate
from haulwise.haulage.results.answer.caveats import caveats, misses
from haulwise.haulage.results.answer.gain import all_rehandle, sources_of_gain
from haulwise.haulage.results.answer.plan_keeping import plan_keeping
from haulwise.haulage.results.answer.today import against_today, by_lag, charged_twice, groups_along
from haulwise.haulage.results.ceiling import ceiling_of
from haulwise.haulage.scenario import LAG
from haulwise.wording import listed, percent


def answer(comparison: Comparison, verdict: str) -> str:
    sentence = against_today(comparison)
    if sentence is None:
        sentence = verdict + charged_twice(comparison)
    sentence += all_rehandle(comparison)
    if misses(comparison.cells[-1].scenario):
        sentence += " But this twin does not match its export."
    return sentence


def findings(comparison: Comparison) -> list[str]:
    topics = sources_of_gain, plan_keeping, _blend_given_up, _cost_of_lag, _fleet_size, _headroom
    found = [sentence for topic in topics for sentence in topic(comparison)]
    scenario = comparison.cells[-1].scenario
    return list(dict.fromkeys([*misses(scenario), *found, *caveats(scenario)]))


def _cost_of_lag(comparison: Comparison) -> Iterator[str]:
    if not (groups := by_lag(comparison)):
        return
    fresh, late = groups[0], groups[-1]
    costs = []
    for before, after in zip(fresh, late, strict=True):
        loss, level = before.minus(after), before.kpis["tph"].mean
        share = f" ({percent(loss.mean / level)})" if level else ""
        costs.append(
            f"{after.policy} {loss.text()} t/h{share}"
            if loss.mean > loss.ci95
            else f"{after.policy} nothing detectable"
        )
    yield f"Going from {fresh[0].settings[LAG]} to {late[0].settings[LAG]} minutes' lag costs {'; '.join(costs)}."


def fleet_sweep(comparison: Comparison) -> list[str]:
    return [path for path in comparison.swept if path.startswith("fleets.") and path.endswith(".count")]


def _fleet_size(comparison: Comparison) -> Iterator[str]:
    if not (paths := fleet_sweep(comparison)):
        return
    cells = [cell for group in groups_along(comparison, paths) for cell in group]

    def size(cell: Cell) -> str:
        return " and ".join(f"{cell.settings[path]} {cell.scenario.axis_title(path)}" for path in paths)

    costed = [
        cell for cell in cells if "cost_per_tonne" in cell.kpis and not math.isnan(cell.kpis["cost_per_tonne"].mean)
    ]
    if not costed:
        yield "To find the fleet size with the lowest cost per tonne, give fleets and shovels a cost_per_hour."
        return
    costed = [cell for cell in costed if cell.keeps_plan] or costed
    best = min(costed, key=lambda cell: cell.kpis["cost_per_tonne"].mean)
    cost = best.kpis["cost_per_tonne"]
    sentence = (
        f"The best fleet is {size(best)} under {best.policy}: the lowest cost per tonne, {cost.text(3)}, "
        f"at {best.kpis['tph'].text()} t/h and a match factor of {best.kpis['match_factor'].mean:.2f}."
    )
    if tied := [cell for cell in costed if cell.policy == best.policy and cell is not best and _same_cost(best, cell)]:
        sentence += f" There is no detectable difference from {'; '.join(map(size, tied))}."
    if "off_plan" in best.kpis:
        sentence += f" It is {best.kpis['off_plan'].mean:.1f} % off plan."
    sizes = [[float(cell.settings[path]) for cell in cells] for path in paths]
    if any(float(best.settings[path]) in (min(tried), max(tried)) for path, tried in zip(paths, sizes, strict=True)):
        sentence += " That is at the end of the sizes tried, so widen the sweep."
    yield sentence


def _same_cost(first: Cell, second: Cell) -> bool:
    """Cost is fixed within a cell, so cost per tonne is that cost over each run's throughput."""
    if not (first.headlines.all() and second.headlines.all()):
        return False
    costs = [
        cell.kpis["cost_per_tonne"].mean / (1 / cell.headlines).mean() / cell.headlines for cell in (first, second)
    ]
    return not estimate(costs[0] - costs[1]).detectable


def _blend_given_up(comparison: Comparison) -> Iterator[str]:
    """The most tonnes may come from ignoring the blend."""
    group = comparison.groups[-1]
    best = comparison.best(group)
    if "in_spec" not in best.kpis:
        return
    best_blender = max(group, key=lambda cell: cell.kpis["in_spec"].mean)
    highest, own = best_blender.kpis["in_spec"], best.kpis["in_spec"]
    if highest.mean - own.mean > max(1, highest.ci95 + own.ci95):
        rival = f"{best_blender.policy} {highest.text(1)} %"
        yield f"But {best.policy} has {own.text(1)} % time in specification, and {rival}."


def _headroom(comparison: Comparison) -> Iterator[str]:
    best = comparison.best(comparison.groups[-1])
    if best.ceiling and best.kpis["tph"].mean > 0:
        gap = percent(best.ceiling.mean / best.kpis["tph"].mean - 1)
        limits = ceiling_of(best.scenario).limits
        which = "ceiling on this plan" if "off_plan" in best.kpis and best.keeps_plan else "ceiling"
        sentence = f"The {which}, with no queues at all, is {best.ceiling.mean:,.0f} t/h: {gap} above {best.policy}."
        yield f"{sentence} It is set by {listed(limits)}." if limits else sentence
