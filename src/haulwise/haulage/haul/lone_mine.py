"""The least mine that holds one haul, so that a haul on its own is worked out as any other."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from haulwise.errors import InputError
from haulwise.haulage.scenario.library import TRUCKS, scaled_truck
from haulwise.haulage.scenario.machines import library_name
from haulwise.scenarios.documents import Document

BY_PAYLOAD = "truck"  # the fleet of a payload that is given with no model
ROUTE = "routes.dump.shovel"
_ORIGIN = "this haul"
_IN_THE_USERS_WORDS = {
    f"{_ORIGIN}: ": "",
    f"{ROUTE}.": "--",
    ROUTE: "the haul",
    " from shovel to dump": "",
}


def fleets_of(models: Sequence[str], payload: float | None) -> dict[str, dict[str, Any]]:
    """Each is named after its model. A payload alone is carried by a typical truck of that size."""
    if payload is not None and not 1 <= payload <= 1000:
        raise InputError(f"--payload is in tonnes, from 1 to 1,000, not {payload:g}.")
    if payload and not models:
        return {BY_PAYLOAD: {"count": 1, "payload": payload, "empty_mass": scaled_truck(payload).empty_mass}}
    try:
        names = [library_name(model, TRUCKS) for model in models]
    except ValueError as error:
        raise InputError(f"--model: {error}") from None
    return {name: {"count": 1, "model": name} | ({"payload": payload} if payload else {}) for name in names}


def lone_mine(profile: Any, km: float | None, lift: float | None, fleets: Mapping[str, Any]) -> Document:
    """`profile` names a file, or is None."""
    if profile is None and not (km and km > 0):
        raise InputError("Give a haul profile, a scenario, or the haul's length with --km, such as --km 3 --lift 150.")
    if not fleets:
        raise InputError(f"Say which truck with --model, or give its --payload. The models are {', '.join(TRUCKS)}.")
    contents = {
        "kind": "haulage",
        "name": Path(profile).stem if profile else f"A haul of {km:g} km",
        "fleets": dict(fleets),
        "shovels": {"shovel": {"load": 1}},
        "dumps": {"dump": {"dump": 1}},
        "routes": {"dump": {"shovel": {"profile": str(profile)} if profile else {"km": km, "lift": lift or 0}}},
    }
    return Document(contents, _ORIGIN, Path())


def without_its_names(message: str) -> str:
    """The user wrote no scenario, so a message names the options and not its keys."""
    for ours, theirs in _IN_THE_USERS_WORDS.items():
        message = message.replace(ours, theirs)
    return message
