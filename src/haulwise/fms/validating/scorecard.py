"""Sums up the shifts of a validation: errors, coverage, each shovel, and the verdict."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from haulwise.contract.figures import Brief
from haulwise.fms.forecasting.forecast import Part
from haulwise.fms.validating.routes import route_findings
from haulwise.fms.validating.validation import BASELINES, MEASURES, Figure, ShiftCheck, interval
from haulwise.haulage.results.misfit import variance_of_sum
from haulwise.wording import shifts_between

SCORED_ON = {"shovels": "loads", "materials": "tonnes", "crushers": "loads"}
TOTALS = ("loads", "tonnes")
AVERAGES = ("cycle_time", "queue_at_source")  # minutes a load
Parts = dict[str, dict[str, dict[str, Figure]]]  # by kind, name and measure


def errors(observed: Sequence[Any], predicted: Sequence[float], weights: Sequence[Any] | None = None) -> dict[str, Any]:
    """In percent: of the whole period, and the mean size of each shift's. Averages are weighted by loads."""
    real, twin = np.array(observed, float), np.array(predicted, float)
    known = (real > 0) & np.isfinite(twin)
    if not known.any():
        return {"total_error": None, "mean_error": None}
    weight = np.array(weights or np.ones(len(known)), float)[known]
    real, twin = real[known], twin[known]
    return {
        "total_error": 100 * float(twin @ weight / (real @ weight) - 1),
        "mean_error": 100 * float(np.abs(twin / real - 1).mean()),
    }


def summarise(checks: Sequence[ShiftCheck], parts: Parts) -> dict[str, Any]:
    loads = [check.figures["loads"].observed for check in checks]
    summary: dict[str, Any] = {}
    for name in MEASURES:
        figures = [check.figures[name] for check in checks]
        observed, predicted, _, _ = zip(*figures, strict=True)
        inside = [not each.missed for each in figures if each.observed is not None]
        summary[name] = errors(observed, predicted, None if name in TOTALS else loads)
        summary[name]["coverage"] = float(np.mean(inside)) if inside else None
    for kind, measure in SCORED_ON.items():
        figures = [each[measure] for each in parts[kind].values()]
        missed = sum(each.missed for each in figures)
        total = sum(each.observed or 0 for each in figures)
        astray = sum(abs(each.predicted - (each.observed or 0)) for each in figures)
        summary[kind] = {
            "scored": len(figures),
            "missed": missed,
            "mean_error": 100 * astray / total if total else None,
        }
        summary[kind]["coverage"] = 1 - missed / len(figures) if figures else None
    summary["baselines"] = {
        name: errors(loads, [check.baselines[name] for check in checks]) for name in checks[0].baselines
    }
    return summary


def by_part(checks: Sequence[ShiftCheck]) -> Parts:
    """Each shovel, material and crusher over the whole period."""
    parts: Parts = {kind: {} for kind in SCORED_ON}
    for kind, name in sorted({part for check in checks for part in (*check.predicted_parts, *check.observed_parts)}):
        parts[kind][name] = _over_the_period(checks, (kind, name))
    return parts


def _over_the_period(checks: Sequence[ShiftCheck], part: Part) -> dict[str, Figure]:
    kind, _ = part
    averages = AVERAGES if kind == "shovels" else ()
    measures = [*TOTALS, *averages]
    worked = [check for check in checks if part in check.predicted_parts or part in check.observed_parts]
    # A material may be in the twin's shift and not the mine's, or the other way round.
    run_count = len(next(iter(checks[0].predicted_parts.values()))["loads"])
    nothing = dict.fromkeys(measures, np.zeros(run_count))
    runs = [check.predicted_parts.get(part, nothing) for check in worked]
    predicted = _pooled(runs, averages)
    observed = _pooled([check.observed_parts.get(part, dict.fromkeys(measures, 0)) for check in worked], averages)
    misfit = checks[-1].misfit
    loads = np.array([each["loads"].mean() for each in runs])
    # What one part gains another loses, so a part that is nearly the whole can stray little.
    rest = (1 - loads / np.array([max(check.figures["loads"].predicted, 1) for check in worked])).clip(0)
    variances = {"loads": variance_of_sum(misfit.loads, np.sqrt(loads * rest))}
    variances["tonnes"] = variances["loads"] * (predicted["tonnes"].mean() / max(loads.sum(), 1)) ** 2
    for name in averages:
        means = np.array([np.nan_to_num(each[name]).mean() for each in runs])
        variances[name] = variance_of_sum(getattr(misfit, name), means * loads / max(loads.sum(), 1))
    fitted = min(check.fitted_shifts for check in checks)
    seen = {name: None if np.isnan(value) else float(value) for name, value in observed.items()}
    return {name: interval(predicted[name], seen[name], fitted, len(worked), variances[name]) for name in measures}


def _pooled(shifts: Sequence[dict[str, Any]], averages: Sequence[str]) -> dict[str, np.ndarray]:
    """Totals are summed over the shifts, and averages are weighted by loads."""
    values = {name: np.array([shift[name] for shift in shifts], float) for name in (*TOTALS, *averages)}
    pooled = {name: values[name].sum(axis=0) for name in TOTALS}
    for name in averages:
        weights = np.where(np.isnan(values[name]), 0, values["loads"])
        with np.errstate(invalid="ignore"):
            pooled[name] = np.nansum(values[name] * weights, axis=0) / weights.sum(axis=0)
    return pooled


def _coverage_findings(checks: Sequence[ShiftCheck], parts: Parts) -> list[str]:
    shifts = sum(not check.figures["loads"].missed for check in checks)
    counts, outside = [f"{shifts} of {len(checks)} shifts"], []
    for kind, measure in SCORED_ON.items():
        figures = {name: each[measure] for name, each in parts[kind].items()}
        if figures:
            counts.append(f"{sum(not each.missed for each in figures.values())} of {len(figures)} {kind}")
        outside += [
            f"{name} ({each.predicted:,.0f} {measure} against {each.observed:,.0f})"
            for name, each in figures.items()
            if each.missed
        ]
    held = f"Its 90 % intervals held {', '.join(counts[:-1])} and {counts[-1]}."
    more = f", and {len(outside) - 6} more" if len(outside) > 6 else ""
    return [held, f"It missed {', '.join(outside[:6])}{more}."] if outside else [held]


def brief(checks: Sequence[ShiftCheck], parts: Parts, summary: dict[str, Any], blind: bool) -> Brief:
    starts = [check.start for check in checks]
    covers = f"The twin's predictions are set against {shifts_between(len(checks), min(starts), max(starts))}."
    sureness = [*_fairness(checks, blind), *_coverage_findings(checks, parts)]
    if any(check.seen for check in checks):
        return Brief(covers, sureness, ["Before you rely on the twin, test it on shifts that it was not fitted to."])
    loads = summary["loads"]
    advice = [f"Expect a shift's loads to differ from the twin's by about {loads['mean_error']:.0f} %."]
    if any(each["mean_error"] <= loads["mean_error"] for each in summary["baselines"].values()):
        advice.append("To forecast a shift's loads, use the simple baseline under Errors, which did at least as well.")
    if any(summary[kind]["missed"] for kind in SCORED_ON):
        advice.append("Check any answer that turns on a shovel, material or crusher that it missed.")
    return Brief(covers, sureness, advice)


def _fairness(checks: Sequence[ShiftCheck], blind: bool) -> Iterator[str]:
    """What the twin knew that a true forecast would not."""
    if seen := sum(check.seen for check in checks):
        yield (
            f"The scenario was fitted to {seen} of these shifts, so this is no test of it. "
            "Give a later export, or fit it afresh before each day (--rolling) or before a date (--split)."
        )
    if not blind:
        yield "The twin was told each unit's downtime. For a true forecast, do not tell it what broke down (--blind)."


def verdict(checks: Sequence[ShiftCheck], parts: Parts, summary: dict[str, Any], blind: bool) -> tuple[str, list[str]]:
    """The answer in a sentence, and what else the reader should know."""
    loads = summary["loads"]
    seen = sum(check.seen for check in checks)
    shifts = "1 shift" if len(checks) == 1 else f"{len(checks)} shifts"
    if not seen:
        shifts += " that it had not seen"
    answer = (
        f"Over {shifts}, the twin missed loads per shift by {loads['mean_error']:.1f} % on average, "
        f"and the total by {loads['total_error']:+z.1f} %."
    )
    missed = [
        f"{summary[kind]['missed']} of {summary[kind]['scored']} {kind}"
        for kind in SCORED_ON
        if summary[kind]["missed"]
    ]
    if missed:
        answer += f" Outside their intervals: {', '.join(missed)}."
    findings = list(_fairness(checks, blind))
    if baselines := summary["baselines"]:
        misses = [f"{BASELINES[name].lower()} missed by {each['mean_error']:.1f} %" for name, each in baselines.items()]
        beaten = sum(loads["mean_error"] < each["mean_error"] for each in baselines.values())
        which = {0: "neither baseline", 1: "one baseline", 2: "both baselines"}[beaten]
        findings.append(f"It beat {which}: {', and '.join(misses)}.")
    else:
        findings.append("There are no baselines, as the scenario was not fitted to an export.")
    findings += _coverage_findings(checks, parts)
    for name in AVERAGES:
        if (error := summary[name]["total_error"]) is not None:
            findings.append(
                f"{MEASURES[name]} was predicted {abs(error):.1f} % too {'long' if error > 0 else 'short'}."
            )
    findings += route_findings(summary)
    return answer, findings
