"""Saves the contents of bundles and puts them back, to start a run afresh or to try several futures."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from haulwise.kernel.bundle import Bundle, padded_size
from haulwise.kernel.compile import kernel
from haulwise.kernel.intrinsics import copy_bytes
from haulwise.kernel.records import Ints, Ints2

# A bundle, and the name of an array in it. No name stands for its scalars.
Place = tuple[Bundle, str | None]

ORIGINAL, COPY, BYTES = range(3)


class Snapshot(Bundle):
    spans: Ints2  # [array]: the address of the ORIGINAL, the address of its COPY, and its BYTES
    copies: Ints
    places: list[Place]
    originals: list[np.ndarray]  # held so that no address outlives its array

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy finds its addresses in the copies of the bundles."""
        return _snapshot, (self.places, self.copies)


def snapshot_of(*parts: Bundle, but: Sequence[Any] = ()) -> Snapshot:
    """Covers each bundle's scalars and arrays as they are now, but not the bundles nested in it."""
    places = [place for part in parts for place in _places(part) if _array(place).size]
    places = [place for place in places if all(_array(place) is not skipped for skipped in but)]
    words = [_array(place).tobytes().ljust(padded_size(_array(place)), b"\0") for place in places]
    return _snapshot(places, np.frombuffer(bytearray().join(words), np.int64))


def _snapshot(places: list[Place], copies: np.ndarray) -> Snapshot:
    originals = [_array(place) for place in places]
    spans, address = [], copies.ctypes.data
    for array in originals:
        spans.append((array.ctypes.data, address, array.nbytes))
        address += padded_size(array)
    return Snapshot(spans=np.reshape(spans, (-1, 3)), copies=copies, places=places, originals=originals)


def _places(part: Bundle) -> Iterator[Place]:
    yield part, None
    for name, value in vars(part).items():
        if isinstance(value, np.ndarray) and name != "block":
            yield part, name


def _array(place: Place) -> np.ndarray:
    bundle, name = place
    return getattr(bundle, name) if name else bundle.scalar_words()


@kernel
def save(snapshot: Snapshot) -> None:
    spans = snapshot.spans
    for k in range(len(spans)):
        copy_bytes(spans[k, COPY], spans[k, ORIGINAL], spans[k, BYTES])


@kernel
def restore(snapshot: Snapshot) -> None:
    spans = snapshot.spans
    for k in range(len(spans)):
        copy_bytes(spans[k, ORIGINAL], spans[k, COPY], spans[k, BYTES])
