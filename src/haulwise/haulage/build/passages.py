"""The time and energy of each road, for each fleet, empty and full."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from haulwise.haulage.build.plausibility import unusual_truck
from haulwise.haulage.build.units import Units
from haulwise.haulage.model.true_mine import Passage
from haulwise.haulage.physics.driving import Terrain, efforts, too_steep, why_too_steep
from haulwise.haulage.physics.motion import Effort
from haulwise.haulage.physics.profile import Profile
from haulwise.haulage.physics.speeds import beyond_the_table, table_speeds
from haulwise.haulage.physics.truck import Truck

HEAVIER = 1.05  # times the payload, to find what each extra tonne costs
MOST_SLOWING = 0.95  # of a time that is due to the payload, so that no load is driven in no time
STEEP, SHORT = 15, 0.05  # percent; and km, below which a steep stretch is only a bump
FRONT_TYRE = 0.235, 0.167  # the share of its weight on the tyre that works hardest, empty and full
# Of its wheel power, empty and full, on a road that has only a time. A usual cycle then burns a third of the most.
USUAL_EFFORT = 0.18, 0.65

Trips = tuple[np.ndarray, np.ndarray]  # the roads of every trip in order, and how many each has
ByLoad = tuple[float | None, float | None]  # empty and full


class Road(NamedTuple):
    """One way along a segment or route."""

    where: str
    profile: Profile
    times: ByLoad = (None, None)
    predicted: ByLoad = (None, None)  # by the physics, when those times were recorded
    driven: tuple[bool, bool] = (True, True)


class Passages:
    """Its tables are by [road, travel class]."""

    def __init__(self, units: Units, roads: Sequence[Road]) -> None:
        self.fleets, self.roads = units.scenario.fleets, roads
        self.trucks = dict(zip(self.fleets, units.trucks, strict=True))
        self.terrain = Terrain([road.profile for road in roads])
        self.times = np.array([road.times for road in roads], float).reshape(-1, 2)
        self.predicted = np.array([road.predicted for road in roads], float).reshape(-1, 2)
        self.driven = np.array([road.driven for road in roads], bool).reshape(-1, 2)
        self.notes = list(dict.fromkeys(note for each in self._classes() for note in self._checked(*each)))

    def _classes(self) -> list[tuple[str, bool]]:
        return [(fleet, loaded) for fleet in self.fleets for loaded in (False, True)]

    def rough_minutes(self) -> np.ndarray:
        """With no starting or stopping, which is enough to choose the way."""
        columns = []
        for fleet, loaded in self._classes():
            truck = self.trucks[fleet]
            flying = efforts(truck, self.terrain, truck.payload * loaded, flying=True) if truck.has_physics else None
            columns.append(self._minutes(fleet, loaded, flying))
        return np.column_stack(columns)

    def table(self, trips: Sequence[Trips | None], fed: bool = True) -> Any:
        """`trips` has the usual ones of each travel class. With None, each road is driven from rest to rest."""
        table = np.zeros((len(self.roads), len(trips)), Passage.dtype)
        for column, (fleet, loaded) in enumerate(self._classes()):
            self._fill(table[:, column], fleet, loaded, trips[column], fed)
        return table.view(np.recarray)

    def _fill(self, column: Any, fleet: str, loaded: bool, trips: Trips | None, fed: bool) -> None:
        truck, has_length = self.trucks[fleet], self.terrain.counts > 0
        usual = self._efforts(truck, truck.payload if loaded else 0.0, trips, fed)
        minutes = column["minutes"] = self._minutes(fleet, loaded, usual)
        driving_kwh = np.where(np.isfinite(minutes), minutes, 0.0) / 60 * USUAL_EFFORT[loaded] * truck.wheel_power
        guessed = driving_kwh * (1 / truck.drive_efficiency if truck.battery else truck.fuel_per_kwh)
        column["draw"] = np.where(has_length, usual.draw, guessed)
        column["deepest"] = np.where(has_length, usual.deepest, guessed)
        column["crest"] = usual.crest
        column["line_minutes"] = usual.line_seconds / 60
        column["line_kwh"], column["line_charge"] = usual.line_kwh, usual.line_charge
        column["tyre_tkm"] = (
            FRONT_TYRE[loaded] * truck.mass(loaded) * self.terrain.by_road(self.terrain.stretches["km"])
        )
        if loaded and self.fleets[fleet].payload.cv > 0:
            heavier, extra = self._efforts(truck, HEAVIER * truck.payload, trips, fed), (HEAVIER - 1) * truck.payload
            with np.errstate(invalid="ignore"):  # a way that is not driven takes for ever with either load
                slowing = np.nan_to_num(self._minutes(fleet, loaded, heavier) - minutes) / extra
            column["minutes_a_tonne"] = slowing.clip(0, MOST_SLOWING * minutes / truck.payload)
            column["draw_a_tonne"] = np.where(
                has_length, (heavier.draw - usual.draw) / extra, guessed / truck.mass(True)
            )
            column["line_kwh_a_tonne"] = (heavier.line_kwh - usual.line_kwh) / extra

    def _efforts(self, truck: Truck, payload: float, trips: Trips | None, fed: bool) -> Any:
        if not self.terrain.counts.any():
            return Effort.table(len(self.roads))
        found = efforts(truck, self.terrain, payload, trips, fed)
        if (unused := (found.visits == 0) & (self.terrain.counts > 0)).any():
            found[unused] = efforts(truck, self.terrain, payload, fed=fed, flying=True)[unused]
        return found

    def _minutes(self, fleet: str, loaded: bool, effort: Any) -> np.ndarray:
        truck, stretches = self.trucks[fleet], self.terrain.stretches
        minutes, predicted = self.times[:, int(loaded)], self.predicted[:, int(loaded)]
        if truck.has_physics:
            in_step = minutes * effort.seconds / 60 / predicted
            minutes = np.where(np.isnan(minutes), effort.seconds / 60, np.where(in_step > 0, in_step, minutes))
        elif truck.speeds:
            by_table = self.terrain.by_road(stretches["km"] / table_speeds(truck, stretches, loaded) * 60)
            minutes = np.where(np.isnan(minutes), by_table, minutes)
        return np.where(self.driven[:, int(loaded)], minutes / self.fleets[fleet].speed_factor, math.inf)

    def _checked(self, fleet: str, loaded: bool) -> Iterator[str]:
        """Refuses a road that the fleet cannot drive, and gives notes on what had to be assumed."""
        truck, stretches, road_of = self.trucks[fleet], self.terrain.stretches, self.terrain.roads
        untimed = np.isnan(self.times[:, int(loaded)])
        worked_out = (self.driven[:, int(loaded)] & untimed)[road_of]  # [stretch]
        if truck.has_physics:
            in_step = (self.driven[:, int(loaded)] & ~np.isnan(self.predicted[:, int(loaded)]))[road_of]
            self._refuse_if_steep(fleet, loaded, worked_out | in_step, "Ease the road, or give it a stronger truck.")
            steep = worked_out & (np.abs(stretches["gradient"]) > STEEP) & (stretches["km"] > SHORT)
            if steep.any() and not loaded:
                yield f"Check {self._where(steep)}: it is steeper than {STEEP} %, which few haul roads are."
        elif worked_out.any():
            if truck.speeds is None:
                raise ValueError(
                    f"{self._where(worked_out)} has a length, so fleets.{fleet} needs a speed in km/h, or a model "
                    'such as "290t". Add one.'
                )
            if len(truck.speeds.gradients) == 1 and (sloped := worked_out & (stretches["gradient"] != 0)).any():
                raise ValueError(
                    f"{self._where(sloped)} has a gradient, so fleets.{fleet} needs a model, or a speed at each, such "
                    "as speed = { gradients = [-10, 0, 10], empty = [30, 45, 25], full = [18, 35, 11] }."
                )
            if (beyond := worked_out & beyond_the_table(truck, stretches)).any():
                self._refuse_if_steep(fleet, loaded, beyond, "Ease the road, or add that gradient to its speeds.")
                yield (
                    f"For {self._where(beyond)} and any like it, the gradient and rolling resistance lie beyond the "
                    f"speeds of the {fleet} fleet. It slows there as a typical truck of its size would."
                )

    def _refuse_if_steep(self, fleet: str, loaded: bool, among: np.ndarray, remedy: str) -> None:
        truck, stretches = self.trucks[fleet], self.terrain.stretches
        if (steep := among & too_steep(truck, stretches, loaded)).any():
            why = why_too_steep(truck, stretches[steep.argmax()], loaded)
            before = stretches["km"][self.terrain.firsts[self.terrain.roads[steep.argmax()]] : steep.argmax()].sum()
            along = f" That slope begins {1000 * before:,.0f} m into the drive." if before else ""
            remedy = " ".join(unusual_truck(fleet, self.fleets[fleet])) or remedy
            raise ValueError(f"on {self._where(steep)}, fleets.{fleet} {why}.{along} {remedy}")

    def _where(self, stretches: np.ndarray) -> str:
        return self.roads[self.terrain.roads[stretches.argmax()]].where
