"""Tells a user's own files, which they may edit at any time, from installed libraries."""

import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from haulwise.release import PACKAGE

_NEVER_OWN = {"haulwise", "__main__", "__mp_main__", *sys.stdlib_module_names}


@cache
def _library_folders() -> tuple[str, ...]:
    """Python's, Haulwise's, and wherever its dependencies are, which `pip install --target` may have put anywhere."""
    folders = [Path(os.__file__).parent, PACKAGE]
    for spec in map(find_spec, ("numpy", "numba")):
        if spec and spec.origin:
            folders.append(Path(spec.origin).parents[1])
    return tuple(f"{folder}{os.sep}" for folder in folders)


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path or f"{path}{os.sep}".startswith(_library_folders())


def may_be_own(module_name: str) -> bool:
    return module_name.partition(".")[0] not in _NEVER_OWN


def own_modules() -> dict[str, ModuleType]:
    """Those that this program has imported. A package with compiled parts is left out, as it cannot be loaded twice."""
    own, compiled = {}, set()
    for name, module in sys.modules.copy().items():
        if may_be_own(name) and type(module) is ModuleType:
            file = vars(module).get("__file__")
            places = [file] if file else getattr(vars(module).get("__path__"), "_path", [])
            if places and not any(map(is_installed, places)):
                own[name] = module
                if file and not file.endswith(".py"):
                    compiled.add(name.partition(".")[0])
    return {name: module for name, module in own.items() if name.partition(".")[0] not in compiled}
