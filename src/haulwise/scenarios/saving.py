"""Saves a scenario as TOML or as a workbook, whichever its name says."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from haulwise.scenarios.documents import Document
from haulwise.tables.files import check_output, replacing

SUFFIXES = (".toml", ".xlsx")


def toml_text(contents: Mapping[str, Any]) -> str:
    import tomli_w

    return tomli_w.dumps(contents)


def save_scenario(document: Document, path: str | Path, text: str | None = None) -> None:
    """`text` is the document as TOML, where that has comments to keep."""
    check_output(path, SUFFIXES)
    if Path(path).suffix.lower() == ".xlsx":
        from haulwise.scenarios.workbook.files import KIND, write_workbook

        document.require(KIND, "A workbook")
        return write_workbook(document.contents, Path(path), document.origin, document.folder)
    with replacing(path) as draft:
        draft.write_text(text or toml_text(document.contents), encoding="utf-8")
