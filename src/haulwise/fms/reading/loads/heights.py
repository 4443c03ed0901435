"""Finds the height of each face and dump: from the cycles, a location file, or the level in its name."""

import re
from collections.abc import Iterable, Mapping

import polars as pl

from haulwise.haulage.roster.trips import STEEPEST_RAMP
from haulwise.tables.columns import METRES
from haulwise.wording import some_of

Heights = dict[str, float]  # metres, by place

BENCH = 30  # metres within which a number in a name is the place's level
BEYOND = 150  # metres that a new level may lie beyond those that are known
FEWEST_EXAMPLES = 5


def find_heights(cycles: pl.DataFrame, listed: Mapping[str, float]) -> tuple[Heights, list[str]]:
    """Every height that is known, under the cycles' spelling of its place; and what was assumed."""
    recorded: Heights = {}
    for kind in ("dump", "face"):
        height = pl.col(f"{kind}_height")
        rows = cycles.select(kind, height).drop_nulls().group_by(kind, maintain_order=True)
        recorded |= dict(rows.agg(height.filter(height != 0).median().fill_null(0)).rows())
    places = sorted({*cycles["face"].unique(), *cycles["dump"].unique()})
    heights = _without_blanks(spelt_as(places, listed)) | _without_blanks(recorded)
    assumed = []
    if (steep := _too_steep(cycles, heights)) > 0.25:
        from_feet = {place: height * METRES["ft"] for place, height in heights.items()}
        if _too_steep(cycles, from_feet) < steep / 4:
            heights = from_feet
            assumed.append("The heights are taken as feet, since in metres many hauls would be too steep to drive.")
        elif steep > 0.5:
            return {}, ["The heights are not used, as most hauls would be too steep to drive. Check their unit."]
    if levels := levels_in_names(places, heights):
        assumed.append(
            f"No height is given for {some_of(list(levels))}. The level in the name is taken, as others' bear out."
        )
    return heights | levels, assumed


def spelt_as(places: Iterable[str], heights: Mapping[str, float]) -> Heights:
    spellings = {place.casefold(): place for place in places}
    return {spellings.get(name.casefold(), name): height for name, height in heights.items()}


def levels_in_names(places: Iterable[str], heights: Mapping[str, float]) -> Heights:
    """Of those that have no height. Blocks are often named by their bench, as in IS5-3310-301."""
    places = [place for place in places if place not in heights]
    if not places or len(heights) < FEWEST_EXAMPLES:
        return {}
    lowest, highest = min(heights.values()) - BEYOND, max(heights.values()) + BEYOND

    def level(name: str) -> float | None:
        numbers = {int(each) for each in re.findall(r"(?<!\d)\d{3,4}(?!\d)", name) if lowest <= int(each) <= highest}
        return float(numbers.pop()) if len(numbers) == 1 else None

    misses = [abs(named - height) for name, height in heights.items() if (named := level(name)) is not None]
    if sum(miss <= BENCH for miss in misses) < max(FEWEST_EXAMPLES, 0.8 * len(misses)):
        return {}
    return {place: named for place in places if (named := level(place)) is not None}


def lift_between(heights: Mapping[str, float], dump: str = "dump") -> pl.Expr:
    """From each row's face up to the place in its column `dump`. It is null unless both have a height."""
    face_height, dump_height = (
        pl.col(column).replace_strict(heights, default=None, return_dtype=pl.Float64) for column in ("face", dump)
    )
    return dump_height - face_height


def _without_blanks(heights: Heights) -> Heights:
    """Systems write 0 for a height that nobody entered, so it counts only in a mine that reaches that level."""
    others = {place: height for place, height in heights.items() if height != 0 and abs(height) < 20_000}
    reaches_zero = others and min(others.values()) <= BENCH and max(others.values()) >= -BENCH
    return others | {place: 0.0 for place, height in heights.items() if height == 0 and reaches_zero}


def _too_steep(cycles: pl.DataFrame, heights: Heights) -> float:
    """The share of the loads, unless they are all from one face, whose height is then simply wrong."""
    steep = lift_between(heights).abs() > STEEPEST_RAMP * pl.col("full_length") / 1000
    share, faces = cycles.select(steep.mean().alias("share"), pl.col("face").filter(steep).n_unique()).row(0)
    return share if faces > 1 else 0.0
