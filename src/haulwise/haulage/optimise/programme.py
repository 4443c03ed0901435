"""A linear programme that is built a block at a time, and maximised by HiGHS."""

import math
from typing import NamedTuple

import highspy
import numpy as np
from numpy.typing import ArrayLike

# Entries of the matrix: their rows within a block, their columns and their values. The three broadcast together.
Term = tuple[ArrayLike, ArrayLike, ArrayLike]


class Infeasible(RuntimeError):
    """No solution meets all the rows."""


class Solution(NamedTuple):
    values: np.ndarray  # [column]
    duals: np.ndarray  # [row]: what one more unit of its limit would add to the objective
    gains: np.ndarray  # [column]: and what one more unit of it would


class Programme:
    """Every column is at least 0."""

    def __init__(self) -> None:
        self.worth, self.most = np.zeros(0), np.zeros(0)  # [column]
        self.low, self.high = np.zeros(0), np.zeros(0)  # [row]
        self._entries: list[list[np.ndarray]] = []

    def columns(self, count: int, worth: ArrayLike = 0.0, most: ArrayLike = math.inf) -> np.ndarray:
        self.worth = np.append(self.worth, np.full(count, worth))
        self.most = np.append(self.most, np.full(count, most))
        return np.arange(len(self.worth) - count, len(self.worth))

    def rows(self, count: int, *terms: Term, low: ArrayLike = -math.inf, high: ArrayLike = math.inf) -> np.ndarray:
        for row, column, value in terms:
            entries = np.broadcast_arrays(np.add(row, len(self.low)), column, np.asarray(value, float))
            self._entries.append([each.ravel() for each in entries])
        self.low, self.high = np.append(self.low, np.full(count, low)), np.append(self.high, np.full(count, high))
        return np.arange(len(self.low) - count, len(self.low))

    def solve(self) -> Solution:
        rows, columns, values = (np.concatenate(each) for each in zip(*self._entries, strict=True))
        width, height = len(self.worth), len(self.low)
        cells, which = np.unique(columns.astype(int) * height + rows.astype(int), return_inverse=True)
        model = highspy.HighsLp()
        model.num_col_, model.num_row_, model.sense_ = width, height, highspy.ObjSense.kMaximize
        model.col_cost_, model.col_lower_, model.col_upper_ = self.worth, np.zeros(width), self.most
        model.row_lower_, model.row_upper_ = self.low, self.high
        model.a_matrix_.start_ = np.searchsorted(cells // height, np.arange(width + 1)).tolist()
        model.a_matrix_.index_ = (cells % height).tolist()
        model.a_matrix_.value_ = np.bincount(which, values).tolist()
        # `threads` is left alone: HiGHS will not run with a count other than the first that a thread used.
        highs = highspy.Highs()
        highs.silent()
        highs.setOptionValue("presolve", "off")  # it takes longer than it saves on programmes this small
        highs.passModel(model)
        highs.run()
        if (status := highs.getModelStatus()) != highspy.HighsModelStatus.kOptimal:
            failure = Infeasible if status == highspy.HighsModelStatus.kInfeasible else RuntimeError
            raise failure(f"HiGHS found no plan of flows: {highs.modelStatusToString(status)}.")
        solution = highs.getSolution()
        return Solution(
            np.array(solution.col_value).clip(min=0), np.array(solution.row_dual), np.array(solution.col_dual)
        )
