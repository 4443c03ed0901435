"""What a comparison of dispatchers says about lag and fleet size, in sentences."""

import math
from collections.abc import Iterator, Sequence

from haulwise.contract.results import Cell, Comparison, estimate
from haulwise.haulage.scenario import LAG


def findings(comparison: Comparison) -> list[str]:
    return [*_cost_of_lag(comparison), *_fleet_size(comparison), *_price_of_tonnes(comparison), *_headroom(comparison)]


def _cost_of_lag(comparison: Comparison) -> Iterator[str]:
    """Between the least and the greatest lag, with any other settings at their last values."""
    if LAG not in comparison.swept or comparison.runs < 2:
        return
    last = {**comparison.groups[-1][0].settings, LAG: None}
    groups = [group for group in comparison.groups if {**group[0].settings, LAG: None} == last]
    fresh, late = (pick(groups, key=lambda group: group[0].scenario.telemetry.lag) for pick in (min, max))
    costs = []
    for before, after in zip(fresh, late, strict=True):
        loss, level = before.minus(after), before.kpis["tph"].mean
        share = f" ({loss.mean / level:.1%})".replace("%", " %") if level else ""
        costs.append(
            f"{after.policy} {loss.text()} t/h{share}" if loss.detectable else f"{after.policy} nothing detectable"
        )
    yield f"Going from {fresh[0].settings[LAG]} to {late[0].settings[LAG]} minutes' lag costs {'; '.join(costs)}."


def fleet_sweep(comparison: Comparison) -> list[str]:
    return [path for path in comparison.swept if path.startswith("fleets.") and path.endswith(".count")]


def _fleet_size(comparison: Comparison) -> Iterator[str]:
    if not (paths := fleet_sweep(comparison)):
        return
    fixed = dict.fromkeys(paths)
    last = {**comparison.groups[-1][0].settings, **fixed}
    cells = [cell for cell in comparison.cells if {**cell.settings, **fixed} == last]

    def size(cell: Cell) -> str:
        return " and ".join(f"{cell.settings[path]} {cell.scenario.axis_title(path)}" for path in paths)

    costed = [
        cell for cell in cells if "cost_per_tonne" in cell.kpis and not math.isnan(cell.kpis["cost_per_tonne"].mean)
    ]
    if not costed:
        yield "To find the fleet size with the lowest cost per tonne, give fleets and shovels a cost_per_hour."
        return
    best = min(costed, key=lambda cell: cell.kpis["cost_per_tonne"].mean)
    cost = best.kpis["cost_per_tonne"]
    sentence = (
        f"The best fleet is {size(best)} under {best.policy}: the lowest cost per tonne, {cost.text(3)}, "
        f"at {best.kpis['tph'].text()} t/h and a match factor of {best.kpis['match_factor'].mean:.2f}."
    )
    if tied := [cell for cell in costed if cell.policy == best.policy and cell is not best and _same_cost(best, cell)]:
        sentence += f" There is no detectable difference from {'; '.join(map(size, tied))}."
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


def _price_of_tonnes(comparison: Comparison) -> Iterator[str]:
    """The most tonnes may come from ignoring the blend or the plan."""
    group = comparison.groups[-1]
    best = comparison.best(group)
    for name, label in (("in_spec", "time in specification"), ("plan_compliance", "plan compliance")):
        if name in best.kpis:
            keenest = max(group, key=lambda cell: cell.kpis[name].mean)
            theirs, ours = keenest.kpis[name], best.kpis[name]
            if theirs.mean - ours.mean > max(1, theirs.ci95 + ours.ci95):
                yield f"But {best.policy} has {ours.text(1)} % {label}, and {keenest.policy} {theirs.text(1)} %."
    yield from _missed_targets(best, list(best.scenario.targets))


def _missed_targets(cell: Cell, targets: Sequence[str]) -> Iterator[str]:
    missed = [f"{name} ({attained:.0f} %)" for name in targets if (attained := cell.kpis[f"target.{name}"].mean) < 95]
    if missed:
        yield f"Under {cell.policy}, these fall more than 5 % short of their targets: {', '.join(missed)}."


def _headroom(comparison: Comparison) -> Iterator[str]:
    best = comparison.best(comparison.groups[-1])
    if best.ceiling and best.kpis["tph"].mean > 0:
        gap = 100 * (best.ceiling.mean / best.kpis["tph"].mean - 1)
        yield f"The ceiling, with no queues at all, is {best.ceiling.mean:,.0f} t/h: {gap:z.1f} % above {best.policy}."
