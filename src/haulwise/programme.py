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
_NO_SCALING = 0
_DUAL_SIMPLEX = 1
_PRIMAL_SIMPLEX = 4

_Status = highspy.HighsModelStatus
_AT_LOWER, _BASIC, _AT_UPPER = range(3)
_STATUSES = np.array([highspy.HighsBasisStatus(number) for number in range(3)], object)
_Cells = tuple[np.ndarray, np.ndarray, np.ndarray]  # the column, row and value of each
Shape = int | tuple[int, ...]
# Terms of a block of rows: their rows within the block, their columns and their coefficients.
BlockTerms = tuple[ArrayLike, ArrayLike, ArrayLike]


class Infeasible(RuntimeError):
    """No solution meets all the rows."""


class Solution:
    """HiGHS may have been given only some of the programme's columns and rows. The rest are zero here."""

    def __init__(self, highs: Any, columns: np.ndarray, rows: np.ndarray) -> None:
        self._found, self._columns, self._rows = highs.getSolution(), columns, rows
        self.objective: float = highs.getObjectiveValue()
        self.values = _spread(self._found.col_value, columns)  # [column]

    @property
    def duals(self) -> np.ndarray:
        """[row]: what one more unit of its limit would add to the objective."""
        return _spread(self._found.row_dual, self._rows)

    @property
    def gains(self) -> np.ndarray:
        """[column]: what one more unit of it would add to the objective."""
        return _spread(self._found.col_dual, self._columns)


class _Matrix(NamedTuple):
    """The cells that terms fall in, column by column, as HiGHS takes them."""

    cell_column: np.ndarray
    cell_row: np.ndarray
    term_cell: np.ndarray


class Basis(NamedTuple):
    """HiGHS's status of each column and row."""

    columns: np.ndarray
    rows: np.ndarray
    exact: bool = True  # or else a guess, which HiGHS must mend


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
        self._column_blocks: list[np.ndarray] = []
        self._row_blocks: list[np.ndarray] = []
        self._matrix: _Matrix | None = None  # kept until something is added

    def columns(self, shape: Shape, worth: ArrayLike = 0.0, most: ArrayLike = math.inf) -> np.ndarray:
        first = len(self.worth)
        self.worth = _extended(self.worth, shape, worth)
        self.least = _extended(self.least, shape, 0.0)
        self.most = _extended(self.most, shape, most)
        self._matrix = None
        self._column_blocks.append(np.arange(first, len(self.worth)).reshape(shape))
        return self._column_blocks[-1]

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
        self._row_blocks.append(np.arange(first, len(self.low)).reshape(shape))
        return self._row_blocks[-1]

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

    def in_first_period(self) -> np.ndarray:
        """[row]. The first axis of a block that has several is taken to be time."""
        flags = np.zeros(len(self.low), bool)
        flags[np.concatenate([block[0].ravel() for block in self._row_blocks if block.ndim > 1])] = True
        return flags

    def worth_at(self, duals: np.ndarray) -> np.ndarray:
        """[column]: what a unit adds to the objective, less what it uses of each row at these prices."""
        cell_column, cell_row, cells = self._cells()
        return self.worth - np.bincount(cell_column, cells * duals[cell_row], len(self.worth))

    def solve(self) -> Solution:
        """From scratch, with no time limit."""
        highs, columns, rows = _new_highs(), np.ones(len(self.worth), bool), np.ones(len(self.low), bool)
        self._pass_to(highs, self._cells(), columns, rows)
        highs.run()
        status = highs.getModelStatus()
        if status != _Status.kOptimal:
            failure = Infeasible if status == _Status.kInfeasible else RuntimeError
            raise failure(f"HiGHS found no solution: {highs.modelStatusToString(status)}.")
        solution = Solution(highs, columns, rows)
        solution.values = solution.values.clip(min=self.least)  # HiGHS may pass a bound by its tolerance
        return solution

    def _cells(self) -> _Cells:
        if self._matrix is None:
            self._matrix = self._lay_out()
        cell_column, cell_row, term_cell = self._matrix
        return cell_column, cell_row, np.bincount(term_cell, self.coefficients)

    def _pass_to(self, highs: Any, matrix: _Cells, columns: np.ndarray, rows: np.ndarray) -> None:
        """Only the columns and rows that are flagged."""
        cell_column, cell_row, cells = matrix
        given = np.flatnonzero(columns[cell_column] & rows[cell_row] & (cells != 0))
        kept = np.flatnonzero(columns)
        status = highs.passModel(
            len(kept),
            np.count_nonzero(rows),
            len(given),
            int(highspy.MatrixFormat.kColwise),
            int(highspy.ObjSense.kMaximize),
            0.0,  # the objective's constant
            self.worth[kept],
            self.least[kept],
            self.most[kept],
            self.low[rows],
            self.high[rows],
            np.searchsorted(cell_column[given], kept).astype(np.int32),
            rows.cumsum(dtype=np.int32)[cell_row[given]] - 1,
            cells[given],
            np.zeros(len(kept), np.int32),  # no column has to be a whole number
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
        return _Matrix(*np.divmod(cells, height), term_cell)


class WarmProgramme(Programme):
    """One that is solved many times with new numbers.

    Each warm solve starts from the `basis` of the one before, which can decide ties, so it belongs to one run.
    HiGHS is not shown the columns that are fixed at zero, nor the rows that cannot bind.
    """

    def __init__(self) -> None:
        super().__init__()
        self.basis: Basis | None = None
        self.allow_until(math.inf)
        self._highs = _new_highs()
        # Steepest-edge weights, the default, cost more to set up than a warm solve takes.
        self._highs.setOptionValue("simplex_dual_edge_weight_strategy", _DEVEX_WEIGHTS)
        # Callers keep their coefficients near 1. Scaling them again would double the steps of a warm solve.
        self._highs.setOptionValue("simplex_scale_strategy", _NO_SCALING)
        self._shown = np.zeros(0, bool), np.zeros(0, bool)  # flags for the columns and rows that HiGHS has

    def allow_until(self, deadline: float) -> None:
        """On time.monotonic(). Once a solve has run out of time, no other is tried until this is called again."""
        self.deadline = deadline
        self.timed_out = False

    def solve_warm(self) -> Solution | None:
        """None if there is no solution, or if `timed_out`."""
        has_grown = self.basis is not None and len(self.basis.columns) < len(self.worth)
        self._show()
        # New columns leave the last solution feasible, which suits the primal method.
        return self._solution() if self._run(_PRIMAL_SIMPLEX if has_grown else _DUAL_SIMPLEX) else self._from_scratch()

    def solve_cold(self) -> Solution | None:
        """For a large programme with many equations that presolve can take out."""
        self.basis = None
        self._highs.setOptionValue("presolve", "on")
        return self.solve_warm()

    def solve_again(self) -> Solution | None:
        """Quicker, when all that has changed is the `most` of columns that were open at the last `solve_warm`."""
        kept = np.flatnonzero(self._shown[0])
        self._highs.changeColsBounds(len(kept), np.arange(len(kept), dtype=np.int32), self.least[kept], self.most[kept])
        return self._solution() if self._run(_DUAL_SIMPLEX) else None

    def solve_like(self, other: "WarmProgramme", duals: np.ndarray, periods: np.ndarray) -> Solution | None:
        """Starting from the basis and duals of a programme with the same blocks.

        The first axis of a block that has several is time, and `periods` gives the other's period for each of ours.
        """

        def alike(blocks: list[np.ndarray]) -> np.ndarray:
            return np.concatenate([(block[periods] if block.ndim > 1 else block).ravel() for block in blocks])

        if other.basis is None:
            return self.solve_warm()
        columns, rows = other.basis.columns[alike(other._column_blocks)], alike(other._row_blocks)
        self.basis = Basis(columns, other.basis.rows[rows], exact=False)
        self._show()
        # HiGHS is slow from a basis that is neither feasible nor optimal. So first it is made feasible under an
        # objective for which it is optimal, and then optimal under the true one.
        gains = self.worth_at(duals[rows])
        easy = self.worth - np.select(
            [columns == _AT_LOWER, columns == _AT_UPPER], [gains.clip(0), gains.clip(max=0)], gains
        )
        kept = np.flatnonzero(self._shown[0])
        for worth, method in ((easy, _DUAL_SIMPLEX), (self.worth, _PRIMAL_SIMPLEX)):
            self._highs.changeColsCost(len(kept), np.arange(len(kept), dtype=np.int32), worth[kept])
            if not self._run(method):
                return self._from_scratch()
        return self._solution()

    def _run(self, method: int) -> bool:
        stop_if_abandoned()
        if self.timed_out:
            return False
        highs = self._highs
        seconds = min(max(self.deadline - time.monotonic(), LEAST_SECONDS), MOST_SECONDS)
        highs.setOptionValue("time_limit", highs.getRunTime() + seconds)  # its clock runs on through every solve
        highs.setOptionValue("simplex_strategy", method)
        highs.run()
        self.timed_out = highs.getModelStatus() == _Status.kTimeLimit
        return highs.getModelStatus() == _Status.kOptimal

    def _from_scratch(self) -> Solution | None:
        """After a failure. With new numbers, an old basis can be too ill-conditioned to start from."""
        if self.timed_out or self.basis is None or self._highs.getModelStatus() == _Status.kInfeasible:
            return None
        self.basis = None
        return self.solve_warm()

    def _show(self) -> None:
        """Give HiGHS the programme and the basis."""
        basis, matrix = self.basis, self._cells()
        self._shown = columns, rows = (self.least != 0) | (self.most != 0), np.zeros(len(self.low), bool)
        rows |= self._can_bind(matrix, columns)
        columns[:1] = rows[:1] = True  # HiGHS gives an empty programme no solution
        if basis is None:
            return self._pass_to(self._highs, matrix, columns, rows)
        statuses = np.append(basis.columns, np.full(len(self.worth) - len(basis.columns), _AT_LOWER))
        if basis.exact:  # it stays so if all that it rests on is kept
            columns |= statuses == _BASIC
            rows |= basis.rows != _BASIC
        self._pass_to(self._highs, matrix, columns, rows)
        start = highspy.HighsBasis()
        start.col_status, start.row_status = _STATUSES[statuses[columns]].tolist(), _STATUSES[basis.rows[rows]].tolist()
        start.valid, start.alien = True, not basis.exact
        self._highs.setBasis(start)

    def _can_bind(self, matrix: _Cells, columns: np.ndarray) -> np.ndarray:
        """[row]: whether these columns could take it past a limit."""
        cell_column, cell_row, cells = matrix
        cells = np.where(columns[cell_column], cells, 0)
        either_way = (self.least < 0)[cell_column] & (cells != 0)
        rises, falls = self.high < 0, self.low > 0
        rises[cell_row[(cells > 0) | either_way]] = True
        falls[cell_row[(cells < 0) | either_way]] = True
        return (rises & (self.high < math.inf)) | (falls & (self.low > -math.inf))

    def _solution(self) -> Solution:
        """Of the last run, whose basis is kept."""
        columns, rows = self._shown
        solution = Solution(self._highs, columns, rows)
        # HiGHS's own basis is a list of objects, which is slow to read. Here, it numbers rows from -1 downwards.
        _, basic = self._highs.getBasicVariables()
        column_statuses = np.where(columns & (solution.values >= self.most), _AT_UPPER, _AT_LOWER)
        column_statuses[np.flatnonzero(columns)[basic[basic >= 0]]] = _BASIC
        row_statuses = np.where(rows, np.where(self.high < math.inf, _AT_UPPER, _AT_LOWER), _BASIC)
        row_statuses[np.flatnonzero(rows)[-1 - basic[basic < 0]]] = _BASIC
        self.basis = Basis(column_statuses, row_statuses)
        return solution


def _new_highs() -> Any:
    # `threads` is left alone: HiGHS will not run with a count other than the first that a thread used.
    highs = highspy.Highs()
    highs.silent()
    highs.setOptionValue("presolve", "off")  # it takes longer than it saves on programmes this small
    return highs


def _extended(array: np.ndarray, shape: Shape, fill: ArrayLike) -> np.ndarray:
    return np.concatenate([array, np.full(shape, fill, float).ravel()])


def _spread(values: list[float], flags: np.ndarray) -> np.ndarray:
    spread = np.zeros(len(flags))
    spread[flags] = values
    return spread
