"""Each answer is a folder: what was asked, a copy of the files that it was asked of, and its page and workbook."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from haulwise.errors import InputError
from haulwise.tables.files import replacing
from haulwise.workbench.project import EARLIER, Project

ANSWERS, INPUTS = "answers", "inputs"
RECORD, PAGE, WORKBOOK = "answer.json", "page.html", "tables.xlsx"


class Answer(BaseModel):
    version: Literal[1] = 1
    kind: str  # of the scenario
    question: str
    title: str
    scenario: str  # its file
    values: dict[str, Any]  # of the question's form
    asked: datetime
    # One that says "waiting" and is no longer being worked on was cut short.
    status: Literal["waiting", "done", "failed", "cancelled"] = "waiting"
    text: str = ""  # the answer in a sentence, or why there is none
    commands: dict[str, str] = {}  # that repeat it, by the title of each
    seconds: float | None = None


def read_answer(folder: Path) -> Answer:
    try:
        return Answer.model_validate_json((folder / RECORD).read_bytes())
    except (OSError, ValidationError):
        raise InputError(f"The answer {folder.name} cannot be read.") from None


def write_answer(folder: Path, answer: Answer) -> None:
    with replacing(folder / RECORD) as draft:
        draft.write_text(json.dumps(answer.model_dump(mode="json"), indent=1), encoding="utf-8")


class Answers:
    def __init__(self, project: Project) -> None:
        self.project = project

    def __iter__(self) -> Iterator[tuple[str, Answer]]:
        """The newest first."""
        for name in sorted(self._names(), reverse=True):
            with suppress(InputError):
                yield name, read_answer(self.folder(name))

    def folder(self, name: str) -> Path:
        if (
            name.startswith(".")
            or not set(name).isdisjoint("/\\:\0")
            or not self.project.subfolder(f"{ANSWERS}/{name}").is_dir()
        ):
            raise InputError(f"There is no answer {name}.")
        return self.project.folder / ANSWERS / name

    def file(self, name: str, file: str) -> Path:
        path = self.project.subfolder(f"{ANSWERS}/{self.folder(name).name}/{file}")
        if not path.is_file():
            raise InputError(f"The answer {name} has no {file}.")
        return path

    def begin(self, answer: Answer, inputs: Iterable[Path]) -> Path:
        """The inputs are copied now, so that later edits change neither the answer nor its command."""
        root = self.project.subfolder(ANSWERS)
        with self.project.changing:
            names = (
                f"{answer.asked:%Y-%m-%d %H%M%S} {answer.question} {number}".removesuffix(" 1") for number in count(1)
            )
            folder = next(root / name for name in names if not (root / name).exists())
            (folder / INPUTS).mkdir(parents=True)
        for path in inputs:
            copy = folder / INPUTS / os.path.relpath(path, self.project.folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(path, copy)
        write_answer(folder, answer)
        return folder

    def remove(self, name: str) -> None:
        """It is only moved aside."""
        earlier = self.project.subfolder(EARLIER)
        earlier.mkdir(exist_ok=True)
        self.folder(name).rename(earlier / f"{name} {datetime.now():%H%M%S}")

    def _names(self) -> list[str]:
        root = self.project.subfolder(ANSWERS)
        return [each.name for each in root.iterdir()] if root.is_dir() else []
