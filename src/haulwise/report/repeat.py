"""The part of a report that says how to repeat it."""

import json
import re
import shlex
from collections.abc import Sequence

import tomli_w

from haulwise import __version__
from haulwise.contract.figures import Listing, Section
from haulwise.contract.policy import Policy
from haulwise.contract.results import Comparison
from haulwise.scenarios.documents import Document
from haulwise.tables.jsonable import jsonable

_BARE = re.compile(r"--?[a-z-]+|\w[\w./:=-]*", re.ASCII)
_DIFFERS_BY_SHELL = re.compile(r"""["“”„$`%!]|\\\\|\\\Z""")


def inputs_section(
    comparison: Comparison, document: Document, policies: Sequence[Policy], options: Sequence[str] = ()
) -> Section:
    words = ["haulwise", "run", "scenario.toml", *options]
    for policy in policies:
        words += ["-p", policy.label]
    for path in comparison.cells[0].settings:
        values = dict.fromkeys(as_toml(group[0].settings[path]) for group in comparison.groups)
        words += ["--set", f"{path}={','.join(values)}"]
    if comparison.goal:
        words += ["--reach", f"{comparison.goal.kpi.name}={comparison.goal.level:.10g}"]
    words += ["--runs", str(comparison.runs), "--seed", str(comparison.seed)]
    return repeat_section(words, document)


def repeat_section(words: Sequence[str], document: Document) -> Section:
    return Section(
        "To repeat this",
        f"Save the scenario as scenario.toml, beside any files that it names, and use Haulwise {__version__}.",
        [*command_listings(words), Listing("scenario.toml", tomli_w.dumps(jsonable(document.contents)))],
    )


def command_listings(words: Sequence[str]) -> list[Listing]:
    """One line if sh, cmd.exe and PowerShell would all read it alike, which double quotes nearly always allow."""
    if not any(_DIFFERS_BY_SHELL.search(word) for word in words):
        return [Listing("Command", " ".join(word if _BARE.fullmatch(word) else f'"{word}"' for word in words))]
    for_windows = [word if _BARE.fullmatch(word) else _for_cmd(word) for word in words]
    return [Listing("Command", shlex.join(words)), Listing("Command for cmd.exe", " ".join(for_windows))]


def _for_cmd(word: str) -> str:
    """Quoted for the program, and then with a caret before all that cmd.exe itself would act on."""
    # A program reads backslashes as escapes only before a quotation mark, which includes the closing one.
    escaped = re.sub(r'(\\*)"', r'\1\1\\"', word)
    escaped = re.sub(r"(\\+)\Z", r"\1\1", escaped)
    return re.sub(r'["^&|<>()%!]', r"^\g<0>", f'"{escaped}"')


def as_toml(value: object) -> str:
    """Text goes in single quotes where TOML allows, which leaves double quotes to the shell."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_toml(str(key))} = {as_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(as_toml, value))}]"
    plain = jsonable(value)
    if isinstance(plain, str) and plain.isprintable() and "'" not in plain:
        return f"'{plain}'"
    return json.dumps(plain, ensure_ascii=False)
