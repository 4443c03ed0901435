"""Output files that appear whole or not at all."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from haulwise.errors import InputError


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
