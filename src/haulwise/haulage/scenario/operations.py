"""The keys of the shift, its calendar, dispatching and telemetry."""

from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from haulwise.contract.about import key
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
    length: Period = key("The length of one shift.", 720, unit="min", usual=True)
    count: int = key(
        "How many shifts run back to back in one run. A month of 12-hour shifts is 60.",
        1,
        unit="shifts",
        usual=True,
        ge=1,
        le=10_000,
    )
    warm_up: Minutes = key(
        "The time at the start of a run that is left out of every figure.", 0, title="Warm-up", unit="min", usual=True
    )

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
        return f"{article} {hours}-hour {self.noun}"

    @property
    def noun(self) -> str:
        """What one run is called."""
        return "shift" if self.count == 1 and self.length <= LONGEST_SHIFT else "run"

    @property
    def counted(self) -> str:
        """The time that totals are for: "11 hours"."""
        return "1 hour" if self.counted_minutes == 60 else f"{self.counted_minutes / 60:,.4g} hours"

    @property
    def each(self) -> str:
        """What follows a figure that is for the length of one shift: "a shift", or "in 24 hours"."""
        return "a shift" if self.length <= LONGEST_SHIFT else f"in {self.length / 60:,.4g} hours"

    @model_validator(mode="after")
    def _something_is_counted(self) -> Self:
        if self.warm_up >= self.horizon:
            raise ValueError(f"warm_up takes the whole run. Make it less than {self.horizon:g}.")
        if self.horizon > MAX_HORIZON:
            raise ValueError(f"a run is at most a year, {MAX_HORIZON:,} minutes. Shorten it.")
        return self


class Dispatch(Keys):
    fallback_after: Minutes = key(
        "In a dispatch outage, empty trucks hold this long and then follow the static plan.", 10, unit="min"
    )
    approval: Duration = key("How long a truck holds after each assignment to a shovel.", NO_TIME)
    keep_dump_shares: bool = key(
        "Whether loads follow each face's shares, so that the dispatcher picks only shovels.", False
    )
    wait_out: Minutes = key("Trucks stay queued through a planned stop no longer than this.", 30, unit="min")


class Outage(Window):
    of: Names = key(
        "The machines or fleets that stop; or one of the words trucks, shovels, dumps and dispatch.", refers=True
    )


class StopKeys(Keys):
    kind: Literal["shift_change", "meal", "blast", "maintenance", "off", "unrecorded"] = key(
        "A shift change or blast halts trucks where they are. The others are taken between loads."
    )
    of: Names | None = key(
        "The machines or fleets that stop. Left empty, it is every truck and shovel.", None, usual=True, refers=True
    )
    start: Minutes = key("When it begins, from the start of the run.", unit="min")
    lasts: Minutes = key("How long it is.", unit="min")
    stagger: Minutes = key("The machines come back one by one over this long.", 0, unit="min")
    every: Annotated[float, Field(ge=10)] | None = key(
        "How often it comes again. Left empty, it happens once.", None, unit="min", usual=True
    )


class Weather(Window):
    speed: float = key("The trucks' speed as a share of the usual: 0.7 is 30 % slower.", unit="share", ge=0.01, le=2)


class Drift(Keys):
    """How much whole shifts differ: the coefficient of variation of a factor on every time of each kind."""

    travel: Chance = key("How much whole shifts differ in their travel times.", 0)
    loading: Chance = key("How much whole shifts differ in their loading times.", 0)
    dumping: Chance = key("How much whole shifts differ in their dumping times.", 0)
    delays: float = key("How much whole shifts differ in their delays.", 0, ge=0, le=3)
    repairs: float = key("How much whole shifts differ in their repairs.", 0, ge=0, le=3)


class DeadSpotKeys(Keys):
    units: Names | None = key(
        "The machines whose reports it affects. Left empty, it affects all.",
        None,
        title="Machines",
        usual=True,
        refers=True,
    )
    at: Names | None = key(
        "The faces or dumps where it is. Left empty, it is everywhere.", None, usual=True, refers=True
    )
    dropout: Chance | None = key(
        "The chance that a report is lost. All are, unless this or a delay is given.", None, unit="share", usual=True
    )
    delay: Minutes = key("Added to each report's delay.", 0, unit="min", usual=True)

    @property
    def share_lost(self) -> float:
        if self.dropout is None:
            return 0.0 if self.delay else 1.0
        return self.dropout


class Telemetry(Keys):
    lag: Minutes = key("How late every report arrives.", 0, unit="min", usual=True)
    jitter: Annotated[Duration, BeforeValidator(lambda given: shorthand(given, "mean", shape="exponential"))] = key(
        "A further delay, drawn for each report. Given alone, it is exponential.", NO_TIME
    )
    delays: list[Minutes] = key(
        "A measured sample of delays. One is drawn for each report, and added to the lag.",
        list,
        sheet="Measured delays",
        each="Delay",
        unit="min",
        max_length=1_000_000,
    )
    bursts: Recurring | None = key("Spells in which no report arrives. They all arrive when the spell ends.", None)
    refresh: Minutes = key("Reports are handed over in batches, this far apart.", 0, unit="min")
    dropout: Chance = key("The chance that a report is lost.", 0, unit="share")
    resend: Period = key("A shovel or dump repeats a lost report after this long.", 5, unit="min")
    dead_spots: list[DeadSpotKeys] = key("Where reports are lost or delayed.", list, sheet="Dead spots", max_length=200)

    def mean_delay(self, default_cv: float) -> float:
        held = 0.0
        if self.bursts:
            lasts = self.bursts.lasts
            held = self.bursts.share * lasts.mean * (1 + lasts.spread(default_cv) ** 2) / 2
        return self.lag + self.jitter.mean + fmean(self.delays or [0]) + self.refresh / 2 + held
