"""The keys of a fleet of trucks."""

from contextlib import suppress
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from haulwise.contract.schema import Keys
from haulwise.haulage.scenario.energy import Battery
from haulwise.haulage.scenario.library import TRUCKS
from haulwise.haulage.scenario.machines import Machine, library_name
from haulwise.haulage.scenario.quantities import (
    Amount,
    ByLoad,
    Duration,
    Occasional,
    Percent,
    Positive,
    Spread,
    Window,
    shorthand,
)

MAX_TRUCKS = 5000

# Any of these makes a fleet's speeds follow from its physics.
_MOTION_KEYS = {
    *("model", "empty_mass", "rotating_mass", "wheel_power", "rimpull", "max_rimpull", "retarding_power"),
    *("retarder", "top_speed", "acceleration", "braking", "trolley_power", "power_factor"),
}


class Payload(Keys):
    mean: Positive
    cv: Spread = 0


class Speeds(Keys):
    """In km/h, at each gradient in percent. Gradients between them are interpolated."""

    gradients: list[float] = Field([0.0], min_length=1)
    empty: Annotated[list[Positive], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]
    full: Annotated[list[Positive], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]

    @model_validator(mode="before")
    @classmethod
    def _from_one_speed(cls, given: Any) -> Any:
        return shorthand(given, "empty", full=given)

    @model_validator(mode="after")
    def _one_speed_per_gradient(self) -> Self:
        if not len(self.gradients) == len(self.empty) == len(self.full) or self.gradients != sorted(self.gradients):
            raise ValueError("give the gradients in rising order, with one empty and one full speed for each.")
        return self


def _by_rising_speed(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    if len({speed for speed, _ in points}) < len(points):
        raise ValueError("it gives two forces at one speed. Give pairs of [km/h, kN], each at a speed of its own.")
    return sorted(points)


Curve = Annotated[list[tuple[Amount, Amount]], Field(min_length=2, max_length=1000), AfterValidator(_by_rising_speed)]


class Refuel(Keys):
    between: Window  # once in each shift, at a time in this window
    lasts: Duration


Model = Annotated[str, BeforeValidator(lambda given: library_name(given, TRUCKS))]


class AsRecorded(Keys):
    """The truck that a twin's times are of. Another model is filled as full, and loading keeps step with payload."""

    model: Model
    payload: Positive


class Fleet(Machine):
    count: int = Field(ge=0, le=MAX_TRUCKS)
    names: list[str] = Field(default_factory=list)  # of its first trucks; the rest are numbered
    model: Model | None = None
    as_recorded: AsRecorded | None = None
    payload: Annotated[Payload, BeforeValidator(lambda given: shorthand(given, "mean"))]
    speed: Speeds | None = None  # on routes and roads that have a length
    speed_factor: float = Field(1.0, ge=0.01, le=100)
    start: str | None = None  # a park-up; otherwise its trucks begin part of the way to a shovel
    refuel: Refuel | None = None
    process_delay: Occasional | None = None  # between dumping and asking for a shovel
    enroute_delay: Occasional | None = None  # between being assigned and reaching the shovel

    # Each is that of its model, or else of the class nearest to its payload, unless given.
    empty_mass: Positive | None = None  # t
    rotating_mass: Amount = 0  # t that wheels and motors add to its inertia
    wheel_power: Positive | None = None  # kW
    power_factor: float = Field(1.0, ge=0.1, le=10)  # on its class's power, where wheel_power is not given
    rimpull: Curve | None = None  # [km/h, kN], in place of wheel_power
    max_rimpull: Positive | None = None  # kN
    retarding_power: Positive | None = None  # kW
    retarder: Curve | None = None  # [km/h, kN], in place of retarding_power
    top_speed: ByLoad | None = None  # km/h
    acceleration: ByLoad | None = None  # m/s²
    braking: ByLoad | None = None  # m/s²
    trolley_power: Positive | None = None  # kW at the wheels under a trolley line; it cannot use one unless given
    drive_efficiency: float = Field(0.885, ge=0.1, le=1)  # from a trolley line or battery to the wheels
    battery: Battery | None = None

    fuel_per_kwh: Amount | None = None  # L for each kWh at the wheels
    idle_fuel: Amount | None = None  # L/h while it stands
    running_fuel: Amount | None = None  # L/h while it moves, before any work at the wheels
    fuel_factor: float = Field(1.0, ge=0.01, le=100)  # on all three
    tank: Positive | None = None  # L
    refuel_below: Percent | None = None  # of the tank, where the mine has fuel stations
    tyre_tkph: Positive | None = None  # the rating of its tyres
    tyres_per_hour: Amount | None = None  # their cost for each hour of driving

    @model_validator(mode="before")
    @classmethod
    def _payload_of_its_model(cls, given: Any) -> Any:
        if not isinstance(given, dict) or "model" not in given:
            return given
        payload = given.get("payload", {})
        if not isinstance(payload, dict) or "mean" in payload:
            return given
        rated = TRUCKS[library_name(given["model"], TRUCKS)].payload
        carried = rated
        if "as_recorded" in given:
            with suppress(ValidationError):  # the field reports it
                recorded = AsRecorded.model_validate(given["as_recorded"])
                carried = recorded.payload * rated / TRUCKS[recorded.model].payload
        return given | {"payload": payload | {"mean": carried - Battery.mass_of(given.get("battery"), rated)}}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for curve, power in (("rimpull", "wheel_power"), ("retarder", "retarding_power")):
            if getattr(self, curve) and getattr(self, power):
                raise ValueError(f"{curve} and {power} are alternatives. Remove one.")
        if self.battery and self.refuel:
            raise ValueError("a battery truck does not refuel. Remove refuel.")
        return self

    @property
    def has_physics(self) -> bool:
        """Whether its speeds follow from its mass and power."""
        return bool(self.model_fields_set & _MOTION_KEYS)
