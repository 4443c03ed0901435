"""What haulage adds to a page's brief: the warm-up, how far the scenario can be trusted, and what to weigh first."""

from collections.abc import Iterator
from dataclasses import replace

from haulwise.contract.figures import Brief
from haulwise.contract.results import Comparison
from haulwise.haulage.results.answer.caveats import CORRECT_FIRST, basis, misses
from haulwise.haulage.results.answer.gain import all_rehandle, baseline, headline_group, share_moved, winner
from haulwise.haulage.results.answer.today import by_lag, charged_twice
from haulwise.haulage.scenario import LAG
from haulwise.wording import percent

MUCH_MOVED = 0.05  # of the tonnes, to other shovels


def haulage_brief(comparison: Comparison, usual: Brief) -> Brief:
    scenario = comparison.focus[0].scenario
    covers = usual.covers
    if scenario.shift.warm_up and len({group[0].scenario.shift for group in comparison.groups}) == 1:
        covers += (
            f" The first {scenario.shift.warm_up:g} minutes are a warm-up, so totals are for {scenario.shift.counted}."
        )
    advice = list(usual.advice)
    if misses(scenario):
        advice = [CORRECT_FIRST]
    elif comparison.runs > 1:
        advice += [*_cautions(comparison), *_on_lag(comparison)]
    return replace(usual, covers=covers, sureness=[*usual.sureness, *basis(scenario)], advice=advice)


def _cautions(comparison: Comparison) -> Iterator[str]:
    group = headline_group(comparison)
    best = comparison.leader if comparison.recommendation else comparison.best(group)
    if best.kpis["stranded"].mean > 0:
        yield f"But first find out why trucks run flat under {best.policy}."
    if comparison.recommendation or not winner(comparison, group):
        return
    if all_rehandle(comparison):
        yield "Change only if more rehandle is of use, since no more comes out of the pit."
    if best.scenario.plan is None and (moved := share_moved(best, baseline(group))) > MUCH_MOVED:
        yield f"But check that the mine's plan allows {percent(moved)} of the tonnes to come from other shovels."
    if group is comparison.focus and charged_twice(comparison):
        yield "Run it with no lag as well, to see the gain over today."


def _on_lag(comparison: Comparison) -> Iterator[str]:
    """Whether faster telemetry is still worth having, once the best dispatcher is in use."""
    groups = by_lag(comparison)
    if not groups or comparison.recommendation:
        return
    best = comparison.best(headline_group(comparison))
    if best.policy == "as-operated":  # it has the mine's own delay, whatever the lag
        return
    fresh, late = (comparison.like(best, group) for group in (groups[0], groups[-1]))
    gain, change = fresh.minus(late), f"from {late.named([LAG])} to {fresh.named([LAG])}"
    if gain.mean > gain.ci95:
        yield f"Weigh the cost of faster telemetry against {gain.text()} t/h, the gain under {best.policy} {change}."
    else:
        yield f"Do not buy faster telemetry for tonnes: under {best.policy}, going {change} gains nothing detectable."
