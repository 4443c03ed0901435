"""Our dispatchers inside OpenMines 0.2.0, beside the rules that it bundles.

    pip install --no-deps openmines==0.2.0 && pip install simpy matplotlib pandas tabulate
    python benchmarks/north_pit.py path/to/north_pit_mine.json

Ours read only the present state of the `mine` that OpenMines hands to any dispatcher: where trucks are, and who is
under or queued at each shovel. They are not told how long a fault or a jam will last.
"""

import argparse
import contextlib
import importlib
import json
import logging
import random
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np
from openmines.src.charging_site import ChargingSite
from openmines.src.dispatcher import BaseDispatcher
from openmines.src.dump_site import Dumper, DumpSite
from openmines.src.load_site import LoadSite, Shovel
from openmines.src.mine import Mine
from openmines.src.road import Road
from openmines.src.truck import Truck

import haulwise
from haulwise.contract.results import estimate
from haulwise.haulage.openmines import as_scenario

BUNDLED = {
    "Nearest": "nearest_dispatcher",
    "ShortestTrip": "shortest_trip_dispatcher",
    "SQ": "sq_dispatcher",
    "SPTF": "sptf_dispatcher",
    "FixedGroup": "fixed_group_dispatcher",
    "Random": "random_dispatcher",
}


class Haulwise(BaseDispatcher):
    def __init__(self, config, policy, settings=None):
        super().__init__()
        self.name = "Haulwise"
        self.advisor = haulwise.Advisor(as_scenario(config), policy, settings)
        self.told = {}

    def give_init_order(self, truck, mine):
        return self.advise(truck, mine, mine.load_sites)

    give_back_order = give_init_order

    def give_haul_order(self, truck, mine):
        return self.advise(truck, mine, mine.dump_sites)

    def advise(self, truck, mine, sites):
        names = dict(zip(mine.trucks, self.advisor.mine.truck_names, strict=True))
        self.observe(mine, names)
        here, loaded = truck.current_location, sites is mine.dump_sites
        at = here.shovel_list[0].name if loaded else here.name
        chosen = self.advisor.advise(names[truck], mine.env.now, at=at, loaded=loaded).destination
        return next(k for k, site in enumerate(sites) if chosen in [site.name, *self.shovels(site)])

    @staticmethod
    def shovels(site):
        return [shovel.name for shovel in getattr(site, "shovel_list", [])]

    def observe(self, mine, names):
        now = mine.env.now
        for site in mine.load_sites:
            for shovel in site.shovel_list:
                # A full truck that has not left shows that the shovel has stopped.
                stopped = any(use.truck.truck_load and use.truck.status == "loading" for use in shovel.res.users)
                self.tell(shovel.name, "down" if stopped else "up", shovel.last_service_done_time if stopped else now)
                for use in shovel.res.users:
                    self.tell(names[use.truck], "spotting_at_source", shovel.last_service_time, shovel.name)
                for use in shovel.res.queue:
                    self.tell(names[use.truck], "queuing_at_source", now, shovel.name)
        for truck, name in names.items():
            if truck.status in ("waiting for dumper", "unloading"):
                self.tell(name, "queuing_at_sink", now, truck.current_location.name)

    def tell(self, unit, state, time, station=None):
        key = state, station, self.advisor.mine.truck_names.count(unit) and self.orders_to(unit)
        if self.told.get(unit) != key:
            self.told[unit] = key
            self.advisor.report(unit, state, time, station)

    def orders_to(self, truck):
        return self.advisor.picture.trucks.ordered_at[self.advisor.mine.truck_names.index(truck)]


def build(config, dispatcher, folder):
    mine = Mine(config["mine"]["name"], log_path=folder)
    mine.add_dispatcher(dispatcher)
    park = ChargingSite(config["charging_site"]["name"], position=config["charging_site"]["position"])
    for fleet in config["charging_site"]["trucks"]:
        for k in range(fleet["count"]):
            park.add_truck(Truck(f"{fleet['type']}{k + 1}", fleet["capacity"], fleet["speed"]))
    for keys in config["load_sites"]:
        site = LoadSite(keys["name"], keys["position"])
        for each in keys["shovels"]:
            site.add_shovel(Shovel(each["name"], each["tons"], each["cycle_time"], each["position_offset"]))
        site.add_parkinglot(**keys["parkinglot"])
        mine.add_load_site(site)
    for keys in config["dump_sites"]:
        site = DumpSite(keys["name"], keys["position"])
        for each in keys["dumpers"]:
            for k in range(each["count"]):
                site.add_dumper(Dumper(f"{keys['name']}-{k}", each["cycle_time"], each["position_offset"]))
        site.add_parkinglot(**keys["parkinglot"])
        mine.add_dump_site(site)
    road = config["road"]
    matrices = np.array(road["l2d_road_matrix"]), np.array(road["d2l_road_matrix"])
    mine.add_road(Road(*matrices, road["charging_to_load_road_matrix"], road.get("road_event_params")))
    mine.add_charging_site(park)
    return mine


def play(config, dispatcher, seed, events=True):
    """OpenMines' mine after one run. Its animation frames are not written."""
    logging.disable(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as patches:
        patches.enter_context(mock.patch.object(Mine, "dump_frames"))
        if not events:
            patches.enter_context(mock.patch("numpy.random.exponential", return_value=np.inf))
            patches.enter_context(mock.patch("random.expovariate", return_value=np.inf))
            patches.enter_context(mock.patch("numpy.random.uniform", return_value=0.0))
            patches.enter_context(mock.patch.object(Road, "road_jam_sampling"))
        mine = build(config, dispatcher, folder)
        random.seed(seed)
        np.random.seed(seed)  # noqa: NPY002 (OpenMines draws from the global generator)
        mine.start(total_time=config["sim_time"])
    return mine


def tonnes(mine):
    return sum(dumper.dumper_tons for site in mine.dump_sites for dumper in site.dumper_list)


def bundled(name):
    module = importlib.import_module(f"openmines.src.dispatch_algorithms.{BUNDLED[name]}")
    return getattr(module, f"{name}Dispatcher")()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("config", type=Path)
    parser.add_argument("-p", "--policy", nargs="+", default=["predictive", "lp", *BUNDLED])
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    args = parser.parse_args()
    config = json.loads(args.config.read_bytes())
    for name in args.policy:
        start, seeds = time.process_time(), range(args.first_seed, args.first_seed + args.runs)
        runs = [tonnes(play(config, bundled(name) if name in BUNDLED else Haulwise(config, name), s)) for s in seeds]
        print(f"{name:14}{estimate(runs).text()} t   {(time.process_time() - start) / args.runs:.2f} s a run")
