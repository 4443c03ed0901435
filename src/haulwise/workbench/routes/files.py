"""The project's files: listing, adding, downloading and removing them."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from haulwise import __version__
from haulwise.tables.files import draft_of
from haulwise.workbench.project import Project

MOST_UPLOAD = 500_000_000  # bytes
TOO_BIG = f"A file is at most {MOST_UPLOAD // 10**6} MB. Copy a larger one into the project's folder yourself."


def routes(project: Project) -> APIRouter:
    router = APIRouter()

    @router.get("/project")
    def describe() -> dict[str, Any]:
        limit = {"bytes": MOST_UPLOAD, "text": TOO_BIG}
        return {"folder": str(project.folder), "version": __version__, "limit": limit, "files": project.files()}

    @router.put("/files/{name}")
    async def upload(name: str, request: Request) -> dict[str, Any]:
        with draft_of(project.free_place(name)) as draft:
            with draft.open("wb") as file:
                async for chunk in request.stream():
                    await run_in_threadpool(file.write, chunk)
            path = await run_in_threadpool(project.adopt, draft, name)
        return await run_in_threadpool(project.describe, path.name)

    @router.get("/files/{name}")
    def download(name: str) -> Response:
        return FileResponse(project.file(name), filename=name, media_type="application/octet-stream")

    @router.delete("/files/{name}")
    def remove(name: str) -> None:
        with project.changing:
            project.keep_earlier(project.file(name))
            project.file(name).unlink()

    return router
