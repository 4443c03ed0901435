"""Asking questions, following them, and fetching their answers."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse, PlainTextResponse
from pydantic import BaseModel

from haulwise.errors import InputError
from haulwise.workbench import exports
from haulwise.workbench.asking.answers import PAGE, WORKBOOK, Answers, read_answer
from haulwise.workbench.asking.jobs import Jobs
from haulwise.workbench.asking.request import ask
from haulwise.workbench.project import Project

# A page holds its own scripts and charts, and may reach nothing else.
_PAGE_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:; "
    "frame-ancestors 'self'"
)


class Asked(BaseModel):
    scenario: str
    question: str
    values: dict[str, Any] = {}


def routes(project: Project, jobs: Jobs) -> APIRouter:
    router, answers = APIRouter(), Answers(project)

    def start(folder: Path) -> dict[str, str]:
        jobs.add(folder)
        return {"name": folder.name}

    def attachment(name: str, file: str) -> Response:
        answer = read_answer(answers.folder(name))
        called = f"{Path(answer.scenario).stem} {name}{Path(file).suffix}"
        return FileResponse(answers.file(name, file), filename=called, media_type="application/octet-stream")

    @router.get("/exports")
    def reading_options() -> list[dict[str, Any]]:
        return list(map(asdict, exports.OPTIONS))

    @router.post("/exports/columns")
    def read_columns(given: exports.Exports) -> dict[str, Any]:
        return exports.how_read(project, given)

    @router.post("/exports/twin")
    def fit_twin(given: exports.Exports) -> dict[str, str]:
        jobs.check_room()
        return start(exports.fit(project, given))

    @router.post("/answers")
    def ask_question(given: Asked) -> dict[str, str]:
        jobs.check_room()
        return start(ask(project, given.scenario, given.question, given.values))

    @router.get("/answers")
    def list_answers() -> list[dict[str, Any]]:
        progress = jobs.progress()  # first, so that one which ends meanwhile is not taken for cut short
        return [{"name": name, **answer.model_dump(), "progress": progress.get(name)} for name, answer in answers]

    @router.post("/answers/{name}/cancel")
    def cancel(name: str) -> None:
        jobs.cancel(name)

    @router.delete("/answers/{name}")
    def remove(name: str) -> None:
        if name in jobs.progress():
            raise InputError("That answer is being worked out. Cancel it first.")
        answers.remove(name)

    @router.get("/answers/{name}/page.html")
    def show_page(name: str) -> Response:
        return FileResponse(answers.file(name, PAGE), headers={"content-security-policy": _PAGE_POLICY})

    @router.get("/answers/{name}/page")
    def download_page(name: str) -> Response:
        return attachment(name, PAGE)

    @router.get("/answers/{name}/workbook")
    def download_workbook(name: str) -> Response:
        return attachment(name, WORKBOOK)

    @router.get("/answers/{name}/command")
    def download_command(name: str) -> Response:
        commands = read_answer(answers.folder(name)).commands
        return PlainTextResponse(
            "\n".join(commands.values()), headers={"content-disposition": "attachment; filename=command.txt"}
        )

    return router
