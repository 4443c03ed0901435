"""The HTTP interface. Every handler runs on the event loop, so the service sees one message at a time."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic_core import to_json

from haulwise import __version__
from haulwise.errors import InputError
from haulwise.haulage.results import pit_map
from haulwise.live import status
from haulwise.live.forecasting import Forecasts
from haulwise.live.health import health
from haulwise.live.messages import MAX_BODY, Answer, Batch, Changes, Notice, Override, Question, Receipt, Refusal
from haulwise.live.metrics import Metrics
from haulwise.live.pricing import Pricer
from haulwise.live.service import MOST_PROBLEMS, Conflict, Doubtful, JournalError, Service, log
from haulwise.live.trucks import about_truck
from haulwise.web.guard import Guard

STATIC = Path(__file__).parent / "static"
TEND_EVERY = 0.04  # seconds
PRICING_REST = 5  # after pricing the delay, rest so many times as long as that took
DESCRIPTION = "Dispatch advice from a fleet's reports. It gives advice, and never controls a truck."
_REFUSALS: dict[int | str, dict[str, Any]] = {
    422: {"model": Refusal, "description": "Bad input, which changed nothing."},
    503: {"model": Refusal, "description": "The journal could not be written. Send it again."},
}

Reply = TypeVar("Reply")
BackgroundTask = Callable[[], Coroutine[Any, Any, None]]


def application(service: Service, token: str | None = None, background_tasks: Sequence[BackgroundTask] = ()) -> FastAPI:
    pricer = Pricer(service.advisor)
    forecasts = Forecasts(service)
    pit = status.pit(service)
    metrics = Metrics(service, pricer)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        work = [_tend(service), _price(service, pricer), *(task() for task in background_tasks)]
        tasks = [asyncio.create_task(_logged(each)) for each in work]
        yield
        for task in tasks:
            task.cancel()
        forecasts.close()
        with suppress(JournalError):
            service.tend(save=True)
        service.store.close()

    app = FastAPIOffline(
        title="Haulwise",
        description=DESCRIPTION,
        version=__version__,
        redoc_url=None,
        lifespan=lifespan,
        swagger_ui_parameters={"validatorUrl": None},
    )
    too_big = f"A body is at most {MAX_BODY:,} bytes. Send smaller batches."
    app.add_middleware(Guard, token=token, most_bytes=MAX_BODY, if_too_big=too_big)
    _explain_refusals(app, service)

    async def once_on_disk(reply: Reply) -> Reply:
        failures_before = service.write_failures
        await asyncio.sleep(0)  # messages that came together share one wait for the disk
        service.commit()
        if service.write_failures != failures_before:  # another message's failure threw this one away too
            raise JournalError(service.fault or "The journal could not be written. Send it again.")
        return reply

    @app.post("/reports", summary="Take a batch of reports", responses=_REFUSALS)
    async def reports(batch: Batch) -> Receipt:
        """Reports may be late, repeated or out of order. If one is bad, none of the batch is taken."""
        return await once_on_disk(service.take(batch))

    @app.post("/advice", summary="Ask where a truck should go", responses=_REFUSALS)
    async def advice(question: Question) -> Answer:
        """Where should this truck go? The answer counts as an order, unless an override replaces it."""
        with metrics.advice_seconds.time():
            return await once_on_disk(service.order(question))

    @app.post("/overrides", summary="Record a controller's order", responses=_REFUSALS)
    async def overrides(override: Override) -> Answer:
        """A controller sent a truck somewhere. If the reports speak against it, it gets 409 unless it is confirmed."""
        return await once_on_disk(service.order(override))

    @app.post("/notices", summary="Mark equipment down or up", responses=_REFUSALS)
    async def notices(notice: Notice) -> Receipt:
        """A controller takes equipment out, or puts it back. A shovel or dump stays out whatever the feed says."""
        return await once_on_disk(service.notice(notice))

    @app.get("/pit", summary="Names and map")
    async def layout() -> Response:
        """The names that the service knows, and the map."""
        return _json(pit)

    @app.get("/status", summary="The pit and the feed now")
    async def present() -> Response:
        """All that the page shows. Durations are minutes, and times are seconds since 1970."""
        return _json(status.status(service, pricer))

    @app.get("/trucks/{name:path}", summary="One truck", responses={404: {"model": Refusal}})
    async def truck(name: str) -> Response:
        """Its state and how old that is, its recent orders with their reasons, and where it could be sent."""
        try:
            return _json(about_truck(service, name))
        except InputError as error:
            return _json({"detail": str(error)}, 404)

    @app.get("/forecast", summary="How the shift will end")
    async def forecast() -> Response:
        """Tonnes by the end of the shift. Nine futures in ten lie between `low` and `high`."""
        return _json(await forecasts.forecast(Changes()))

    @app.post("/what-if", summary="How it would end with a change", responses={422: _REFUSALS[422]})
    async def what_if(changes: Changes) -> Response:
        """The forecast with these changes, and its paired `difference` from the forecast without them."""
        return _json(await forecasts.forecast(changes))

    @app.post("/actions", summary="What would recover most", responses={422: _REFUSALS[422]})
    async def actions(changes: Changes) -> Response:
        """Up to three, if the plan is at risk under these changes. Send {} for the shift as it stands."""
        return _json(await forecasts.actions(changes))

    @app.get("/health", summary="Health")
    async def how_it_is() -> Response:
        """503 while the journal cannot be written. A quiet or late feed is `degraded`, but still 200."""
        return _json(
            health(service, service.monitor.present(service.clock.now()).percentiles["p95"]),
            503 if service.fault else 200,
        )

    @app.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/report.css", include_in_schema=False)
    async def style() -> Response:
        return FileResponse(STATIC.parent.parent / "report" / "templates" / "page.css")

    @app.get("/pit-map.js", include_in_schema=False)
    async def map_script() -> Response:
        return FileResponse(pit_map.SCRIPT)

    app.mount("/static", StaticFiles(directory=STATIC))
    return app


def _json(value: Any, code: int = 200) -> Response:
    return Response(to_json(value, inf_nan_mode="null"), code, media_type="application/json")


def _explain_refusals(app: FastAPI, service: Service) -> None:
    def refuse(code: int, detail: str, **more: bool) -> Response:
        detail = detail.encode(errors="backslashreplace").decode()
        if code < 500:
            service.counts["refused"] += 1
            service.last_refusal = service.clock.now(), detail.partition("\n")[0][:400]
        return JSONResponse({"detail": detail, **more}, code)

    @app.exception_handler(Doubtful)
    async def not_confirmed(_: Request, error: Doubtful) -> Response:
        return refuse(409, str(error), confirm=True)

    @app.exception_handler(InputError)
    async def bad_input(_: Request, error: InputError) -> Response:
        return refuse(409 if isinstance(error, Conflict) else 422, str(error))

    @app.exception_handler(JournalError)
    async def not_written(_: Request, error: JournalError) -> Response:
        return refuse(503, str(error))

    @app.exception_handler(RequestValidationError)
    async def bad_form(_: Request, error: RequestValidationError) -> Response:
        return refuse(422, "\n".join(map(_sentence, error.errors()[:MOST_PROBLEMS])))


def _sentence(problem: dict[str, Any]) -> str:
    if problem["type"] == "json_invalid":
        return f"The body is not valid JSON at character {problem['loc'][1] + 1}: {problem['ctx']['error']}."
    steps = [f"[{step}]" if isinstance(step, int) else f".{step:.60}" for step in problem["loc"][1:]]
    item = "".join(steps).lstrip(".")  # such as reports[3].unit
    if problem["type"] == "extra_forbidden":
        return f"{item}: there is no such key. /docs lists them."
    shown = f", not {problem['input']!r:.60}" if isinstance(problem["input"], str | int | float) else ""
    return f"{item or 'The body'}: {problem['msg']}{shown}."


async def _logged(work: Coroutine[Any, Any, None]) -> None:
    try:
        await work
    except Exception:
        log.exception("Work in the background has stopped")


async def _tend(service: Service) -> None:
    while True:
        await asyncio.sleep(TEND_EVERY)
        with suppress(JournalError):  # the service has logged it, and its health shows it
            service.tend()


async def _price(service: Service, pricer: Pricer) -> None:
    loop = asyncio.get_running_loop()
    rest = 1.0
    while True:
        await asyncio.sleep(rest)
        began, spell = loop.time(), service.monitor.present(service.clock.now())
        if spell.settled:
            await asyncio.to_thread(pricer.update, spell.delays)
        rest = min(60, max(1, PRICING_REST * (loop.time() - began)))
