"""Builds the mine on paper, which dispatchers may read."""

import math

import numpy as np

from haulwise.haulage.build.allocation import allocate
from haulwise.haulage.build.calendar import Calendar
from haulwise.haulage.build.dead_spots import dead_spots
from haulwise.haulage.build.depots import paper_depots
from haulwise.haulage.build.gauges import gauge_tables
from haulwise.haulage.build.network import RoadNetwork
from haulwise.haulage.build.ore import OreFlow, ore_flow
from haulwise.haulage.build.round_trips import checked_round_trips
from haulwise.haulage.build.service import HANDSHAKE
from haulwise.haulage.build.units import Units, numbered
from haulwise.haulage.model.paper_mine import (
    DEPOT,
    DUMP,
    NOBODY,
    SHOVEL,
    Face,
    PaperFleet,
    PaperMine,
    PaperStation,
    PaperTruck,
    Posting,
)
from haulwise.haulage.scenario.quantities import Duration, Occasional, Recurring


def _expected(delay: Occasional | None) -> float:
    return delay.chance * delay.lasts.mean if delay else 0.0


def _availability(failures: Recurring | None) -> float:
    return 1 - failures.share if failures else 1.0


def build_paper_mine(
    units: Units, network: RoadNetwork, calendar: Calendar, work: list[list[Duration | None]]
) -> tuple[PaperMine, np.ndarray]:
    """Also gives the minutes of a round trip with no queues, by [fleet, shovel]."""
    scenario, ore = units.scenario, ore_flow(units, network)
    shovels, dumps, fleets = scenario.shovels.values(), scenario.dumps.values(), scenario.fleets.values()
    handshake = 1 - HANDSHAKE * scenario.traffic.handshake_gain
    approach = [handshake * (each.spot.mean + each.wait.mean) for each in shovels]
    approach += [each.spot.mean + each.wait.mean for each in dumps]
    service = np.array([[time.mean if time else math.inf for time in row] for row in work]) + approach
    depots, (depot_tables, visits) = scenario.depots.values(), paper_depots(units)
    service = np.hstack([service, visits])
    postings, first_postings = _postings(units, network)
    cycle = checked_round_trips(units, network, ore, service, postings[first_postings])
    homes, shares = allocate(units, service[:, : len(shovels)], cycle)
    failures = [each.breakdown for each in shovels] + [each.blockage for each in dumps]
    failures += [each.breakdown for each in depots]
    sites = [each.site for each in shovels] + [None] * (len(dumps) + len(depots))
    peers = [[k for k, other in enumerate(sites) if other == site] if site else [] for site in sites]
    bays = [1] * len(shovels) + [each.bays for each in dumps] + [each.bays for each in depots]
    rates = [math.inf] * len(shovels) + [(each.rate or math.inf) / 60 for each in dumps] + [math.inf] * len(depots)
    mine = PaperMine(
        **depot_tables,
        **gauge_tables(units, network, ore, service),
        shovel_count=len(shovels),
        dump_count=len(dumps),
        warm_up=scenario.shift.warm_up,
        horizon=scenario.shift.horizon,
        counted_minutes=scenario.shift.counted_minutes,
        mean_delay=scenario.telemetry.mean_delay(scenario.cv),
        stretch=scenario.traffic.stretch,
        wait_out=scenario.dispatch.wait_out,
        keep_dump_shares=scenario.dispatch.keep_dump_shares,
        fleets=PaperFleet.table(
            len(fleets),
            payload=[each.payload.mean for each in fleets],
            count=[each.count for each in fleets],
            availability=[_availability(each.breakdown) for each in fleets],
            between_loads=[_expected(each.process_delay) for each in fleets],
            enroute_delay=[_expected(each.enroute_delay) + scenario.dispatch.approval.mean for each in fleets],
        ),
        trucks=PaperTruck.table(
            len(homes), fleet=units.truck_fleets, home=homes, first_halt=calendar.halts, first_absence=calendar.absences
        ),
        stations=PaperStation.table(
            len(sites),
            kind=[SHOVEL] * len(shovels) + [DUMP] * len(dumps) + [DEPOT] * len(depots),
            bays=bays,
            first_peer=[group[0] if len(group) > 1 else NOBODY for group in peers],
            next_peer=[next((peer for peer in group if peer > k), NOBODY) for k, group in enumerate(peers)],
            share=[*shares, *[0] * (len(dumps) + len(depots))],
            target=ore.station_targets,
            rate=rates,
            availability=list(map(_availability, failures)),
            repair=[each.lasts.mean if each else 0 for each in failures],
            blend_window=[0] * len(shovels)
            + [each.blend.window if each.blend else 0 for each in dumps]
            + [0] * len(depots),
            loss=_losses(units, network, postings[first_postings]["place"]),
            first_stop=calendar.station_stops,
            first_posting=first_postings,
        ),
        faces=_faces(units, network, ore),
        stops=calendar.stops.table(),
        postings=postings,
        epochs=network.epochs,
        service=service,
        pace=np.maximum(service / bays, np.array([[each.payload.mean] for each in fleets]) / rates),
        travel=network.travel,
        may_dump=ore.may_dump,
        dumps_of=np.argsort(~ore.may_dump, axis=1, kind="stable")[:, : ore.may_dump.sum(axis=1).max()],
        dump_shares=ore.dump_shares,
        grades=ore.grades,
        blend_low=ore.blend_low,
        blend_high=ore.blend_high,
        material_targets=ore.material_targets,
        untargeted=ore.untargeted,
        truck_names=units.truck_names,
        station_names=units.station_names,
        shovel_names=list(scenario.shovels),
        dump_names=list(scenario.dumps),
        place_names=list(network.places),
        fleet_names=list(units.fleets),
        face_names=list(units.faces),
        material_names=list(units.materials),
        element_names=ore.elements,
    )
    return mine, cycle


def _faces(units: Units, network: RoadNetwork, ore: OreFlow) -> np.ndarray:
    rows = numbered(units.faces)
    wholes = [rows[units.whole_face(name)] for name in rows]
    parts = [units.parts.get(name, {}) for name in rows]
    shares = {part: share for each in parts for part, share in each.items()}
    only_dump = np.where(ore.may_dump.sum(axis=1) == 1, ore.may_dump.argmax(axis=1), NOBODY)
    return Face.table(
        len(rows),
        place=[network.places[place] for place in units.face_places.values()],
        material=[units.materials[face.material] for face in units.faces.values()],
        only_dump=only_dump[wholes],  # a load asks for its dump unless that was known when it was ordered
        main_dump=ore.dump_shares.argmax(axis=1),
        dump_count=ore.may_dump.sum(axis=1),
        rehandle=[face.rehandle for face in units.faces.values()],
        first_part=[min((rows[part] for part in each), default=row) for row, each in enumerate(parts)],
        parts=list(map(len, parts)),
        share=[shares.get(name, 1.0) for name in rows],
        whole=wholes,
    )


def _losses(units: Units, network: RoadNetwork, places: np.ndarray) -> np.ndarray:
    spots = dead_spots(units, network)
    trucks = spots["dead_units"][:, : len(units.truck_names)].mean(axis=1)
    lost = (trucks * spots["dead_spots"].dropout)[:, None] * spots["dead_places"][:, places]
    return 1 - (1 - units.scenario.telemetry.dropout) * (1 - lost).prod(axis=0)


def _postings(units: Units, network: RoadNetwork) -> tuple[np.ndarray, list[int]]:
    faces, firsts = numbered(units.faces), []
    rows: list[tuple[float, int, int]] = []
    for postings in units.postings:
        firsts.append(len(rows))
        for posting, end in zip(postings, [*(each.start for each in postings[1:]), math.inf], strict=True):
            rows.append((end, faces[posting.face], network.places[units.face_places[posting.face]]))
    for place in (*units.dump_places.values(), *units.depot_places.values()):
        firsts.append(len(rows))
        rows.append((math.inf, NOBODY, network.places[place]))
    return np.array(rows, Posting.dtype), firsts
