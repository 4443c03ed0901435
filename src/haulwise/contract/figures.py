"""What a page is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Chart:
    """Plotly reads some tags in labels, so users' text goes through `charts.plain` first."""

    title: str
    traces: Sequence[Mapping[str, Any]]
    layout: Mapping[str, Any] = field(default_factory=dict)
    wide: bool = False


@dataclass(frozen=True)
class Grid:
    """A table of text."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1  # how many leading columns are names rather than figures
    links: Mapping[str, str] = field(default_factory=dict)  # from a cell's text to the title of a section


@dataclass(frozen=True)
class Listing:
    """Text shown as it is, folded away under its title."""

    title: str
    text: str


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    items: Sequence[Chart | Grid | Listing] = ()


@dataclass(frozen=True)
class Brief:
    """What a manager reads after the answer. A finding that is among its sentences is not shown again."""

    covers: str = ""  # the period, and what the figures are of
    sureness: Sequence[str] = ()
    advice: Sequence[str] = ()
    policies: Mapping[str, str] = field(default_factory=dict)  # what each one that the page names is


@dataclass(frozen=True)
class Replay:
    """An animation. `script` defines `setup(stage, data)`, which fills the element and returns `draw(time)`."""

    title: str
    text: str
    script: Path
    data: Any
    end: float
    unit: str  # of time
    speed: float  # units of time per second of play
    libraries: Sequence[Path] = ()  # scripts that `script` calls
