"""What the reader calls a setting: "31 T290 trucks", and not `fleets.T290.count = 31`."""

import re
from functools import cache
from typing import Any

# A path, its title on a chart, and its name in a sentence. {0} is whatever name stands for the *.
NAMES = [
    ("telemetry.lag", "Telemetry lag (min)", "{value} minutes' lag"),
    ("fleets.*.count", "{0} trucks", "{value} {0} trucks"),
    ("fleets.*.payload", "{0} payload (t)", "a {0} payload of {value} t"),
    ("fleets.*.payload.mean", "{0} payload (t)", "a {0} payload of {value} t"),
    ("fleets.*.speed", "{0} speed (km/h)", "{0} trucks at {value} km/h"),
    ("fleets.*.speed_factor", "{0} speed, times today's", "{0} trucks at {value} times their speed"),
    ("fleets.*.availability", "{0} availability (%)", "{value} % {0} availability"),
    ("shovels.*.availability", "{0} availability (%)", "{value} % {0} availability"),
    ("shovels.*.dig_rate", "{0} dig rate (t/h)", "{0} digging {value} t/h"),
    ("shovels.*.bucket", "{0} bucket (t)", "a bucket of {value} t on {0}"),
    ("shovels.*.load", "{0} loading time (min)", "{0} loading in {value} minutes"),
    ("dumps.*.bays", "Bays at {0}", "{value} bays at {0}"),
    ("dumps.*.rate", "{0} rate (t/h)", "{0} taking {value} t/h"),
    ("chargers.*.bays", "Bays at {0}", "{value} bays at {0}"),
    ("chargers.*.power", "{0} power (kW)", "{value} kW at {0}"),
    ("roads.rolling_resistance", "Rolling resistance (%)", "{value} % rolling resistance"),
    ("roads.speed_limit", "Speed limit (km/h)", "a speed limit of {value} km/h"),
    ("shift.length", "Shift length (min)", "shifts of {value} minutes"),
    ("shift.count", "Shifts in a run", "{value} shifts in a run"),
]
SINGULAR = {"minutes'": "minute's", "trucks": "truck", "bays": "bay", "shifts": "shift"}


@cache
def _find(path: str) -> tuple[str, str, list[str]] | None:
    for pattern, title, phrase in NAMES:
        if found := re.fullmatch(re.escape(pattern).replace(r"\*", r'("[^"]*"|[^.]+)'), path):
            return title, phrase, [name.strip('"') for name in found.groups()]
    return None


def axis_title(path: str) -> str | None:
    if found := _find(path):
        title, _, names = found
        return title.format(*names)
    return None


def setting_name(path: str, value: Any) -> str | None:
    """None for a setting that has no name here, or a value that is not a number."""
    found = _find(path)
    if found is None or type(value) not in (int, float):
        return None
    _, phrase, names = found
    if value == 0 and path == "telemetry.lag":
        return "no lag"
    if value == 1 and phrase.startswith("{value}"):
        phrase = " ".join(SINGULAR.get(word, word) for word in phrase.split())
    return phrase.format(*names, value=f"{value:,.10g}")
