import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from haulwise.cli import options, terminal
from haulwise.cli.interruption import INTERRUPTED
from haulwise.errors import InputError

if TYPE_CHECKING:
    from haulwise.api.train_result import Training


def command(
    scenarios: Annotated[list[str], Argument(metavar="SCENARIO...", help="TOML files, or built-in names.")],
    method: Annotated[
        str, Option(metavar="M", help="search, linear-q, ppo or dqn for haulage; search or competitive for freight.")
    ] = "search",
    out: Annotated[Path | None, Option("--out", "-o", metavar="FILE", help="The policy file to write.")] = None,
    policy: Annotated[
        str | None,
        Option("--policy", "-p", metavar="NAME", help="Search this rule's parameters, or go on from this network."),
    ] = None,
    features: Annotated[
        str | None, Option(metavar="SET", help="What a new network sees: raw, corrected or projected.")
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="PATH=VALUE", help="Override a scenario key. a,b,c or 20..30 is drawn from."),
    ] = None,
    lag: options.Lag = None,
    generated: Annotated[int, Option(metavar="N", help="Spend half of the training on N invented mines.")] = 0,
    budget: Annotated[int | None, Option(metavar="N", help="How many shifts or episodes to train on.")] = None,
    runs: Annotated[int | None, Option(metavar="N", help="Replications per cell of the closing comparison.")] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
    report: options.Report = None,
) -> None:
    """Learn a policy, which `run -p FILE` then uses. Ctrl-C stops early and keeps the best so far."""
    options.check_outputs(pages=(report,), others=(out,))
    if out is None and ".py:" not in (policy or "").lower():
        raise InputError("Say where to keep the policy, as in -o policy.json.")
    from haulwise.api.train import train

    with redirect_stdout(sys.stderr):
        with terminal.progress_bar("Training") as progress:
            training = train(
                scenarios, method, out, options.read_settings(settings, lag), budget, seed, policy=policy,
                features=features, generated=generated, runs=runs, jobs=jobs, cluster=cluster, progress=progress,
            )  # fmt: skip
        if training.done < 1:
            print(f"Interrupted at {training.done:.0%}. This is the best checkpoint so far.")
    if training.file:
        terminal.wrote(training.file)
    if training.held_out:
        terminal.write_files((report, training.held_out[0].report))
    if as_json:
        terminal.print_json(training.to_dict())
    else:
        _print_training(training)
    if training.done < 1:
        raise Exit(INTERRUPTED)


def _print_training(training: "Training") -> None:
    from dataclasses import replace

    from haulwise.contract.figures import Grid
    from haulwise.report.comparison import summary_grid

    if check := training.trained.training.get("learning_check"):
        rows = [["t/h", *(f"{value:,}" for value in check.values())]]
        terminal.print_grid(Grid("Frozen weights on held-out shifts", ["Episodes", *check], rows))
    for result in training.held_out:
        comparison = result.comparison
        title = f"{result.name}: {comparison.runs:,} held-out {comparison.noun}s, with 95 % intervals"
        steered = [kpi for kpi in comparison.kpis if kpi.name in ("plan_compliance", "in_spec")]
        terminal.print_grid(replace(summary_grid(comparison, steered), title=title))
    terminal.say("", *training.findings, bold=True)
    if training.params:
        pairs = (f"{key}={json.dumps(value, separators=(',', ':'))}" for key, value in training.params.items())
        terminal.say(f"Tuned parameters: {','.join(pairs)}")
