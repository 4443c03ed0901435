"""The keys of batteries, of the depots where trucks charge or refuel, and of what energy costs."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from haulwise.contract.schema import Keys
from haulwise.haulage.scenario.machines import Machine
from haulwise.haulage.scenario.quantities import Amount, Duration, Names, Percent, Positive, Window, shorthand

MAX_BAYS = 5000
PACK_TONNES = 0.008  # for each kWh
ENGINE_SHARE = 0.04  # of the rated payload: the mass of the engine and fuel that a battery replaces


class Battery(Keys):
    capacity: Positive  # kWh
    window: Window = Window.model_construct(start=20.0, end=90.0)  # percent: it is flat at the first
    mass: Amount | None = None  # t, beyond the engine and fuel that it replaces
    loss: float = Field(0.03, ge=0, le=1)  # times power squared over capacity, in kW
    auxiliaries: Amount | None = None  # kW
    max_charging: Positive | None = None  # kW that it can take from a charger
    trolley_charging: Amount = 0  # kW that it takes under a trolley line, beyond what it drives on
    start: Percent | None = None  # of every truck; spread evenly over its working range, unless given
    recovery: Duration = Duration.model_construct(mean=120.0, cv=None, shape="lognormal")  # of a truck that ran flat
    # The threshold rule.
    charge_below: Percent | None = None  # what the longest round needs, unless given
    charge_to: Percent | None = None  # the top of the window, unless given

    @model_validator(mode="before")
    @classmethod
    def _from_a_capacity(cls, given: Any) -> Any:
        return shorthand(given, "capacity")

    @model_validator(mode="after")
    def _levels_are_in_the_window(self) -> Self:
        low, high = self.window.start, self.window.end
        if not (low + 1 < high <= 100):
            raise ValueError("its window is in percent, such as [20, 90].")
        for key in ("start", "charge_below", "charge_to"):
            if (level := getattr(self, key)) is not None and not low <= level <= high:
                raise ValueError(f"{key} is {level:g} %, which is outside its window. Give from {low:g} to {high:g}.")
        if self.charge_below and self.charge_to and self.charge_to <= self.charge_below:
            raise ValueError("charge_to must be above charge_below.")
        return self

    def added_mass(self, rated_payload: float) -> float:
        if self.mass is not None:
            return self.mass
        return round(max(PACK_TONNES * self.capacity - ENGINE_SHARE * rated_payload, 0.0), 1)

    @classmethod
    def mass_of(cls, given: Any, rated_payload: float) -> float:
        """Of keys that are not yet checked. Whatever is wrong with them is reported when they are."""
        try:
            mass = cls.model_validate(given).added_mass(rated_payload)
        except ValueError:
            return 0.0
        if mass >= rated_payload:
            raise ValueError(f"its battery weighs {mass:,g} t, which leaves no payload. Give its capacity in kWh.")
        return mass


class Depot(Machine):
    """A place with bays, where trucks take on energy."""

    place: str | None = None  # on the routes or roads; its own name unless given
    bays: int = Field(1, ge=1, le=MAX_BAYS)
    spot: Duration = Duration.model_construct(mean=2.0, cv=None, shape="lognormal")  # to park, connect and leave
    fleets: Names | None = None  # that it serves; all that it suits, unless given


class FuelStation(Depot):
    rate: Positive = 400  # L a minute


CurvePoint = tuple[Percent, Annotated[float, Field(ge=0.01, le=1)]]


class Charger(Depot):
    power: Positive  # kW, for each bay; at a swap station, for all its spare batteries together
    # The share of that power which a battery takes at each percent of charge.
    curve: list[CurvePoint] = Field([(70.0, 1.0), (100.0, 0.2)], min_length=1, max_length=100)
    efficiency: float = Field(0.95, ge=0.1, le=1)  # from the grid
    swap: Duration | None = None  # it exchanges the battery, which takes this long
    spares: int | None = Field(None, ge=1, le=MAX_BAYS)  # batteries, at a swap station; two a bay unless given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        levels = [level for level, _ in self.curve]
        if levels != sorted(set(levels)):
            raise ValueError("give its curve as pairs of [percent of charge, share of power], in rising order.")
        if self.spares and not self.swap:
            raise ValueError("spares are for a swap station. Give it a swap time, or remove them.")
        return self


class Substation(Keys):
    trucks: int = Field(ge=1, le=MAX_BAYS)  # that it can feed at once


class Electricity(Keys):
    charging_limit: Positive | None = None  # kW from the grid, for all chargers and swap stations together
    co2: Amount = 0.5  # kg a kWh, which is about the world's average


class Costs(Keys):
    fuel: Amount | None = None  # a litre
    electricity: Amount | None = None  # a kWh
    stranding: Amount | None = None  # of recovering a truck
