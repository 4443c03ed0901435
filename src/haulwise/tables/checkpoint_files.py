"""Finds and removes the files in which a sweep keeps its finished runs. It imports nothing that is slow to load."""

from contextlib import suppress
from pathlib import Path


def checkpoint_parts(folder: Path) -> list[Path]:
    return [part for suffix in (".npz", ".parquet") for part in folder.glob(f"{'[0-9a-f]' * 20}-*-*{suffix}")]


def clear_checkpoint(folder: Path) -> None:
    """Remove the parts of a sweep, and their folder unless the user keeps something else in it."""
    with suppress(OSError):
        drafts = [draft for suffix in (".npz", ".parquet") for draft in folder.glob(f".{'[0-9a-f]' * 12}{suffix}")]
        for part in [*checkpoint_parts(folder), *drafts]:  # a process that was killed leaves its draft
            part.unlink()
        folder.rmdir()
