"""Linear programmes that are built a block at a time, and maximised by HiGHS."""

import math
from typing import Any, NamedTuple

import highspy
import numpy as np
from numpy.typing import ArrayLike

from haulwise.errors import InputError

Status = highspy.HighsModelStatus
Cells = tuple[np.ndarray, np.ndarray, np.ndarray]  # the column, row and value of each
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
        highs, columns, rows = new_highs(), np.ones(len(self.worth), bool), np.ones(len(self.low), bool)
        self._pass_to(highs, self._cells(), columns, rows)
        highs.run()
        status = highs.getModelStatus()
        if status != Status.kOptimal:
            failure = Infeasible if status == Status.kInfeasible else RuntimeError
            raise failure(f"HiGHS found no solution: {highs.modelStatusToString(status)}.")
        solution = Solution(highs, columns, rows)
        solution.values = solution.values.clip(min=self.least)  # HiGHS may pass a bound by its tolerance
        return solution

    def _cells(self) -> Cells:
        if self._matrix is None:
            self._matrix = self._lay_out()
        cell_column, cell_row, term_cell = self._matrix
        return cell_column, cell_row, np.bincount(term_cell, self.coefficients)

    def _pass_to(self, highs: Any, matrix: Cells, columns: np.ndarray, rows: np.ndarray) -> None:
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


def new_highs() -> Any:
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
