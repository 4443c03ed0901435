"""Checks a question as it comes from the page, and starts its answer."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from haulwise.scenarios.documents import open_document
from haulwise.workbench.asking.answers import Answer, Answers
from haulwise.workbench.asking.catalogue import FITTING, question_named
from haulwise.workbench.asking.question import Question
from haulwise.workbench.forms import read_form
from haulwise.workbench.project import Project


def ask(project: Project, file: str, name: str, typed: Mapping[str, Any]) -> Path:
    """Gives the answer's folder."""
    path = project.file(file)
    scenario = project.read(open_document(path))
    question = question_named(scenario.kind, name)
    return _begin(project, scenario.kind, question, path.name, scenario, typed, [path, *_named_files(scenario)])


def ask_for_a_twin(project: Project, file: str, typed: Mapping[str, Any]) -> Path:
    return _begin(project, "exports", FITTING, file, None, typed, [])


def _begin(
    project: Project,
    kind: str,
    question: Question,
    file: str,
    scenario: Any,
    typed: Mapping[str, Any],
    inputs: Sequence[Path],
) -> Path:
    fields = question.fields(scenario)
    values = read_form(fields, typed, project)
    names = [values[field.name] for field in fields if field.kind == "file"]
    names += [name for field in fields if field.kind == "files" for name in values[field.name] or ()]
    answer = Answer(
        kind=kind, question=question.name, title=question.title, scenario=file, values=values, asked=datetime.now()
    )
    return Answers(project).begin(answer, {*inputs, *(project.file(name) for name in names if name)})


def _named_files(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        if value.is_file():
            yield value
    elif isinstance(value, BaseModel):
        yield from _named_files([getattr(value, name) for name in value.model_fields_set])
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _named_files(each)
