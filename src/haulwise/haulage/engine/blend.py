"""The grade of what a crusher was fed over a rolling window, and how long it was in specification."""

from haulwise.haulage.engine.state import Feed, Simulation, Station, Truck
from haulwise.haulage.model.rings import row_of
from haulwise.kernel import kernel, rare

TOLERANCE = 1e-9  # so that a grade exactly on its limit stays in, whatever the rounding


@rare
def feed_crusher(sim: Simulation, station: Station, truck: Truck) -> None:
    roll_window(sim, station)
    add_feed(sim, station, sim.now, truck.face, truck.tonnes)


@kernel
def add_feed(sim: Simulation, station: Station, time: float, face: int, tonnes: float) -> None:
    feed = _ring_entry(sim, station, station.feeds_in)
    feed.time, feed.tonnes, feed.face = time, tonnes, face
    station.feeds_in += 1
    _mix(sim, station, feed, 1.0)
    if 2 * (station.feeds_in - station.feeds_out) * len(sim.stations) > len(sim.feed):
        sim.buffer_full = True


@rare
def roll_window(sim: Simulation, station: Station) -> None:
    """Bring the tallies up to now, dropping each load as it leaves the window."""
    while station.feeds_out < station.feeds_in:
        oldest = _ring_entry(sim, station, station.feeds_out)
        leaves = oldest.time + sim.mine.stations[station.index].blend_window
        until = min(leaves, sim.now)
        minutes = max(until, sim.warm_up) - max(station.blend_since, sim.warm_up)
        station.tally.fed += minutes
        if _in_spec(sim, station.index):
            station.tally.in_spec += minutes
        station.blend_since = until
        if leaves > sim.now:
            break
        _mix(sim, station, oldest, -1.0)
        station.feeds_out += 1
    station.blend_since = sim.now


@kernel
def _ring_entry(sim: Simulation, station: Station, count: int) -> Feed:
    stations = len(sim.stations)
    return sim.feed[row_of(count, len(sim.feed) // stations) * stations + station.index]


@kernel
def _mix(sim: Simulation, station: Station, feed: Feed, sign: float) -> None:
    """Adds a load to the window's totals, or with a sign of -1 takes it out."""
    for element in range(sim.mine.grades.shape[1]):
        sim.blend[station.index, element] += sign * feed.tonnes * sim.mine.grades[feed.face, element]
    sim.blend[station.index, sim.mine.grades.shape[1]] += sign * feed.tonnes


@kernel
def _in_spec(sim: Simulation, dump: int) -> bool:
    for element in range(sim.mine.grades.shape[1]):
        grade = sim.blend[dump, element] / sim.blend[dump, sim.mine.grades.shape[1]]
        if not sim.mine.blend_low[dump, element] - TOLERANCE <= grade <= sim.mine.blend_high[dump, element] + TOLERANCE:
            return False
    return True
