"""Runs the draft's usual shift, and sets what no record gives directly so that it comes out as the export's does.

Each step changes the document in place.
"""

import numpy as np

from haulwise.fms.fitting import likeness
from haulwise.fms.fitting.adjusting.habits import match_empty_travel, match_queue, match_shares
from haulwise.fms.fitting.adjusting.reruns import AS_OPERATED
from haulwise.fms.fitting.figures import ScenarioKeys, rounded
from haulwise.fms.fitting.likeness import UsualShift
from haulwise.fms.fitting.parts import calendar
from haulwise.fms.fitting.parts.shovel_stops import Suddenness, shovel_stops
from haulwise.fms.fitting.parts.standby import standby
from haulwise.fms.fitting.period import Period
from haulwise.fms.forecasting.forecast import Twin, play
from haulwise.fms.reading.spells import STATION_GAP
from haulwise.haulage import slots
from haulwise.kernel.streams import TRAINING_SEEDS

LOADS = 100_000  # simulated in each trial
TRIALS = 7
MOST_PAUSES = 4  # for each that was seen
HEAD_START = 0.4  # of a trip, on average
CHECKING_SEED = TRAINING_SEEDS + 100
CLOSE_ENOUGH = 0.004  # of the loads


def runs_of_usual_shift(document: ScenarioKeys) -> int:
    return int(np.clip(LOADS // document["calibration"]["loads_per_shift"], 20, 400))


def run_usual_shift(document: ScenarioKeys, period: Period, seed: int = TRAINING_SEEDS) -> tuple[UsualShift, float]:
    """Also gives the share of the trucks' time that is booked as unrecorded."""
    scenario = Twin(document).scenario
    ledger = play(scenario, AS_OPERATED, seed, range(runs_of_usual_shift(document)))
    unrecorded = ledger.minutes(slots.UNRECORDED).mean() / (60 * ledger.hours * len(ledger.mine.trucks))
    return likeness.in_twin(scenario, ledger, likeness.has_phases(period)), float(unrecorded)


def check_usual_shift(document: ScenarioKeys, period: Period) -> tuple[UsualShift, float]:
    """As `run_usual_shift`, on other draws than the fit's, and with each shovel's cycle fit to compare."""
    twin, unrecorded = run_usual_shift(document, period, CHECKING_SEED)
    # Trucks are assigned before the shift change halts them, so it counts in the cycles of some shovels and not others.
    if any(stop["kind"] == "shift_change" for stop in document["stops"]):
        stops = [stop | {"kind": "off"} if stop["kind"] == "shift_change" else stop for stop in document["stops"]]
        for name, shovel in run_usual_shift(document | {"stops": stops}, period, CHECKING_SEED)[0].shovels.items():
            twin.shovels[name].cycle = shovel.cycle
    return twin, unrecorded


class UsualShiftAdjuster:
    def __init__(self, document: ScenarioKeys, period: Period) -> None:
        self.document, self.period = document, period
        self.real = likeness.in_export(period)
        stops = document.get("stops", [])
        self.breaks = [stop for stop in stops if stop["kind"] == "meal"]
        self.change = next((stop for stop in stops if stop["kind"] == "shift_change"), None)
        self.cycle = document["calibration"]["load_to_load"]
        # Minutes for which each truck stands, for no reason that the export gives.
        self.standing = self.change["lasts"] if self.change else 0.0
        self.stretched = 1.0  # the factor on empty trips
        self.stops = shovel_stops(period)
        self.sudden = Suddenness()

    def adjust(self) -> UsualShift:
        """Gives the export's own usual shift."""
        twin = self._trial()
        for _ in range(2):
            self._step(twin, steer=False)
            twin = self._trial()
        self._match_sudden_stops(twin)
        for trial in range(TRIALS):
            twin = self._trial()
            self._step(twin, steer=trial < TRIALS - 2)
            if self.period.locked and self.sudden.pauses and 0 < trial < TRIALS - 2:
                self._match_pauses(twin)
        self._write_stops()
        self._record_stops()
        return self.real

    def _record_stops(self) -> None:
        record = self.document["calibration"]
        for name, stops in self.stops.items():
            self.real.shovels[name].breakdowns = stops.count(self.sudden) / self.period.duration
            if short := stops.breakdown(self.sudden, STATION_GAP):
                record.setdefault("short_blockages", {})[name] = short
        if any(stops.unexplained for stops in self.stops.values()):
            self.period.notes.append(self._on_long_stops())

    def _on_long_stops(self) -> str:
        stops = "Shovels sometimes stop for over an hour, with no recorded cause."
        if self.sudden.gaps > 0.995:
            return f"{stops} Those stops are taken as breakdowns."
        if self.real.queue is None:
            return f"{stops} With no queue times to go by, those stops are taken as planned."
        if not self.sudden.gaps:
            return f"{stops} The queues show no sign that trucks were caught out, so those stops are taken as planned."
        return f"{stops} To match the queues, {100 * self.sudden.gaps:.0f} % of them are taken as breakdowns."

    def _trial(self) -> UsualShift:
        self._write_stops()
        return run_usual_shift(self.document, self.period)[0]

    def _write_stops(self) -> None:
        document, length = self.document, self.period.length
        stops = calendar.lost_time(self.standing, self.change, self.period.lost_and_left_out, self.cycle, length)
        if self.change:
            shift_change, wind_down = stops[:2]
            opens = shift_change["lasts"]
            closes = min(wind_down["start"] + self.cycle / 2, length)
        else:
            opens, closes = document["shift"].get("warm_up", 0), length
        hours = {}
        for name, shovel in document["shovels"].items():
            hours[name] = self.stops[name].hours(self.sudden)
            shovel.pop("breakdown", None)
            if breakdown := self.stops[name].breakdown(self.sudden):
                shovel["breakdown"] = breakdown
        of_trucks = [stop | {"of": list(document["fleets"])} for stop in stops]
        document["stops"] = [*of_trucks, *self.breaks, *standby(hours, opens, closes, length)]

    def _match_sudden_stops(self, twin: UsualShift) -> None:
        """Trucks that are on their way to a shovel when it stops queue there, so the mine's queues show how many do."""
        if self.real.queue is None:
            return
        queue = twin.queue or 0
        # Pauses were seen, so they come first. Only queues that they leave unexplained are put down to the long stops.
        for key in Suddenness._fields:
            if queue >= self.real.queue:
                break
            self.sudden = self.sudden._replace(**{key: 1})
            before = queue
            queue = self._trial().queue or 0
            share = min((self.real.queue - before) / max(queue - before, 0.01), 1)
            self.sudden = self.sudden._replace(**{key: round(share, 1)})

    def _match_pauses(self, twin: UsualShift) -> None:
        """Trucks that keep to one shovel are not steered, so its pauses are all that sets their queues."""
        factor = np.clip(((self.real.queue or 0) / max(twin.queue or 0, 0.01)) ** 2, 0.6, 1.6)
        self.sudden = self.sudden._replace(pauses=min(self.sudden.pauses * float(factor), MOST_PAUSES))

    def _step(self, twin: UsualShift, steer: bool) -> None:
        """Moves each figure towards the export's. Without `steer`, the weights of queues and travel are kept."""
        real, habits = self.real, self.document["as_operated"]
        real_tonnes = {name: shovel.tonnes for name, shovel in real.shovels.items()}
        twin_tonnes = {name: shovel.tonnes for name, shovel in twin.shovels.items()}
        if self.period.locked:
            self._match_planned_trucks(real_tonnes, twin_tonnes)
        else:
            match_shares(habits, real_tonnes, twin_tonnes)
            if steer and real.queue is not None:
                match_queue(habits, real.queue, twin.queue or 0)
            if steer and self.period.pairing_matters and likeness.has_phases(self.period):
                # Each truck begins a run part of the way to its shovel, which no dispatching would change.
                trucks = sum(fleet["count"] for fleet in self.document["fleets"].values()) if self.change else 0
                match_empty_travel(habits, real.empty * (1 - HEAD_START * trucks / real.loads), twin.empty)
        self._match_breakdowns(twin)
        self._match_output(twin)

    def _match_breakdowns(self, twin: UsualShift) -> None:
        real = self.real
        for fleet in self.document["fleets"].values():
            if "breakdown" in fleet and real.breakdowns and twin.breakdowns:
                factor = float(np.clip(twin.breakdowns / real.breakdowns, 0.6, 1.6))
                fleet["breakdown"]["every"] = rounded(max(fleet["breakdown"]["every"] * factor, 1), 3)

    def _match_output(self, twin: UsualShift) -> None:
        """Brings loads and tonnes to the export's, mainly by how long trucks stand."""
        real = self.real
        slower = 1.0
        if not likeness.has_phases(self.period) and real.cycle and twin.cycle and twin.empty:
            slower = self._stretch_return_trips(real.cycle - twin.cycle, twin) / twin.cycle + 1
        excess = (twin.loads / real.loads + twin.tonnes / real.tonnes) / 2 / slower - 1
        if abs(excess) > CLOSE_ENOUGH or self.standing:
            length = self.period.length
            standing = self.standing + (length - self.standing) * excess / (1 + excess)
            self.standing = float(np.clip(standing, 0, 0.7 * length))
            if standing < -CLOSE_ENOUGH * length:
                self._shorten_holds(-excess)

    def _stretch_return_trips(self, minutes: float, twin: UsualShift) -> float:
        """Where queues or trips were not recorded, only their sum is known. The queues that emerge leave the rest.

        Adds about so many minutes to a cycle, and gives how many it added.
        """
        document, record = self.document, self.document["calibration"]
        factor = float(np.clip(self.stretched * (1 + minutes / twin.empty), 0.4, 2)) / self.stretched
        self.stretched *= factor
        for routes in document["routes"].values():
            for route in routes.values():
                route["empty"]["mean"] = rounded(route["empty"]["mean"] * factor)
        for routes in record.get("routes", {}).values():
            for route in routes.values():
                if "empty" in route:
                    route["empty"] = rounded(route["empty"] * factor)
        if line := record.get("empty_by_distance"):
            line |= {key: rounded(value * factor) for key, value in line.items()}
        return (factor - 1) * twin.empty

    def _match_planned_trucks(self, real: dict[str, float], made: dict[str, float]) -> None:
        """Trucks are whole, so only a plan that is far out is changed."""
        scale = sum(made.values()) / sum(real.values())
        for name, tonnes in real.items():
            shovel = self.document["shovels"][name]
            ratio = (tonnes * scale + 1) / (made[name] + 1)
            if abs(ratio - 1) * shovel["planned_trucks"] > 0.7:
                shovel["planned_trucks"] = rounded(shovel["planned_trucks"] * float(np.clip(ratio, 0.7, 1.4)) ** 0.7, 3)

    def _shorten_holds(self, short: float) -> None:
        """The twin is short of loads with no time set aside, so it must already model some of the holds."""
        fleets = self.document["fleets"].values()
        holds = [fleet[key] for fleet in fleets for key in ("process_delay", "enroute_delay") if key in fleet]
        minutes = sum(hold["chance"] * hold["lasts"]["mean"] for hold in holds) / len(fleets)
        for hold in holds:
            hold["chance"] = rounded(hold["chance"] * max(1 - short * self.cycle / max(minutes, 0.01), 0.7), 3)
