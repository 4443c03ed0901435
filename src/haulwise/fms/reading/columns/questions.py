"""Asks the user about the columns that could not be settled, with a draft mapping file to correct."""

import json
from collections.abc import Mapping
from itertools import chain, count
from pathlib import Path

import tomli_w

from haulwise.fms.reading.columns.claims import Interpretation
from haulwise.fms.reading.layouts.cycles import CYCLES
from haulwise.fms.reading.mapping import SiteMapping
from haulwise.fms.reading.roles import STAMPS
from haulwise.tables.files import replacing
from haulwise.tables.read import MissingColumns


def open_questions(reading: Interpretation) -> dict[str, str]:
    """By role, why it is in doubt."""
    lacking = {}
    if "truck" not in reading.chosen:
        lacking["truck"] = "no column recurs as trucks do"
    if not reading.chosen.keys() & STAMPS.keys():
        lacking["loaded"] = "there is no column for the time, such as Time Full"
    return lacking | reading.questions


def ask(path: Path, reading: Interpretation, mapping: SiteMapping, folder: Path | None) -> MissingColumns:
    """Writes the draft into `folder`, if one is given."""
    questions, lines = open_questions(reading), []
    for role, why in questions.items():
        guess = reading.first(role)
        question = f"Is {guess.label} the column for {role}?" if guess else f"Which is the column for {_noun(role)}?"
        lines.append(f"- {question} ({why})")
    opening = f"{path}: the headings and contents do not settle every column."
    if folder is None:
        return MissingColumns("\n".join([opening, *lines, "Name them under [columns] in a --mapping file."]))
    draft = _save(_draft(path, reading, mapping, questions), folder, path.stem)
    advice = f"The best guesses are in {draft}. Check the lines marked CHECK, and run again with --mapping {draft}."
    return MissingColumns("\n".join([opening, *lines, advice]))


def _noun(role: str) -> str:
    return "the time of each load" if role == "loaded" else role


def _draft(path: Path, reading: Interpretation, mapping: SiteMapping, questions: Mapping[str, str]) -> str:
    def comment(text: str) -> str:
        return "# " + "".join(letter if letter.isprintable() else " " for letter in text)

    settings = mapping.model_dump(mode="json", exclude_defaults=True, exclude={"columns"}) | {"version": 1}
    lines = [comment(f'How to read {path.name}. Correct any line, or set it to "" to do without that column.')]
    lines += [tomli_w.dumps(settings), "[columns]"]
    for role in (column.name for column in CYCLES):
        labels = [each.label for each in reading.chosen.get(role, [])]
        line = f"{role} = {json.dumps(labels if len(labels) > 1 else ''.join(labels), ensure_ascii=False)}"
        if role in questions:
            lines.append(f"{line}  {comment(f'CHECK: {questions[role]}')}")
        elif labels or role in reading.mapped:
            lines.append(line)
    others = {role: heading for role, heading in mapping.columns.items() if role not in {c.name for c in CYCLES}}
    used = {each for columns in reading.chosen.values() for each in columns}
    unused = ", ".join(each.label for each in reading.candidates if each not in used)
    return "\n".join([*lines, tomli_w.dumps(others), comment(f"Not used: {unused or 'none'}")]) + "\n"


def _save(text: str, folder: Path, stem: str) -> Path:
    """Under a name that no other file has, since the user may have corrected an earlier draft."""
    endings = chain([""], (f"-{number}" for number in count(2)))
    names = (folder / f"{stem}-mapping{ending}.toml" for ending in endings)
    path = next(name for name in names if not name.exists() or name.read_bytes() == text.encode())
    with replacing(path) as draft:
        draft.write_bytes(text.encode())
    return path
