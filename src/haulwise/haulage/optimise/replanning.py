"""Plans the flows for the equipment that the picture shows to be working."""

from dataclasses import dataclass, field

import numpy as np

from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.estimate.prices import Prices, blank_tariff
from haulwise.haulage.model.paper_mine import PaperMine
from haulwise.haulage.optimise.flows import Flows
from haulwise.haulage.optimise.plan_rows import delivered, hold_mix
from haulwise.haulage.optimise.road_limits import RoadLimits
from haulwise.haulage.optimise.ways import Dig, Supply

MOST_PLANS = 20_000  # remembered
HEADROOM = 1.06  # over the targets, for the refuelling, breaks and breakdowns that a plan for the moment leaves out
OFF_THE_MIX_FOR_NOW = 1.5  # against a tonne moved. It is low, since the mix need not hold while equipment is out


@dataclass
class Planner:
    """Solves from cold for each set of working equipment, so that a plan never depends on those before it."""

    mine: PaperMine
    roads: RoadLimits | None
    prices: Prices | None
    plans: dict[bytes, np.ndarray] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._lines = np.asarray(blank_tariff(self.mine, self.prices).lines)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        """The remembered plans are too large to send to a cluster with every task."""
        return Planner, (self.mine, self.roads, self.prices)

    def __call__(self, picture: Picture) -> None:
        mine, seen = self.mine, np.asarray(picture.stations)
        stopped = (seen["closes"] <= picture.now) & (seen["opens"] > seen["closes"] + mine.wait_out)
        working = ~(seen["down"] | stopped)
        epoch = mine.epochs[picture.epoch]
        key = working.tobytes() + seen["face"].tobytes() + np.array([epoch.layer, epoch.slowdown]).tobytes()
        if (flows := self.plans.get(key)) is None:
            if len(self.plans) > MOST_PLANS:
                self.plans.clear()
            flows = self.plans[key] = self.solve(working, seen["face"], epoch.layer, epoch.slowdown)
        picture.flows[:] = flows

    def solve(self, working: np.ndarray, faces: np.ndarray, layer: int, slowdown: float) -> np.ndarray:
        mine, travel_classes = self.mine, self.mine.travel_class_count
        planned = np.zeros((travel_classes, mine.shovel_count, len(mine.stations)))
        digs = [Dig(shovel, faces[shovel], 1.0) for shovel in mine.shovels if working[shovel]]
        if not digs or not working[mine.dumps].any():
            return planned
        travel = mine.travel[layer : layer + travel_classes] * mine.stretch * slowdown
        supply = Supply(
            digs=digs,
            open=working.astype(float),
            steady=np.ones(len(working)),
            trucks=mine.fleets.count * mine.fleets.availability,
            travel=np.where(travel < 0, np.inf, travel),
            service=mine.service,
            delays=mine.fleets.between_loads + mine.fleets.enroute_delay,
            roads=self.roads,
        )
        flows = Flows(mine, supply, queues=True)
        flows.prefer_crushers()
        flows.hold_blend()
        if self.prices:
            self._hold_mix(flows, self.prices.plan.most)
        trips = flows.programme.solve().values[flows.trips]
        np.add.at(
            planned, (flows.ways.travel_class, flows.ways.shovel, flows.ways.dump), np.where(trips > 1e-6, trips, 0)
        )
        return planned

    def _hold_mix(self, flows: Flows, most: float) -> None:
        """Among the lines that can now be worked."""
        lines = self._lines[np.unique(delivered(flows, self._lines["number"])[0])]
        if len(lines):
            hold_mix(flows, lines["number"], HEADROOM * lines["rate"], OFF_THE_MIX_FOR_NOW, most)
