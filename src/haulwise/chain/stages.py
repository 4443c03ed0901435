"""Flows as users give and get them: a table [from][to] for each stage, such as mine_to_pile or pile_to_ship."""

from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from typing import Any

import numpy as np

from haulwise.chain.model import Chain
from haulwise.chain.scenario.quantities import NODES, SOURCES, TARGETS
from haulwise.errors import InputError, suggest
from haulwise.kernel import Floats

_ALWAYS = ("mine_to_pile", "pile_to_process", "process_to_client")


class Stages:
    def __init__(self, chain: Chain) -> None:
        self.chain = chain
        self.route_between = np.full((len(chain.names),) * 2, -1)
        self.route_between[chain.route_source, chain.route_target] = np.arange(len(chain.route_source))
        tables = np.array([table for table, _ in chain.places[: len(chain.names)]])
        every = {
            f"{NODES[source]}_to_{NODES[target]}": np.ix_(tables == source, tables == target)
            for source, target in product(SOURCES, TARGETS)
        }
        self.cells = {
            stage: at for stage, at in every.items() if stage in _ALWAYS or (self.route_between[at] >= 0).any()
        }

    def tables(self, flows: Floats) -> dict[str, np.ndarray]:
        between = np.append(flows, 0)[self.route_between]
        return {stage: between[at] for stage, at in self.cells.items()}

    def flows(self, given: Any) -> Floats:
        """[route], from tables by stage. A stage that is left out moves nothing."""
        if not isinstance(given, Mapping):
            raise InputError(f"return a dictionary of {', '.join(self.cells)}, not {given!r:.60}.")
        between = np.zeros(self.route_between.shape)
        for stage, tonnes in given.items():
            if stage not in self.cells:
                raise InputError(f"there is no stage {stage}. {suggest(str(stage), self.cells)}")
            between[self.cells[stage]] = _as_table(tonnes, between[self.cells[stage]].shape, stage)
        for source, target in np.argwhere((between > 0) & (self.route_between < 0)):
            raise InputError(f"there is no route from {self.chain.names[source]} to {self.chain.names[target]}.")
        return between[self.chain.route_source, self.chain.route_target]


def _as_table(tonnes: Any, shape: tuple[int, ...], stage: str) -> np.ndarray:
    table = None
    with suppress(TypeError, ValueError):
        table = np.array(tonnes, float)
    if table is not None and table.size == 0 and 0 in shape:
        return np.zeros(shape)
    if table is None or table.shape != shape:
        raise InputError(f"{stage} must be {shape[0]} rows of {shape[1]} numbers.")
    if not (np.isfinite(table) & (table >= 0)).all():
        raise InputError(f"{stage} has a flow that is negative or not a number.")
    return table
