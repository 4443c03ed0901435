"""How long a mine's trucks take over routes that have a length."""

from collections.abc import Iterable, Sequence

import numpy as np

from haulwise.haulage.physics.driving import Terrain, efforts
from haulwise.haulage.physics.profile import route_profile
from haulwise.haulage.physics.speeds import table_speeds
from haulwise.haulage.physics.truck import truck_of
from haulwise.haulage.roster.trips import WAYS, RouteKeys, road
from haulwise.haulage.scenario.fleets import Fleet
from haulwise.haulage.scenario.geography import Roads, Route


class Pace:
    """Of the fleets that have physics or speeds. Their `speed_factor` is left out, as a run applies it."""

    def __init__(self, fleets: Iterable[Fleet], roads: Roads) -> None:
        timed = [fleet for fleet in fleets if fleet.has_physics or fleet.speed]
        self.trucks, self.roads = [truck_of(fleet) for fleet in timed], roads
        self.counts = np.array([fleet.count for fleet in timed], float).clip(min=1e-6)
        self.has_physics = any(fleet.has_physics for fleet in timed)

    def minutes(self, routes: Sequence[Route], way: str) -> np.ndarray:
        """[route]: the mean over the trucks, "empty" or "full"."""
        return self.counts @ self.by_fleet(routes, way) / self.counts.sum()

    def add_predictions(self, routes: Sequence[RouteKeys]) -> None:
        """Gives each way that has a length the time that the trucks would take, so that its own time follows theirs."""
        for way in WAYS:
            measured = [keys for keys in routes if f"{way}_km" in keys]
            roads = [road(keys[f"{way}_km"], keys.get("lift", 0.0), keys) for keys in measured]
            for keys, minutes in zip(measured, self.minutes(roads, way).tolist(), strict=True):
                keys[f"{way}_predicted"] = minutes

    def by_fleet(self, routes: Sequence[Route], way: str) -> np.ndarray:
        """[fleet, route]"""
        minutes, loaded = np.zeros((len(self.trucks), len(routes))), way == "full"
        if not routes:
            return minutes
        terrain = Terrain([route_profile(route, loaded, self.roads) for route in routes])
        for row, truck in zip(minutes, self.trucks, strict=True):
            if truck.has_physics:
                row[:] = efforts(truck, terrain, truck.payload if loaded else 0.0).seconds / 60
            else:
                row[:] = terrain.by_road(60 * terrain.stretches["km"] / table_speeds(truck, terrain.stretches, loaded))
        return minutes
