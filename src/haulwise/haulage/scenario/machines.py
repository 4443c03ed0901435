"""The keys that trucks, shovels and depots share: how they break down, and what they cost."""

from collections.abc import Collection
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from haulwise.contract.about import key
from haulwise.contract.schema import Keys
from haulwise.errors import suggest
from haulwise.haulage.scenario.quantities import LONGEST, Amount, Duration, Recurring

USUAL_REPAIR = {"mean": 120, "cv": 1}  # minutes, for an availability that is given alone


def library_name(given: Any, classes: Collection[str]) -> str:
    """Reads "290 T" as 290t, and "Rope shovel" as rope-shovel."""

    def folded(name: Any) -> str:
        return "".join(filter(str.isalnum, str(name).lower()))

    for name in classes:
        if folded(given) in (folded(name), folded(name).removesuffix("t")):
            return name
    raise ValueError(f"the library has no model {given}. Choose from {', '.join(classes)}.")


class Machine(Keys):
    breakdown: Recurring | None = key("Breakdowns.", None)
    availability: Annotated[float, Field(gt=0, le=100)] | None = key(
        "The share of time that it is not broken down. Give this or Breakdown every.", None, unit="%", usual=True
    )
    cost_per_hour: Amount | None = key(
        "The running cost of one machine, while it is rostered.", None, title="Running cost", unit="money/h"
    )
    labour_per_hour: Amount | None = key(
        "The labour cost of one machine, while it is rostered.", None, title="Labour", unit="money/h"
    )
    ownership_per_hour: Amount | None = key(
        "The cost of owning one machine, whether or not it is rostered.", None, title="Ownership", unit="money/h"
    )
    price: Amount | None = key("The price of one machine, for the payback of levers.", None, unit="money")

    @model_validator(mode="before")
    @classmethod
    def _breakdowns_from_availability(cls, given: Any) -> Any:
        """Repairs keep their length, and come as often as the availability needs."""
        percent = given.get("availability") if isinstance(given, dict) else None
        if isinstance(percent, str):
            try:
                percent = float(percent.replace("%", ""))
            except ValueError:
                return given
        breakdown = given.get("breakdown") or {} if percent else None
        if not (isinstance(percent, int | float) and 0 < percent <= 100 and isinstance(breakdown, dict)):
            return given
        if percent == 100:
            return given | {"availability": percent, "breakdown": None}
        if unknown := breakdown.keys() - Recurring.model_fields.keys():
            raise ValueError(f"breakdown: unknown key {min(unknown)}. {suggest(min(unknown), Recurring.model_fields)}")
        lasts = breakdown.get("lasts", USUAL_REPAIR)
        every = min(max(Duration.model_validate(lasts).mean * percent / (100 - percent), 0.1), LONGEST)
        return given | {"availability": percent, "breakdown": {"every": every, "lasts": lasts}}

    @model_validator(mode="after")
    def _availability_is_in_percent(self) -> Self:
        if self.availability is not None and self.availability <= 1:
            raise ValueError(f"availability is in percent. Write {100 * self.availability:g}.")
        return self
