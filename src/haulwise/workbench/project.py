"""The folder that is the project. Every file that the workbench reads or writes is found through this."""

import filecmp
import os
import re
import shutil
import threading
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from haulwise.errors import InputError
from haulwise.scenarios.documents import KINDS, Document, is_scenario_file
from haulwise.scenarios.syntax import read_toml
from haulwise.tables.files import WORKBOOKS, check_confined, confined_to

# Nothing that a browser or Python would run is among these.
SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".toml", *WORKBOOKS)
EARLIER = "earlier"  # the folder of whatever was replaced or removed
MOST_LETTERS = 100
_NOT_IN_NAMES = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')
_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)\s*(\..*)?")  # that Windows has in every folder


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.changing = threading.Lock()  # held from finding a file free or unchanged until it is written

    def files(self) -> list[dict[str, Any]]:
        """The newest first."""
        listed = []
        for path in self.folder.iterdir():
            with suppress(InputError, OSError):
                listed.append(self.describe(path.name))
        return sorted(listed, key=lambda each: -each["changed"])

    def describe(self, name: str) -> dict[str, Any]:
        path = self.file(name)
        stat = path.stat()
        return {"name": name, "kind": _kind(path, stat.st_mtime_ns), "bytes": stat.st_size, "changed": stat.st_mtime}

    def file(self, name: str) -> Path:
        """One that exists."""
        path = self._place(name)
        if not path.is_file():
            raise InputError(f"The project has no file {name}.")
        return path

    def free_place(self, name: str) -> Path:
        """For a new file: under its name or, if that is taken, with a number."""
        path = self._place(name)
        numbered = (path.with_stem(f"{path.stem} {number}") if number > 1 else path for number in count(1))
        return next(each for each in numbered if not os.path.lexists(each))

    def adopt(self, draft: Path, name: str) -> Path:
        """Moves a file in. It never takes the place of another, and one that is there already is not added twice."""
        with self.changing:
            path = self._place(name)
            if path.is_file() and filecmp.cmp(draft, path, shallow=False):
                return path
            return draft.replace(self.free_place(name))

    def keep_earlier(self, path: Path) -> None:
        """Copies a file aside, before it is changed or removed."""
        folder = self.subfolder(EARLIER)
        folder.mkdir(exist_ok=True)
        shutil.copy2(path, folder / f"{path.stem} {datetime.now():%Y-%m-%d %H%M%S.%f}{path.suffix}")

    def subfolder(self, name: str) -> Path:
        with confined_to(self.folder):
            check_confined(self.folder / name)
        return self.folder / name

    def read(self, document: Document) -> Any:
        """The scenario, which may name only the project's files."""
        from haulwise.experiment.worlds import world_of

        with confined_to(self.folder):
            return document.read(world_of(document.kind).SCENARIO)

    def shortened(self, message: str) -> str:
        """With files under their names alone."""
        return message.replace(f"{self.folder}{os.sep}", "")

    def _place(self, name: str) -> Path:
        if _NOT_IN_NAMES.search(name) or name.startswith((".", "-", "~", " ")) or _DEVICES.fullmatch(name):
            raise InputError(
                f"{name} cannot be a file's name. Begin with a letter or digit, and leave out / \\ : * ? \" < > |."
            )
        if len(name) > MOST_LETTERS:
            raise InputError(f"A file's name is at most {MOST_LETTERS} letters long. Shorten {name}.")
        if Path(name).suffix.lower() not in SUFFIXES:
            raise InputError(f"{name} is not a table or a scenario. Save it as a workbook (.xlsx) or as CSV.")
        return self.subfolder(name)


@lru_cache(maxsize=4096)
def _kind(path: Path, changed: int) -> str:
    """A scenario's kind; "table"; or "text" for any other TOML, such as a mapping or a scenario with bad syntax."""
    if path.suffix.lower() != ".toml":
        with suppress(InputError):
            if is_scenario_file(path):
                return "haulage"
        return "table"
    with suppress(InputError):
        if (kind := read_toml(path).get("kind")) in KINDS:
            return kind
    return "text"
