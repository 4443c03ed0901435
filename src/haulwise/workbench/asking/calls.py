"""One call of the Python API, and the command that does the same."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import signature
from typing import Any

import haulwise
from haulwise.contract.plan import Progress


@dataclass(frozen=True)
class Call:
    command: str
    arguments: Sequence[str | list[str]]
    options: Mapping[str, Any] = field(default_factory=dict)  # those that are None are left out

    def make(self, progress: Progress) -> Any:
        function = getattr(haulwise, self.command)
        options = {name: value for name, value in self.options.items() if value is not None}
        if "progress" in signature(function).parameters:
            options["progress"] = progress
        return function(*self.arguments, **options)

    def words(self) -> Iterator[str]:
        yield from ("haulwise", self.command)
        for argument in self.arguments:
            yield from [argument] if isinstance(argument, str) else argument
        for name, value in self.options.items():
            option = {"policies": "-p", "policy": "-p", "settings": "--set"}.get(name, f"--{name.replace('_', '-')}")
            if isinstance(value, Mapping):
                value = [f"{path}={_swept(values)}" for path, values in value.items()]
            if value is True:
                yield option
            elif value is not None and value is not False:
                for each in value if isinstance(value, list) else [value]:
                    yield from (option, str(each))


def _swept(values: Sequence[float]) -> str:
    if isinstance(values, range):
        return f"{values[0]}..{values[-1]}" + (f":{values.step}" if values.step > 1 else "")
    return ",".join(map(str, values))
