"""What learners see of a request: one row of numbers for each candidate, from the picture alone.

A stored policy names its feature set and VERSION. The meaning of a version never changes: add a new one instead.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from haulwise.errors import InputError, suggest
from haulwise.haulage.features import counted, projected
from haulwise.haulage.features.foresight import Foresight, foresight_of, look_up_hauls
from haulwise.haulage.mine import Mine
from haulwise.haulage.picture import Picture
from haulwise.haulage.plan.prices import Prices
from haulwise.haulage.request import Request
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
    fill: Callable[[Picture, Mine, Request, Foresight, Floats2], None]
    foresight: Foresight
    rows: Floats2  # [station, column]; only the candidates' hold


def feature_set(name: str) -> FeatureSet:
    if name not in FEATURE_SETS:
        raise InputError(f"There is no feature set called {name}. {suggest(str(name), FEATURE_SETS)}")
    return FEATURE_SETS[name]


def blank_features(mine: Mine, name: str, prices: Prices | None, version: int = VERSION) -> Features:
    columns, fill, _ = FEATURE_SETS[name]
    foresight = foresight_of(mine, prices, version)
    return Features(fill=fill, foresight=foresight, rows=np.zeros((len(mine.stations), len(columns))))


def sees_the_plan(name: str, version: int = VERSION) -> bool:
    return version > 1 and "steering" in FEATURE_SETS[name].columns


def window_for(mine: Mine, name: str) -> float:
    return mine.mean_delay if FEATURE_SETS[name].told_the_lag else 0.0


@kernel
def describe(picture: Picture, mine: Mine, request: Request, features: Features) -> None:
    if picture.now >= features.foresight.hauls_until:
        look_up_hauls(picture, mine, features.foresight)
    features.fill(picture, mine, request, features.foresight, features.rows)
