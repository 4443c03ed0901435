"""What a dispatcher must know to keep trucks charged or fuelled. Levels are percent of a battery or tank.

A fleet has a gauge if it runs on a battery, or if a fuel station serves it. Any other never runs out.
"""

import math
from typing import Any

import numpy as np

from haulwise.haulage.build.distributions import strata
from haulwise.haulage.build.network import RoadNetwork
from haulwise.haulage.build.ore import OreFlow
from haulwise.haulage.build.units import Units
from haulwise.haulage.model.paper_mine import EMPTY_CLASSES, FULL_CLASSES, PaperGauge, travel_class_of
from haulwise.wording import listed

STANDING = 45.0  # minutes of queues and delays that a round must leave energy for
LATE_REPORTS = 1.0  # points, for the loads whose weight has not yet shown in a report
LOW_TANK = 15.0  # the least at which a truck is sent for fuel


def gauge_tables(units: Units, network: RoadNetwork, ore: OreFlow, service: np.ndarray) -> dict[str, Any]:
    """The fields of the mine on paper. Refuses a fleet that could not keep going."""
    fleets = len(units.fleets) if any(units.gauged) else 0
    used, needed = _on_each_trip(units, network) if fleets else (np.zeros((0, 0, 0)), np.zeros((0, 0, 0)))
    from_face, from_dump = np.zeros((fleets, len(units.faces))), np.zeros((fleets, len(units.station_names)))
    gauges, first_dump = PaperGauge.table(fleets), len(units.scenario.shovels)
    for fleet in np.flatnonzero(units.gauged).tolist():
        rounds = _Rounds(units, network, ore, service, fleet, used, needed)
        gauges[fleet], from_face[fleet] = rounds.gauge(), rounds.from_faces
        from_dump[fleet, first_dump : first_dump + len(rounds.after_dumps)] = rounds.after_dumps
    return {
        "gauges": gauges,
        "charge_used": used,
        "charge_needed": needed,
        "needed_from_face": from_face,
        "needed_from_dump": from_dump,
    }


def _on_each_trip(units: Units, network: RoadNetwork) -> tuple[np.ndarray, np.ndarray]:
    """What a trip usually takes, and what it may need with the heaviest load and any closure."""
    passages, classes = network.passages, 2 * len(units.fleets)
    to_percent = np.repeat([100 / truck.capacity for truck in units.trucks], 2)
    payloads = [fleet.payload for fleet in units.scenario.fleets.values()]
    heaviest = np.repeat([each.mean * (strata("lognormal", each.cv)[-1] - 1) for each in payloads], 2)
    running = np.repeat([truck.running_draw / 60 for truck in units.trucks], 2)
    most = passages.deepest + heaviest * passages.draw_a_tonne.clip(min=0)
    most += running * np.nan_to_num(passages.minutes, posinf=0) * network.epochs.slowdown.max()
    unreachable = np.where(np.isinf(network.travel[:classes]), math.inf, 0.0)
    used, needed = (
        np.concatenate(network.along(to_percent * passages.draw)),
        network.along(to_percent * most).max(axis=0),
    )
    return used, needed + unreachable


class _Rounds:
    """One fleet's rounds: to a face, to a dump, and on to a depot."""

    def __init__(
        self,
        units: Units,
        network: RoadNetwork,
        ore: OreFlow,
        service: np.ndarray,
        fleet: int,
        used: np.ndarray,
        needed: np.ndarray,
    ) -> None:
        self.units, self.truck, self.name = units, units.trucks[fleet], list(units.fleets)[fleet]
        self.keys, shovels = units.scenario.fleets[self.name], len(units.scenario.shovels)
        self.bottom, self.top = units.window(fleet)
        self.standing = 100 * self.truck.idle_draw / 60 / self.truck.capacity
        faces, dumps, depots = (
            np.array([network.places[place] for place in named.values()], int)
            for named in (units.face_places, units.dump_places, units.depot_places)
        )
        depots = depots[np.isfinite(service[fleet, shovels + len(dumps) :])]
        dug = {each.face for k in np.flatnonzero(np.isfinite(service[fleet, :shovels])) for each in units.postings[k]}
        works = np.array([units.whole_face(name) in dug for name in units.faces])
        self.hauls = ore.may_dump[:, shovels : shovels + len(dumps)] & works[:, None]  # [face, dump]
        empty, full = needed[EMPTY_CLASSES][fleet], needed[FULL_CLASSES][fleet]
        self.from_dumps = empty[np.ix_(dumps, faces)].T  # [face, dump]
        if len(depots):
            to_depot = empty[np.ix_(dumps, depots)].min(axis=1)
            self.to_faces = empty[np.ix_(depots, faces)].min(axis=0)
        else:
            to_depot, self.to_faces = np.zeros(len(dumps)), self.from_dumps.min(axis=1)
            net = used[FULL_CLASSES][fleet][np.ix_(faces, dumps)] + used[EMPTY_CLASSES][fleet][np.ix_(dumps, faces)].T
            minutes = (
                network.travel[travel_class_of(fleet, True)][np.ix_(faces, dumps)]
                + network.travel[travel_class_of(fleet, False)][np.ix_(dumps, faces)].T
            )
            self._refuse_if_it_runs_down(net + self.standing * (minutes + service[fleet, :shovels].min()))
        self.after_dumps = self.bottom + STANDING * self.standing + LATE_REPORTS + to_depot
        self.by_dump = np.where(self.hauls, full[np.ix_(faces, dumps)] + self.after_dumps, 0.0)
        self.from_faces = self.by_dump.max(axis=1)  # [face]: the least to arrive there with
        if self.keys.count:
            self._refuse_if_out_of_reach(to_depot)

    def gauge(self) -> tuple[Any, ...]:
        works, battery = self.hauls.any(axis=1), self.keys.battery
        least = (self.to_faces + self.from_faces)[works].max(initial=0)
        from_any_dump = np.nan_to_num(self.from_dumps[:, self.hauls.any(axis=0)], posinf=0).max(axis=1, initial=0)
        longest = (from_any_dump + self.from_faces)[works].max(initial=0)
        # A truck is kept from a face that is out of its range, so a round between far ends need not count in full.
        safe = min(max(longest, least), (least + self.top) / 2, self.top)
        if battery:
            below = safe if battery.charge_below is None else battery.charge_below
            to = min(max(battery.charge_to or self.top, safe + 1), self.top)
        else:
            below, to = max(safe, LOW_TANK) if self.keys.refuel_below is None else self.keys.refuel_below, self.top
        return True, battery is not None, self.bottom, self.top, safe, below, to, self.standing

    def _haul(self, face: int, dump: int) -> str:
        return f"{self.units.whole_face(list(self.units.faces)[face])} to {list(self.units.dump_places)[dump]}"

    def _refuse_if_it_runs_down(self, net: np.ndarray) -> None:
        """With no charger, trolley lines and descents must put back all that each round takes."""
        if self.keys.count and (losing := self.hauls & (net > 0)).any():
            raise ValueError(
                f"fleets.{self.name} has no charger, and its battery runs down on the haul from "
                f"{self._haul(*np.argwhere(losing)[0])}. Add one under [chargers] that serves it."
            )

    def _refuse_if_out_of_reach(self, to_depot: np.ndarray) -> None:
        depot, store = ("charger", "battery") if self.keys.battery else ("fuel station", "tank")
        if (cut_off := self.hauls.any(axis=0) & np.isinf(to_depot)).any():
            dumps = listed([dump for dump, alone in zip(self.units.dump_places, cut_off, strict=True) if alone])
            raise ValueError(
                f"fleets.{self.name} has no {depot} in reach of {dumps}. Add a route or road from each to a {depot}."
            )
        if (cut_off := self.hauls.any(axis=1) & np.isinf(self.to_faces)).any():
            face = self.units.whole_face(list(self.units.faces)[cut_off.argmax()])
            raise ValueError(f"fleets.{self.name} has no way from a {depot} to {face}. Add a route or road.")
        rounds = np.where(self.hauls, self.to_faces[:, None] + self.by_dump, 0.0)
        if rounds.max() > self.top:
            unit = "kWh" if self.keys.battery else "L"
            needs, holds = (self.truck.capacity * (level - self.bottom) / 100 for level in (rounds.max(), self.top))
            raise ValueError(
                f"fleets.{self.name} cannot make the haul from {self._haul(*np.argwhere(rounds == rounds.max())[0])} "
                f"on a full {store}. With the way from a {depot} and back, the heaviest load and a reserve, it needs "
                f"{needs:,.0f} {unit}, and has {holds:,.0f} to use. Give it a larger {store}, or a nearer {depot}."
            )
