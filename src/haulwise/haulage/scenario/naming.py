"""What the reader calls the settings that are often swept. `contract.naming` says how they are used."""

import re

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
    ("substations.*.trucks", "Trucks fed by {0}", "{value} trucks fed by {0}"),
    ("roads.rolling_resistance", "Rolling resistance (%)", "{value} % rolling resistance"),
    ("roads.speed_limit", "Speed limit (km/h)", "a speed limit of {value} km/h"),
    ("shift.length", "Shift length (min)", "shifts of {value} minutes"),
    ("shift.count", "Shifts in a run", "{value} shifts in a run"),
]


def trucks_once(phrase: str) -> str:
    """For a fleet that is itself called "Old trucks"."""
    return re.sub(r"\b([Tt])rucks? truck", r"\1ruck", phrase)
