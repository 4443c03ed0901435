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


class ModuleSource(NamedTuple):
    file: str | None  # none for a folder with no __init__.py
    text: bytes
    folders: list[str] | None  # of a package


class _Entered(NamedTuple):
    """A `with script:` in progress."""

    script: "Script"
    hidden: dict[str, ModuleType]  # the modules that it took out of sys.modules
    path: list[str]  # sys.path as it was


class _Importing(threading.local):
    def __init__(self) -> None:
        self.stack: list[_Entered] = []

    @property
    def script(self) -> "Script | None":
        return self.stack[-1].script if self.stack else None


_IMPORTING = _Importing()


class Script:
    """Inside `with script:`, its modules are in sys.modules. Outside, nothing else can come upon them."""

    def __init__(self, file: Path) -> None:
        self.sources = {MAIN: ModuleSource(str(file), file.read_bytes(), None)}
        self.modules: dict[str, ModuleType] = {}
        self.files_read: dict[str, str] = {}  # path -> checksum
        self._folders = [str(file.resolve().parent)]

    def run(self) -> dict[str, Any]:
        """Gives the names that it defines."""
        invalidate_caches()
        watch_reading()
        imported = own_modules()
        self._enter(hiding=imported)
        try:
            __import__(MAIN)
        finally:
            self.__exit__()
        libraries = {name for name in sys.modules.copy() if name not in imported and name not in self.sources}
        self._gather(MAIN, seen=libraries)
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
        hidden = {}
        if _IMPORTING.script is not self:
            hidden = {name: sys.modules.pop(name) for name in {*hiding, *self.sources} if name in sys.modules}
            sys.modules.update(self.modules)
        _IMPORTING.stack.append(_Entered(self, hidden, list(sys.path)))

    def __exit__(self, *_: Any) -> None:
        entered = _IMPORTING.stack.pop()
        try:
            if _IMPORTING.script is not self:
                self.modules = {name: sys.modules.pop(name) for name in self.sources if name in sys.modules}
                sys.modules.update(entered.hidden)
                added = _added_to(entered.path)
                self._folders = list(dict.fromkeys([*added, *self._folders]))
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
        spec = PathFinder.find_spec(name.rpartition(".")[2], path)
        if spec is None:
            return None
        folders = getattr(spec.submodule_search_locations, "_path", spec.submodule_search_locations)
        places = [spec.origin] if spec.origin else (folders or [])
        is_compiled = spec.origin is not None and not spec.origin.endswith(".py")
        if is_compiled or any(map(is_installed, places)):
            only_beside_script = within is None and spec.origin and not PathFinder.find_spec(name)
            return spec if only_beside_script else None
        self.sources[name] = ModuleSource(spec.origin, Path(spec.origin).read_bytes() if spec.origin else b"", folders)
        if spec.origin:
            self.files_read[spec.origin] = hashlib.sha256(self.sources[name].text).hexdigest()
        return None

    def _gather(self, name: str, seen: set[str]) -> None:
        """Read now what it may import later, so that its identity and a cluster's workers have that too."""
        seen.add(name)
        file, text, folders = self.sources[name]
        package = name if folders else name.rpartition(".")[0]
        with suppress(SyntaxError):  # which is reported if the module is ever imported
            for dotted in imported_names(parse(text, file or name), package):
                self._gather_along(dotted, seen)

    def _gather_along(self, dotted: str, seen: set[str]) -> None:
        """For a.b.c, gathers a, then a.b, then a.b.c, for as long as they are the user's packages."""
        within, parts = None, dotted.split(".")
        for depth in range(1, len(parts) + 1):
            name = ".".join(parts[:depth])
            if name not in seen:
                self.find(name, within)
                if name in self.sources:
                    self._gather(name, seen)
            within = self.sources[name].folders if name in self.sources else None
            if not within:
                return

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's usual module will do."""

    def exec_module(self, module: ModuleType) -> None:
        file, text, _ = self.sources[module.__name__]
        vars(module)[SCRIPT_GLOBAL] = self
        tree = LateImports().visit(parse(text, file or ""))
        exec(compile(tree, file or "", "exec", dont_inherit=True), vars(module))


def _added_to(path: list[str]) -> list[str]:
    """The user's folders that have joined sys.path since it was `path`."""
    return [folder for folder in sys.path if folder not in path and not is_installed(str(folder))]


class _Finder:
    @staticmethod
    def find_spec(name: str, within: Sequence[str] | None = None, target: Any = None) -> ModuleSpec | None:
        script: Any = _IMPORTING.script
        if script is None:
            return None
        other = script.find(name, within)
        if name not in script.sources:
            return other
        file, _, folders = script.sources[name]
        spec = ModuleSpec(name, script, origin=file)
        spec.has_location = file is not None
        spec.submodule_search_locations = folders
        return spec


@cache
def _install_finder() -> None:
    sys.meta_path.insert(0, _Finder)
