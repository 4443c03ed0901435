"""Makes a run of several shifts move as much in each as the usual shift does.

The usual shift is fitted alone, so its unrecorded time stands in for repairs that began in the shift before. In a
longer run those repairs happen of themselves, and later shifts would lose the time twice.
"""

from haulwise.fms.fitting.adjusting.reruns import AS_OPERATED
from haulwise.fms.fitting.adjusting.usual_shift import CLOSE_ENOUGH, runs_of_usual_shift
from haulwise.fms.fitting.figures import ScenarioKeys
from haulwise.fms.forecasting.forecast import Twin, play
from haulwise.kernel.streams import TRAINING_SEEDS

SHIFTS = 8


def match_later_shifts(document: ScenarioKeys) -> None:
    """Shortens the trucks' unrecorded time in every shift but the first."""
    stops, length = document["stops"], document["shift"]["length"]
    taken_in_turn = next((stop for stop in stops if stop["kind"] == "unrecorded" and "stagger" in stop), None)
    if taken_in_turn is None:
        return
    alone, in_a_row = (_tph(document, shifts) for shifts in (1, SHIFTS))
    short = (alone / in_a_row - 1) * SHIFTS / (SHIFTS - 1)  # of each shift after the first
    if short < CLOSE_ENOUGH:
        return
    standing = sum(stop["lasts"] for stop in stops if stop["of"] == taken_in_turn["of"])
    lasts = round(taken_in_turn["lasts"] - short * (length - standing), 1)
    later = taken_in_turn | {"start": taken_in_turn["start"] + length, "lasts": lasts}
    del taken_in_turn["every"]
    if lasts > 0:
        stops.insert(stops.index(taken_in_turn) + 1, later)


def _tph(document: ScenarioKeys, shifts: int) -> float:
    """Drift changes no mean to speak of, and only adds noise."""
    scenario = Twin(document | {"drift": {}, "shift": document["shift"] | {"count": shifts}}).scenario
    ledger = play(scenario, AS_OPERATED, TRAINING_SEEDS, range(runs_of_usual_shift(document) // shifts))
    return max(float(ledger.tonnes.mean()), 1.0) / ledger.hours
