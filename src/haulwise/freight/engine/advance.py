"""The loop that every scheduler drives, compiled or not."""

import math

from haulwise.freight.engine import airways, outside, square
from haulwise.freight.engine.common import put
from haulwise.freight.engine.state import Game, Run
from haulwise.kernel import entry, kernel
from haulwise.kernel.streams import exponential, substream


@entry
def begin(run: Run, seed: int, number: int) -> None:
    """Start run `number` from a state that has just been cleared."""
    sky = run.sky
    this_run = substream(seed, number)
    for plane in sky.planes:
        run.streams[plane.number] = substream(this_run, plane.number)
    run.streams[len(sky.planes)] = substream(this_run, -1)  # the square's is the same however many planes there are
    for plane in sky.planes:
        if sky.on_square:
            square.scatter(run, plane.at)
            plane.idle = True
            put(plane.free, plane.at)
        else:
            run.sound_for[plane.number] = run.breaks_every * exponential(run.streams, plane.number)
    if sky.on_square:
        for slot in range(len(sky.shipments)):
            square.create_shipment(run, slot)


@kernel
def _pass_time(run: Run, time: float) -> None:
    sky, tally = run.sky, run.tally[0]
    span = max(min(time, run.end, sky.dusk) - sky.now, 0.0)
    tally.working += span * len(sky.planes)
    for plane in sky.planes:
        if not plane.flying:
            if plane.idle:
                tally.standing += span
        elif sky.on_square:
            square.fly_on(run, plane, span)
        elif not plane.cargo:
            tally.repositioning += span
    sky.now = min(time, run.end)


@entry
def advance_on_square(run: Run) -> bool:
    """Follow the orders given, up to the next moment when a plane can take one. False once the run is over."""
    sky, asking = run.sky, False
    while not asking:
        time = math.inf
        for plane in sky.planes:
            if plane.idle:
                square.steer(run, plane)
            time = min(time, plane.due)
        time = min(time, sky.now + run.review)
        _pass_time(run, time)
        if time > run.end:
            return False
        for plane in sky.planes:
            if plane.due <= time:
                square.land(run, plane)
            if plane.idle:
                asking = True
                plane.free_at = time
                put(plane.free, plane.at)
    return True


@entry
def advance_among_airfields(run: Run) -> bool:
    """As `advance_on_square`."""
    sky, asking = run.sky, False
    while not asking:
        if airways.obey(run):
            return True
        time = outside.next_outside_event(run)
        for plane in sky.planes:
            time = min(time, plane.due)
        _pass_time(run, time)
        if time > run.end:
            return False
        outside.outside_events(run)
        for plane in sky.planes:
            if plane.due <= time:
                airways.finish(run, plane)
            if not plane.busy:
                airways.work(run, plane)
            asking = asking or plane.idle
    return True


@entry
def play(game: Game) -> None:
    """A whole run under a compiled scheduler."""
    while True:
        game.schedule(game.run.sky, game.memory)
        if not game.advance(game.run):
            return
