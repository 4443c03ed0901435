"""Fits the library's trucks to the recorded travel times.

There are few figures, so that they hold on routes that nobody has driven: each fleet's power, the speed on the main
roads and near each end of a haul, empty and full, and the time that loaded trucks lose in reaching a crusher.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, partial

import numpy as np
import polars as pl

from haulwise.fms.fitting.figures import ScenarioKeys, rounded
from haulwise.fms.fitting.parts.survey import Survey
from haulwise.haulage.physics.driving import Terrain, efforts
from haulwise.haulage.physics.profile import route_profile
from haulwise.haulage.physics.truck import truck_of
from haulwise.haulage.roster.pace import Pace
from haulwise.haulage.roster.trips import Trip, road
from haulwise.haulage.scenario.fleets import Fleet
from haulwise.haulage.scenario.geography import Roads
from haulwise.haulage.scenario.library import nearest_truck

APPROACH = 1500  # metres at each end of a haul
MOST_ROUTES = 100  # of each fleet, the busiest
MOST_LOADS = 6000  # that count as evidence, since routes differ from the physics however often they are driven
SCATTER = 0.6  # of one load's time, as a share of the mean
STEP = 0.02  # in a figure, that is wide enough not to feel the grain of the truck's tables

# What is expected of each figure before any trip is seen: its value, spread, least and most. All but the last are logs.
Prior = tuple[float, float, float, float]
MAIN_SPEED = math.log(35), 1.0, math.log(5), math.log(70)
NEAR_SPEED = math.log(20), 1.0, math.log(3), math.log(70)
POWER = 0.0, 0.3, math.log(0.5), math.log(2)
CRUSHER = 0.01, 3.0, 0.0, 15.0


class TruckPhysics:
    """`fleets` has each fleet's `count` and `payload`, as the scenario does."""

    def __init__(self, survey: Survey, fleets: Mapping[str, ScenarioKeys], crushers: Collection[str]) -> None:
        self.crushers = crushers
        self.fleets = {name: _of_a_class(keys) for name, keys in fleets.items()}
        hauls, returns = (_Trips(survey.routes(way), way, self.fleets) for way in ("full", "empty"))
        at_crusher = np.array([dump in crushers for dump in hauls.routes["dump"]])
        main, near, crusher, *powers = hauls.fit(
            lambda main, near, crusher, *powers: hauls.minutes(main, near, powers) + crusher * at_crusher,
            [MAIN_SPEED, NEAR_SPEED, CRUSHER, *[POWER] * len(fleets)],
        )
        empty_main, empty_near = returns.fit(partial(returns.minutes, powers=powers), [MAIN_SPEED, NEAR_SPEED])
        self.crusher_approach = round(crusher, 2) if at_crusher.any() else 0
        for keys, power in zip(self.fleets.values(), powers, strict=True):
            keys["power_factor"] = rounded(math.exp(power), 3)
        self.roads: ScenarioKeys = {
            "speed_limit": _speeds(empty_main, main),
            "approach": {"metres": APPROACH, "speed_limit": _speeds(min(empty_near, empty_main), min(near, main))},
        }
        self.pace = Pace(map(Fleet.model_validate, self.fleets.values()), Roads.model_validate(self.roads))
        each = self.pace.by_fleet(hauls.roads, "full") @ hauls.routes["loads"].to_numpy()
        # How long each fleet's physics takes over the mine's hauls, against the mean truck's.
        self.slowness = dict(zip(fleets, (each / np.average(each, weights=self.pace.counts)).tolist(), strict=True))

    def minutes(self, way: str, dumps: Sequence[str], trips: Sequence[Trip]) -> np.ndarray:
        minutes = self.pace.minutes([road(trip.km or 0, trip.lift) for trip in trips], way)
        return minutes + self.crusher_approach * np.array([way == "full" and dump in self.crushers for dump in dumps])

    def note(self) -> str:
        sentences = [
            f"The fleet called {name} is the library's {keys['model']} class, "
            f"at {100 * keys['power_factor']:.0f} % of its power."
            for name, keys in self.fleets.items()
        ]
        main, near = self.roads["speed_limit"], self.roads["approach"]["speed_limit"]
        sentences.append(
            f"Trucks drive at up to {main['full']:.0f} km/h loaded and {main['empty']:.0f} empty, or "
            f"{near['full']:.0f} and {near['empty']:.0f} within {APPROACH / 1000:g} km of a face or dump."
        )
        if self.crusher_approach > 0.1:
            sentences.append(f"They lose {self.crusher_approach:.1f} minutes more in reaching a crusher.")
        return " ".join(sentences)


def _of_a_class(keys: ScenarioKeys) -> ScenarioKeys:
    payload = keys["payload"]["mean"]
    model = nearest_truck(payload)
    return {"count": keys["count"], "model": model, "as_recorded": {"model": model, "payload": payload}}


def _speeds(empty: float, full: float) -> dict[str, float]:
    return {"empty": rounded(math.exp(empty), 3), "full": rounded(math.exp(full), 3)}


class _Trips:
    """The routes that were driven one way, to be driven again with other figures."""

    def __init__(self, routes: pl.DataFrame, way: str, fleets: Mapping[str, ScenarioKeys]) -> None:
        self.routes = routes.group_by("fleet", maintain_order=True).tail(MOST_ROUTES)
        self.way, self.fleets = way, list(fleets.values())
        self.roads = [road(km, lift) for km, lift in self.routes.select("km", "lift").rows()]
        self.rows = [np.flatnonzero(self.routes["fleet"].to_numpy() == name) for name in fleets]
        # A limit of 1 marks the stretches that are near an end. Each trial then writes its own limits.
        marked = Roads.model_validate({"approach": {"metres": APPROACH, "speed_limit": 1}})
        profiles = [route_profile(each, way == "full", marked) for each in self.roads]
        self.terrains = [Terrain([profiles[row] for row in rows]) for rows in self.rows]
        self.is_near = [terrain.stretches[f"{way}_limit"] == 1 for terrain in self.terrains]
        self._drive = cache(self._fleet_minutes)

    def minutes(self, main: float, near: float, powers: Sequence[float]) -> np.ndarray:
        minutes = np.zeros(self.routes.height)
        for fleet, (rows, power) in enumerate(zip(self.rows, powers, strict=True)):
            if len(rows):
                minutes[rows] = self._drive(fleet, main, min(near, main), power)
        return minutes

    def fit(self, predict: Callable[..., np.ndarray], priors: Sequence[Prior]) -> list[float]:
        """Least squares in which a wild route counts for less."""
        from scipy.optimize import least_squares

        expected, spread, least, most = np.transpose(priors)
        if self.routes.is_empty():
            return expected.tolist()
        loads, recorded = self.routes.select("loads", "minutes").cast(pl.Float64).to_numpy().T
        weights = np.sqrt(loads * min(1, MOST_LOADS / loads.sum())) / (SCATTER * np.average(recorded, weights=loads))

        def misses(figures: np.ndarray) -> np.ndarray:
            return np.append(weights * (predict(*figures.tolist()) - recorded), (figures - expected) / spread)

        def slopes(figures: np.ndarray) -> np.ndarray:
            steps = STEP * np.eye(len(figures))
            return np.transpose([misses(figures + step) - misses(figures) for step in steps]) / STEP

        found = least_squares(
            misses, expected, slopes, (least, most), loss="soft_l1", f_scale=2, ftol=1e-4, max_nfev=30
        )
        return found.x.tolist()

    def _fleet_minutes(self, fleet: int, main: float, near: float, power: float) -> np.ndarray:
        truck = truck_of(Fleet.model_validate(self.fleets[fleet] | {"power_factor": math.exp(power)}))
        terrain = self.terrains[fleet]
        terrain.stretches[f"{self.way}_limit"] = np.exp(np.where(self.is_near[fleet], near, main))
        return efforts(truck, terrain, truck.payload if self.way == "full" else 0.0).seconds / 60
