"""Sums up the shifts of a validation: errors, coverage, each shovel, and the verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from haulwise.fms.validation import BASELINES, MEASURES, Figure, ShiftCheck, interval


def errors(observed: Sequence[Any], predicted: Sequence[float], weights: Sequence[Any] | None = None) -> dict[str, Any]:
    """In percent: of the whole period, and the mean size of each shift's. Averages are weighted by loads."""
    real, twin = np.array(observed, float), np.array(predicted, float)
    known = (real > 0) & np.isfinite(twin)
    if not known.any():
        return {"total_error": None, "mean_error": None}
    real, twin, weight = real[known], twin[known], np.array(weights or np.ones(len(known)), float)[known]
    return {
        "total_error": 100 * float(twin @ weight / (real @ weight) - 1),
        "mean_error": 100 * float(np.abs(twin / real - 1).mean()),
    }


def summarise(checks: Sequence[ShiftCheck]) -> dict[str, Any]:
    loads = [check.figures["loads"].observed for check in checks]
    summary: dict[str, Any] = {}
    for name in MEASURES:
        figures = [check.figures[name] for check in checks]
        observed, predicted, _, _ = zip(*figures, strict=True)
        inside = [each.low <= each.observed <= each.high for each in figures if each.observed is not None]
        summary[name] = errors(observed, predicted, None if name in ("loads", "tonnes") else loads)
        summary[name]["coverage"] = float(np.mean(inside)) if inside else None
    summary["baselines"] = {
        name: errors(loads, [check.baselines[name] for check in checks]) for name in checks[0].baselines
    }
    return summary


def by_shovel(checks: Sequence[ShiftCheck]) -> dict[str, dict[str, Figure]]:
    """Over the whole period."""
    fitted = min(check.fitted_shifts for check in checks)
    found = {}
    for shovel in sorted({shovel for check in checks for shovel in check.runs_by_shovel}):
        worked = [check for check in checks if shovel in check.runs_by_shovel]
        runs = _pooled([check.runs_by_shovel[shovel] for check in worked])
        observed = _pooled([check.observed_by_shovel[shovel] for check in worked])
        found[shovel] = {
            name: interval(runs[name], None if np.isnan(observed[name]) else float(observed[name]), fitted)
            for name in MEASURES
        }
    return found


def _pooled(shifts: Sequence[dict[str, Any]]) -> dict[str, np.ndarray]:
    values = {name: np.array([shift[name] for shift in shifts], float) for name in MEASURES}
    pooled = {name: values[name].sum(axis=0) for name in ("loads", "tonnes")}
    for name in ("cycle_time", "queue_at_source"):
        weights = values["loads"] * ~np.isnan(values[name])
        with np.errstate(invalid="ignore"):
            pooled[name] = np.nansum(values[name] * weights, axis=0) / weights.sum(axis=0)
    return pooled


def verdict(checks: Sequence[ShiftCheck], summary: dict[str, Any], blind: bool) -> tuple[str, list[str]]:
    """The answer in a sentence, and what else the reader should know."""
    loads, count, seen = summary["loads"], len(checks), sum(check.seen for check in checks)
    shifts = f"{count} shift{'s' * (count > 1)}" + " that it had not seen" * (not seen)
    answer = (
        f"Over {shifts}, the twin missed loads per shift by {loads['mean_error']:.1f} % on average, "
        f"and the total by {loads['total_error']:+z.1f} %."
    )
    findings = []
    if seen:
        findings.append(
            f"The scenario was fitted to {seen} of these shifts, so this is no test of it. "
            "Give a later export, or use --rolling."
        )
    if baselines := summary["baselines"]:
        misses = [f"{BASELINES[name].lower()} missed by {each['mean_error']:.1f} %" for name, each in baselines.items()]
        beaten = sum(loads["mean_error"] < each["mean_error"] for each in baselines.values())
        findings.append(
            f"It beat {('neither baseline', 'one baseline', 'both baselines')[beaten]}: {', and '.join(misses)}."
        )
    else:
        findings.append("There are no baselines, as the scenario was not fitted to an export.")
    findings.append(f"Its 90 % intervals for loads held {round(loads['coverage'] * count)} of {count} shifts.")
    for name in ("cycle_time", "queue_at_source"):
        if (error := summary[name]["total_error"]) is not None:
            findings.append(
                f"{MEASURES[name]} was predicted {abs(error):.1f} % too {'long' if error > 0 else 'short'}."
            )
    if not blind:
        findings.append("The twin was told each unit's downtime. With --blind it is not, which is a true forecast.")
    return answer, findings
