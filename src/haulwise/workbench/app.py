"""The workbench's HTTP interface. Handlers run on threads, and whatever takes long is the worker's."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from haulwise.errors import InputError
from haulwise.web.guard import Guard
from haulwise.workbench.asking.jobs import Jobs
from haulwise.workbench.project import Project
from haulwise.workbench.routes import answers, files, scenarios

STATIC = Path(__file__).parent / "static"
PIT_MAP = Path(__file__).parents[1] / "haulage" / "results" / "pit_map" / "pit_map.js"  # importing it loads the engine


def application(project: Project, jobs: Jobs) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, token=None, most_bytes=files.MOST_UPLOAD, if_too_big=files.TOO_BIG)
    for routes in (files.routes(project), scenarios.routes(project), answers.routes(project, jobs)):
        app.include_router(routes, prefix="/api")

    @app.exception_handler(InputError)
    def refuse(request: Request, error: InputError) -> Response:
        return JSONResponse({"detail": project.shortened(str(error)), "field": getattr(error, "name", None)}, 422)

    @app.exception_handler(RequestValidationError)
    def refuse_message(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return refuse(request, InputError(f"{first['loc'][-1]}: {first['msg']}."))

    @app.exception_handler(OSError)
    def refuse_for_the_disk(request: Request, error: OSError) -> Response:
        return refuse(
            request, InputError(f"{error.filename}: {error.strerror}. Close it if another program has it open.")
        )

    @app.get("/")
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/pit_map.js")
    async def pit_map() -> Response:
        return FileResponse(PIT_MAP)

    app.mount("/static", StaticFiles(directory=STATIC))
    return app
