"""Keeps compiled entries on disk, keyed by everything that went into them.

numba's own cache watches only an entry's file, so an edit to a callee would give stale results. It also numbers its
files through an index, so two machines that save at once can each be handed the other's code.

With no cache, the jobs of benchmarks/hooks.py take six times as long to start.
"""

import hashlib
import os
import pickle
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from numba.core import caching
from numba.core.serialize import dumps
from platformdirs import user_cache_path

from haulwise.kernel.fingerprint import fingerprint

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def cache_folder() -> Path:
    return Path(os.environ.get("HAULWISE_CACHE") or user_cache_path("haulwise"))


def _compiled_folder() -> Path:
    return cache_folder() / "compiled"


@cache
def _announce() -> None:
    """Once in a process, however many entries it goes on to compile."""
    if can_keep():
        why = "Each engine and policy is compiled when it is first needed, and kept for later runs."
    else:
        why = f"Every run must, since {cache_folder()} cannot be written. Set HAULWISE_CACHE to a folder that can."
    print(f"Compiling for this machine. {why}", file=sys.stderr)


def can_keep() -> bool:
    """Found by trying, since `os.access` knows nothing of Windows' permissions."""
    draft = _draft_in(_compiled_folder())
    try:
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.touch()
        draft.unlink()
    except OSError:
        return False
    return True


def is_kept(entry: Any, signature: Any) -> bool:
    try:
        return _Store(entry.py_func).has(signature, entry.targetctx.codegen())
    except OSError:
        return False


def _draft_in(folder: Path) -> Path:
    return folder / f"{uuid4().hex}.draft"


def keep_compiled(dispatcher: Any) -> None:
    dispatcher._cache = _LazyCache(dispatcher.py_func)


class _Locator(caching._CacheLocator):
    """Tells numba which folder to use, and puts the fingerprint in the names of its files."""

    def __init__(self, function: Any) -> None:
        self._py_file = function.__code__.co_filename
        self.stamp = fingerprint(function)

    def get_cache_path(self) -> str:
        return str(_compiled_folder())

    def get_source_stamp(self) -> str:
        return self.stamp

    get_disambiguator = get_source_stamp

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function)


class _Files:
    """One file for each key, which numba makes of the signature and the processor. Each begins with its checksum."""

    def __init__(self, folder: str, name: str) -> None:
        self.folder, self.name = Path(folder), name

    def file_for(self, key: Any) -> Path:
        return self.folder / f"{self.name}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.code"

    def load(self, key: Any) -> Any:
        stored = self.file_for(key).read_bytes()
        checksum, contents = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if checksum != hashlib.sha256(contents).digest():
            return None
        try:
            stored_key, compiled = pickle.loads(contents)
        except Exception:  # it names something that this copy of Haulwise lacks
            return None
        return compiled if stored_key == key else None

    def save(self, key: Any, compiled: Any) -> None:
        contents, draft = dumps((key, compiled)), _draft_in(self.folder)
        try:
            draft.write_bytes(hashlib.sha256(contents).digest() + contents)
            draft.replace(self.file_for(key))
        finally:
            draft.unlink(missing_ok=True)


class _Store(caching.FunctionCache):
    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes = (_Locator,)

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._cache_file = _Files(self.cache_path, self._impl.filename_base)

    def has(self, signature: Any, codegen: Any) -> bool:
        return self._cache_file.file_for(self._index_key(signature, codegen)).exists()

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """A bundle asks for an entry by its signature, and a call by its arguments. One file serves both."""
        return super()._index_key(getattr(signature, "args", signature), codegen)


class _LazyCache(caching.NullCache):
    """Takes the fingerprint at the first call, when all callees exist. With nowhere to write, it compiles afresh."""

    def __init__(self, function: Any) -> None:
        self.function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(OSError):
            if (compiled := _Store(self.function).load_overload(signature, context)) is not None:
                return compiled
        _announce()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            _Store(self.function).save_overload(signature, compiled)
