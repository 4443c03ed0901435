"""Output files that appear whole or not at all, and never in the place of an input."""

import math
import os
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import count
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile, ZipFile

from haulwise.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_RESERVED: ContextVar[tuple[Path, ...]] = ContextVar("reserved", default=())
_KEEPING_OLD: ContextVar[bool] = ContextVar("keeping_old", default=False)
_CONFINED_TO: ContextVar[Path | None] = ContextVar("confined_to", default=None)
_DRAFTS: set[Path] = set()


@contextmanager
def confined_to(folder: Path) -> Iterator[None]:
    """Within this, a scenario may name only files in the folder."""
    token = _CONFINED_TO.set(folder.resolve())
    try:
        yield
    finally:
        _CONFINED_TO.reset(token)


def check_confined(path: Path) -> None:
    folder = _CONFINED_TO.get()
    if folder is None:
        return
    # The name is judged before any link is followed, since on Windows even looking at a network path calls its host.
    as_named = Path(os.path.abspath(path))  # noqa: PTH100
    if not (as_named.is_relative_to(folder) and path.resolve().is_relative_to(folder)):
        raise InputError(
            f"{path.name} is outside the project's folder. Add the file to the project, and name it alone."
        )


def check_apart(output: str | Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Refuse an output that is one of the inputs."""
    if not output or not Path(output).exists():
        return
    if any(Path(each).exists() and Path(output).samefile(each) for each in inputs if each):
        raise InputError(f"{output} is one of the files to read. Give the output another name.")


def reserve(path: Path) -> None:
    """Note a file that the command will write, so that `check_input` refuses to read it.

    A command cannot list its inputs beforehand, since a scenario may name some.
    """
    if any(path.resolve() == other.resolve() for other in _RESERVED.get()):
        raise InputError(f"{path} is given for two outputs. Give each its own name.")
    _RESERVED.set((*_RESERVED.get(), path))


def check_input(path: str | Path, noun: str = "a file", most_bytes: float = math.inf) -> None:
    """Refuse a file that is missing, too large, or about to be written over."""
    if not Path(path).is_file():
        raise InputError(f"{path}: there is no such file.")
    if Path(path).stat().st_size > most_bytes:
        raise InputError(f"{path}: {noun} is at most {most_bytes // 10**6} MB. Is this the right file?")
    for output in _RESERVED.get():
        check_apart(output, [path])


def check_output(path: str | Path, suffixes: Collection[str] = ()) -> None:
    """Refuse a path that cannot be written, before the work that would fill it. Only trying can tell."""
    path = Path(path)
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}.")
    with _explaining_failure(path):
        _check_place(path)
        with draft_of(path) as draft:
            draft.touch()
        if path.is_file():
            path.open("r+b").close()  # on Windows, this fails while Excel has it open
        elif not os.path.lexists(path):
            path.touch(exist_ok=False)  # the name itself may be one that the system refuses
            path.unlink()


def _check_place(path: Path) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}. Create it, or choose another.")


@contextmanager
def _explaining_failure(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = "Close it if another program has it open, or choose another name or folder."
        raise InputError(f"{path} cannot be written: {error.strerror or error}. {advice}") from None


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A hidden name beside it. Whatever is still under that name at the end is removed."""
    draft = path.with_name(f".{uuid4().hex[:12]}{path.suffix}")
    _DRAFTS.add(draft)
    try:
        yield draft
    finally:
        _DRAFTS.discard(draft)
        if draft.exists():
            draft.unlink()


def discard_drafts() -> None:
    """For a process that is about to end without unwinding."""
    for draft in list(_DRAFTS):
        with suppress(OSError):
            draft.unlink()


@contextmanager
def replacing(path: str | Path, *, durable: bool = True) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of `path` only if all goes well.

    durable: wait for the disk, so that a power cut cannot leave an empty file in place of the old one.
    """
    path = Path(path)
    with _explaining_failure(path):
        _check_place(path)
    with _explaining_failure(path), draft_of(path) as draft:
        yield draft
        if durable:
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
        if _KEEPING_OLD.get() and path.is_file() and _contents(path) not in (b"", _contents(draft)):
            _copy_aside(path)
        draft.replace(path)


@contextmanager
def keeping_old() -> Iterator[None]:
    """Within this, a file is copied before it is changed, since it may hold work that no command can make again."""
    token = _KEEPING_OLD.set(True)
    try:
        yield
    finally:
        _KEEPING_OLD.reset(token)


def _copy_aside(path: Path) -> None:
    for copy in names_beside(path, "old"):
        if not copy.exists():
            shutil.copy2(path, copy)
        if copy.is_file() and _contents(copy) == _contents(path):
            print(f"{path} held something else, which is now in {copy}", file=sys.stderr)
            return


def names_beside(path: Path, word: str) -> Iterator[Path]:
    """For mine.toml and "old": mine.old.toml, mine.old-2.toml and so on."""
    yield path.with_stem(f"{path.stem}.{word}")
    yield from (path.with_stem(f"{path.stem}.{word}-{number}") for number in count(2))


def _contents(path: Path) -> bytes:
    """What to compare files by. For a workbook, that leaves out the time at which it was saved."""
    with suppress(BadZipFile), ZipFile(path) as workbook:
        checksums = [(part.filename, part.CRC) for part in workbook.filelist if "docProps" not in part.filename]
        return repr(checksums).encode()
    return path.read_bytes()
