"""What the ideas in a heading say that a column is. The first rule that fits decides."""

from collections.abc import Sequence, Set

# Each rule is the ideas that a heading must have, with | between alternatives, and then what the column is.
Rules = Sequence[tuple[str, str]]

_NAMES: Rules = (
    ("previous dump", "previous_dump"),
    ("previous|mass|distance|nominal|reason|height", ""),
    ("completed", "completed"),
    ("cycle status", "completed"),
    ("cycle class", "cycle_type"),
    ("time|status|cycle|count", ""),
    ("material", "material"),
    ("shift", "shift_id"),
    ("shovel class|category|fleet", "loader_class"),
    ("load class|category|fleet", ""),
    ("truck|machine class", "fleet"),
    ("fleet", "fleet"),
    ("source class|category", ""),
    ("dump class|category", "dump_kind"),
    ("class|category", ""),
    ("source", "face"),
    ("load|shovel place", "face"),
    ("dump place", "dump"),
    ("shovel", "shovel"),
    ("truck", "truck"),
    ("dump", "dump"),
    ("load", "shovel"),
    ("machine", "truck"),
    ("place", "place"),
)
_FIGURES: Rules = (
    ("previous|count|id|shift|class|status|reason", ""),
    ("height dump|end", "dump_height"),
    ("height source|load|shovel|start", "face_height"),
    ("height", ""),
    ("distance total|cycle", ""),
    ("distance empty", "empty_distance"),
    ("distance", "full_distance"),
    ("nominal load", ""),
    ("nominal", "truck_factor"),
    ("mass", "payload"),
    ("shovel cycle", ""),
    ("cycle", "cycle"),
    ("stop empty", "empty_stop"),
    ("stop full|haul", "full_stop"),
    ("queue dump", "dump_queue"),
    ("queue total", ""),
    ("queue", "queue"),
    ("spot dump", "dump_spot"),
    ("spot", "spot"),
    ("wait dump", "dump_wait"),
    ("wait", "wait"),
    ("empty", "empty"),
    ("full|haul", "full"),
    ("travel dump", "full"),
    ("travel load|shovel|source", "empty"),
    ("travel", "travel"),
    ("dump", "dumping"),
    ("load", "loading"),
    ("total time", "cycle"),
)
# A timestamp may be any of several, the likeliest first.
_STAMPS: Rules = (
    ("previous|shift", "none"),
    ("assign dump", "loaded"),
    ("assign", "assigned"),
    ("dump arrive", "at_dump"),
    ("dump queue|wait start", "at_dump"),
    ("dump queue|wait|spot", "none"),
    ("dump start", "dump_start at_dump"),
    ("dump end|leave", "dumped"),
    ("dump", "dumped dump_start at_dump"),
    ("queue|wait start", "arrived"),
    ("queue|wait|spot", "none"),
    ("arrive load|shovel|source", "arrived"),
    ("arrive", "arrived at_dump"),
    ("load start", "load_start"),
    ("load|shovel|source end|leave", "loaded"),
    ("load", "loaded load_start"),
    ("full|haul end", "at_dump"),
    ("full|haul", "loaded"),
    ("empty end", "arrived"),
    ("empty start|travel", "assigned"),
    ("empty", "dumped"),
    ("leave", "loaded"),
    ("start", "assigned arrived load_start loaded"),
    ("end|completed", "dumped"),
)


def _first(rules: Rules, ideas: Set[str]) -> str:
    fitting = (role for needs, role in rules if all(ideas & set(need.split("|")) for need in needs.split()))
    return next(fitting, "")


def name_meant(ideas: Set[str]) -> str:
    return _first(_NAMES, ideas)


def figure_meant(ideas: Set[str]) -> str:
    return _first(_FIGURES, ideas)


def stamps_meant(ideas: Set[str]) -> list[str]:
    """Empty if the heading does not say, and ["none"] if it is no timestamp that a cycle needs."""
    return _first(_STAMPS, ideas).split()
