"""The five hypotheses of the latency study. Each is supported only where its 95 % intervals say so."""

import math
from itertools import pairwise
from typing import NamedTuple

from haulwise.contract.results import Estimate, estimate
from haulwise.latency_study.measurements import AGENT, Measurements
from haulwise.wording import listed


class Verdict(NamedTuple):
    claim: str
    supported: bool
    evidence: str


def verdicts(found: Measurements) -> dict[str, Verdict]:
    tests = (_delay_hurts, _correction_mends, _learning_adds, _information_fades, _wrong_lag_costs)
    return {f"H{number}": test(found) for number, test in enumerate(tests, start=1)}


def answer(found: Measurements) -> str:
    lag = found.lags[-1]
    first = found.main[lag]["stale"]
    steps = (("corrected", "stale"), (AGENT, "corrected"), ("predictive", "corrected"), ("neural", "corrected"))
    mended, *others = (_than(found.gain(lag, *pair), *pair) for pair in steps)
    return f"{first.scenario.describe({'telemetry.lag': lag})}, {mended}; {'; '.join(others)}."


def _than(gain: Estimate, policy: str, other: str) -> str:
    if not gain.detectable:
        return f"{policy} shows no detectable difference from {other}"
    size = Estimate(abs(gain.mean), gain.ci95).text()
    return f"{policy} moves {size} t/h {'more' if gain.mean > 0 else 'less'} than {other}"


def _above(difference: Estimate) -> bool:
    return bool(difference.mean > difference.ci95)


def _below(difference: Estimate) -> bool:
    return bool(-difference.mean > difference.ci95)


def _by_lag(differences: dict[float, Estimate]) -> str:
    return ", ".join(f"{difference.text(0, '+')} t/h at {lag:g} min" for lag, difference in differences.items())


def stale_steps(found: Measurements) -> dict[float, Estimate]:
    """At each lag, the change from the lag before."""
    return {lag: found.main[lag]["stale"].minus(found.main[before]["stale"]) for before, lag in pairwise(found.lags)}


def agents_lead(found: Measurements) -> dict[float, Estimate]:
    """Over `corrected`, at every lag that the study ran."""
    return {lag: cells[AGENT].minus(cells["corrected"]) for lag, cells in found.curve.items()}


def _delay_hurts(found: Measurements) -> Verdict:
    queues = [found.main[lag]["stale"].kpis["queue_at_source"] for lag in found.lags]
    falls = stale_steps(found)
    rises = [Estimate(later.mean - first.mean, math.hypot(first.ci95, later.ci95)) for first, later in pairwise(queues)]
    return Verdict(
        "Each step up in lag costs the stale rule tonnes, and lengthens its queues",
        all(map(_below, falls.values())) and all(map(_above, rises)),
        f"From the lag before, stale changes by {_by_lag(falls)}. "
        f"Its queue at source is {', '.join(queue.text(2) for queue in queues)} min.",
    )


def _correction_mends(found: Measurements) -> Verdict:
    fresh = found.main[found.lags[0]]["stale"]
    lost, mended = {}, {}
    beyond_half = []  # for each lag that costs anything, whether over half of that is won back
    for lag in found.lags[1:]:
        stale, corrected = found.main[lag]["stale"], found.main[lag]["corrected"]
        lost[lag], mended[lag] = fresh.minus(stale), corrected.minus(stale)
        if _above(lost[lag]):
            beyond_half.append(_above(estimate(corrected.headlines - (fresh.headlines + stale.headlines) / 2)))
    shares = [f"{mended[lag].mean / loss.mean:.0%} at {lag:g} min" for lag, loss in lost.items() if _above(loss)]
    return Verdict(
        "Counting the dispatcher's own recent orders wins back most of that loss",
        bool(beyond_half) and all(beyond_half),
        f"Against stale, corrected gives {_by_lag(mended)}. "
        + (f"The share won back is {', '.join(shares)}." if shares else "No lag causes a detectable loss."),
    )


def _learning_adds(found: Measurements) -> Verdict:
    gains = agents_lead(found)
    ahead = [f"{lag:g}" for lag, gain in gains.items() if _above(gain)]
    evidence = f"Against corrected, {AGENT} gives {_by_lag(gains)}."
    if 0 < len(ahead) < len(gains):
        evidence += f" It is ahead only at {listed(ahead)} min."
    return Verdict("The linear agent beats the corrected rule, at every lag", len(ahead) == len(gains), evidence)


def _information_fades(found: Measurements) -> Verdict:
    worth = {lag: found.main[lag]["corrected"].headlines - found.main[lag]["mix"].headlines for lag in found.lags}
    first, last = found.lags[0], found.lags[-1]
    fading, naive = estimate(worth[last] - worth[first]), found.gain(last, "stale", "mix")
    return Verdict(
        "Later information is worth less, and taken as it is can be worse than none",
        _below(fading) and _below(naive),
        f"Against mix, which ignores queues, corrected gives {_by_lag({lag: estimate(worth[lag]) for lag in worth})}, "
        f"and stale {_by_lag({last: naive})}.",
    )


def _wrong_lag_costs(found: Measurements) -> Verdict:
    agent, rule = found.mean_mismatch(AGENT), found.mean_mismatch("corrected")
    return Verdict(
        "Both the agent and the rule lose when they are set for the wrong lag",
        _below(agent) and _below(rule),
        f"On average over the wrong lags, {AGENT} changes by {agent.text(0, '+')} t/h and corrected by "
        f"{rule.text(0, '+')} t/h.",
    )
