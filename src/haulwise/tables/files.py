"""Output files that appear whole or not at all, and never in the place of an input."""

import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from uuid import uuid4

from haulwise.errors import InputError

_RESERVED: ContextVar[tuple[Path, ...]] = ContextVar("reserved", default=())


def check_apart(output: str | Path | None, inputs: Iterable[str | Path | None]) -> None:
    if (
        output
        and Path(output).exists()
        and any(Path(each).exists() and Path(output).samefile(each) for each in inputs if each)
    ):
        raise InputError(f"{output} is one of the files to read. Give the output another name.")


def reserve(path: Path) -> None:
    """The command will write this file. It cannot list its inputs, as a scenario names some, so each reader checks."""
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
    """Refuse a path that cannot be written, before the work that would fill it."""
    path = Path(path)
    if suffixes and path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name must end in {' or '.join(suffixes)}.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}. Create it, or choose another.")


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Gives a draft to write, which takes the place of `path` only if all goes well."""
    check_output(path)
    path = Path(path)
    draft = path.with_name(f".{uuid4().hex[:12]}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
    finally:
        if draft.exists():
            draft.unlink()


def clear_checkpoint(folder: Path) -> None:
    """Remove the parts of a sweep, and their folder unless the user keeps something else in it."""
    for suffix in (".npz", ".parquet"):
        for part in folder.glob(f"{'[0-9a-f]' * 20}-*-*{suffix}"):
            part.unlink()
    with suppress(OSError):
        folder.rmdir()
