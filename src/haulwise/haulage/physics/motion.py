"""Drives a truck along stretches of road, a few metres at a time, and adds up its time and energy.

Masses are tonnes, forces kN, lengths metres and times seconds.
"""

import math

from haulwise.haulage.physics.charging import drawn_kw, stored_kw
from haulwise.haulage.physics.truck import SPEED_STEP
from haulwise.kernel import Bundle, Floats, Floats2, Ints, Record, Table, entry, kernel, rare

STEP = 5.0  # metres, while the speed is changing
SETTLED = 2e-3  # the share of its cruising speed within which a truck has reached it


class Going(Record):
    """A stretch, as one truck with one load finds it."""

    metres: float
    resistance: float  # of gradient and rolling
    limit: float  # m/s that it may not pass
    cruising: float  # m/s that it settles at
    on_line: bool
    road: int  # that it is a part of


class Effort(Record):
    """What driving a road took, summed over `visits`. Draws are litres or kWh, beyond the truck's running draw."""

    visits: float
    seconds: float
    wheel_kwh: float  # that drove it
    braking_kwh: float  # that held it back
    draw: float
    deepest: float  # the most that it had drawn at any point, and the most that it had gained
    crest: float
    line_seconds: float
    line_kwh: float
    line_charge: float  # kWh that the trolley line put into the battery


class TracePoint(Record):
    metres: float
    seconds: float
    speed: float
    draw: float
    line_kwh: float
    stretch: int


class Drive(Bundle, forward=True):
    inertia: float
    acceleration: float
    braking: float
    rimpull: Floats2  # [on a trolley line, speed step]
    retarder: Floats
    fuel_per_kwh: float
    efficiency: float
    electric: bool
    auxiliaries: float  # kW
    loss: float  # kW lost in the battery, for each kW squared
    line_charging: float  # kW
    flying: bool  # trips begin and end at cruising speed, and not at rest
    stretches: Table[Going]
    path: Ints  # the stretches of every trip, one trip after another
    trip_ends: Ints
    exit_speeds: Floats  # scratch, by position in a trip
    efforts: Table[Effort]  # [road]
    trace: Table[TracePoint]  # of one trip, if it has any rows
    points: int
    road_draw: float  # since the present road began, with the most and least that it has been
    road_deepest: float
    road_crest: float


@entry
def drive_trips(drive: Drive) -> None:
    start = 0
    for end in drive.trip_ends:
        if end > start:
            _drive_trip(drive, start, end)
        start = end


@rare
def _drive_trip(drive: Drive, start: int, end: int) -> None:
    # Backwards from the end: the fastest that it may leave each stretch, and still brake in time for the rest.
    speed = math.inf if drive.flying else 0.0
    for k in range(end - 1, start - 1, -1):
        stretch = drive.stretches[drive.path[k]]
        drive.exit_speeds[k - start] = min(speed, stretch.limit)
        speed = min(stretch.limit, math.sqrt(speed * speed + 2 * drive.braking * stretch.metres))
    speed = min(speed, drive.stretches[drive.path[start]].cruising) if drive.flying else 0.0
    for k in range(start, end):
        stretch = drive.stretches[drive.path[k]]
        speed = _drive_stretch(drive, drive.path[k], speed, drive.exit_speeds[k - start])
        if k + 1 == end or drive.stretches[drive.path[k + 1]].road != stretch.road:
            effort = drive.efforts[stretch.road]
            effort.visits += 1
            effort.deepest += drive.road_deepest
            effort.crest += drive.road_crest
            drive.road_draw = drive.road_deepest = drive.road_crest = 0.0


@kernel
def _drive_stretch(drive: Drive, index: int, speed: float, exit_speed: float) -> float:
    stretch = drive.stretches[index]
    left = stretch.metres
    while left > 1e-9:
        to_braking = left - (speed * speed - exit_speed * exit_speed) / (2 * drive.braking)
        if speed == stretch.cruising and to_braking > STEP:
            metres, after = min(left, to_braking), speed
        else:
            # A truck that must be at rest at both ends of a very short stretch needs two steps for it.
            metres = min(left, STEP) if speed + exit_speed > 0 else min(left / 2, STEP)
            allowed = math.sqrt(exit_speed * exit_speed + 2 * drive.braking * (left - metres))
            after = min(_speed_after(drive, stretch, speed, metres), allowed)
        _account(drive, index, metres, speed, after)
        left, speed = left - metres, after
    return speed


@kernel
def _speed_after(drive: Drive, stretch: Going, speed: float, metres: float) -> float:
    """At full power. The force is taken at the middle of the step, and cannot carry it past its cruising speed."""
    after, rising = speed, speed <= stretch.cruising
    for _ in range(2):
        rimpull = drive.rimpull[int(stretch.on_line), _speed_step(drive, (speed + after) / 2)]
        acceleration = min(drive.acceleration, (rimpull - stretch.resistance) / drive.inertia)
        after = math.sqrt(max(speed * speed + 2 * acceleration * metres, 0.0))
        after = min(after, stretch.cruising) if rising else max(min(after, speed), stretch.cruising)
    if abs(after - stretch.cruising) < SETTLED * stretch.cruising or (rising and after <= speed):
        return stretch.cruising
    return after


@kernel
def _speed_step(drive: Drive, speed: float) -> int:
    return min(int(speed / SPEED_STEP + 0.5), len(drive.retarder) - 1)


@rare
def _account(drive: Drive, index: int, metres: float, before: float, after: float) -> None:
    stretch, speed = drive.stretches[index], (before + after) / 2
    effort, hours = drive.efforts[stretch.road], metres / speed / 3600
    force = drive.inertia * (after * after - before * before) / (2 * metres) + stretch.resistance
    driving_kw = max(force, 0.0) * speed
    # The friction brakes take whatever the retarder cannot, and give nothing back.
    retarding_kw = min(max(-force, 0.0), drive.retarder[_speed_step(drive, speed)]) * speed
    line_kw = 0.0
    if stretch.on_line:
        line_kw = driving_kw / drive.efficiency + drive.auxiliaries + drive.line_charging
        draw = -stored_kw(drive.line_charging, drive.loss)
        effort.line_seconds += 3600 * hours
        effort.line_charge -= draw * hours
    elif drive.electric:
        draw = drawn_kw(driving_kw / drive.efficiency - retarding_kw * drive.efficiency + drive.auxiliaries, drive.loss)
    else:
        draw = drive.fuel_per_kwh * driving_kw
    draw = (draw - drive.auxiliaries) * hours
    effort.seconds += 3600 * hours
    effort.wheel_kwh += driving_kw * hours
    effort.braking_kwh += max(-force, 0.0) * speed * hours
    effort.line_kwh += line_kw * hours
    effort.draw += draw
    drive.road_draw += draw
    drive.road_deepest = max(drive.road_deepest, drive.road_draw)
    drive.road_crest = max(drive.road_crest, -drive.road_draw)
    if drive.points + 1 < len(drive.trace):
        last, point = drive.trace[drive.points], drive.trace[drive.points + 1]
        point.metres, point.seconds = last.metres + metres, last.seconds + 3600 * hours
        point.draw, point.line_kwh = last.draw + draw, last.line_kwh + line_kw * hours
        point.speed, point.stretch = after, index
        drive.points += 1
