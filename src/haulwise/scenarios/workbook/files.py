"""Opens and saves scenario workbooks."""

import math
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from haulwise.contract.schema import MOST_PROBLEMS, Scenario, validated
from haulwise.errors import InputError
from haulwise.scenarios.syntax import MAX_BYTES
from haulwise.scenarios.workbook.filling import fill
from haulwise.scenarios.workbook.finding import Cells, Mistake
from haulwise.scenarios.workbook.reading import Reading, read_sheets, sheet_key
from haulwise.tables.columns import Spelling
from haulwise.tables.files import check_input, replacing
from haulwise.tables.sheets import Sheet, open_sheets, sheet_names

KIND = "haulage"  # the only kind whose keys say what they are about


def schema() -> type[Scenario]:
    """The worlds lie above this package, so theirs is found by its name."""
    return import_module(f"haulwise.{KIND}.scenario").HaulageScenario


def holds_a_scenario(path: Path) -> bool:
    """An export may have one sheet of such a name, but hardly two."""
    return len({"fleet", "shovel", "dump"} & set(map(sheet_key, sheet_names(path)))) > 1


def read_workbook(path: Path) -> Reading:
    check_input(path, "a scenario", MAX_BYTES)
    if not holds_a_scenario(path):
        raise InputError(
            f"{path} is not a scenario, which has sheets named Fleets, Shovels and Dumps. "
            "For one to start from, run: haulwise show mine-a -o my-mine.xlsx"
        )
    sheets = open_sheets(path, None, Spelling(), exact=True)
    return read_sheets({sheet.name: _cells(sheet) for sheet in sheets}, schema(), KIND)


def _cells(sheet: Sheet) -> Cells:
    width = len(sheet.top[0]) if sheet.top else 0
    if not width:
        return {}
    return {
        row - 1: own
        for row, *texts, _ in sheet.below(-1, range(width), None).iter_rows()
        if (own := {place: text for place, text in enumerate(texts, sheet.first_column) if text is not None})
    }


def refusal(origin: str, mistakes: list[Mistake]) -> InputError:
    return InputError("\n".join(f"{origin}{mistake}" for mistake in list(dict.fromkeys(mistakes))[:MOST_PROBLEMS]))


def write_workbook(contents: Mapping[str, Any], path: Path, origin: str, folder: Path) -> None:
    """It is read back before it takes its place, so that nothing that cells cannot hold is lost in silence."""
    from haulwise.scenarios.workbook.writing import write_sheets

    before = validated(schema(), contents, origin, folder).model_dump()
    with replacing(path) as draft:
        write_sheets(draft, fill(contents, schema()))
        reading = read_workbook(draft)
        if reading.mistakes:
            raise refusal(f"{origin} cannot be a workbook. It would be refused at", reading.mistakes)
        after = validated(schema(), reading.contents, str(path), folder).model_dump()
        if changed := _first_difference(before, after):
            raise InputError(f"{origin} cannot be a workbook, since{changed} would change. Keep it as TOML.")


def _first_difference(before: Any, after: Any) -> str | None:
    """Its key, as " stops 3 of"."""
    if before == after:
        return None
    if isinstance(before, float) and isinstance(after, float) and math.isclose(before, after, rel_tol=1e-14):
        return None  # a cell holds 15 digits
    if isinstance(before, list | tuple) and isinstance(after, list | tuple):
        before, after = dict(enumerate(before, 1)), dict(enumerate(after, 1))
    if not (isinstance(before, dict) and isinstance(after, dict) and before.keys() == after.keys()):
        return " its contents"
    for key in before:
        if changed := _first_difference(before[key], after[key]):
            return f" {key}{changed.removesuffix(' its contents')}"
    return None
