"""Making, describing and editing scenarios. Each handler imports its work, so that the workbench starts quickly."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from haulwise.scenarios.documents import Document, built_in_file, built_in_names, open_document
from haulwise.scenarios.saving import save_scenario
from haulwise.workbench.asking.catalogue import QUESTIONS
from haulwise.workbench.forms import Field, read_form
from haulwise.workbench.project import Project


class Edit(BaseModel):
    version: str = ""  # of the file, when it was opened
    tables: dict[str, list[list[str]]] = {}
    text: str | None = None
    save: bool = False
    copy_as: str | None = None


def routes(project: Project) -> APIRouter:
    router = APIRouter()

    def create(document: Document, text: str | None = None) -> dict[str, str]:
        suffix = ".xlsx" if document.kind == "haulage" else ".toml"
        with project.changing:
            path = project.free_place(f"{document.contents['name']}{suffix}")
            save_scenario(document, path, text)
        return {"name": path.name}

    @router.get("/examples")
    def examples() -> list[dict[str, str]]:
        from haulwise.api.catalogue import built_in_scenarios

        return built_in_scenarios()

    @router.post("/examples")
    def copy_example(typed: dict[str, Any]) -> dict[str, str]:
        field = Field("name", "The example", "choice", required=True, options=dict.fromkeys(built_in_names(), ""))
        file = built_in_file(read_form([field], typed, project)["name"])
        return create(open_document(file), file.read_text(encoding="utf-8"))

    @router.get("/new-pit")
    def new_pit_form() -> list[dict[str, Any]]:
        from haulwise.workbench.new_pit import FIELDS

        return list(map(asdict, FIELDS))

    @router.post("/new-pit")
    def make_pit(typed: dict[str, Any]) -> dict[str, str]:
        from haulwise.workbench.new_pit import FIELDS, new_pit

        document = Document(new_pit(read_form(FIELDS, typed, project)), "This pit", project.folder)
        project.read(document)
        return create(document)

    @router.get("/scenarios/{name}")
    def describe(name: str) -> dict[str, Any]:
        scenario = project.read(open_document(project.file(name)))
        questions = [
            {
                "name": each.name,
                "title": each.title,
                "about": each.about,
                "fields": list(map(asdict, each.fields(scenario))),
            }
            for each in QUESTIONS[scenario.kind]
        ]
        remarks = getattr(scenario, "remarks", ())
        return {"title": scenario.name, "kind": scenario.kind, "remarks": remarks, "questions": questions}

    @router.get("/scenarios/{name}/map")
    def draw(name: str) -> dict[str, Any]:
        from haulwise.haulage.results.pit_map import pit_map

        return pit_map(project.read(open_document(project.file(name)).require("haulage", "A map")))

    @router.get("/scenarios/{name}/editor")
    def open_for_editing(name: str) -> dict[str, Any]:
        from haulwise.workbench.editing import for_editing

        return for_editing(project.file(name))

    @router.post("/scenarios/{name}/editor")
    def edit(name: str, given: Edit) -> dict[str, Any]:
        """Tables are checked, and saved if that is asked for and they have no mistakes. Text is always saved."""
        from haulwise.workbench import editing

        path = project.file(name)
        if given.text is not None:
            path = editing.save_text(project, path, given.version, given.text, given.copy_as)
            return {"saved": path.name, "version": editing.version_of(path)}
        document, mistakes, remarks = editing.check_tables(project, path, given.tables)
        outcome = {
            "mistakes": [each._replace(text=project.shortened(each.text))._asdict() for each in mistakes],
            "remarks": remarks,
        }
        if mistakes or not given.save:
            return outcome
        path = editing.save_tables(project, path, given.version, document, given.copy_as)
        return outcome | {"saved": path.name, "version": editing.version_of(path)}

    return router
