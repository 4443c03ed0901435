"""A truck's haul and its way back."""

from dataclasses import dataclass

from haulwise.haulage.haul.leg import Leg, drive_leg
from haulwise.haulage.haul.road import HaulScenario
from haulwise.haulage.model.paper_mine import travel_class_of
from haulwise.haulage.physics.truck import Truck
from haulwise.haulage.results.energy import DIESEL_CO2


@dataclass(frozen=True)
class RoundTrip:
    label: str
    truck: Truck
    full: Leg
    empty: Leg
    grid_co2: float  # kg a kWh

    @property
    def legs(self) -> dict[str, Leg]:
        return {"loaded": self.full, "empty": self.empty}

    @property
    def minutes(self) -> float:
        return float(self.full.minutes.sum() + self.empty.minutes.sum())

    @property
    def draw(self) -> float:
        """Litres, or kWh from its battery."""
        return float(self.full.draw.sum() + self.empty.draw.sum())

    @property
    def line_kwh(self) -> float:
        return float(self.full.line_kwh.sum() + self.empty.line_kwh.sum())

    @property
    def co2_kg(self) -> float:
        if self.truck.battery:
            return self.grid_co2 * max(self.draw + self.line_kwh, 0.0)
        return DIESEL_CO2 * self.draw + self.grid_co2 * self.line_kwh


def round_trip(scenario: HaulScenario, fleet: str, face: str, dump: str, label: str) -> RoundTrip:
    number, network = scenario.units.fleets[fleet], scenario.network
    truck, speed_factor = scenario.units.trucks[number], scenario.fleets[fleet].speed_factor
    full = drive_leg(network, travel_class_of(number, True), face, dump, truck, speed_factor)
    empty = drive_leg(network, travel_class_of(number, False), dump, face, truck, speed_factor)
    return RoundTrip(label, truck, full, empty, scenario.electricity.co2)
