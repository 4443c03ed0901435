"""Saves the contents of bundles and puts them back, to start a run afresh or to try several futures."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from haulwise.kernel.bundle import Bundle
from haulwise.kernel.compile import kernel
from haulwise.kernel.intrinsics import copy_bytes
from haulwise.kernel.records import Ints, Ints2


class Snapshot(Bundle):
    spans: Ints2  # [span]: address of the original, address of its copy, bytes
    copies: Ints
    originals: list[np.ndarray]


def snapshot_of(*parts: Bundle | np.ndarray, but: Sequence[Any] = ()) -> Snapshot:
    """Covers each bundle's scalars and arrays as they are now, but not the bundles nested in it."""
    originals = [array for part in parts for array in _arrays(part) if array.size]
    originals = [array for array in originals if all(array is not skipped for skipped in but)]
    starts = np.cumsum([0] + [-(-array.nbytes // 8) for array in originals])
    copies = np.zeros(starts[-1], np.int64)
    spans = []
    for array, start in zip(originals, starts, strict=False):
        copies[start:].view(np.uint8)[: array.nbytes] = np.frombuffer(array.tobytes(), np.uint8)
        spans.append((array.ctypes.data, copies.ctypes.data + 8 * start, array.nbytes))
    return Snapshot(spans=np.reshape(spans, (-1, 3)), copies=copies, originals=originals)


def _arrays(part: Bundle | np.ndarray) -> Iterator[np.ndarray]:
    if isinstance(part, np.ndarray):
        yield part
        return
    yield part.scalar_words()
    yield from (value for name, value in vars(part).items() if isinstance(value, np.ndarray) and name != "block")


@kernel
def save(snapshot: Snapshot) -> None:
    for span in range(len(snapshot.spans)):
        copy_bytes(snapshot.spans[span, 1], snapshot.spans[span, 0], snapshot.spans[span, 2])


@kernel
def restore(snapshot: Snapshot) -> None:
    for span in range(len(snapshot.spans)):
        copy_bytes(snapshot.spans[span, 0], snapshot.spans[span, 1], snapshot.spans[span, 2])
