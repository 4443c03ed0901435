"""What the service is sent, and what it answers. These also make its OpenAPI page."""

from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, model_validator

MAX_BODY = 2_000_000  # bytes
MAX_BATCH = 5000  # reports
_OLD_REASON = " scored it lowest."

Name = Annotated[str, Field(min_length=1, max_length=200)]
Id = Annotated[Name, Field(description="Your own, new for each order. Sent again, it gets the first answer.")]
Where = Annotated[Name | None, Field(description="The place, shovel or dump where the truck is.")]
Face = Annotated[Name | None, Field(description="Of the load aboard; that of the truck's last shovel, unless given.")]
Until = Annotated[AwareDatetime | None, Field(description="The end of the shift, unless given.")]
Percent = Annotated[float, Field(ge=0, le=100)]
Basis = Literal["dispatcher", "plan", "fallback", "override"]


def _example(**keys: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [keys]})


class Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Message(Keys):
    now: AwareDatetime | None = Field(default=None, description="Sets the clock of a service started with --replay.")


class Report(Keys):
    unit: Name = Field(description="A truck, shovel, dump or depot of the scenario.")
    state: Name = Field(description="up or down for a shovel or dump; for a truck, such as travelling_empty.")
    time: AwareDatetime = Field(description="When it happened: ISO 8601 with a zone, or seconds since 1970.")
    station: Name | None = Field(default=None, description="The station that a truck is heading for or is at.")
    at: Where = None
    serial: int = Field(default=0, ge=0, lt=2**63, description="Orders one unit's reports that have the same time.")
    charge: Percent | None = Field(default=None, description="What is left in a truck's battery or tank, in percent.")


class Batch(Message):
    model_config = _example(reports=[{"unit": "AHT-02", "state": "loading", "time": "2027-01-01T06:00:00+08:00"}])

    reports: list[Report] = Field(max_length=MAX_BATCH)
    heartbeat: bool = Field(default=False, description="The feed is known to be working, even if it has no news.")


class Question(Message):
    model_config = _example(id="4711", truck="AHT-01", at="crusher")

    id: Id
    truck: Name
    loaded: bool = Field(default=False, description="A loaded truck needs a dump, and an empty one a shovel.")
    at: Where = None
    face: Face = None
    redirect: bool = Field(default=False, description="It is giving up on its last order.")
    by_plan: bool = Field(default=False, description="Follow the static plan rather than the dispatcher.")
    break_minutes: float = Field(default=0, ge=0, le=1e5, description="Of a break that it could take at a charger.")


class Override(Message):
    model_config = _example(id="4712", truck="AHT-01", destination="SH-4")

    id: Id
    truck: Name
    destination: Name
    at: Where = None
    face: Face = None
    redirect: bool | None = Field(
        default=None, description="It replaces the last order. Unless given, it does while that is under way."
    )
    charge_to: Percent | None = Field(default=None, description="At a charger; the top of its window, unless given.")
    confirm: bool = Field(default=False, description="Record it even if the reports say that it makes no sense.")


class Notice(Message):
    model_config = _example(unit="SH-3", down=True)

    unit: Name
    down: bool
    until: AwareDatetime | None = Field(default=None, description="When it is expected back, for the forecast.")


class UnitDown(Keys):
    unit: Name
    until: Until = None


class RoadClosed(Keys):
    between: tuple[Name, Name]
    until: Until = None


class Changes(Keys):
    """A what-if. It changes nothing in the service."""

    model_config = _example(down=[{"unit": "SH-3", "until": "2027-01-01T14:00:00+08:00"}], trucks={"AHT": -2})

    down: list[UnitDown] = Field(default=[], max_length=200, description="For a unit that is down, when it is back.")
    trucks: dict[Name, int] = Field(default={}, description="Added to each fleet, or parked if negative.")
    closed: list[RoadClosed] = Field(default=[], max_length=10)
    through_meals: bool = Field(default=False, description="Relief crews keep everything working.")


class Receipt(BaseModel):
    accepted: int
    repeated: int = Field(description="Reports that the journal already had.")


class Alternative(BaseModel):
    destination: str
    score: float | None = Field(description="The lowest wins. It is null where the dispatcher gave none.")
    down: bool
    drive: float | None = Field(default=None, description="Minutes until the truck would get there.")
    queue: float | None = Field(default=None, description="Minutes that it would then wait.")
    onward: float | None = Field(default=None, description="Minutes from entering the bay until the load is dumped.")
    plan: float | None = Field(default=None, description="Minutes that the plan and the blend hold against it.")
    knock_on: float | None = Field(default=None, description="The rest of the score: other trucks, and later rounds.")


class Answer(BaseModel):
    id: str
    time: AwareDatetime
    truck: str
    destination: str
    basis: Basis
    reason: str
    picture_age: float | None = Field(description="Minutes since the newest report was sent; null if there is none.")
    alternatives: list[Alternative] = Field(description="Everywhere that the truck could go, best first.")
    charge: float | None = Field(default=None, description="Its percent, from its last report and its orders since.")
    charge_to: float | None = Field(default=None, description="The percent to fill to, if it is sent to a depot.")
    dispatcher: str | None = Field(default=None, description="The one that gave it, if its basis is `dispatcher`.")
    down: bool = Field(default=False, description="The destination was down.")

    @model_validator(mode="after")
    def _name_the_dispatcher(self) -> Self:
        """Journals of formats 1 and 2 have its name only in the reason."""
        if self.dispatcher is None and self.reason.endswith(_OLD_REASON):
            self.dispatcher = self.reason.removesuffix(_OLD_REASON)
        return self


class Refusal(BaseModel):
    detail: str
    confirm: bool = Field(default=False, description="The same override will be taken if it is sent with `confirm`.")
