"""The levers that the user adds."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from haulwise.errors import InputError
from haulwise.experiment.policies import read_policy
from haulwise.lever_study.lever import Lever, Part
from haulwise.scenarios.settings import parse_value, split_commas

MOST_LEVERS = 100
EXAMPLE = '"Three more trucks: fleets.AHT.count=26, price=15e6"'
# What a setting rests on, by its path.
PARTS = {
    r"shovels?[._]": Part.SHOVEL_QUEUES,
    r"dumps\.": Part.DUMP_CAPACITY,
    r".*\.(breakdown|availability)": Part.BREAKDOWNS,
    r".*rolling_resistance": Part.RESISTANCE,
    r"stops": Part.SHIFT_CHANGE,
}


def parse_levers(typed: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Each is `NAME: path=value, path=value`. Without a name, the settings are the name."""
    levers: dict[str, dict[str, Any]] = {}
    for text in typed:
        name, colon, _ = text.partition("=")[0].rpartition(":")
        assignments = text[len(name) + len(colon) :]
        name = name.strip() or assignments.strip()
        if name in levers:
            raise InputError(f"Two levers are called {name}. Give each its own name.")
        keys = levers[name] = {}
        for assignment in split_commas(assignments):
            key, _, value = (part.strip() for part in assignment.partition("="))
            if not (key and value) or key in keys:
                raise InputError(f"The lever {text!r} should give each key one value, as in {EXAMPLE}.")
            keys[key] = parse_value(value)
    return levers


def own_levers(given: Mapping[str, Mapping[str, Any]]) -> list[Lever]:
    if not isinstance(given, Mapping) or not all(isinstance(keys, Mapping) for keys in given.values()):
        raise InputError('Give your own levers by name, as in {"Three more trucks": {"fleets.AHT.count": 26}}.')
    if len(given) > MOST_LEVERS:
        raise InputError(f"Add at most {MOST_LEVERS} levers, not {len(given)}.")
    return [_lever(str(name), dict(keys)) for name, keys in given.items()]


def _lever(name: str, settings: dict[str, Any]) -> Lever:
    price, policy = settings.pop("price", None), settings.pop("policy", None)
    if price is not None and not (type(price) in (int, float) and 0 <= price < math.inf):
        raise InputError(f"The lever {name}: its price should be a number of 0 or more, such as 15e6, not {price}.")
    if not settings and policy is None:
        raise InputError(f"The lever {name} changes nothing. Give it a setting or a policy, as in {EXAMPLE}.")
    if moved := [key for key in settings if re.match(r"targets\b|target_period", key)]:
        raise InputError(f"The lever {name} changes {moved[0]}, but all levers share one plan. Change that with --set.")
    parts = [part for pattern, part in PARTS.items() if any(re.match(pattern, key) for key in settings)]
    if policy is None:
        return Lever(name, settings, None, price, parts)
    return Lever(name, settings, read_policy(policy, "haulage"), price, [*parts, Part.DISPATCHING])
