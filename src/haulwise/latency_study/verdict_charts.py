"""Each verdict of a latency study, with a chart of the very figures that it rests on."""

from collections.abc import Mapping
from dataclasses import replace

from haulwise.charts import colours, gather, series_chart
from haulwise.contract.figures import Chart, Grid, Section
from haulwise.contract.results import Estimate
from haulwise.latency_study.hypotheses import Verdict, agents_lead, stale_steps, verdicts
from haulwise.latency_study.measurements import AGENT, Measurements

LAG = "Telemetry lag (min)"
DIFFERENCE = "Difference (t/h)"


def verdict_sections(found: Measurements, method: str) -> list[Section]:
    """A table of the verdicts, and then the section that each links to."""
    judged, charts = verdicts(found), _charts(found)
    sections = [
        Section(f"{name} is {_standing(verdict)}", f"The claim: {verdict.claim}. {verdict.evidence}", charts[name])
        for name, verdict in judged.items()
    ]
    rows = [[name, verdict.claim, _standing(verdict)] for name, verdict in judged.items()]
    links = {verdict.claim: section.title for verdict, section in zip(judged.values(), sections, strict=True)}
    table = Grid("Hypotheses", ["", "Claim", "Verdict"], rows, labels=3, links=links)
    return [Section("Verdicts", method, [table]), *sections]


def _standing(verdict: Verdict) -> str:
    return "supported" if verdict.supported else "not supported"


def _charts(found: Measurements) -> dict[str, list[Chart]]:
    main, lags = found.main, found.lags
    queues = {lag: main[lag]["stale"].kpis["queue_at_source"] for lag in lags}
    rules, fresh = ("stale", "corrected"), main[lags[0]]["stale"]
    against_fresh = {rule: {lag: main[lag][rule].minus(fresh) for lag in lags[1:]} for rule in rules}
    against_mix = {rule: {lag: found.gain(lag, rule, "mix") for lag in lags} for rule in rules}
    mismatches = {policy: gather([found.mean_mismatch(policy)]) for policy in found.cross}
    title = "Set for the wrong lag against the right one, on average"
    return {
        "H1": [
            _by_lag("Change in stale from the lag before", {"stale": stale_steps(found)}),
            _by_lag("The queue at source under stale", {"stale": queues}, "Queue (min a load)"),
        ],
        "H2": [_by_lag(f"Against stale at a lag of {lags[0]:g} min", against_fresh)],
        "H3": [_by_lag(f"{AGENT} against corrected", {AGENT: agents_lead(found)})],
        "H4": [_by_lag("Against mix, which ignores queues", against_mix)],
        "H5": [series_chart(title, [""], mismatches, colours(list(mismatches)), "", DIFFERENCE)],
    }


def _by_lag(title: str, figures: Mapping[str, Mapping[float, Estimate]], y_title: str = DIFFERENCE) -> Chart:
    lags = [f"{lag:g}" for lag in next(iter(figures.values()))]
    series = {policy: gather(list(by_lag.values())) for policy, by_lag in figures.items()}
    chart = series_chart(title, lags, series, colours(list(series)), LAG, y_title)
    return replace(chart, layout={**chart.layout, "height": 280})
