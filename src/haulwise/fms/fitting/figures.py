"""Samples as the short figures that a scenario holds."""

from typing import Any

import polars as pl

ScenarioKeys = dict[str, Any]  # as its TOML file has them
MAX_CV = 5.0


def rounded(value: float, digits: int = 4) -> float:
    short = float(f"{value:.{digits}g}")
    return int(short) if short.is_integer() else short


def mean_of(sample: pl.Series, otherwise: float = 0.0) -> float:
    mean = sample.mean()
    return otherwise if mean is None else float(mean)  # type: ignore[arg-type]


def total(sample: pl.Series) -> float:
    return float(sample.sum())


def duration(sample: pl.Series, factor: float = 1.0) -> dict[str, Any]:
    mean, spread = mean_of(sample), sample.std()
    if mean <= 0 or spread is None:
        return {"mean": rounded(max(mean, 0) * factor)}
    return {"mean": rounded(mean * factor), "cv": round(min(float(spread) / mean, MAX_CV), 2)}  # type: ignore[arg-type]


def occasional(sample: pl.Series, least: float = 0.25) -> dict[str, Any] | None:
    """A delay that strikes some cycles. Those under `least` minutes are not counted, but their time is kept."""
    sample = sample.drop_nulls()
    struck = sample.filter(sample >= least)
    if struck.is_empty() or mean_of(sample) < 0.005:
        return None
    chance = len(struck) / len(sample)
    return {"chance": rounded(chance, 3), "lasts": duration(struck, mean_of(sample) / chance / mean_of(struck))}


def recurring(lengths: pl.Series, minutes: float) -> dict[str, Any] | None:
    """Stops of these lengths, within so many minutes in all."""
    if lengths.is_empty() or mean_of(lengths) <= 0:
        return None
    return {"every": rounded(max(minutes / len(lengths) - mean_of(lengths), 1), 3), "lasts": duration(lengths)}


def present(**keys: Any) -> dict[str, Any]:
    """Without the keys that are None, which TOML cannot write."""
    return {key: value for key, value in keys.items() if value is not None}
