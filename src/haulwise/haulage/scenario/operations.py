"""The keys of the shift, its calendar, dispatching and telemetry."""

from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from haulwise.contract.schema import Keys
from haulwise.haulage.scenario.quantities import (
    NO_TIME,
    Chance,
    Duration,
    Minutes,
    Names,
    Period,
    Recurring,
    Window,
    shorthand,
)

MAX_HORIZON = 366 * 1440
LONGEST_SHIFT = 14 * 60  # minutes. Nobody would call a longer stretch a shift


class Shift(Keys):
    length: Period = 720
    count: int = Field(default=1, ge=1, le=10_000)  # shifts in one run, back to back
    warm_up: Minutes = 0  # left out of every KPI

    @property
    def horizon(self) -> float:
        return self.length * self.count

    @property
    def counted_minutes(self) -> float:
        """Those after the warm-up."""
        return self.horizon - self.warm_up

    @property
    def period(self) -> str:
        """What a run covers, as a reader would say it: "a 12-hour shift", or "2 shifts of 12 hours"."""
        hours = f"{self.length / 60:,.4g}"
        if self.count > 1:
            return f"{self.count:,} shifts of {hours} hours"
        article = "an" if hours.startswith("8") or hours.partition(".")[0] in ("11", "18") else "a"
        return f"{article} {hours}-hour {'shift' if self.length <= LONGEST_SHIFT else 'run'}"

    @model_validator(mode="after")
    def _something_is_counted(self) -> Self:
        if self.warm_up >= self.horizon:
            raise ValueError(f"warm_up takes the whole run. Make it less than {self.horizon:g}.")
        if self.horizon > MAX_HORIZON:
            raise ValueError(f"a run is at most a year, {MAX_HORIZON:,} minutes. Shorten it.")
        return self


class Dispatch(Keys):
    fallback_after: Minutes = 10
    approval: Duration = NO_TIME  # of each assignment to a shovel
    keep_dump_shares: bool = False  # loads follow each face's shares, and the dispatcher picks only shovels
    wait_out: Minutes = 30  # trucks stay queued through a planned stop no longer than this


class Outage(Window):
    of: Names


class StopKeys(Keys):
    kind: Literal["shift_change", "meal", "blast", "maintenance", "off", "unrecorded"]
    of: Names | None = None  # every truck and shovel, unless given
    start: Minutes
    lasts: Minutes
    stagger: Minutes = 0  # the units come back one by one over this long, and `lasts` is their mean
    every: Annotated[float, Field(ge=10)] | None = None


class Weather(Window):
    speed: float = Field(ge=0.01, le=2)  # as a share of the usual


class Drift(Keys):
    """How much whole shifts differ: the coefficient of variation of a factor on every time of each kind."""

    travel: Chance = 0
    loading: Chance = 0
    dumping: Chance = 0
    delays: float = Field(default=0, ge=0, le=3)
    repairs: float = Field(default=0, ge=0, le=3)


class DeadSpotKeys(Keys):
    units: Names | None = None  # all, unless given
    at: Names | None = None  # places; everywhere, unless given
    dropout: Chance | None = None  # all are lost, unless this or a delay is given
    delay: Minutes = 0

    @property
    def share_lost(self) -> float:
        if self.dropout is None:
            return 0.0 if self.delay else 1.0
        return self.dropout


class Telemetry(Keys):
    lag: Minutes = 0
    jitter: Annotated[Duration, BeforeValidator(lambda given: shorthand(given, "mean", shape="exponential"))] = NO_TIME
    delays: list[Minutes] = Field(default_factory=list, max_length=1_000_000)  # a measured sample, added to the lag
    bursts: Recurring | None = None  # nothing arrives during one, and then all at once
    refresh: Minutes = 0  # reports are handed over in batches, this far apart
    dropout: Chance = 0
    resend: Period = 5  # a shovel or dump repeats a lost report after this long
    dead_spots: list[DeadSpotKeys] = Field(default_factory=list, max_length=200)

    def mean_delay(self, default_cv: float) -> float:
        held = 0.0
        if self.bursts:
            lasts = self.bursts.lasts
            held = self.bursts.share * lasts.mean * (1 + lasts.spread(default_cv) ** 2) / 2
        return self.lag + self.jitter.mean + fmean(self.delays or [0]) + self.refresh / 2 + held
