"""What learners see of a request: one row of numbers for each candidate, from the picture alone.

A stored policy names its feature set and VERSION. The meaning of a version never changes: add a new one instead.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from haulwise.errors import InputError, suggest
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.estimate.features import counted, projected
from haulwise.haulage.estimate.features.context import FeatureContext, blank_context, look_up_hauls
from haulwise.haulage.estimate.prices import Prices
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.kernel import Bundle, Floats2, kernel

VERSION = 2
VERSIONS = (1, 2)  # 1 paces targets, and 2 prices the plan and keeps crushers fed


class FeatureSet(NamedTuple):
    columns: tuple[str, ...]
    fill: Callable[..., None]
    told_the_lag: bool


FEATURE_SETS = {
    "raw": FeatureSet(counted.COLUMNS[:-1], counted.fill, True),
    "corrected": FeatureSet(counted.COLUMNS, counted.fill, True),
    "projected": FeatureSet(projected.COLUMNS, projected.fill, False),
}


class Features(Bundle, forward=True):
    fill: Callable[[Picture, PaperMine, Request, FeatureContext, Floats2], None]
    context: FeatureContext
    rows: Floats2  # [station, column]; only the candidates' rows are filled


def feature_set(name: str) -> FeatureSet:
    if name not in FEATURE_SETS:
        raise InputError(f"There is no feature set called {name}. {suggest(str(name), FEATURE_SETS)}")
    return FEATURE_SETS[name]


def blank_features(mine: PaperMine, name: str, prices: Prices | None, version: int = VERSION) -> Features:
    columns, fill, _ = FEATURE_SETS[name]
    context = blank_context(mine, prices, version)
    return Features(fill=fill, context=context, rows=np.zeros((len(mine.stations), len(columns))))


def sees_the_plan(name: str, version: int = VERSION) -> bool:
    return version > 1 and "steering" in FEATURE_SETS[name].columns


def window_for(mine: PaperMine, name: str) -> float:
    return mine.mean_delay if FEATURE_SETS[name].told_the_lag else 0.0


@kernel
def describe(picture: Picture, mine: PaperMine, request: Request, features: Features) -> None:
    if picture.now >= features.context.hauls_until:
        look_up_hauls(picture, mine, features.context)
    features.fill(picture, mine, request, features.context, features.rows)
