"""Starts the service."""

import gc
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from time import time
from typing import TYPE_CHECKING, Any

from haulwise.errors import InputError, require_extra
from haulwise.scenarios.documents import Source
from haulwise.web.listening import listen

if TYPE_CHECKING:
    from haulwise.api.advisor import Advisor
    from haulwise.live.service import Service

MOST_SPEED = 10_000
# Seconds for which a thread may keep the interpreter lock. An answer needs it many times, while a forecast runs too.
SWITCH_EVERY = 0.0002


def serve(
    scenario: Source,
    policy: Any = "predictive",
    settings: Mapping[str, Any] | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    token: str | None = None,
    journal: str | Path | None = None,
    keep_days: float = 30,
    shift_start: str | datetime | None = None,
    alert: float = 5,
    silent_after: float = 30,
    replay: bool = False,
    demo: bool = False,
    speed: float = 30,
    seed: int = 0,
) -> None:
    """Give dispatch advice over HTTP until interrupted. It never controls a truck.

    host, token: any address but loopback needs a token, which every request must then carry.
    port: 0 takes any that is free.
    journal: a SQLite file; NAME-journal.db in the working folder, unless given. A demo keeps none, unless given.
    shift_start: when the scenario's minute 0 falls; as the journal has it, or else now, unless given.
    alert: minutes of delay, at the 95th percentile, above which the service says that reports are late.
    silent_after: minutes without a report after which a working truck is listed as silent.
    replay: take the time from each message's `now`, to try the service on a recorded shift.
    demo: let the twin play the mine, `speed` times as fast as life.
    """
    for module in ("fastapi_offline", "prometheus_client"):
        require_extra("serve", module, "The live service")
    import uvicorn

    from haulwise.api.advisor import Advisor
    from haulwise.live.app import application
    from haulwise.live.clock import Clock, read_start
    from haulwise.live.service import Limits, Service
    from haulwise.live.twin import demonstrate
    from haulwise.web.guard import check_address

    check_address(host, token)
    _check_options(replay, demo, speed, shift_start)
    limits = Limits(keep_days, alert, silent_after)
    advisor = Advisor(scenario, policy, settings)
    start = None if shift_start is None else read_start(shift_start, advisor.mine.horizon)
    if demo or replay:
        clock = Clock("demo" if demo else "replay", time() // 1 if start is None else start)
    else:
        clock = Clock("live")
    with ExitStack() as stack:
        listener = stack.enter_context(listen(host, port))
        if journal is None and not demo:
            journal = f"{'mine' if isinstance(scenario, Mapping) else Path(scenario).stem}-journal.db"
        _warm_up(advisor)
        service = Service(advisor, None if journal is None else Path(journal), clock, start, limits)
        stack.callback(service.store.close)
        background_tasks = [partial(demonstrate, service, speed, seed)] if demo else []
        app = application(service, token, background_tasks)
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_keep_alive=75, timeout_graceful_shutdown=5)
        config.load()
        gc.freeze()  # a full collection would otherwise walk all of numba, and hold up the advice
        stack.callback(gc.unfreeze)
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(SWITCH_EVERY)
        _announce(service, host, listener.getsockname()[1], speed)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _check_options(replay: bool, demo: bool, speed: float, shift_start: object) -> None:
    if not 0 < speed <= MOST_SPEED:
        raise InputError(f"--speed is above 0 and at most {MOST_SPEED:,}, not {speed}.")
    if replay and demo:
        raise InputError("--replay and --demo are alternatives. Remove one.")
    if replay and shift_start is None:
        raise InputError("--replay needs the date and time at which the recording begins. Add --shift-start.")


def _warm_up(advisor: "Advisor") -> None:
    """Load the compiled steps now, so that the first truck does not wait for them."""
    advisor.take([])
    advisor.advise(advisor.mine.truck_names[0], 0, by_plan=True)
    advisor.minutes()
    advisor.within_reach(advisor.mine.truck_names[0], 0)
    advisor.forecaster.play(advisor.present(0), futures=range(1))
    if advisor.rule.planner:
        advisor.rule.planner(advisor.picture)


def _announce(service: "Service", host: str, port: int, speed: float) -> None:
    advisor, tracker = service.advisor, service.tracker
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    lines = [f"{advisor.scenario.name}: advice from {advisor.rule.label} at {address} (the API is at /docs)."]
    if service.clock.kind == "demo":
        lines.append(f"The twin is playing the mine, {speed:g} times as fast as life.")
        if advisor.mine.mean_delay == 0:
            lines.append("Its reports arrive at once. To see what delay does, add --lag 10.")
    else:
        start = datetime.fromtimestamp(tracker.start).astimezone()
        lines.append(
            f"The scenario's minute 0 is {start:%Y-%m-%d %H:%M %Z}, and it repeats every {advisor.mine.horizon:g} "
            f"minutes; --shift-start moves it.\nThe journal is {service.store.path}."
        )
    if tracker.rebuilt:
        lines.append("The scenario, dispatcher or shift start has changed, so the picture was rebuilt from its rows.")
    print(*lines, "Press Ctrl+C to stop.", sep="\n", file=sys.stderr, flush=True)
