"""A world's built-in policies, by name. Each is imported only when it is used."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

from haulwise.contract.naming import in_words
from haulwise.contract.policy import Policy
from haulwise.errors import InputError, suggest
from haulwise.policies.trained import TrainedPolicy


@dataclass(frozen=True)
class BuiltIn:
    module: str  # within the catalogue's package
    summary: str  # one line on what it does
    maker: str = "prepare"  # the function or class in that module which makes the policy ready to run
    trainable: bool = False  # a file from `train` may stand for it, with its own weights or parameters


@dataclass(frozen=True)
class Catalogue:
    kind: str  # of scenario
    package: str
    built_ins: Mapping[str, BuiltIn]

    @property
    def summaries(self) -> dict[str, str]:
        return {name: built_in.summary for name, built_in in self.built_ins.items()}

    def look_up(self, policy: Policy) -> BuiltIn:
        """The built-in policy that a name or a trained policy stands for."""
        if isinstance(policy.source, TrainedPolicy):
            return self._trained_as(policy.source, policy.label)
        if policy.source not in self.built_ins:
            raise unknown_policy(policy.source, self.kind, self.built_ins)
        return self.built_ins[policy.source]

    def module_of(self, policy: Policy) -> ModuleType:
        return import_module(f"{self.package}.{self.look_up(policy).module}")

    def maker_of(self, policy: Policy) -> Any:
        return getattr(self.module_of(policy), self.look_up(policy).maker)

    def _trained_as(self, trained: TrainedPolicy, label: str) -> BuiltIn:
        if trained.kind != self.kind:
            raise InputError(f"{label} was trained for {trained.kind}, and this is a {self.kind} scenario.")
        trainable = [name for name, built_in in self.built_ins.items() if built_in.trainable]
        if trained.model not in trainable:
            raise InputError(
                f"{label} is a model of {trained.model}, which is no {self.kind} policy that can be trained. "
                f"{suggest(trained.model, trainable)}"
            )
        return self.built_ins[trained.model]


def is_built_in(policy: Policy) -> bool:
    """Whether it is for a catalogue to look up. Otherwise it is the user's own code."""
    return isinstance(policy.source, str | TrainedPolicy)


def unknown_policy(name: str, kind: str, known: Iterable[str]) -> InputError:
    return InputError(f"There is no {kind} policy called {name}. {suggest(name.partition(':')[0], known)}")


def explained(policies: Iterable[Policy], summaries: Mapping[str, str]) -> dict[str, str]:
    """A sentence or two on what each is, by its label."""
    meanings = {}
    for policy in policies:
        trained = isinstance(policy.source, TrainedPolicy)
        name = policy.source.model if trained else policy.source
        summary = summaries.get(name) if is_built_in(policy) else None
        text = f"{summary[0].upper()}{summary[1:].removesuffix('.')}." if summary else "The user's own."
        if trained:
            text += " This one was trained by the user."
        if policy.params:
            text += f" It is given {in_words(policy.params)}."
        meanings[policy.label] = text
    return meanings
