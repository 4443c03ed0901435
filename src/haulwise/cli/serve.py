from pathlib import Path
from typing import Annotated

from typer import Option

from haulwise.cli import options
from haulwise.errors import InputError


def command(
    scenario: options.Scenario,
    policy: Annotated[
        str, Option("--policy", "-p", metavar="NAME", help="NAME, NAME:key=value, a trained file, or file.py:name.")
    ] = "predictive",
    settings: Annotated[
        list[str] | None, Option("--set", metavar="PATH=VALUE", help="Override a scenario key.")
    ] = None,
    lag: options.Lag = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs a token.")] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", help="0 takes any that is free.")] = 8000,
    token: Annotated[
        str | None, Option(envvar="HAULWISE_TOKEN", metavar="TEXT", help="A secret that every request must carry.")
    ] = None,
    journal: Annotated[Path | None, Option(metavar="FILE", help="A SQLite file; default NAME-journal.db.")] = None,
    keep_days: Annotated[float, Option(metavar="DAYS", help="How long the journal keeps reports and orders.")] = 30,
    shift_start: Annotated[
        str | None,
        Option(metavar="TIME", help="When the scenario's minute 0 falls, such as 06:00; default the first start."),
    ] = None,
    alert: Annotated[float, Option(metavar="MINUTES", help="The alert level for the 95th percentile of delay.")] = 5,
    silent_after: Annotated[float, Option(metavar="MINUTES", help="List a truck that is unheard for so long.")] = 30,
    replay: Annotated[bool, Option("--replay", help="Take the time from the messages, for a recorded shift.")] = False,
    demo: Annotated[bool, Option("--demo", help="Let the twin play the mine.")] = False,
    speed: Annotated[float, Option(metavar="TIMES", help="How much faster than life the demo runs.")] = 30,
    seed: options.Seed = 0,
) -> None:
    """Give live dispatch advice over HTTP, with a page that watches telemetry delay. It never controls a truck."""
    from haulwise.live.server import serve

    swept = options.read_settings(settings, lag)
    for path, values in swept.items():
        if len(values) != 1:
            raise InputError(f"{path} has {len(values)} values, and a service runs one scenario. Give one.")
    serve(
        scenario,
        policy,
        {path: values[0] for path, values in swept.items()},
        host=host,
        port=port,
        token=token,
        journal=journal,
        keep_days=keep_days,
        shift_start=shift_start,
        alert=alert,
        silent_after=silent_after,
        replay=replay,
        demo=demo,
        speed=speed,
        seed=seed,
    )
