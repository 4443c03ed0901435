"""Durations and the disturbances built from them. Times are minutes and masses are tonnes."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from haulwise.contract.about import key
from haulwise.contract.schema import Keys

LONGEST = 10_000_000  # minutes; a bound that keeps all arithmetic finite
MAX_CV = 10

Minutes = Annotated[float, Field(ge=0, le=LONGEST)]
Period = Annotated[float, Field(ge=0.1, le=LONGEST)]  # of something that recurs, so it cannot be zero
Positive = Annotated[float, Field(ge=1e-3, le=1e9)]
Amount = Annotated[float, Field(ge=0, le=1e12)]
Percent = Annotated[float, Field(ge=0, le=100)]
Chance = Annotated[float, Field(ge=0, le=1)]
Spread = Annotated[float, Field(ge=0, le=MAX_CV)]
Names = Annotated[list[str], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


def shorthand(given: Any, key: str, **defaults: Any) -> Any:
    """Lets a bare value stand for a table with one key."""
    return given if isinstance(given, dict | Keys) else {key: given, **defaults}


class ByLoad(Keys):
    """A figure that may differ between an empty truck and a full one."""

    empty: Positive = key("For an empty truck. Given alone, it is for a full one too.", usual=True)
    full: Positive = key("For a full truck.", usual=True)

    @model_validator(mode="before")
    @classmethod
    def _from_one_figure(cls, given: Any) -> Any:
        return shorthand(given, "empty", full=given)

    @property
    def both(self) -> tuple[float, float]:
        return self.empty, self.full


class Duration(Keys):
    mean: Minutes = key("", title="", unit="min", usual=True)
    cv: Spread | None = key(
        "Its standard deviation over its mean. Left empty, it is the spread of times, in the Settings.",
        None,
        title="Spread",
        unit="share",
    )
    shape: Literal["lognormal", "exponential", "fixed"] = key("The distribution that it is drawn from.", "lognormal")

    @model_validator(mode="before")
    @classmethod
    def _from_a_mean(cls, given: Any) -> Any:
        return shorthand(given, "mean")

    @model_validator(mode="after")
    def _spread_fits_shape(self) -> Self:
        if self.cv is not None and self.cv != {"exponential": 1, "fixed": 0}.get(self.shape, self.cv):
            raise ValueError(f"the {self.shape} shape sets its own spread. Remove cv or shape.")
        return self

    def spread(self, default_cv: float) -> float:
        return {"exponential": 1.0, "fixed": 0.0}.get(self.shape, default_cv if self.cv is None else self.cv)


NO_TIME = Duration.model_construct(mean=0.0, cv=None, shape="fixed")


class Recurring(Keys):
    every: Period = key("The mean time from the end of one to the start of the next.", unit="min")
    lasts: Duration = key("How long one lasts.")

    @property
    def share(self) -> float:
        return self.lasts.mean / (self.every + self.lasts.mean)


class Occasional(Keys):
    chance: Chance = key("The chance of one, from 0 to 1.", unit="share")
    lasts: Duration = key("How long one lasts.")


class Window(Keys):
    start: Minutes = key("When it begins, from the start of the run.", unit="min")
    end: Minutes = key("When it ends, from the start of the run.", unit="min")

    @model_validator(mode="before")
    @classmethod
    def _from_a_pair(cls, given: Any) -> Any:
        return {"start": given[0], "end": given[1]} if isinstance(given, list | tuple) and len(given) == 2 else given

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.end < self.start:
            raise ValueError(f"it ends at {self.end:g}, before it starts at {self.start:g}. Swap them.")
        return self
