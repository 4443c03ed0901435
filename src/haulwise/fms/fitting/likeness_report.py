"""Says how like its export a twin is, and the likely cause where it is not."""

from collections.abc import Sequence

from haulwise.charts import PALETTE, series_chart
from haulwise.contract.figures import Grid, Section
from haulwise.contract.results import Estimate
from haulwise.fms.fitting.likeness import FigurePair
from haulwise.haulage.scenario.calibration import OF_THE_TWIN
from haulwise.wording import listed

MOST_UNRECORDED = 0.25  # of a shift
WITH_LOST_LOADS = ", with its lost loads added"
_MEASURES = {
    "loads": ("Loads a shift", ",.0f"),
    "tonnes": ("Tonnes a shift", ",.0f"),
    "cycle": ("Cycle (min)", ".1f"),
    "queue": ("Queue (min)", ".1f"),
    "breakdowns": ("Breakdowns a shift", ".1f"),
}
_PHRASES = {
    "loads": "{} loads a shift against {}",
    "tonnes": "{} t a shift against {}",
    "cycle": "a cycle of {} minutes against {}",
    "queue": "a queue of {} minutes against {}",
    "breakdowns": "{} breakdowns a shift against {}",
}
# By the first measure that misses, and whether the twin's is too high.
_CAUSES = {
    ("queue", True): "its shovels are slower or fewer than the mine's. Check that the shovel column names single "
    "loaders, and that loading and spotting times hold no waiting",
    ("queue", False): "trucks wait for something that the export does not show, such as a shovel that is moving or "
    "cleaning up. A delay file that has the shovels' stops would show it",
    ("cycle", True): "a phase is counted twice or read in the wrong unit, or a dump has too few bays",
    ("cycle", False): "a phase of the cycle is in a column that was not used, or trucks wait at a dump or on the road",
    ("breakdowns", True): "delays that are no breakdowns are read as such. Say what their codes mean in a mapping file",
    (
        "breakdowns",
        False,
    ): "delays that are no breakdowns are read as such. Say what their codes mean in a mapping file",
    ("loads", True): "loads are missing from the export",
    ("loads", False): "loads are listed twice, or the phases add up to more than the time between them",
    ("tonnes", True): "trucks of different sizes work different hours or shovels, which a usual shift evens out",
    ("tonnes", False): "trucks of different sizes work different hours or shovels, which a usual shift evens out",
}
_IN_PARTS = "shovels and their hauls changed too much over the period for one usual shift. Fit a shorter period"


def _heading(of: str, measure: str) -> str:
    """A shovel's cycle has the stops on the way in it too, so it is longer than the mine's."""
    return "Assigned to dumped (min)" if (of, measure) == ("shovel", "cycle") else _MEASURES[measure][0]


def _phrase(pair: FigurePair) -> str:
    form = _MEASURES[pair.measure][1]
    text = _PHRASES[pair.measure].format(format(pair.twin, form), format(pair.export, form))
    return f"{pair.name} has {text}" if pair.name else text


def warnings(pairs: Sequence[FigurePair], unrecorded: float) -> list[str]:
    """What every answer from the twin must say. `unrecorded` is the share of truck time that is booked as that."""
    found = []
    if missed := [pair for pair in pairs if pair.missed]:
        whole = {(pair.measure, pair.twin > pair.export) for pair in missed if pair.of == "mine"}
        cause = next((cause for key, cause in _CAUSES.items() if key in whole), _IN_PARTS)
        more = f"; and {len(missed) - 4} more figures miss" if len(missed) > 4 else ""
        named = "; ".join(map(_phrase, missed[:4]))
        found.append(f"{OF_THE_TWIN} misses its own export: {named}{more}. The likely cause is that {cause}.")
    if unrecorded > MOST_UNRECORDED:
        found.append(
            f"{OF_THE_TWIN} meets its export only by standing its trucks down for {unrecorded:.0%} of each shift. The "
            "likely cause is that loads are missing from the export, or that the shift times are wrong."
        )
    return found


def agreement(pairs: Sequence[FigurePair], lost_loads_added: bool) -> str:
    """For a twin that misses nothing."""
    whole = [_phrase(pair) for pair in pairs if pair.of == "mine" and pair.measure in ("tonnes", "cycle", "queue")]
    added = WITH_LOST_LOADS if lost_loads_added else ""
    return f"The twin agrees with its export. Beside the export's figures{added}, it has {listed(whole)}."


def charts(pairs: Sequence[FigurePair]) -> Section:
    """The export's bars carry the difference that would still be no miss."""
    drawn = []
    for of, measure in (("shovel", "tonnes"), ("material", "tonnes"), ("shovel", "cycle"), ("shovel", "queue")):
        if own := [pair for pair in pairs if (pair.of, pair.measure) == (of, measure)]:
            series = {
                "Export": Estimate([pair.export for pair in own], [pair.allowed for pair in own]),
                "Twin": Estimate([pair.twin for pair in own], [None] * len(own)),
            }
            label, names, colours = (
                _heading(of, measure),
                [pair.name for pair in own],
                dict(zip(series, PALETTE, strict=False)),
            )
            drawn.append(series_chart(f"{label}, by {of}", names, series, colours, of.capitalize(), label))
    text = "A usual shift. The twin agrees with the export where it is within the line on the export's bar."
    return Section("The twin beside its export", text, drawn)


def grids(pairs: Sequence[FigurePair], lost_loads_added: bool) -> list[Grid]:
    def cell(pair: FigurePair | None) -> str:
        if pair is None:
            return ""
        form = _MEASURES[pair.measure][1]
        return f"{pair.twin:{form}} / {pair.export:{form}}" + (" (missed)" if pair.missed else "")

    by_row: dict[str, dict[str, FigurePair]] = {}
    for pair in pairs:
        label = f"{pair.of.capitalize()} {pair.name}" if pair.name else "Whole mine"
        by_row.setdefault(label, {})[_heading(pair.of, pair.measure)] = pair
    wanted = (_heading(of, measure) for measure in _MEASURES if measure != "loads" for of in ("mine", "shovel"))
    headings = [heading for heading in dict.fromkeys(wanted) if any(heading in own for own in by_row.values())]
    rows = [[label, *(cell(own.get(heading)) for heading in headings)] for label, own in by_row.items()]
    title = "The twin / its export" + (WITH_LOST_LOADS if lost_loads_added else "")
    return [Grid(title, ["", *headings], rows)]
