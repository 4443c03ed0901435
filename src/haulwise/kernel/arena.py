"""Keeps the state of many simulations side by side in memory.

Each is otherwise dozens of arrays on as many pages, and stepping a thousand in turn is mostly waiting for those.

Without it, a step of 1,024 shifts of Mine A takes 18 to 30 % longer.
"""

from collections.abc import Container

import numpy as np

from haulwise.kernel.bundle import Bundle, padded_size

CHUNK = 2**23  # bytes; NumPy asks for huge pages from half of this


class Arena:
    def __init__(self) -> None:
        self._free = np.empty(0, np.uint8)

    def copy_of(self, array: np.ndarray) -> np.ndarray:
        if array.nbytes > len(self._free):
            self._free = np.empty(max(CHUNK, array.nbytes), np.uint8)
        copy = np.ndarray(array.shape, array.dtype, self._free)
        copy[...] = array
        self._free = self._free[padded_size(array) :]
        return copy

    def move_in(self, bundle: Bundle, but: Container[str] = ()) -> None:
        """Move a bundle, its arrays and the bundles in it, but for the fields named. Nothing may yet point to them."""
        bundle.keep_in(self.copy_of(vars(bundle)["block"]))
        for name in bundle._fields:
            if name in but:
                continue
            value = getattr(bundle, name)
            if isinstance(value, np.ndarray):
                setattr(bundle, name, self.copy_of(value))
            elif isinstance(value, Bundle):
                self.move_in(value, but)
                setattr(bundle, name, value)  # to note its new address
