"""The length and lift of each route, with a height assumed for every place that has none."""

from collections.abc import Callable, Mapping
from functools import cached_property

import numpy as np
import polars as pl

from haulwise.fms.reading.loads.heights import lift_between
from haulwise.haulage.roster.route_guesses import Pair, guess_routes
from haulwise.haulage.roster.trips import STEEPEST_RAMP, WAYS, Trip, within_reach
from haulwise.wording import some_of

ENOUGH = 0.25  # of the loads, that must have a length and a lift
MOST_HEIGHTS = 2000  # that a twin keeps of places which its export did not use
DUMP_OF = {"empty": "previous_dump", "full": "dump"}  # the column that has the dump of each way


def timed_trips(way: str) -> pl.Expr:
    """Systems record a trip of a few seconds when they miss its start or end, which is no measure of a long route."""
    return pl.col(way) > pl.min_horizontal(1, pl.col(way).median().over("face", DUMP_OF[way]) / 4)


class Survey:
    def __init__(self, cycles: pl.DataFrame, measured: Mapping[str, float]) -> None:
        """`measured` has the heights that the export gives."""
        self.cycles, self.measured = cycles, dict(measured)
        self.lengths: dict[str, dict[Pair, float]] = {}
        for way in WAYS:
            rows = cycles.group_by("face", dump=DUMP_OF[way]).agg(km=pl.col(f"{way}_length").median() / 1000)
            self.lengths[way] = {(dump, face): km for face, dump, km in rows.drop_nulls().sort("dump", "face").rows()}

    @cached_property
    def lack(self) -> str | None:
        """Why trucks cannot be fitted to it, if they cannot."""
        if not self.lengths["full"]:
            if self.cycles["full_distance"].is_null().all():
                return "There are no haul distances"
            return "The only distances are equivalent flat haul, which hide the length of the road"
        if not self.measured:
            return "There are no heights, which a location file or elevation columns would give"
        if self.routes("full")["loads"].sum() < ENOUGH * self.cycles.height:
            return "Few hauls have a believable height at both ends"
        return None

    def routes(self, way: str) -> pl.DataFrame:
        """The `loads`, mean `minutes`, `km` and `lift` of each fleet on each route whose ends have heights."""
        trips = self.cycles.select("fleet", "face", DUMP_OF[way], way).filter(timed_trips(way))
        rows = trips.group_by("fleet", "face", dump=DUMP_OF[way]).agg(loads=pl.len(), minutes=pl.col(way).mean())
        lengths = [self.length(way, pair) for pair in rows.select("dump", "face").rows()]
        rows = rows.with_columns(km=pl.Series(lengths, dtype=pl.Float64), lift=lift_between(self.measured))
        return rows.filter(pl.col("lift").abs() <= STEEPEST_RAMP * pl.col("km")).sort("loads", "fleet", "dump", "face")

    def length(self, way: str, pair: Pair) -> float | None:
        """In km, of that way or else the other."""
        return self.lengths[way].get(pair) or self.lengths["empty" if way == "full" else "full"].get(pair)

    def trip(self, way: str, pair: Pair, minutes: float) -> Trip:
        dump, face = pair
        km = self.length(way, pair) or self._guess_length(dump, face)
        return Trip(minutes, km, within_reach(self.heights[dump] - self.heights[face], km))

    @cached_property
    def heights(self) -> dict[str, float]:
        """Of every face and dump, and of each shovel's main face."""
        flows = self.cycles.group_by("shovel", "face", "dump").len().sort(pl.all())
        usual = {}
        for kind in ("face", "dump"):
            known = flows.filter(pl.col(kind).is_in(list(self.measured)))
            levels = [self.measured[place] for place in known[kind]]
            usual[kind] = float(np.median(np.repeat(levels, known["len"].to_numpy())))
        dug = flows.group_by("shovel", "face").agg(pl.col("len").sum()).sort("len", "face", "shovel")
        pairs = dug.select("shovel", "face").rows()  # the busiest come last, and so win
        shovels = {shovel: usual["face"] for shovel, _ in pairs}
        shovels |= {shovel: self.measured[face] for shovel, face in pairs if face in self.measured}
        assumed = {face: shovels[shovel] for shovel, face in pairs} | dict.fromkeys(flows["dump"], usual["dump"])
        used = {place: self.measured.get(place, height) for place, height in assumed.items()}
        others = self.measured if len(self.measured) <= MOST_HEIGHTS else {}
        return dict(sorted((others | used | shovels).items()))

    def notes(self) -> list[str]:
        notes = []
        for kind, taken in (("face", "its shovel's main face"), ("dump", "the usual dump")):
            if unknown := sorted(set(self.cycles[kind].unique()) - self.measured.keys()):
                notes.append(f"No height is known for {some_of(unknown)}. Each is taken to be as high as {taken}.")
        lifts = {
            (dump, face): self.measured[dump] - self.measured[face]
            for dump, face in self.lengths["full"]
            if dump in self.measured and face in self.measured
        }
        steep = [pair for pair, lift in lifts.items() if abs(lift) > STEEPEST_RAMP * self.lengths["full"][pair]]
        if steep:
            notes.append(
                f"The lift is too much for the length of {some_of([f'{face} to {dump}' for dump, face in steep])}, so "
                f"one is wrong. The recorded time stands, and the grade is cut to {STEEPEST_RAMP / 10:g} %."
            )
        return notes

    @cached_property
    def _guess_length(self) -> Callable[[str, str], float]:
        return guess_routes(self.lengths["full"] | self.lengths["empty"])
