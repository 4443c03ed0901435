"""The part of a report that says how to repeat it."""

import json
import shlex
from collections.abc import Sequence

import tomli_w

from haulwise import __version__
from haulwise.contract.documents import Document
from haulwise.contract.figures import Listing, Section
from haulwise.contract.policy import Policy
from haulwise.contract.results import Comparison
from haulwise.tables.jsonable import jsonable


def inputs_section(comparison: Comparison, document: Document, policies: Sequence[Policy]) -> Section:
    words = ["haulwise", "run", "scenario.toml"]
    for policy in policies:
        words += ["-p", policy.label]
    for path in comparison.cells[0].settings:
        values = dict.fromkeys(as_toml(group[0].settings[path]) for group in comparison.groups)
        words += ["--set", f"{path}={','.join(values)}"]
    words += ["--runs", str(comparison.runs), "--seed", str(comparison.seed)]
    return repeat_section(words, document)


def repeat_section(words: Sequence[str], document: Document) -> Section:
    return Section(
        "To repeat this",
        f"Save the scenario as scenario.toml, beside any files that it names, and use Haulwise {__version__}.",
        [Listing("Command", shlex.join(words)), Listing("scenario.toml", tomli_w.dumps(jsonable(document.contents)))],
    )


def as_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {as_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_toml, value))}]"
    return json.dumps(jsonable(value))
