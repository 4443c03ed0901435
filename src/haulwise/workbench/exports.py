"""A mine's exports, from seeing how they are read to asking for their twin."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from haulwise.tables.files import replacing
from haulwise.wording import without_options
from haulwise.workbench import forms
from haulwise.workbench.asking.request import ask_for_a_twin
from haulwise.workbench.project import Project

MOST_FILES = 400
_NOT_USED = re.compile("columns? (was|were) not used")  # which the page shows beside each column
Companion = Literal["delays", "refuellings", "roads", "locations"]


def _choice(name: str, label: str, **options: str) -> forms.Field:
    return forms.Field(
        name, label, "choice", options={"": "As the file shows"} | {k.replace("_", "-"): v for k, v in options.items()}
    )


# The keys of a mapping file that are not about one column.
OPTIONS = (
    _choice("dates", "Dates", day_first="Day first", month_first="Month first"),
    _choice("decimal", "Decimal mark", point="Point: 1,234.5", comma="Comma: 1.234,5"),
    _choice("time_unit", "Time unit", s="Seconds", min="Minutes", h="Hours"),
    _choice("payload_unit", "Payload unit", t="Tonnes", short_tons="Short tons", kg="Kilograms", lb="Pounds"),
    _choice("distance_unit", "Distance unit", m="Metres", km="Kilometres", ft="Feet"),
    _choice("encoding", "Encoding", cp1252="Windows (cp1252)", utf_16="Unicode text (utf-16)"),
    forms.Field("shift_start", "Shift start", "text", help="Such as 08:00."),
    forms.Field("shift_hours", "Shift hours", "whole", help="6, 8, 12 or 24.", least=6, most=24),
    forms.Field("timezone", "Timezone", "text", help="Such as America/Santiago."),
    forms.Field("sheet", "Sheet", "text", help="Of a workbook that has several."),
    forms.Field("add_lost_loads", "Add lost loads", "flag", help="If the export lost any at shift changes."),
)


class Exports(BaseModel):
    files: list[str] = Field(min_length=1, max_length=MOST_FILES)
    kinds: dict[str, Companion] = {}  # of the files that the user says are not of cycles
    columns: dict[str, str | list[str]] = {}  # the user's corrections, as in a mapping file
    delays: dict[str, str] = {}  # and what they say that each delay code means
    options: dict[str, Any] = {}
    name: str = ""  # of the twin

    def mapping(self, project: Project) -> dict[str, Any]:
        options = forms.read_form(OPTIONS, self.options, project) | {"columns": self.columns, "delays": self.delays}
        return {name: value for name, value in options.items() if value}


def how_read(project: Project, exports: Exports) -> dict[str, Any]:
    from haulwise.fms.reading import roles
    from haulwise.fms.reading.mapping import read_mapping
    from haulwise.fms.reading.preview import preview

    paths = [project.file(name) for name in dict.fromkeys(exports.files)]
    stated: dict[Path, str] = {path: exports.kinds[path.name] for path in paths if path.name in exports.kinds}
    read = preview(paths, read_mapping(None, **exports.mapping(project)), stated)
    for part in (read, *read["files"]):
        if "problem" in part:
            part["problem"] = _for_the_page(project.shortened(part["problem"]))
    read["notes"] = [_for_the_page(note) for note in read.get("notes", []) if not _NOT_USED.search(note)]
    return read | {"roles": roles.BY_KIND_OF_FILE, "summed": list(roles.PHASES)}


def _for_the_page(message: str) -> str:
    """The page has fields where the command has options, and lists where it has a mapping file."""
    message = without_options(message)
    for field in OPTIONS:
        message = re.sub(rf"--{field.name.replace('_', '-')}\b( (?=\w))?", f"{field.label} to ", message)
    message = re.sub(r" to (?=[.,]|$)", "", message)
    return re.sub(r"(Name them|A --mapping file can name)[^.]*\.", "Choose them below.", message)


def fit(project: Project, exports: Exports) -> Path:
    """Saves the corrections as a mapping file, and gives the folder of the answer."""
    from haulwise.fms.reading.mapping import read_mapping
    from haulwise.scenarios.saving import toml_text

    if not exports.name.strip():
        raise forms.FieldError("Give the mine a name.", "name")
    twin = project.free_place(f"{exports.name.strip()}.xlsx")
    values: dict[str, Any] = {"exports": [name for name in exports.files if name not in exports.kinds]}
    for name in exports.files:
        if name in exports.kinds:
            values.setdefault(exports.kinds[name], []).append(name)
    if keys := exports.mapping(project):
        read_mapping(None, **keys)
        with project.changing:
            mapping = project.free_place(f"{twin.stem} mapping.toml")
            with replacing(mapping) as draft:
                draft.write_text(toml_text({"version": 1, **keys}), encoding="utf-8")
        values["mapping"] = mapping.name
    return ask_for_a_twin(project, twin.name, values)
