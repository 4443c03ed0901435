"""Rings: tables whose rows are used in turn, and found from a count that only grows. Their length is a power of two."""

from typing import Any

import numpy as np

from haulwise.kernel import kernel


@kernel
def row_of(count: int, length: int) -> int:
    """`count % length`, without the division."""
    return count & (length - 1)


def enlarged(ring: Any, times: int = 2) -> Any:
    """Repeating a ring leaves every entry where its count points."""
    return np.tile(ring, times)
