"""Builds the mine on paper, which dispatchers may read."""

import math

import numpy as np

from haulwise.haulage.layout.allocation import allocate
from haulwise.haulage.layout.calendar import Calendar
from haulwise.haulage.layout.dead_spots import dead_spots
from haulwise.haulage.layout.network import Network
from haulwise.haulage.layout.ore import OreFlow, ore_flow
from haulwise.haulage.layout.units import Units, look_up, numbered
from haulwise.haulage.mine import NOBODY, Face, Fleet, Mine, Posting, Station, Truck
from haulwise.haulage.scenario.equipment import Shovel
from haulwise.haulage.scenario.quantities import Duration, Occasional, Recurring

HANDSHAKE = 0.7  # of spotting and waiting for load, which full truck-to-shovel comms save
PASS_TOLERANCE = 0.02  # a last pass this small is not made
MAX_LOADS = 50_000_000  # in one run


def passes(shovel: Shovel, payload: float) -> int | None:
    return max(1, math.ceil(payload / shovel.bucket - PASS_TOLERANCE)) if shovel.bucket else None


def work_times(units: Units) -> list[list[Duration | None]]:
    """Loading or dumping time by [fleet][station]; None where a shovel cannot load the fleet."""
    scenario = units.scenario
    return [
        [_loading(units, name, shovel, fleet) for name, shovel in scenario.shovels.items()]
        + [dump.dump for dump in scenario.dumps.values()]
        for fleet in scenario.fleets
    ]


def _loading(units: Units, name: str, shovel: Shovel, fleet: str) -> Duration | None:
    for listed in shovel.fleets or ():
        look_up(listed, units.fleets, f"shovels.{name}.fleets", "fleet")
    payload = units.scenario.fleets[fleet].payload.mean
    if shovel.fleets is not None and fleet not in shovel.fleets:
        return None
    if shovel.dig_rate:
        return Duration.model_construct(mean=60 * payload / shovel.dig_rate)
    if shovel.pass_time:
        return shovel.pass_time.model_copy(update={"mean": (passes(shovel, payload) or 1) * shovel.pass_time.mean})
    return units.for_fleet(shovel.load, fleet, f"shovels.{name}.load")


def _expected(delay: Occasional | None) -> float:
    return delay.chance * delay.lasts.mean if delay else 0.0


def _availability(failures: Recurring | None) -> float:
    return 1 - failures.share if failures else 1.0


def nominal_mine(units: Units, network: Network, calendar: Calendar, work: list[list[Duration | None]]) -> Mine:
    scenario, ore = units.scenario, ore_flow(units, network)
    shovels, dumps, fleets = scenario.shovels.values(), scenario.dumps.values(), scenario.fleets.values()
    handshake = 1 - HANDSHAKE * scenario.traffic.handshake_gain
    approach = [handshake * (each.spot.mean + each.wait.mean) for each in shovels]
    approach += [each.spot.mean + each.wait.mean for each in dumps]
    service = np.array([[time.mean if time else math.inf for time in row] for row in work]) + approach
    postings, first_postings = _postings(units, network)
    cycle = _cycles(units, network, ore, service, postings[first_postings])
    homes, shares = allocate(units, service[:, : len(shovels)], cycle)
    failures = [each.breakdown for each in shovels] + [each.blockage for each in dumps]
    sites = [each.site for each in shovels] + [None] * len(dumps)
    peers = [[k for k, other in enumerate(sites) if other == site] if site else [] for site in sites]
    bays = [1] * len(shovels) + [each.bays for each in dumps]
    rates = [math.inf] * len(shovels) + [(each.rate or math.inf) / 60 for each in dumps]
    return Mine(
        shovel_count=len(shovels),
        warm_up=scenario.shift.warm_up,
        horizon=scenario.shift.horizon,
        mean_delay=scenario.telemetry.mean_delay(scenario.cv),
        stretch=scenario.traffic.stretch,
        wait_out=scenario.dispatch.wait_out,
        keep_dump_shares=scenario.dispatch.keep_dump_shares,
        fleets=Fleet.table(
            len(fleets),
            payload=[each.payload.mean for each in fleets],
            count=[each.count for each in fleets],
            availability=[_availability(each.breakdown) for each in fleets],
            between_loads=[_expected(each.process_delay) for each in fleets],
            enroute_delay=[_expected(each.enroute_delay) + scenario.dispatch.approval.mean for each in fleets],
        ),
        trucks=Truck.table(
            len(homes), fleet=units.truck_fleets, home=homes, first_halt=calendar.halts, first_absence=calendar.absences
        ),
        stations=Station.table(
            len(sites),
            bays=bays,
            first_peer=[group[0] if len(group) > 1 else NOBODY for group in peers],
            next_peer=[next((peer for peer in group if peer > k), NOBODY) for k, group in enumerate(peers)],
            share=[*shares, *[0] * len(dumps)],
            target=ore.station_targets,
            rate=rates,
            availability=list(map(_availability, failures)),
            repair=[each.lasts.mean if each else 0 for each in failures],
            blend_window=[0] * len(shovels) + [each.blend.window if each.blend else 0 for each in dumps],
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
        dump_shares=ore.dump_shares,
        grades=ore.grades,
        blend_low=ore.blend_low,
        blend_high=ore.blend_high,
        material_targets=ore.material_targets,
        untargeted=ore.untargeted,
        truck_names=units.truck_names,
        station_names=units.station_names,
        place_names=list(network.places),
        fleet_names=list(units.fleets),
        face_names=list(units.faces),
        material_names=list(units.materials),
        element_names=ore.elements,
    )


def _faces(units: Units, network: Network, ore: OreFlow) -> np.ndarray:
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
        rehandle=[face.rehandle for face in units.faces.values()],
        first_part=[min((rows[part] for part in each), default=row) for row, each in enumerate(parts)],
        parts=list(map(len, parts)),
        share=[shares.get(name, 1.0) for name in rows],
        whole=wholes,
    )


def _losses(units: Units, network: Network, places: np.ndarray) -> np.ndarray:
    spots = dead_spots(units, network)
    trucks = spots["dead_units"][:, : len(units.truck_names)].mean(axis=1)
    lost = (trucks * spots["dead_spots"].dropout)[:, None] * spots["dead_places"][:, places]
    return 1 - (1 - units.scenario.telemetry.dropout) * (1 - lost).prod(axis=0)


def _postings(units: Units, network: Network) -> tuple[np.ndarray, list[int]]:
    faces, firsts = numbered(units.faces), []
    rows: list[tuple[float, int, int]] = []
    for postings in units.postings:
        firsts.append(len(rows))
        for posting, end in zip(postings, [*(each.start for each in postings[1:]), math.inf], strict=True):
            rows.append((end, faces[posting.face], network.places[units.face_places[posting.face]]))
    for place in units.dump_places.values():
        firsts.append(len(rows))
        rows.append((math.inf, NOBODY, network.places[place]))
    return np.array(rows, Posting.dtype), firsts


def _cycles(units: Units, network: Network, ore: OreFlow, service: np.ndarray, opening: np.ndarray) -> np.ndarray:
    """Minutes of a round trip with no queues, by [fleet, shovel]. Refuses a mine in which trucks would be stranded."""
    scenario, shovels = units.scenario, len(units.scenario.shovels)
    face_places = [network.places[place] for place in units.face_places.values()]
    dump_places, dump_names = opening["place"][shovels:], list(scenario.dumps)
    for face, name in enumerate(units.faces):
        if np.isinf(network.travel[0, dump_places, face_places[face]]).all():
            dump, place = dump_names[ore.may_dump[face, shovels:].argmax()], units.face_places[name]
            raise ValueError(
                f"{units.face_key(name)} cannot be reached. Give {place} an empty time under [routes.{dump}]."
            )
    cycle = np.empty((len(units.fleets), shovels))
    faces, places = opening["face"][:shovels], opening["place"][:shovels]
    for fleet, (name, keys) in enumerate(scenario.fleets.items()):
        loads = np.isfinite(service[fleet, :shovels])
        if keys.count and not loads.any():
            raise ValueError(f"no shovel can load fleets.{name}. Add it to a shovel's fleets.")
        empty, full = network.travel[2 * fleet], network.travel[2 * fleet + 1]
        starts = {
            dump_names[k]: dump_places[k] for k in np.flatnonzero(ore.may_dump[faces[loads], shovels:].any(axis=0))
        }
        for start, origin in (starts | ({keys.start: network.places[keys.start]} if keys.start else {})).items():
            if keys.count and np.isinf(empty[origin, places[loads]]).all():
                raise ValueError(
                    f"fleets.{name} has no way from {start} to a shovel. Add an empty time under [routes.{start}]."
                )
        haul = np.where(ore.dump_shares[faces, shovels:] > 0, full[np.ix_(places, dump_places)], 0)
        haul = ((haul + service[fleet, shovels:]) * ore.dump_shares[faces, shovels:]).sum(axis=1)
        cycle[fleet] = service[fleet, :shovels] + haul + empty[np.ix_(dump_places, places)].min(axis=0)
    if (quickest := service[:, :shovels].min(axis=0)).min() < 0.01:
        raise ValueError(
            f"shovels.{units.station_names[quickest.argmin()]} loads in no time. Give it at least 0.01 minutes."
        )
    if min((1 / quickest).sum(), len(units.truck_names) / cycle.min()) * scenario.shift.horizon > MAX_LOADS:
        raise ValueError(f"one run could make over {MAX_LOADS:,} loads. Shorten it, and check that times are minutes.")
    return cycle
