"""What a row of a table says of the road's surface."""

from collections.abc import Sequence

import polars as pl

from haulwise.contract.schema import validated
from haulwise.haulage.build.road_files import keys_of
from haulwise.haulage.scenario.geography import StretchKeys


def surfaces_of(rows: pl.DataFrame, columns: Sequence[str], where: str) -> list[StretchKeys]:
    """For each row, a stretch of no length. Rows that are alike share one."""
    known: dict[tuple, StretchKeys] = {}
    surfaces = []
    for number, cells in zip(rows["row"], rows.select(columns).iter_rows(), strict=True):
        if cells not in known:
            keys = keys_of(dict(zip(columns, cells, strict=True)))
            known[cells] = validated(StretchKeys, {"metres": 0, **keys}, f"{where}, row {number}")
        surfaces.append(known[cells])
    return surfaces
