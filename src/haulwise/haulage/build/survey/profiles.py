"""Gives a route or segment the lines of its profile, from its file or its points."""

from pathlib import Path
from typing import TypeVar

import numpy as np

from haulwise.haulage.build.road_files import spelling_of
from haulwise.haulage.build.survey.smoothing import lines_through
from haulwise.haulage.scenario.geography import Roads, StretchKeys, Way

Kind = TypeVar("Kind", bound=Way)


class Profiles:
    """Reads each file once, and keeps the notes on what it held that was not used."""

    def __init__(self, roads: Roads) -> None:
        self.notes: list[str] = []
        self._spelling = spelling_of(roads)
        self._files: dict[Path, list[StretchKeys]] = {}

    def filled_in(self, way: Kind, where: str) -> Kind:
        if way.profile_file:
            lines = self._read(way.profile_file)
        elif way.points:
            lines = lines_through(np.array(way.points))
        else:
            return way
        if not lines:
            raise ValueError(f"{where}: its points are all at one place. Give at least its two ends.")
        return way.model_copy(update={"profile": lines, "profile_file": None, "points": []})

    def _read(self, file: Path) -> list[StretchKeys]:
        from haulwise.haulage.build.survey.profile_table import read_profile  # Polars is slow to import

        if file not in self._files:
            self._files[file], notes = read_profile(file, self._spelling)
            self.notes += notes
        return self._files[file]
