"""Linear programmes that are solved again and again, each time from an earlier solution."""

import math
import time
from typing import NamedTuple

import highspy
import numpy as np

from haulwise.programme import Cells, Programme, Solution, Status, new_highs
from haulwise.workers.threads import stop_if_abandoned

MOST_SECONDS = 60.0  # for one warm solve, where milliseconds are usual
LEAST_SECONDS = 1.0  # that one is given, however near the deadline

# HiGHS's numbers for its options.
_DEVEX_WEIGHTS = 1
_NO_SCALING = 0
_EQUILIBRATION = 2
_DUAL_SIMPLEX = 1
_PRIMAL_SIMPLEX = 4

_AT_LOWER, _BASIC, _AT_UPPER = range(3)
_STATUSES = np.array([highspy.HighsBasisStatus(number) for number in range(3)], object)


class Basis(NamedTuple):
    """HiGHS's status of each column and row."""

    columns: np.ndarray
    rows: np.ndarray
    exact: bool = True  # or else a guess, which HiGHS must mend


class WarmProgramme(Programme):
    """One that is solved many times with new numbers.

    Each warm solve starts from the `basis` of the one before, which can decide ties, so it belongs to one run.
    HiGHS is not shown the columns that are fixed at zero, nor the rows that cannot bind.
    """

    def __init__(self) -> None:
        super().__init__()
        self.basis: Basis | None = None
        self.allow_until(math.inf)
        self._highs = new_highs()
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
        # HiGHS shakes the costs a little, so that ties cannot stall it. That spoils a basis that was nearly optimal,
        # so a warm solve first has a limited try without.
        if self.basis is not None:
            self._iterate(shaking=0.0, most_steps=highs.getNumRow())
        if self.basis is None or highs.getModelStatus() == Status.kIterationLimit:
            self._iterate(shaking=1.0, most_steps=highspy.kHighsIInf)
        self.timed_out = highs.getModelStatus() == Status.kTimeLimit
        return highs.getModelStatus() == Status.kOptimal

    def _iterate(self, shaking: float, most_steps: int) -> None:
        self._highs.setOptionValue("dual_simplex_cost_perturbation_multiplier", shaking)
        self._highs.setOptionValue("simplex_iteration_limit", most_steps)
        self._highs.run()

    def _from_scratch(self) -> Solution | None:
        """After a failure, and with scaling. With new numbers, an old basis can be too ill-conditioned to use."""
        highs = self._highs
        if self.timed_out or highs.getModelStatus() == Status.kInfeasible:
            return None
        self.basis = None
        highs.setOptionValue("simplex_scale_strategy", _EQUILIBRATION)
        self._show()
        solved = self._run(_DUAL_SIMPLEX) or self._run(_PRIMAL_SIMPLEX)
        highs.setOptionValue("simplex_scale_strategy", _NO_SCALING)
        return self._solution() if solved else None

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

    def _can_bind(self, matrix: Cells, columns: np.ndarray) -> np.ndarray:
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
