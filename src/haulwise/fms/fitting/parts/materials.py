"""What each shovel's loads were: their materials, dump by dump, and how many came from a stockpile."""

from collections.abc import Collection
from typing import Any

import polars as pl

from haulwise.fms.fitting.figures import present, rounded, total

MOST_MATERIALS = 20  # of one shovel; any rarer ones count as its main one


def fit_materials(loads: pl.DataFrame, dumps: Collection[str]) -> dict[str, Any]:
    """A shovel's `material`, `materials` and `rehandle`. Shares are of tonnes."""
    rehandle = rounded(total(loads.filter("rehandle")["payload"]) / total(loads["payload"]), 3)
    keys = {"rehandle": rehandle} if rehandle else {}
    ranked = _tonnes_by_material(loads.drop_nulls("material"))
    if not ranked:
        return keys
    main, *others = list(ranked)[:MOST_MATERIALS]
    if not others:
        return {"material": main} | keys
    loads = loads.with_columns(
        material=pl.when(pl.col("material").is_in(others)).then("material").otherwise(pl.lit(main))
    )
    materials: dict[str, Any] = {}
    for dump in dumps:
        tonnes = _tonnes_by_material(loads.filter(dump=dump))
        if len(tonnes) > 1:
            materials[dump] = {name: rounded(100 * each / sum(tonnes.values()), 3) for name, each in tonnes.items()}
        elif main not in tonnes:
            materials[dump] = next(iter(tonnes))
    return present(material=main, materials=materials or None) | keys


def _tonnes_by_material(loads: pl.DataFrame) -> dict[str, float]:
    """The largest first."""
    tonnes = loads.group_by("material").agg(pl.col("payload").sum())
    return dict(tonnes.sort("payload", "material", descending=[True, False]).rows())


def stockpiles(cycles: pl.DataFrame) -> list[str]:
    return sorted({*cycles.filter("rehandle")["face"].unique(), *cycles.filter(dump_kind="stockpile")["dump"].unique()})
