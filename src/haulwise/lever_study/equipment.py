"""The levers that add equipment: a truck, a shovel, a dump bay, a charger bay and room on the road."""

import math
from collections.abc import Iterator
from dataclasses import replace

from haulwise.lever_study.changes import more_trucks, second_shovel, segments_by_path, unused_names
from haulwise.lever_study.lever import PLAN_KEEPERS, LeftOut, Lever, Part, path
from haulwise.lever_study.probe import ON_TODAYS_MIX, Probe, probe_changed, todays_mix

MOST_FLEETS = 4
RATE_STEP = 10  # percent, of a crusher or the grid
LIKING_ROUNDS = 4
SAME_SHARE = 0.005  # as a ratio


def trucks(today: Probe) -> Iterator[Lever | LeftOut]:
    mine = today.mine
    fleets = {name: fleet for name, fleet in mine.scenario.fleets.items() if fleet.count}
    largest_first = sorted(fleets, key=lambda name: -fleets[name].count * fleets[name].payload.mean)
    for name in largest_first[:MOST_FLEETS]:
        title = f"One more {name} truck" if len(fleets) > 1 else "One more truck"
        yield Lever(title, more_trucks(mine, {name: 1}), price=fleets[name].price)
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
        price=mine.scenario.shovels[name].price,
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
        faster = {path("dumps", name, "rate"): keys.rate * (1 + RATE_STEP / 100)}
        yield Lever(f"Crushing {RATE_STEP} % faster at {name}", faster, rests_on=parts)


def charger(today: Probe) -> Iterator[Lever]:
    scenario = today.mine.scenario
    if not scenario.chargers:
        return
    name = today.longest_queue(list(scenario.chargers))
    keys = scenario.chargers[name]
    yield Lever(f"One more charger bay, at {name}", {path("chargers", name, "bays"): keys.bays + 1}, price=keys.price)
    if limit := scenario.electricity.charging_limit:
        more_power = {"electricity.charging_limit": limit * (1 + RATE_STEP / 100)}
        yield Lever(f"{RATE_STEP} % more power from the grid for charging", more_power)


def wider_roads(today: Probe) -> Iterator[Lever]:
    segments = segments_by_path(today.mine.scenario)
    if lanes := {f"{at}.single_lane": False for at, each in segments.items() if each.single_lane}:
        yield Lever("A second lane on every single-lane road", lanes)
    if room := {f"{at}.max_trucks": each.max_trucks + 1 for at, each in segments.items() if each.max_trucks}:
        yield Lever("Room for another truck on every restricted road", room)
