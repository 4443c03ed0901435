"""Linear programmes that are built a block at a time, and maximised by HiGHS."""

import math
import time
from typing import Any, NamedTuple

import highspy
import numpy as np
from numpy.typing import ArrayLike

from haulwise.errors import InputError
from haulwise.workers.threads import stop_if_abandoned

MOST_SECONDS = 60.0  # for one warm solve, where milliseconds are usual
LEAST_SECONDS = 1.0  # that one is given, however near the deadline

# HiGHS's numbers for its options.
_DEVEX_WEIGHTS = 1
_DUAL_SIMPLEX = 1
_PRIMAL_SIMPLEX = 4

_Status = highspy.HighsModelStatus
Shape = int | tuple[int, ...]
# Terms of a block of rows: their rows within the block, their columns and their coefficients.
BlockTerms = tuple[ArrayLike, ArrayLike, ArrayLike]


class Infeasible(RuntimeError):
    """No solution meets all the rows."""


class Solution:
    def __init__(self, highs: Any) -> None:
        self._found = highs.getSolution()
        self.objective: float = highs.getObjectiveValue()
        self.values = np.array(self._found.col_value)  # [column]

    @property
    def duals(self) -> np.ndarray:
        """[row]: what one more unit of its limit would add to the objective."""
        return np.array(self._found.row_dual)

    @property
    def gains(self) -> np.ndarray:
        """[column]: what one more unit of it would add to the objective."""
        return np.array(self._found.col_dual)


class _Matrix(NamedTuple):
    """The cells that terms fall in, column by column, as HiGHS takes them."""

    first_cell: np.ndarray  # [column]
    cell_row: np.ndarray  # [cell]
    term_cell: np.ndarray  # [term]


class Programme:
    """`columns`, `rows` and `terms` give indices into the arrays below, which may be edited between solves."""

    def __init__(self) -> None:
        self.worth = np.zeros(0)  # [column]: what a unit adds to the objective
        self.least = np.zeros(0)  # [column]
        self.most = np.zeros(0)  # [column]
        self.low = np.zeros(0)  # [row]
        self.high = np.zeros(0)  # [row]
        self.coefficients = np.zeros(0)  # [term]
        self._term_rows: list[np.ndarray] = []
        self._term_columns: list[np.ndarray] = []
        self._matrix: _Matrix | None = None  # kept until something is added

    def columns(self, shape: Shape, worth: ArrayLike = 0.0, most: ArrayLike = math.inf) -> np.ndarray:
        first = len(self.worth)
        self.worth = _extended(self.worth, shape, worth)
        self.least = _extended(self.least, shape, 0.0)
        self.most = _extended(self.most, shape, most)
        self._matrix = None
        return np.arange(first, len(self.worth)).reshape(shape)

    def rows(
        self, shape: Shape, *terms: BlockTerms, low: ArrayLike = -math.inf, high: ArrayLike = math.inf
    ) -> np.ndarray:
        """Each row keeps the sum of its terms between `low` and `high`."""
        first = len(self.low)
        self.low = _extended(self.low, shape, low)
        self.high = _extended(self.high, shape, high)
        self._matrix = None
        for rows, columns, coefficients in terms:
            self.terms(np.add(first, rows), columns, coefficients)
        return np.arange(first, len(self.low)).reshape(shape)

    def equations(self, shape: Shape) -> np.ndarray:
        """Rows whose terms sum to zero."""
        return self.rows(shape, low=0, high=0)

    def terms(self, rows: ArrayLike, columns: ArrayLike, coefficients: ArrayLike = 1.0) -> np.ndarray:
        """The arguments broadcast together. Terms with the same row and column add up."""
        first, shape = len(self.coefficients), np.broadcast(rows, columns, coefficients).shape
        self._term_rows.append(np.full(shape, rows, np.int64).ravel())
        self._term_columns.append(np.full(shape, columns, np.int64).ravel())
        self.coefficients = _extended(self.coefficients, shape, coefficients)
        self._matrix = None
        return np.arange(first, len(self.coefficients)).reshape(shape)

    def solve(self) -> Solution:
        """From scratch, with no time limit."""
        highs = _new_highs()
        self._pass_to(highs)
        highs.run()
        status = highs.getModelStatus()
        if status != _Status.kOptimal:
            failure = Infeasible if status == _Status.kInfeasible else RuntimeError
            raise failure(f"HiGHS found no solution: {highs.modelStatusToString(status)}.")
        solution = Solution(highs)
        solution.values = solution.values.clip(min=self.least)  # HiGHS may pass a bound by its tolerance
        return solution

    def _pass_to(self, highs: Any) -> None:
        width, height = len(self.worth), len(self.low)
        if self._matrix is None:
            self._matrix = self._lay_out()
        first_cell, cell_row, term_cell = self._matrix
        status = highs.passModel(
            width,
            height,
            len(cell_row),
            int(highspy.MatrixFormat.kColwise),
            int(highspy.ObjSense.kMaximize),
            0.0,  # the objective's constant
            self.worth,
            self.least,
            self.most,
            self.low,
            self.high,
            first_cell,
            cell_row,
            np.bincount(term_cell, self.coefficients),
            np.zeros(width, np.int32),  # no column has to be a whole number
        )
        if status == highspy.HighsStatus.kError:  # it would go on to solve an empty or an earlier model
            raise InputError(
                "The solver refused this scenario's figures, as some are too large. "
                "Check the units of its tonnes, grades and prices."
            )

    def _lay_out(self) -> _Matrix:
        height = max(len(self.low), 1)
        no_terms = np.zeros(0, np.int64)
        rows = np.concatenate([no_terms, *self._term_rows])
        columns = np.concatenate([no_terms, *self._term_columns])
        cells, term_cell = np.unique(columns * height + rows, return_inverse=True)
        cell_column, cell_row = np.divmod(cells, height)
        first_cell = np.searchsorted(cell_column, np.arange(len(self.worth)))
        return _Matrix(first_cell.astype(np.int32), cell_row.astype(np.int32), term_cell)


class WarmProgramme(Programme):
    """One that is solved many times with new numbers.

    Each warm solve starts from the `basis` of the one before, which can decide ties, so it belongs to one run.
    """

    def __init__(self) -> None:
        super().__init__()
        self.basis: Any = None
        self.allow_until(math.inf)
        self._highs = _new_highs()
        # Steepest-edge weights, the default, cost more to set up than a warm solve takes.
        self._highs.setOptionValue("simplex_dual_edge_weight_strategy", _DEVEX_WEIGHTS)

    def allow_until(self, deadline: float) -> None:
        """On time.monotonic(). Once a solve has run out of time, no other is tried until this is called again."""
        self.deadline = deadline
        self.timed_out = False

    def solve_warm(self) -> Solution | None:
        """None if there is no solution, or if `timed_out`."""
        stop_if_abandoned()
        if self.timed_out:
            return None
        highs = self._highs
        self._pass_with_basis()
        seconds = min(max(self.deadline - time.monotonic(), LEAST_SECONDS), MOST_SECONDS)
        highs.setOptionValue("time_limit", highs.getRunTime() + seconds)  # its clock runs on through every solve
        highs.run()
        status = highs.getModelStatus()
        if status == _Status.kOptimal:
            self.basis = highs.getBasis()
            return Solution(highs)
        self.timed_out = status == _Status.kTimeLimit
        if status != _Status.kInfeasible and self.basis is not None:
            self.basis = None  # with new numbers, an old basis can be too ill-conditioned to start from
            return self.solve_warm()
        return None

    def _pass_with_basis(self) -> None:
        has_grown = self._matrix is None and self.basis is not None
        if has_grown:
            statuses = self.basis.col_status
            new_columns = len(self.worth) - len(statuses)
            self.basis.col_status = statuses + [highspy.HighsBasisStatus.kLower] * new_columns
        # New columns leave the last solution feasible, which suits the primal method.
        self._highs.setOptionValue("simplex_strategy", _PRIMAL_SIMPLEX if has_grown else _DUAL_SIMPLEX)
        self._pass_to(self._highs)
        if self.basis is not None:
            self._highs.setBasis(self.basis)


def _new_highs() -> Any:
    # `threads` is left alone: HiGHS will not run with a count other than the first that a thread used.
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("presolve", "off")  # it takes longer than it saves on programmes this small
    return highs


def _extended(array: np.ndarray, shape: Shape, fill: ArrayLike) -> np.ndarray:
    return np.concatenate([array, np.full(shape, fill, float).ravel()])
