"""An advisor's picture and its dispatcher's memory as plain arrays, which hold no code and no addresses."""

import hashlib
from collections.abc import Iterator
from io import BytesIO

import numpy as np

from haulwise.api.advisor import Advisor
from haulwise.haulage.engine.play import Runs
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.kernel import Bundle
from haulwise.kernel.snapshot import Snapshot
from haulwise.release import SOURCE_STAMP

_LEFT_OUT = (PaperMine, Runs, Snapshot)  # made from the scenario; a rollout's scratch; this process's addresses
_SCRATCH = {"state.calendar", "state.request", "state.scores", "state.inbox"}


def _parts(advisor: Advisor) -> Iterator[tuple[str, Bundle, str | None]]:
    """Each array's key, bundle and field. No field stands for all of the bundle's scalars."""
    state = advisor.state
    waiting, seen = [("memory", state.dispatcher.memory), ("state", state)], {id(state.dispatcher)}
    while waiting:
        path, bundle = waiting.pop()
        if id(bundle) in seen or isinstance(bundle, _LEFT_OUT):
            continue
        seen.add(id(bundle))
        yield path, bundle, None
        for name in bundle._fields:
            if (key := f"{path}.{name}") in _SCRATCH:
                continue
            if isinstance(value := getattr(bundle, name), np.ndarray):
                yield key, bundle, name
            elif isinstance(value, Bundle):
                waiting.append((key, value))


def _array(bundle: Bundle, name: str | None) -> np.ndarray:
    return np.asarray(getattr(bundle, name)) if name else bundle.scalar_words()


def state_of(advisor: Advisor) -> dict[str, np.ndarray]:
    return {key: _array(bundle, name) for key, bundle, name in _parts(advisor)}


def dump(advisor: Advisor) -> bytes:
    np.savez(file := BytesIO(), allow_pickle=False, **state_of(advisor))
    return file.getvalue()


def load(advisor: Advisor, saved: bytes) -> None:
    """Only for an advisor with the same `fingerprint`."""
    with np.load(BytesIO(saved), allow_pickle=False) as arrays:
        for key, bundle, name in _parts(advisor):
            present, array = _array(bundle, name), arrays[key]
            if name and present.shape != array.shape:
                setattr(bundle, name, array)  # a ring that had grown
            else:
                present[...] = array


def fingerprint(advisor: Advisor) -> str:
    """Differs whenever one advisor's arrays could mean something else to another."""
    layout = [(key, _array(bundle, name).dtype.descr, list(bundle._fields)) for key, bundle, name in _parts(advisor)]
    sources = SOURCE_STAMP, advisor.scenario.identity(), advisor.policy.identity(), layout
    return hashlib.sha256(repr(sources).encode()).hexdigest()
