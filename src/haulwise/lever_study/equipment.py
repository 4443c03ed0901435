"""The levers that add equipment: a truck, a shovel, a dump bay and a second lane."""

import math
from collections.abc import Iterator
from dataclasses import replace

from haulwise.lever_study.changes import more_trucks, second_shovel, unused_names
from haulwise.lever_study.lever import PLAN_KEEPERS, LeftOut, Lever, Part, Settings, path
from haulwise.lever_study.probe import ON_TODAYS_MIX, Probe, probe_changed, todays_mix

MOST_FLEETS = 4
CRUSHER_STEP = 10  # percent
LIKING_ROUNDS = 4
SAME_SHARE = 0.005  # as a ratio


def trucks(today: Probe) -> Iterator[Lever | LeftOut]:
    mine = today.mine
    fleets = {name: fleet for name, fleet in mine.scenario.fleets.items() if fleet.count}
    largest_first = sorted(fleets, key=lambda name: -fleets[name].count * fleets[name].payload.mean)
    for name in largest_first[:MOST_FLEETS]:
        title = f"One more {name} truck" if len(fleets) > 1 else "One more truck"
        yield Lever(title, more_trucks(mine, {name: 1}), price=getattr(fleets[name], "price", None))
    if len(fleets) > MOST_FLEETS:
        yield LeftOut("One more truck of the smaller fleets", f"only the {MOST_FLEETS} largest fleets are tried")


def shovel(today: Probe) -> Iterator[Lever]:
    mine = today.mine
    name = today.longest_queue(list(mine.scenario.shovels))
    (new,) = unused_names(mine, f"{name} extra", 1)
    habits = mine.scenario.as_operated
    liking = _liking_that_holds_the_mix(today, name, new) if mine.as_operated and habits and not habits.locked else 0
    lever = Lever(
        f"One more shovel, beside {name}",
        second_shovel(mine, name, new, liking),
        price=getattr(mine.scenario.shovels[name], "price", None),
        rests_on=[Part.SHOVEL_QUEUES],
    )
    if mine.policy.source in PLAN_KEEPERS and (held := todays_mix(today)):
        settings = second_shovel(mine.changed(held.settings), name, new)
        yield replace(lever, settings=settings, against=held, remark=ON_TODAYS_MIX)
        yield replace(lever, name=f"{lever.name}, with the mix left free")
    else:
        yield lever


def _liking_that_holds_the_mix(today: Probe, name: str, new: str) -> float:
    """Habit would send more trucks to two shovels than to one. This finds by how much less it must like them."""

    def error(liking: float) -> float:
        tried = probe_changed(today, second_shovel(today.mine, name, new, liking))
        share = (tried.mean(f"tonnes.{name}") + tried.mean(f"tonnes.{new}") + 1) / (tried.mean("tonnes") + 1)
        return math.log(share * (today.mean("tonnes") + 1) / (today.mean(f"tonnes.{name}") + 1))

    liking, slope = -math.log(2), 0.5
    miss = error(liking)
    for _ in range(LIKING_ROUNDS):  # the secant method
        if abs(miss) < SAME_SHARE:
            break
        step = max(-3.0, min(3.0, -miss / slope))
        liking, last_miss, miss = liking + step, miss, error(liking + step)
        slope = max((miss - last_miss) / step, 0.05)
    return round(liking, 3)


def dump(today: Probe) -> Iterator[Lever]:
    dumps = today.mine.scenario.dumps
    name = today.longest_queue(list(dumps))
    keys, parts = dumps[name], [Part.DUMP_CAPACITY]
    yield Lever(f"One more dump bay, at {name}", {path("dumps", name, "bays"): keys.bays + 1}, rests_on=parts)
    if keys.rate:
        faster = {path("dumps", name, "rate"): keys.rate * (1 + CRUSHER_STEP / 100)}
        yield Lever(f"Crushing {CRUSHER_STEP} % faster at {name}", faster, rests_on=parts)


def second_lane(today: Probe) -> Iterator[Lever]:
    if widened := widened_roads(today, "single_lane", False):
        yield Lever("A second lane on every single-lane road", widened)


def widened_roads(today: Probe, key: str, value: object) -> Settings:
    """Gives `key` this value on each listed segment that sets it."""
    roads = today.mine.scenario.roads
    segments = enumerate(roads.segments if roads else (), start=1)
    return {f"roads.segments[{number}].{key}": value for number, segment in segments if getattr(segment, key)}
