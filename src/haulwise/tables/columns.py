"""What a reader wants from a table, and the units that a table may state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

# "8%" is 0.08 as a number and 8 as a percent. A time is a date, with or without a time of day.
Kind = Literal["text", "number", "percent", "flag", "time"]


def _spelt(sizes: Mapping[str, float]) -> dict[str, float]:
    return {spelling: size for spellings, size in sizes.items() for spelling in spellings.split()}


MINUTES = _spelt(
    {
        "s sec secs second seconds seg segundos": 1 / 60,
        "min mins minute minutes minutos": 1,
        "h hr hrs hour hours horas": 60,
        "ms": 1 / 60_000,
    }
)
SHORT_TON = 0.90718474
TONNES = _spelt(
    {
        "t tonne tonnes ton tons toneladas wmt mt metricton metrictons metrictonnes": 1,
        "kg kgs": 0.001,
        "lb lbs pounds": 0.00045359237,
        "st shortton shorttons shton uston ustons": SHORT_TON,
        "lt longton longtons": 1.0160469088,
    }
)
VAGUE_TONS = ("ton", "tons")  # tonnes in most of the world, and short tons in North America
KILOGRAMS = {unit: size * 1000 for unit, size in TONNES.items()}
METRES = _spelt(
    {
        "m mt mts metres meters metros": 1,
        "km kms": 1000,
        "ft feet foot pies": 0.3048,
        "yd yards": 0.9144,
        "mi miles": 1609.344,
    }
)


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind = "text"
    synonyms: Sequence[str] = ()  # other headings, the likeliest first
    required: bool = True  # both the heading and, unless the reading is lenient, each of its cells
    units: Mapping[str, float] = field(default_factory=dict)  # a unit stated in the heading or cells is converted
    by_own_name: bool = True  # whether `name` is a heading too
    hints: Sequence[str] = ()  # words that make an unknown heading look like this column
    end_of_day: bool = False  # a date alone means the end of that day
    may_be_total: bool = False  # a last row that says "total" here is data, and not the sum of the rows above
    undated: bool = False  # times of day may come with no date, and then fall on DAY_ZERO
    # Where times of day share a date column, one that is this many minutes before the last is on the next day.
    overnight: float = 720

    @property
    def headings(self) -> Sequence[str]:
        return (self.name, *self.synonyms) if self.by_own_name else self.synonyms


@dataclass(frozen=True)
class Spelling:
    """The user's answers to what a file may leave ambiguous."""

    dates: str | None = None  # "day-first" or "month-first"
    decimal: str | None = None  # "point" or "comma"
    encoding: str | None = None
    option: str = "--{key} {value}"  # how the user gives one, for messages; in a scenario, '{key} = "{value}"'
    offered: Sequence[str] = ("dates", "decimal", "encoding", "sheet")  # the keys that the command has an option for

    def how(self, key: str, *values: str) -> str:
        """What the user can do about it, as a command: "set --dates day-first or --dates month-first"."""
        if key not in self.offered:
            return _WITHOUT_AN_OPTION[key]
        return "set " + " or ".join(dict.fromkeys(self.option.format(key=key, value=value) for value in values))


_WITHOUT_AN_OPTION = {
    "dates": "write dates like 2025-03-14",
    "decimal": "write numbers like 1234.5",
    "encoding": "save it as a workbook",
    "sheet": "keep only one of them",
}
