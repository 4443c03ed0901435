"""The scenarios that a learner draws from: each document under each combination of settings."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from haulwise.contract.schema import Scenario
from haulwise.errors import InputError
from haulwise.scenarios.documents import Document

KEPT = 256  # scenarios that stay read
MAX_VARIANTS = 10**15


class Variants(Sequence[Any]):
    """Each is read when it is drawn. A document that is listed twice is drawn twice as often."""

    def __init__(self, model: type[Scenario], documents: Sequence[Document], choices: Mapping[str, Sequence[Any]]):
        self.model, self.documents, self.choices = model, documents, choices
        self.combinations = math.prod(map(len, choices.values()))
        if not 0 < self.combinations * len(documents) <= MAX_VARIANTS:
            raise InputError(
                f"Give a scenario and a value of each setting, and at most {MAX_VARIANTS:.0e} combinations."
            )
        # [place]: where the same document is first listed, so that it is read once.
        places: dict[int, int] = {}
        self._first_listed = [places.setdefault(id(each), place) for place, each in enumerate(documents)]
        self._read = lru_cache(KEPT)(self._read_afresh)

    def __len__(self) -> int:
        return self.combinations * len(self.documents)

    def __getitem__(self, index: Any) -> Any:
        index = range(len(self))[index]  # refuses one out of range, and counts a negative one from the end
        place, combination = divmod(index, self.combinations)
        return self._read(self._first_listed[place], combination)

    def __reduce__(self) -> tuple[Any, ...]:
        return Variants, (self.model, self.documents, self.choices)

    def settings(self, combination: int) -> dict[str, Any]:
        """Combinations are numbered with the last setting changing fastest."""
        chosen = {}
        for path, values in reversed(list(self.choices.items())):
            combination, which = divmod(combination, len(values))
            chosen[path] = values[which]
        return {path: chosen[path] for path in self.choices}

    def samples(self) -> list[Any]:
        """Every document, and every value on the first. Reading them finds bad input before the work starts."""
        indices = [place * self.combinations for place in dict.fromkeys(self._first_listed)]
        stride = 1  # between combinations that differ by one value of a setting
        for values in reversed(list(self.choices.values())):
            indices += range(stride, stride * len(values), stride)
            stride *= len(values)
        return [self[index] for index in indices]

    def _read_afresh(self, place: int, combination: int) -> Any:
        return self.documents[place].read(self.model, self.settings(combination))
