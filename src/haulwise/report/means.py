"""A comparison's means as numbers under plain headings, for a workbook."""

from typing import Any

import polars as pl

from haulwise.contract.naming import in_words
from haulwise.contract.results import Comparison, Estimate


def means_table(comparison: Comparison, policy_noun: str) -> pl.DataFrame:
    """One row for each policy under each setting. Each figure is followed by the half-width of its 95 % interval."""
    headline, rows = comparison.headline, []
    gain = f"Against {comparison.policies[0]}" + (f" ({headline.unit})" if headline.unit else "")
    for group in comparison.groups:
        for cell in group:
            row: dict[str, Any] = {}
            for path in comparison.swept:
                value = cell.settings[path]
                row[cell.scenario.axis_title(path)] = value if type(value) in (int, float) else in_words(value)
            row[policy_noun.capitalize()] = cell.policy
            for kpi in comparison.kpis:
                if kpi.name in cell.kpis:
                    row |= _columns(kpi.title, cell.kpis[kpi.name])
                if kpi is headline and len(group) > 1:
                    row |= _columns(gain, cell.minus(group[0]))
            rows.append(row)
    return pl.DataFrame(rows, infer_schema_length=None).fill_nan(None)


def _columns(title: str, figure: Estimate) -> dict[str, float]:
    return {title: float(figure.mean), f"{title} ±": float(figure.ci95)}
