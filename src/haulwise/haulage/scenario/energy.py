"""The keys of batteries, of the depots where trucks charge or refuel, and of what energy costs."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from haulwise.contract.about import About, key
from haulwise.contract.schema import Keys
from haulwise.haulage.scenario.machines import Machine
from haulwise.haulage.scenario.quantities import Amount, Duration, Names, Percent, Positive, Window, shorthand

MAX_BAYS = 5000
PACK_TONNES = 0.008  # for each kWh
ENGINE_SHARE = 0.04  # of the rated payload: the mass of the engine and fuel that a battery replaces


class Battery(Keys):
    capacity: Positive = key("The energy that the battery holds. Giving it makes this a battery truck.", unit="kWh")
    window: Window = key(
        "The range of charge that is used. Left empty, it is 20 to 90 %.",
        Window.model_construct(start=20.0, end=90.0),
        parts=(About("The truck is flat here.", "%", "From"), About("The most charge.", "%", "To")),
    )
    mass: Amount | None = key(
        "How much heavier the battery is than the engine and fuel that it replaces.", None, unit="t"
    )
    loss: float = key(
        "The kW lost as heat are this figure, times the power squared, over the capacity.",
        0.03,
        unit="factor",
        ge=0,
        le=1,
    )
    auxiliaries: Amount | None = key("The power that the truck draws all the time.", None, unit="kW")
    max_charging: Positive | None = key("The most that it can take from a charger.", None, unit="kW")
    trolley_charging: Amount = key("What it takes under a trolley line, beyond what it drives on.", 0, unit="kW")
    start: Percent | None = key(
        "The charge that every truck starts with. Left empty, charges are spread over the working range.",
        None,
        unit="%",
    )
    recovery: Duration = key(
        "How long it takes to recover a truck that ran flat.",
        Duration.model_construct(mean=120.0, cv=None, shape="lognormal"),
    )
    charge_below: Percent | None = key(
        "The threshold rule charges a truck below this. Left empty, it is what the longest round needs.", None, unit="%"
    )
    charge_to: Percent | None = key(
        "The threshold rule charges a truck up to this. Left empty, it is the top of the window.", None, unit="%"
    )

    @model_validator(mode="before")
    @classmethod
    def _from_a_capacity(cls, given: Any) -> Any:
        return shorthand(given, "capacity")

    @model_validator(mode="after")
    def _levels_are_in_the_window(self) -> Self:
        low, high = self.window.start, self.window.end
        if not (low + 1 < high <= 100):
            raise ValueError("its window is in percent, such as [20, 90].")
        for name in ("start", "charge_below", "charge_to"):
            if (level := getattr(self, name)) is not None and not low <= level <= high:
                raise ValueError(f"{name} is {level:g} %, which is outside its window. Give from {low:g} to {high:g}.")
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

    place: str | None = key(
        "Where it is on the routes or roads. Left empty, it is the place with its own name.", None, refers=True
    )
    bays: int = key("How many it serves at once.", 1, unit="trucks", usual=True, ge=1, le=MAX_BAYS)
    spot: Duration = key(
        "The time to park, connect and leave.", Duration.model_construct(mean=2.0, cv=None, shape="lognormal")
    )
    fleets: Names | None = key("The fleets that it serves. Left empty, it serves all that it suits.", None, refers=True)


class FuelStation(Depot):
    rate: Positive = key("How fast one pump fills a tank.", 400, unit="L/min", usual=True)


CurvePoint = tuple[Percent, Annotated[float, Field(ge=0.01, le=1)]]


class Charger(Depot):
    power: Positive = key(
        "The power of each bay. At a swap station, it is for all the spare batteries together.", unit="kW"
    )
    curve: list[CurvePoint] = key(
        "The share of a charger's power that a battery takes at each charge.",
        [(70.0, 1.0), (100.0, 0.2)],
        sheet="Charging curves",
        parts=(About("Of the battery.", "%", "Charge"), About("From 0 to 1.", "share", "Power")),
        min_length=1,
        max_length=100,
    )
    efficiency: float = key(
        "The share of the grid's energy that reaches the battery.", 0.95, unit="share", ge=0.1, le=1
    )
    swap: Duration | None = key("The time to exchange a battery. Giving it makes this a swap station.", None)
    spares: int | None = key(
        "The spare batteries at a swap station. Left empty, there are two for each bay.",
        None,
        unit="batteries",
        ge=1,
        le=MAX_BAYS,
    )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        levels = [level for level, _ in self.curve]
        if levels != sorted(set(levels)):
            raise ValueError("give its curve as pairs of [percent of charge, share of power], in rising order.")
        if self.spares and not self.swap:
            raise ValueError("spares are for a swap station. Give it a swap time, or remove them.")
        return self


class Substation(Keys):
    trucks: int = key("How many it can feed at once.", title="Feeds", unit="trucks", ge=1, le=MAX_BAYS)


class Electricity(Keys):
    charging_limit: Positive | None = key(
        "The most that all chargers and swap stations together may draw from the grid.", None, unit="kW"
    )
    co2: Amount = key(
        "The CO2 of the grid's electricity. The default is about the world's average.", 0.5, title="CO2", unit="kg/kWh"
    )


class Costs(Keys):
    fuel: Amount | None = key(
        "The price of fuel. Any currency will do, as long as all costs use the same one.",
        None,
        unit="money/L",
        usual=True,
    )
    electricity: Amount | None = key("The price of electricity from the grid.", None, unit="money/kWh")
    stranding: Amount | None = key("The cost of recovering a truck that ran flat.", None, unit="money")
