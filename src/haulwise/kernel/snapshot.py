"""Saves the contents of bundles and puts them back, to start a run afresh or to try several futures."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from haulwise.kernel.bundle import Bundle
from haulwise.kernel.compile import kernel
from haulwise.kernel.intrinsics import copy_bytes
from haulwise.kernel.records import Ints, Ints2

# A bundle, and the name of an array in it. No name stands for its scalars.
Place = tuple[Bundle, str | None]


class Snapshot(Bundle):
    spans: Ints2  # [span]: address of the original, address of its copy, bytes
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
    words = [_array(place).tobytes().ljust(_padded(_array(place)), b"\0") for place in places]
    return _snapshot(places, np.frombuffer(bytearray().join(words), np.int64))


def _snapshot(places: list[Place], copies: np.ndarray) -> Snapshot:
    originals, spans, address = [_array(place) for place in places], [], copies.ctypes.data
    for array in originals:
        spans.append((array.ctypes.data, address, array.nbytes))
        address += _padded(array)
    return Snapshot(spans=np.reshape(spans, (-1, 3)), copies=copies, places=places, originals=originals)


def _places(part: Bundle) -> Iterator[Place]:
    yield part, None
    yield from ((part, name) for name, value in vars(part).items() if isinstance(value, np.ndarray) and name != "block")


def _array(place: Place) -> np.ndarray:
    bundle, name = place
    return getattr(bundle, name) if name else bundle.scalar_words()


def _padded(array: np.ndarray) -> int:
    """Its bytes, rounded up to whole words."""
    return -(-array.nbytes // 8) * 8


@kernel
def save(snapshot: Snapshot) -> None:
    for span in range(len(snapshot.spans)):
        copy_bytes(snapshot.spans[span, 1], snapshot.spans[span, 0], snapshot.spans[span, 2])


@kernel
def restore(snapshot: Snapshot) -> None:
    for span in range(len(snapshot.spans)):
        copy_bytes(snapshot.spans[span, 0], snapshot.spans[span, 1], snapshot.spans[span, 2])
