"""Runs a user's policy file afresh, with its own copy of every module of theirs that it imports.

Python keeps one module of each name for the life of a process, and trusts bytecode whose source has the same size
and second of saving. Either would give a policy another's helpers, or an earlier edit of its own.
"""

import hashlib
import sys
import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from haulwise.policies.own_code.imports import SCRIPT_GLOBAL, LateImports, imported_names, parse
from haulwise.policies.own_code.inputs import describe_data, watch_reading
from haulwise.policies.own_code.origins import is_installed, may_be_own, own_modules

MAIN = "__policy__"  # the module name of the file itself
_TURN = threading.RLock()  # there is one sys.modules, so one script at a time may import


class Source(NamedTuple):
    file: str | None  # none for a folder with no __init__.py
    text: bytes
    folders: list[str] | None  # of a package


class _Importing(threading.local):
    def __init__(self) -> None:
        # Each `with` in progress: its script, the modules that it hid, and sys.path as it was.
        self.stack: list[tuple[Script, dict[str, ModuleType], list[str]]] = []


_IMPORTING = _Importing()


class Script:
    """Inside `with script:`, its modules are in sys.modules. Outside, nothing else can come upon them."""

    def __init__(self, file: Path) -> None:
        self.sources = {MAIN: Source(str(file), file.read_bytes(), None)}
        self.modules: dict[str, ModuleType] = {}
        self.files_read: dict[str, str] = {}  # path -> checksum
        self._folders = [str(file.resolve().parent)]

    def run(self) -> dict[str, Any]:
        """Gives the names that it defines."""
        invalidate_caches()
        watch_reading()
        self._enter(hiding=(imported := own_modules()))
        try:
            __import__(MAIN)
        finally:
            self.__exit__()
        self._gather(MAIN, {name for name in sys.modules.copy() if name not in imported and name not in self.sources})
        return vars(self.modules[MAIN])

    def identity(self) -> str:
        """Covers its code, and the figures that it set up, wherever they came from."""
        code = sorted((name, source.text) for name, source in self.sources.items())
        data = [describe_data(vars(module)) for _, module in sorted(self.modules.items())]
        return hashlib.sha256(repr((code, data, sorted(self.files_read.values()))).encode()).hexdigest()

    def __enter__(self) -> None:
        self._enter(hiding=())

    def _enter(self, hiding: Iterable[str]) -> None:
        _install_finder()
        _TURN.acquire()
        stack, hidden = _IMPORTING.stack, {}
        if not (stack and stack[-1][0] is self):
            hidden = {name: sys.modules.pop(name) for name in {*hiding, *self.sources} if name in sys.modules}
            sys.modules.update(self.modules)
        stack.append((self, hidden, list(sys.path)))

    def __exit__(self, *_: Any) -> None:
        stack = _IMPORTING.stack
        hidden, path = stack.pop()[1:]
        try:
            if not (stack and stack[-1][0] is self):
                self.modules = {name: sys.modules.pop(name) for name in self.sources if name in sys.modules}
                sys.modules.update(hidden)
                self._folders = list(dict.fromkeys([*(added := _added_to(path)), *self._folders]))
                for folder in added:
                    sys.path.remove(folder)
        finally:
            _TURN.release()

    def find(self, name: str, within: Sequence[str] | None) -> ModuleSpec | None:
        """Keeps the source of a module that is the user's. Gives the spec of a compiled one beside the script."""
        if name in self.sources or not may_be_own(name):
            return None
        added = [folder for script, _, path in _IMPORTING.stack if script is self for folder in _added_to(path)]
        path = [*added, *self._folders, *sys.path] if within is None else within
        # The last part of the name is enough, and spares a search for parents that may not be imported yet.
        if (spec := PathFinder.find_spec(name.rpartition(".")[2], path)) is None:
            return None
        folders = getattr(spec.submodule_search_locations, "_path", spec.submodule_search_locations)
        places = [spec.origin] if spec.origin else folders or []
        if any(map(is_installed, places)) or not (spec.origin or ".py").endswith(".py"):
            beside = within is None and spec.origin and not PathFinder.find_spec(name)
            return spec if beside else None
        self.sources[name] = Source(spec.origin, Path(spec.origin).read_bytes() if spec.origin else b"", folders)
        if spec.origin:
            self.files_read[spec.origin] = hashlib.sha256(self.sources[name].text).hexdigest()
        return None

    def _gather(self, name: str, seen: set[str]) -> None:
        """Read now what it may import later, so that its identity and a cluster's workers have that too."""
        seen.add(name)
        file, text, folders = self.sources[name]
        with suppress(SyntaxError):  # which is reported if the module is ever imported
            for dotted in imported_names(parse(text, file or name), name if folders else name.rpartition(".")[0]):
                within, parts = None, dotted.split(".")
                for wanted in (".".join(parts[: depth + 1]) for depth in range(len(parts))):
                    if wanted not in seen:
                        self.find(wanted, within)
                        if wanted in self.sources:
                            self._gather(wanted, seen)
                    if wanted not in self.sources or not (within := self.sources[wanted].folders):
                        break

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's usual module will do."""

    def exec_module(self, module: ModuleType) -> None:
        file, text, _ = self.sources[module.__name__]
        vars(module)[SCRIPT_GLOBAL] = self
        exec(compile(LateImports().visit(parse(text, file or "")), file or "", "exec", dont_inherit=True), vars(module))


def _added_to(path: list[str]) -> list[str]:
    """The user's folders that have joined sys.path since it was `path`."""
    return [folder for folder in sys.path if folder not in path and not is_installed(str(folder))]


class _Finder:
    @staticmethod
    def find_spec(name: str, within: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        if not _IMPORTING.stack:
            return None
        script: Any = _IMPORTING.stack[-1][0]
        other = script.find(name, within)
        if name not in script.sources:
            return other
        file, _, folders = script.sources[name]
        spec = ModuleSpec(name, script, origin=file)
        spec.has_location, spec.submodule_search_locations = file is not None, folders
        return spec


@cache
def _install_finder() -> None:
    sys.meta_path.insert(0, _Finder)
