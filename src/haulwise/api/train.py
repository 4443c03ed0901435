"""Learns a policy, and compares it with the built-in ones on runs that training never saw."""

import inspect
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from haulwise import __version__
from haulwise.api.policy_file import PolicyFile
from haulwise.api.run import run
from haulwise.api.train_result import Training
from haulwise.contract.plan import Progress
from haulwise.contract.policy import Policy
from haulwise.errors import InputError, check_whole, suggest
from haulwise.experiment.policies import read_policy
from haulwise.experiment.worlds import methods_for, world_of
from haulwise.policies.trained import TrainedPolicy
from haulwise.policies.training import Checkpoints, Method
from haulwise.scenarios.documents import Document, Source, open_document
from haulwise.scenarios.settings import choices
from haulwise.scenarios.variants import Variants
from haulwise.seeds import check_seed
from haulwise.tables.files import check_apart, check_output
from haulwise.tables.jsonable import jsonable
from haulwise.workers.pool import workers

MAX_BUDGET = 10**10
MAX_GENERATED = 10_000
MAX_RUNS = 1_000_000
SAVE_EVERY = 10.0  # seconds
RIVALS = {"haulage": ("corrected", "predictive")}  # elsewhere, the world's default policies


def train(
    scenario: Source | Sequence[Source],
    method: str = "search",
    out: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    budget: int | None = None,
    seed: int = 0,
    *,
    policy: Any = None,
    features: str | None = None,
    generated: int = 0,
    runs: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Training:
    """Train on a scenario, or on a list of them. If interrupted, it keeps its best checkpoint and compares nothing.

    method: "search", "linear-q", "ppo" or "dqn" for haulage; "search" or "competitive" for freight.
    out: the policy file to write. One that is already there is left alone until training ends, and then copied aside.
    settings: scenario keys to override. A list or range is drawn from as training goes.
    budget: how many runs to train on.
    policy: for a search, a rule whose parameters to tune or a network to go on from, in place of a new network.
    features: what a new network sees: "raw", "corrected" or "projected".
    generated: spend half of the training on this many invented mines.
    runs: in each cell of the closing comparison.
    """
    check_seed(seed)
    check_whole("generated", generated, 0, MAX_GENERATED)
    for name, value, most in (("budget", budget, MAX_BUDGET), ("runs", runs, MAX_RUNS)):
        if value is not None:
            check_whole(name, value, 1, most)
    sources: Any = scenario if isinstance(scenario, list | tuple) else [scenario]
    documents = [open_document(each) for each in sources]
    kind = _one_kind(documents)
    drawn = choices(settings)
    world = world_of(kind)
    method = method.strip().lower()
    start = None if policy is None else read_policy(policy, kind)
    learn, options = _method_and_options(kind, method, start, features, cluster)
    scenarios = Variants(world.SCENARIO, _with_generated(documents, generated), drawn)
    samples = scenarios.samples()
    if start:
        world.prepare(samples[0], start)
    if out is not None:
        _check_out(Path(out), documents, start)

    recipe = {
        "method": method,
        "scenarios": [Path(each.origin).name for each in documents],
        "generated": generated,
        "settings": drawn,
        "budget": budget,
        "seed": seed,
        "start": start.label if start else None,
        "haulwise": __version__,
    }
    file = None if out is None else PolicyFile(Path(out))
    with workers(jobs, cluster) as pool:
        if "workers" in inspect.signature(learn).parameters:
            options["workers"] = pool
        checkpoints = learn(scenarios, seed=seed, budget=budget, **options)
        trained, done = _train_and_save(checkpoints, jsonable(recipe), file, progress)

    learnt = _runnable(trained, start, out)
    saved = file.path if file else None
    if done < 1:
        return Training(trained, learnt, done, [], saved)
    rivals: list[Any] = list(RIVALS.get(kind) or world.default_policies(samples[0]))
    if start and start.label not in rivals:
        rivals.append(start)
    sweep = _few_of_each(drawn)
    held_out = [run(each, [*rivals, learnt], sweep, runs, seed, jobs=jobs, cluster=cluster) for each in documents]
    return Training(trained, learnt, done, held_out, saved)


def _one_kind(documents: Sequence[Document]) -> str:
    kinds = list(dict.fromkeys(document.kind for document in documents))
    if len(kinds) != 1:
        raise InputError(f"Give one or more scenarios of one kind, not {' and '.join(kinds) or 'none'}.")
    return kinds[0]


def _method_and_options(
    kind: str, name: str, start: Policy | None, features: str | None, cluster: str | None
) -> tuple[Method, dict[str, Any]]:
    methods = methods_for(kind)
    if not methods:
        raise InputError(f"The policies of a {kind} scenario need no training. Use haulwise run.")
    if name not in methods:
        raise InputError(f"{name} is not a method for {kind}. {suggest(name, methods)}")
    parameters = inspect.signature(methods[name]).parameters
    for parameter, option, value in (
        ("start", "--policy", start),
        ("features", "--features", features),
        ("workers", "--cluster", cluster),
    ):
        if value is not None and parameter not in parameters:
            raise InputError(f"For {kind}, --method {name} does not take {option}. Leave it out.")
    options = {"start": start, "features": features}
    return methods[name], {parameter: value for parameter, value in options.items() if value is not None}


def _with_generated(documents: list[Document], count: int) -> list[Document]:
    if not count:
        return documents
    if documents[0].kind != "haulage":
        raise InputError("--generated invents mines, and so is for haulage. Leave it out.")
    from haulwise.haulage.generate import REPORTED_MINES, random_mine

    seeds = range(REPORTED_MINES, REPORTED_MINES + count)
    mines = [Document(random_mine(seed), f"generated mine {seed}", Path.cwd()) for seed in seeds]
    # The given scenarios are repeated, so that they are drawn as often as the invented ones.
    copies = max(1, count // len(documents))
    return [each for each in documents for _ in range(copies)] + mines


def _check_out(out: Path, documents: Sequence[Document], start: Policy | None) -> None:
    check_output(out)
    check_apart(out, [*(each.origin for each in documents), start.label if start else None])
    if start and callable(start.source):
        raise InputError(
            f"A policy file holds no code. Leave out -o, and the tuned parameters of {start.label} are printed."
        )


def _train_and_save(
    checkpoints: Checkpoints, recipe: dict[str, Any], file: PolicyFile | None, progress: Progress | None
) -> tuple[TrainedPolicy, float]:
    """The last checkpoint, and the share of the training that was done."""
    best = None
    done = 0.0
    saved_at = time.monotonic()

    def labelled(checkpoint: TrainedPolicy) -> TrainedPolicy:
        return replace(checkpoint, training=recipe | checkpoint.training | {"done": round(done, 3)})

    try:
        with closing(checkpoints):  # type: ignore[type-var]
            for done, best in checkpoints:
                if progress:
                    progress(done)
                if file and time.monotonic() - saved_at > SAVE_EVERY:
                    with suppress(InputError):  # the last save, which is the one that matters, may still work
                        file.save_checkpoint(labelled(best))
                    saved_at = time.monotonic()
    except KeyboardInterrupt:
        if best is None:
            raise
    except InputError as error:  # such as a cluster that was lost
        if not (file and best and done):
            raise
        file.save(labelled(best), finished=False)
        raise InputError(f"{error}\nThe best checkpoint so far is in {file.path}.") from error
    assert best is not None
    if file:
        file.save(labelled(best), finished=done >= 1)
    return labelled(best), done


def _runnable(trained: TrainedPolicy, start: Policy | None, out: str | Path | None) -> Policy:
    if start and callable(start.source):
        return replace(start, label="tuned", params=trained.settings["params"])
    return Policy("trained" if out is None else str(out), trained)


def _few_of_each(drawn: Mapping[str, Sequence[Any]]) -> dict[str, list[Any]]:
    """Keeps the closing comparison small: three values of the first sweep, two of the second and one of any other."""
    kept = {}
    sweeps_so_far = 0
    for path, values in drawn.items():
        middle, last = len(values) // 2, len(values) - 1
        if sweeps_so_far == 0:
            positions = {0, middle, last}
        elif sweeps_so_far == 1:
            positions = {0, last}
        else:
            positions = {middle}
        kept[path] = [values[position] for position in sorted(positions)]
        if len(values) > 1:
            sweeps_so_far += 1
    return kept
