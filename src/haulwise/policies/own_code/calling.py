"""Checks that a user's function takes what its world will give it, and blames its failures on it."""

import inspect
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from traceback import extract_tb
from typing import NamedTuple

from haulwise.contract.policy import Policy
from haulwise.errors import InputError, suggest
from haulwise.release import PACKAGE


class Form(NamedTuple):
    """One way to write a policy."""

    arguments: tuple[str, ...]
    job: str  # completes "a function that ..."

    def __str__(self) -> str:
        return f"({', '.join(self.arguments) or 'no arguments'}) that {self.job}"


def check_function(policy: Policy, forms: Sequence[Form], declared: Collection[str] | None = None) -> Form:
    """The first of the forms that the user's function fits.

    Its parameters follow as keyword arguments, unless it has `declared` them and is given them in another way.
    """
    expected = f"policy {policy.label} must be a function of {', or of '.join(map(str, forms))}."
    try:
        signature = inspect.signature(policy.source)
    except (TypeError, ValueError):
        raise InputError(f"{expected} It is not a function.") from None
    keywords = policy.params
    if declared is not None:
        _refuse_unknown_params(policy, declared)
        keywords = {}
    elif not _takes_any_keyword(signature):
        _refuse_unknown_params(policy, _keywords_after(signature, forms[0]))
    for form in forms:
        with suppress(TypeError):
            signature.bind(*form.arguments, **keywords)
            return form
    raise InputError(
        f"{expected} It takes ({', '.join(signature.parameters)}). Any other argument needs a value or a default."
    )


def _takes_any_keyword(signature: inspect.Signature) -> bool:
    return any(argument.kind == argument.VAR_KEYWORD for argument in signature.parameters.values())


def _keywords_after(signature: inspect.Signature, form: Form) -> list[str]:
    return [
        name
        for place, (name, argument) in enumerate(signature.parameters.items())
        if place >= len(form.arguments) or argument.kind == argument.KEYWORD_ONLY
    ]


def _refuse_unknown_params(policy: Policy, known: Collection[str]) -> None:
    for key in policy.params:
        if key not in known:
            raise InputError(f"policy {policy.label}: unknown parameter {key}. {suggest(key, known)}")


@contextmanager
def blaming(label: str, when: Callable[[], str]) -> Iterator[None]:
    """Whatever goes wrong inside is bad input from the policy of this label. `when` gives the point in the run."""
    try:
        yield
    except InputError as error:
        raise InputError(f"policy {label}, {when()}: {error}{_users_line(error)}") from error
    except (Exception, SystemExit) as error:
        raise InputError(f"policy {label}, {when()}: it raised {describe_failure(error)}") from error


def describe_failure(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}{_users_line(error)}"


def _users_line(error: BaseException) -> str:
    """The last line that the error passed in the first file that is not Haulwise's, which is the user's."""
    ours = f"{PACKAGE}{os.sep}", "<frozen"
    frames = [frame for frame in extract_tb(error.__traceback__) if not frame.filename.startswith(ours)]
    if not frames:
        return ""
    last = [frame for frame in frames if frame.filename == frames[0].filename][-1]
    return f" ({last.filename}, line {last.lineno})"
