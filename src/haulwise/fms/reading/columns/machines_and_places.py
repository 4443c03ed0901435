"""Tells trucks, loaders and places apart by how many there are and how they recur."""

import numpy as np
import polars as pl

from haulwise.fms.reading.columns.candidates import Candidate
from haulwise.fms.reading.columns.claims import CONTENTS, HEADING, Interpretation

SHORTEST_CYCLE = 6  # minutes
FEWEST_ROWS = 20  # from which to judge
_A_MACHINE = {"truck", "shovel", "machine", "load", "id"}


def _return_times(column: Candidate, clock: np.ndarray) -> tuple[float, float]:
    """The short and the usual time before a name comes up again. A truck has a whole cycle to make."""
    visits = pl.DataFrame({"name": column.text, "at": clock}).drop_nans().drop_nulls().unique().sort("at")
    returns = visits.select(pl.col("at").diff().over("name")).to_series().drop_nulls()
    if len(returns) < FEWEST_ROWS / 2:
        return 0.0, 0.0
    return returns.quantile(0.1) or 0.0, returns.quantile(0.5) or 0.0


def settle_machines(reading: Interpretation, clock: np.ndarray) -> None:
    """`clock` has any one time of each row."""
    if np.isfinite(clock).sum() >= FEWEST_ROWS:
        _check_truck_and_loader(reading, clock)
        _find_truck(reading, clock)
        _find_loader(reading, clock)
    if "shovel" not in {*reading.chosen, *reading.mapped} and "loader_class" in reading.claims:
        classes = [each for each in reading.claims["loader_class"] if each.distinct > 1 or "face" not in reading.chosen]
        reading.choose("shovel", classes[:1], HEADING)
    _check_fleet(reading)


def _check_truck_and_loader(reading: Interpretation, clock: np.ndarray) -> None:
    """Of the columns headed as either, the truck's has more names, and each comes up less often."""
    truck = reading.first("truck")
    if truck is None:
        return
    rivals = list(reading.claims["truck"])
    if "truck" not in reading.mapped:
        rivals += reading.claims.get("shovel", [])
    short, usual = _return_times(truck, clock)
    for other in rivals:
        if other.distinct > truck.distinct and _return_times(other, clock)[0] > max(
            1.5 * short, SHORTEST_CYCLE, 0.7 * usual
        ):
            reading.choose("truck", [other], CONTENTS)
            reading.notes.append(f"{other.label} recurs as trucks do, and {truck.label} does not.")
            truck = other
            short, usual = _return_times(truck, clock)
    if reading.first("shovel") in (None, truck):
        loaders = [each for each in reading.claims.get("shovel", []) if each is not truck]
        if "shovel" not in reading.mapped:
            fewer = [each for each in rivals if each.distinct < truck.distinct and each.ideas <= _A_MACHINE]
            loaders += [each for each in fewer if each.heading == truck.heading or not _goes_with(each, truck)]
        reading.choose("shovel", loaders[:1], CONTENTS)


def _unknown_names(reading: Interpretation) -> list[Candidate]:
    named = [each for each in reading.spare if each.unheard_of and each.kind != "time" and each.holds_names]
    # Whole numbers that take many values are durations or weights.
    return [each for each in named if each.filled > 0.5 and (each.kind == "text" or "time" not in each.ideas)]


def _find_truck(reading: Interpretation, clock: np.ndarray) -> None:
    if "truck" in reading.chosen:
        return
    returns = {each: _return_times(each, clock) for each in _unknown_names(reading)}
    like = [each for each, (short, usual) in returns.items() if short >= max(SHORTEST_CYCLE, 0.45 * usual)]
    like.sort(key=lambda each: (each.distinct < 2, not each.text.str.contains(r"\d").any(), -returns[each][0]))
    reading.choose("truck", like[:1], CONTENTS)
    rivals = [each for each in like if like[0].distinct <= 2 * each.distinct]
    if len(rivals) > 1:
        reading.questions["truck"] = f"{' and '.join(each.label for each in rivals)} all recur as trucks do"
    elif like and not like[0].text.str.contains(r"\d").any():
        reading.questions["truck"] = f"{like[0].label} recurs as trucks do, but it could name their drivers"


def _find_loader(reading: Interpretation, clock: np.ndarray) -> None:
    truck = reading.first("truck")
    if truck is None or "shovel" in {*reading.chosen, *reading.mapped}:
        return
    named = [each for each in _unknown_names(reading) if 1 < each.distinct < truck.distinct]
    returns = {each: _return_times(each, clock) for each in named if not _goes_with(each, truck) or each.kind == "text"}
    # A loader takes one truck at a time, so its loads never come as close together as chance would put them.
    like = [each for each, (short, usual) in returns.items() if short >= max(0.25 * usual, 0.9)]
    like.sort(key=lambda each: (each.distinct, each.position))
    if len(like) == 1:
        reading.choose("shovel", like, CONTENTS)
        return
    guesses = like
    if not guesses and "face" not in reading.chosen:
        guesses = [each for each in returns if each.kind == "text"]
    if guesses:
        reading.choose("shovel", guesses[:1], CONTENTS)
        reading.questions["shovel"] = f"{' or '.join(each.label for each in guesses)} could name the loaders"


def _goes_with(column: Candidate, unit: Candidate) -> bool:
    """Whether each unit nearly always has the same value in this column, as a truck has one model."""
    pairs = pl.DataFrame({"unit": unit.text, "value": column.text}).drop_nulls().group_by("unit", "value").len()
    return pairs.group_by("unit").agg(pl.col("len").max())["len"].sum() >= 0.98 * int(pairs["len"].sum())


def _check_fleet(reading: Interpretation) -> None:
    truck, columns = reading.first("truck"), reading.claims.get("fleet", [])
    if not truck or "fleet" in reading.mapped:
        return
    if not columns:  # a bare "Model" or "Type" is the truck's only if it goes with the truck
        models = [each for each in reading.spare if each.ideas == {"class"} and 1 < each.distinct < truck.distinct]
        reading.choose("fleet", [each for each in models if _goes_with(each, truck)][:1], CONTENTS)
    elif len(columns) > 1:
        own = [each for each in columns if _goes_with(each, truck)]
        # Where headings are repeated, "Model #2" belongs to "Machine #2".
        own.sort(key=lambda each: each.label.partition(" #")[2] != truck.label.partition(" #")[2])
        reading.choose("fleet", own[:1], HEADING if own[:1] == columns[:1] else CONTENTS)


def find_dump_and_payload(reading: Interpretation, haul: np.ndarray | None) -> None:
    """Guesses, where no heading has them. `haul` is the time from each row's shovel to its dump."""
    taken = {*reading.chosen, *reading.mapped}
    if "dump" not in taken and haul is not None:
        shovel = reading.first("shovel") or reading.first("face")
        for each in _unknown_names(reading):
            if each.kind == "text" and 1 < each.distinct <= 200 and _explains_hauls(each, shovel, haul):
                reading.choose("dump", [each], CONTENTS)
                reading.questions["dump"] = f"hauls take different times to each {each.label}, as they do to dumps"
                break
    if "payload" not in taken:
        for each in reading.spare:
            if (
                each.kind == "number"
                and not each.ideas - {"load"}
                and _looks_like_payload(each.numbers, reading.first("truck"))
            ):
                reading.choose("payload", [each], CONTENTS)
                reading.questions["payload"] = f"{each.label} is as steady from load to load as a payload"
                break


def _explains_hauls(column: Candidate, shovel: Candidate | None, haul: np.ndarray) -> bool:
    trips = pl.DataFrame({"place": column.text, "haul": haul}).with_columns(
        shovel=shovel.text if shovel else pl.lit("")
    )
    trips = trips.drop_nans().drop_nulls()
    routes = trips.n_unique(["shovel", "place"])
    before, after = (
        trips.select((pl.col("haul") - pl.col("haul").median().over(keys)).abs().mean()).item()
        for keys in (["shovel"], ["shovel", "place"])
    )
    return trips.height > 10 * routes and after < 0.85 * before


def _looks_like_payload(values: np.ndarray, truck: Candidate | None) -> bool:
    loads = pl.DataFrame({"tonnes": values}).with_columns(truck=truck.text if truck else pl.lit(""))
    loads = loads.drop_nans().filter(pl.col("tonnes") > 0)
    if loads.height < FEWEST_ROWS:
        return False
    usual = float(np.median(loads["tonnes"]))
    scatter = loads.select((pl.col("tonnes") / pl.col("tonnes").median().over("truck") - 1).abs().median()).item()
    return (15 <= usual <= 450 or 15_000 <= usual <= 450_000) and scatter < 0.06
