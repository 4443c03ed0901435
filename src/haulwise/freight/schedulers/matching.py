"""The cheapest matching of planes to shipments, by shortest augmenting paths."""

import math

import numpy as np

from haulwise.kernel import Bools, Bundle, Floats, Ints, kernel, rare

IMPOSSIBLE = 1e9  # the cost of a pair that may not be matched


class Matching(Bundle):
    """Rows are whichever of planes and shipments are fewer, so that every row is matched."""

    planes: int
    shipments: int
    costs: Floats  # row by row
    chosen: Ints  # [plane]: the shipment matched to it, or -1
    row_price: Floats
    column_price: Floats
    column_of: Ints
    row_of: Ints
    reach: Floats  # [column]: the length of the shortest path to it
    through: Ints  # [column]: the row before it on that path
    settled: Bools


def new_matching(planes: int, shipments: int) -> Matching:
    size = max(planes, shipments)
    floats = {name: np.zeros(size) for name in ("row_price", "column_price", "reach")}
    ints = {name: np.zeros(size, int) for name in ("chosen", "column_of", "row_of", "through")}
    return Matching(costs=np.zeros(planes * shipments), settled=np.zeros(size, bool), **floats, **ints)


@kernel
def set_cost(matching: Matching, plane: int, shipment: int, cost: float) -> None:
    planes, shipments = matching.planes, matching.shipments
    cell = plane * shipments + shipment if planes <= shipments else shipment * planes + plane
    matching.costs[cell] = cost if cost < IMPOSSIBLE else IMPOSSIBLE


@rare
def solve(matching: Matching) -> None:
    """Fill `chosen`."""
    rows, columns = min(matching.planes, matching.shipments), max(matching.planes, matching.shipments)
    for column in range(columns):
        matching.row_of[column] = matching.chosen[column] = -1
        matching.column_price[column] = 0
    for row in range(rows):
        _augment(matching, row, columns)
    for row in range(rows):
        column = matching.column_of[row]
        if matching.costs[row * columns + column] < IMPOSSIBLE:
            if matching.planes <= matching.shipments:
                matching.chosen[row] = column
            else:
                matching.chosen[column] = row


@kernel
def _augment(matching: Matching, start: int, columns: int) -> None:
    """Match one more row, by the shortest path from it to a column that is free."""
    reach, settled, row_of, price = matching.reach, matching.settled, matching.row_of, matching.column_price
    for column in range(columns):
        reach[column], settled[column] = math.inf, False
    row, length, end = start, 0.0, -1
    matching.row_price[start] = 0
    while row >= 0:
        offset = length - matching.row_price[row]
        costs = matching.costs[row * columns : (row + 1) * columns]
        length = math.inf
        for column in range(columns):
            if not settled[column]:
                path = offset + costs[column] - price[column]
                if path < reach[column]:
                    reach[column], matching.through[column] = path, row
                if reach[column] < length or (reach[column] == length and row_of[column] < 0):
                    length, end = reach[column], column
        settled[end] = True
        row = row_of[end]
    # New prices keep every matched pair the cheapest for its row.
    matching.row_price[start] = length
    for column in range(columns):
        if settled[column] and row_of[column] >= 0:
            matching.row_price[row_of[column]] += length - reach[column]
            price[column] -= length - reach[column]
    # Back along the path, each row gives up its column for the next.
    while row != start:
        row = matching.through[end]
        given_up = matching.column_of[row]
        row_of[end], matching.column_of[row] = row, end
        end = given_up
