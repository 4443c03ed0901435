"""The answer, and the sentences that follow it: the gain and its sources, the plan, lag and the ceiling."""

from collections.abc import Iterator

from haulwise.contract.results import Cell, Comparison
from haulwise.haulage.results.answer.best_fleet import fleet_sweep, worth_of_a_truck
from haulwise.haulage.results.answer.caveats import caveats, misses
from haulwise.haulage.results.answer.gain import all_rehandle, sources_of_gain
from haulwise.haulage.results.answer.one_run import range_of_one_run
from haulwise.haulage.results.answer.plan_keeping import plan_keeping
from haulwise.haulage.results.answer.today import against_today, by_lag, charged_twice
from haulwise.haulage.results.ceiling import ceiling_of
from haulwise.haulage.scenario import LAG
from haulwise.wording import listed, percent, some_of


def answer(comparison: Comparison, verdict: str) -> str:
    sentence = against_today(comparison)
    if sentence is None:
        sentence = worth_of_a_truck(comparison) + verdict + charged_twice(comparison)
    sentence += all_rehandle(comparison) + range_of_one_run(comparison)
    if comparison.swept == [LAG] and (groups := by_lag(comparison)):
        fresh, late = (comparison.like(comparison.leader, group) for group in (groups[0], groups[-1]))
        sentence += f" Going from {fresh.named([LAG])} to {late.named([LAG])} costs {_loss(fresh, late)}."
    if misses(comparison.focus[0].scenario):
        sentence += " But this twin does not match its export."
    return sentence


def findings(comparison: Comparison) -> list[str]:
    topics = _strandings, _hot_tyres, sources_of_gain, plan_keeping, _blend_given_up, _cost_of_lag, _no_costs, _headroom
    found = [sentence for topic in topics for sentence in topic(comparison)]
    scenario = comparison.focus[0].scenario
    return list(dict.fromkeys([*misses(scenario), *found, *caveats(scenario)]))


def _strandings(comparison: Comparison) -> Iterator[str]:
    counts = [(cell.policy, cell.kpis["stranded"].mean) for cell in comparison.focus]
    if stranding := [f"{count:.2g} under {policy}" for policy, count in counts if count > 0]:
        yield f"Trucks run flat and must be recovered. In a run, that is {listed(stranding)}."


def _hot_tyres(comparison: Comparison) -> Iterator[str]:
    best = comparison.best(comparison.focus)
    for name, fleet in best.scenario.fleets.items():
        if fleet.tyre_tkph and (tkph := best.kpis[f"tkph.{name}"]).mean > fleet.tyre_tkph:
            yield (
                f"The tyres of the {name} fleet are overworked. Under {best.policy} its hardest-worked truck runs at "
                f"{tkph.text()} TKPH, against a rating of {fleet.tyre_tkph:,g}."
            )


def _loss(before: Cell, after: Cell) -> str:
    loss, level = before.minus(after), before.kpis["tph"].mean
    if not loss.mean > loss.ci95:
        return f"{after.policy} nothing detectable"
    return f"{after.policy} {loss.text()} t/h ({percent(loss.mean / level)})"


def _cost_of_lag(comparison: Comparison) -> Iterator[str]:
    if not (groups := by_lag(comparison)):
        return
    fresh, late = groups[0], groups[-1]
    costs = [_loss(before, after) for before, after in zip(fresh, late, strict=True)]
    yield f"Going from {fresh[0].settings[LAG]} to {late[0].settings[LAG]} minutes' lag costs {'; '.join(costs)}."


def _no_costs(comparison: Comparison) -> Iterator[str]:
    if fleet_sweep(comparison) and comparison.recommendation is None:
        yield (
            "To find the best fleet, say what production is needed (--reach). "
            "Or give the mine targets, or give its fleets and shovels a cost per hour."
        )


def _blend_given_up(comparison: Comparison) -> Iterator[str]:
    """The most tonnes may come from ignoring the blend."""
    group = comparison.focus
    best = comparison.best(group)
    if "in_spec" not in best.kpis:
        return
    best_blender = max(group, key=lambda cell: cell.kpis["in_spec"].mean)
    highest, own = best_blender.kpis["in_spec"], best.kpis["in_spec"]
    if highest.mean - own.mean > max(1, highest.ci95 + own.ci95):
        rival = f"{best_blender.policy} {highest.text(1)} %"
        yield f"But {best.policy} has {own.text(1)} % time in specification, and {rival}."


def _headroom(comparison: Comparison) -> Iterator[str]:
    best = comparison.best(comparison.focus)
    if best.ceiling and best.kpis["tph"].mean > 0:
        gap = percent(best.ceiling.mean / best.kpis["tph"].mean - 1)
        limits = ceiling_of(best.scenario).limits
        which = "ceiling on this plan" if "off_plan" in best.kpis and best.keeps_plan else "ceiling"
        sentence = f"The {which}, with no queues at all, is {best.ceiling.mean:,.0f} t/h: {gap} above {best.policy}."
        sentence += f" It is set by {listed(limits)}." if limits else ""
        stations = best.scenario.layout.mine.station_names
        out = dict.fromkeys(name for outage in best.scenario.outages for name in outage.of if name in stations)
        yield f"{sentence} It leaves out the outage of {some_of(list(out))}." if out else sentence
