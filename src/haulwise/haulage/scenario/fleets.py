"""The keys of a fleet of trucks."""

from contextlib import suppress
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from haulwise.contract.about import About, key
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
    mean: Positive = key("", title="", unit="t", usual=True)
    cv: Spread = key("Its standard deviation over its mean.", 0, title="Spread", unit="share")


AtEachGradient = Annotated[list[Positive], BeforeValidator(lambda given: given if isinstance(given, list) else [given])]


class Speeds(Keys):
    """In km/h, at each gradient in percent. Gradients between them are interpolated."""

    empty: AtEachGradient = key("An empty truck's speed at each gradient. One figure alone is for a full truck too.")
    full: AtEachGradient = key("A full truck's speed at each gradient.")
    gradients: list[float] = key(
        "The gradients at which the speeds are given, in rising order. Left empty, they are for level road.",
        [0.0],
        unit="%",
        min_length=1,
    )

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
_FORCE_AT_SPEED = (About("Of the truck.", "km/h", "Speed"), About("The most, at that speed.", "kN", "Force"))


class Refuel(Keys):
    between: Window = key(
        "Each truck refuels once a shift, between these times.",
        title="",
        parts=(
            About("The earliest, from the start of the shift.", "min", "From"),
            About("The latest.", "min", "Until"),
        ),
    )
    lasts: Duration = key("How long it takes.")


Model = Annotated[str, BeforeValidator(lambda given: library_name(given, TRUCKS))]


class AsRecorded(Keys):
    """The truck that a twin's times are of. Another model is filled as full, and loading keeps step with payload."""

    model: Model = key("The class nearest to the trucks of the export.", choices=tuple(TRUCKS))
    payload: Positive = key("Their mean payload.", unit="t")


class Fleet(Machine):
    count: int = key("How many trucks work a shift.", unit="trucks", ge=0, le=MAX_TRUCKS)
    names: list[str] = key(
        "The names of a fleet's first trucks. The rest are numbered.", list, sheet="Truck names", each="Truck"
    )
    model: Model | None = key(
        "A truck of the library. Its payload, speeds and fuel then follow.", None, choices=tuple(TRUCKS), usual=True
    )
    as_recorded: AsRecorded | None = key("", None)
    payload: Annotated[Payload, BeforeValidator(lambda given: shorthand(given, "mean"))] = key(
        "The mean load. Left empty, it is that of the model.", usual=True
    )
    speed: Speeds | None = key(
        "Speeds on roads that have a length. If a model is given, they are only limits.", None, unit="km/h"
    )
    speed_factor: float = key("Divides every travel time: 1.1 is a tenth faster.", 1.0, unit="times", ge=0.01, le=100)
    start: str | None = key(
        "The park-up that its trucks leave. Without one, they begin on their way to a shovel.", None, refers=True
    )
    refuel: Refuel | None = key("", None)
    process_delay: Occasional | None = key("A delay between dumping and asking for a shovel.", None)
    enroute_delay: Occasional | None = key(
        "A delay between being assigned and driving off.", None, title="En-route delay"
    )

    # Each is that of its model, or else of the class nearest to its payload, unless given.
    empty_mass: Positive | None = key("The mass of the empty truck.", None, unit="t")
    rotating_mass: Amount = key("What wheels and motors add to its inertia.", 0, unit="t")
    wheel_power: Positive | None = key("The most power that reaches the wheels.", None, unit="kW")
    power_factor: float = key(
        "Multiplies the model's power, if no wheel power is given.", 1.0, unit="times", ge=0.1, le=10
    )
    rimpull: Curve | None = key(
        "A truck's pull at each speed, in place of its wheel power.", None, sheet="Rimpull", parts=_FORCE_AT_SPEED
    )
    max_rimpull: Positive | None = key("The most that its tyres can pull.", None, unit="kN")
    retarding_power: Positive | None = key("The most power that can hold the truck back downhill.", None, unit="kW")
    retarder: Curve | None = key(
        "A truck's retarding force at each speed, in place of its retarding power.",
        None,
        sheet="Retarder",
        parts=_FORCE_AT_SPEED,
    )
    top_speed: ByLoad | None = key("", None, unit="km/h")
    acceleration: ByLoad | None = key("", None, unit="m/s²")
    braking: ByLoad | None = key("", None, unit="m/s²")
    trolley_power: Positive | None = key(
        "The power at the wheels under a trolley line. Without it, the truck cannot use one.", None, unit="kW"
    )
    drive_efficiency: float = key(
        "The share of a trolley line's or battery's energy that reaches the wheels.", 0.885, unit="share", ge=0.1, le=1
    )
    battery: Battery | None = key("", None)

    fuel_per_kwh: Amount | None = key(
        "The fuel burnt for each kWh at the wheels.", None, title="Fuel for work", unit="L/kWh"
    )
    idle_fuel: Amount | None = key("The fuel burnt while the truck stands.", None, unit="L/h")
    running_fuel: Amount | None = key("The fuel burnt while it moves, before any work at the wheels.", None, unit="L/h")
    fuel_factor: float = key("Multiplies all the fuel that it burns.", 1.0, unit="times", ge=0.01, le=100)
    tank: Positive | None = key("How much the fuel tank holds.", None, unit="L")
    refuel_below: Percent | None = key(
        "It refuels below this share of its tank, if the mine has fuel stations.", None, unit="%"
    )
    tyre_tkph: Positive | None = key("What its tyres are rated for.", None, title="Tyre rating", unit="t·km/h")
    tyres_per_hour: Amount | None = key(
        "The cost of tyres for each hour of driving.", None, title="Tyre cost", unit="money/h"
    )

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
