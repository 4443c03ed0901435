"""Turns what the user gave as a policy into one that a world can prepare."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from haulwise.contract.policy import Policy
from haulwise.errors import InputError, suggest
from haulwise.experiment.worlds import world_of
from haulwise.policies.catalogue import unknown_policy
from haulwise.policies.own_code.calling import describe_failure
from haulwise.policies.own_code.inputs import checksum
from haulwise.policies.own_code.script import Script
from haulwise.policies.trained import TrainedPolicy
from haulwise.scenarios.settings import parse_value, split_commas
from haulwise.tables.files import check_input

MAX_POLICIES = 100


def read_policies(given: Any, kind: str) -> list[Policy]:
    """One policy, a list of them, or a dictionary from the labels to show."""
    if isinstance(given, Mapping):
        policies = [replace(read_policy(each, kind), label=str(label)) for label, each in given.items()]
    else:
        several = isinstance(given, Sequence) and not isinstance(given, str)
        policies = [read_policy(each, kind) for each in (given if several else [given])]
    if not 1 <= len(policies) <= MAX_POLICIES:
        raise InputError(f"Give from 1 to {MAX_POLICIES} policies, not {len(policies)}.")
    return _labelled_apart(policies)


def _labelled_apart(policies: Sequence[Policy]) -> list[Policy]:
    """The second policy with a label gets "(2)" after it, and so on."""
    seen: Counter[str] = Counter()
    labelled = []
    for policy in policies:
        seen[policy.label] += 1
        count = seen[policy.label]
        labelled.append(policy if count == 1 else replace(policy, label=f"{policy.label} ({count})"))
    return labelled


def read_policy(given: Any, kind: str) -> Policy:
    """`NAME`, `FILE` or `file.py:name`, each with an optional `:key=value,key=value`; or an object."""
    if isinstance(given, Policy):
        return given
    if not isinstance(given, str | Path):
        return Policy(getattr(given, "__name__", None) or getattr(given, "model", "policy"), given)
    label = str(given)
    name, params = _split_params(label)
    built_in = world_of(kind).POLICIES
    if name.strip().lower() in built_in:
        return Policy(label, name.strip().lower(), params)
    script, _, function = name.rpartition(":")
    if script.lower().endswith(".py"):
        return _from_script(label, Path(script), function, params)
    if name.lower().endswith(".py"):
        raise InputError(f"Say which function of {name} to use, as in {name}:my_policy.")
    if Path(name).is_file():
        return Policy(label, TrainedPolicy.load(name), params, checksum(name))
    if name.lower().endswith(".json"):
        raise InputError(f"There is no file {name}.")
    raise unknown_policy(name, kind, built_in)


def _split_params(label: str) -> tuple[str, dict[str, Any]]:
    head, equals, tail = label.partition("=")
    name, colon, first_key = head.rpartition(":")
    if not (equals and colon) or Path(label).is_file():
        return label, {}
    params = {}
    for pair in split_commas(f"{first_key}={tail}"):
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"policy {label}: {pair!r} should be key=value. Put a list in brackets: key=[1,2].")
        params[key.strip()] = parse_value(value.strip())
    return name, params


def _from_script(label: str, file: Path, function: str, params: dict[str, Any]) -> Policy:
    if not file.is_file():
        raise InputError(f"There is no file {file}.")
    check_input(file)
    script = Script(file)
    try:
        names = script.run()
    except (Exception, SystemExit) as error:
        raise InputError(f"{file} cannot be run: {describe_failure(error)}") from error
    if function not in names:
        public = [name for name in names if not name.startswith("_")]
        raise InputError(f"{file} has no {function}. {suggest(function, public)}")
    return Policy(label, names[function], params, script.identity() + function, files_read=script.files_read)
