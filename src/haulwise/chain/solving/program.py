"""A linear program whose shape is fixed and whose numbers change between solves."""

import time
from typing import Any, NamedTuple

import highspy
import numpy as np

from haulwise.errors import InputError
from haulwise.kernel import Floats
from haulwise.workers.threads import stop_if_abandoned

INFINITY = np.inf
MOST_SECONDS = 60.0  # for one solve, where milliseconds are usual
LEAST_SECONDS = 1.0  # that one is given, however near the deadline
_DEVEX = 1  # steepest-edge weights cost more to set up than a warm solve takes
_PRIMAL, _DUAL = 4, 1


class Solution(NamedTuple):
    value: float
    levels: Floats  # [column]


class Program:
    """Maximises. `columns`, `rows` and `terms` give indices into the arrays below, which callers then edit.

    Each solve starts from the basis of the one before, so a program belongs to one run.
    """

    def __init__(self) -> None:
        self.gain, self.lower, self.upper = np.zeros(0), np.zeros(0), np.zeros(0)
        self.row_lower, self.row_upper = np.zeros(0), np.zeros(0)
        self.values = np.zeros(0)
        self.basis: Any = None
        self.allow_until(INFINITY)
        self._row, self._column = np.zeros(0, np.int32), np.zeros(0, np.int32)
        self._layout: tuple[np.ndarray, ...] | None = None
        self._highs: Any = highspy.Highs()
        self._highs.silent()
        self._highs.setOptionValue("presolve", "off")
        self._highs.setOptionValue("simplex_dual_edge_weight_strategy", _DEVEX)

    def columns(self, *shape: int, gain: Any = 0.0, upper: Any = INFINITY) -> np.ndarray:
        return self._append(shape, gain=gain, lower=0.0, upper=upper)

    def rows(self, *shape: int, lower: Any = -INFINITY, upper: Any = 0.0) -> np.ndarray:
        return self._append(shape, row_lower=lower, row_upper=upper)

    def equations(self, *shape: int) -> np.ndarray:
        return self.rows(*shape, lower=0.0)

    def terms(self, rows: Any, columns: Any, values: Any = 1.0) -> np.ndarray:
        """The arguments broadcast. A row and a column may meet only once."""
        shape = np.broadcast_shapes(np.shape(rows), np.shape(columns), np.shape(values))
        return self._append(shape, values=values, _row=rows, _column=columns)

    def _append(self, shape: tuple[int, ...], **additions: Any) -> np.ndarray:
        for name, added in additions.items():
            old = getattr(self, name)
            setattr(self, name, np.concatenate([old, np.broadcast_to(added, shape).ravel()], dtype=old.dtype))
        self._layout = None
        return np.arange(len(old), len(getattr(self, name))).reshape(shape)

    def allow_until(self, deadline: float) -> None:
        """On time.monotonic(). Once a solve has run out of time, no other is tried until this is called again."""
        self.deadline, self.timed_out = deadline, False

    def solve(self) -> Solution | None:
        """None if there is no solution, or if `timed_out`."""
        stop_if_abandoned()
        if self.timed_out:
            return None
        highs, grown = self._highs, self._layout is None and self.basis is not None
        if grown:  # new columns leave the last solution feasible, which suits the primal method
            statuses = self.basis.col_status
            self.basis.col_status = statuses + [highspy.HighsBasisStatus.kLower] * (len(self.gain) - len(statuses))
        highs.setOptionValue("simplex_strategy", _PRIMAL if grown else _DUAL)
        self._pass_model()
        if self.basis is not None:
            highs.setBasis(self.basis)
        seconds = min(max(self.deadline - time.monotonic(), LEAST_SECONDS), MOST_SECONDS)
        highs.setOptionValue("time_limit", highs.getRunTime() + seconds)  # its clock runs on through every solve
        highs.run()
        status = highs.getModelStatus()
        if status == highspy.HighsModelStatus.kOptimal:
            self.basis = highs.getBasis()
            return Solution(highs.getObjectiveValue(), np.array(highs.getSolution().col_value))
        self.timed_out = status == highspy.HighsModelStatus.kTimeLimit
        if status != highspy.HighsModelStatus.kInfeasible and self.basis is not None:
            self.basis = None  # with new numbers, an old basis can be too ill-conditioned to start from
            return self.solve()
        return None

    def duals(self) -> Floats:
        """[row]: what one more unit of each would add to the last solution's value."""
        return np.array(self._highs.getSolution().row_dual)

    def _pass_model(self) -> None:
        if self._layout is None:
            order = np.lexsort((self._row, self._column))
            starts = np.searchsorted(self._column[order], np.arange(len(self.gain))).astype(np.int32)
            self._layout = order, starts, self._row[order], np.zeros(len(self.gain), np.int32)
        order, starts, rows, continuous = self._layout
        status = self._highs.passModel(
            *(len(self.gain), len(self.row_lower), len(order)),
            *(int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMaximize), 0.0),
            *(self.gain, self.lower, self.upper, self.row_lower, self.row_upper),
            *(starts, rows, self.values[order], continuous),
        )
        if status == highspy.HighsStatus.kError:  # it would go on to solve an empty or an earlier model
            raise InputError(
                "The solver refused this chain's figures, as some are too large. "
                "Check the units of its tonnes, grades and prices."
            )
