"""What a world's `planning.plan` returns."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from haulwise.contract.figures import Brief, Grid, Section

if TYPE_CHECKING:
    import polars as pl

# Told how much of a long job is done, from 0 to 1.
Progress = Callable[[float], None]


@dataclass(frozen=True)
class Plan:
    answer: str
    tables: Mapping[str, "pl.DataFrame"]  # a workbook gets them all, and a CSV file the first
    sections: Sequence[Section] = ()  # the page
    figures: Mapping[str, Any] = field(default_factory=dict)  # headline numbers, for the JSON
    notes: Sequence[str] = ()
    printed: Sequence[Grid] = ()  # what the terminal shows, if not the tables
    brief: Brief | None = None  # what opens the page
