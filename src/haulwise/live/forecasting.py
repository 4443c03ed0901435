"""Forecasts beside the advice. The event loop only copies the picture, and threads do the rest."""

import asyncio
import math
import os
from collections.abc import Hashable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any, NamedTuple

from haulwise.haulage import slots
from haulwise.haulage.advice.state import AdvisorState, copy_of
from haulwise.haulage.advice.taking_stock import take_stock
from haulwise.haulage.forecast.actions import suggest
from haulwise.haulage.forecast.outcomes import Outcomes
from haulwise.haulage.forecast.what_if import WhatIf
from haulwise.live.messages import Changes
from haulwise.live.service import Service

FRESH_FOR = 30  # seconds, as long as no load is counted and no unit comes or goes
ACTIONS_FRESH_FOR = 300  # seconds, as long as no station comes or goes and no mark changes


class Moment(NamedTuple):
    """What is needed of the service to forecast from now."""

    now: float
    minutes: float  # on the scenario's clock
    state: AdvisorState  # a copy
    equipment: Hashable  # differs when the shift, a station or a mark does
    progress: Hashable  # and this when a load is counted or a truck comes or goes


class Forecasts:
    def __init__(self, service: Service) -> None:
        self.service = service
        # Finding actions takes many forecasts, so it has its own thread and holds up no other.
        self._quick, self._slow = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._latest: tuple[Moment, Outcomes] | None = None
        self._suggested: tuple[Moment, Changes, dict[str, Any]] | None = None
        self._closed = False

    async def forecast(self, changes: Changes) -> dict[str, Any]:
        return await asyncio.wrap_future(self._quick.submit(self._forecast, self._moment(), changes))

    async def actions(self, changes: Changes) -> dict[str, Any]:
        return await asyncio.wrap_future(self._slow.submit(self._actions, self._moment(), changes))

    def close(self) -> None:
        self._closed = True
        for threads in (self._quick, self._slow):
            threads.shutdown(wait=False, cancel_futures=True)

    def _moment(self) -> Moment:
        now, state = self.service.clock.now(), copy_of(self.service.advisor.state)
        minutes, picture = self.service.tracker.minutes(now), state.picture
        marks = state.marks.down.tobytes(), state.marks.until.tobytes()
        equipment = minutes // state.shift_length, picture.stations.down.tobytes(), marks
        progress = state.production.tonnes.tobytes(), slots.AWAY[picture.trucks.phase].tobytes()
        return Moment(now, minutes, state, equipment, progress)

    def _forecast(self, moment: Moment, changes: Changes) -> dict[str, Any]:
        forecaster, latest = self.service.advisor.forecaster, self._latest
        if not (latest and _is_fresh(latest[0], moment, FRESH_FOR) and latest[0].progress == moment.progress):
            latest = self._latest = moment, forecaster.play(take_stock(moment.state, moment.minutes))
        moment, base = latest
        if what_if := _what_if(changes, moment, base.present.now):
            described = forecaster.describe(forecaster.play(base.present, what_if), base)
        else:
            described = forecaster.describe(base)
        start, end = (moment.now + 60 * (minute - base.present.now) for minute in base.present.shift)
        return {"time": moment.now, "shift": {"start": start, "end": end}, **described}

    def _actions(self, moment: Moment, changes: Changes) -> dict[str, Any]:
        earlier = self._suggested
        if earlier and _is_fresh(earlier[0], moment, ACTIONS_FRESH_FOR) and earlier[1] == changes:
            return earlier[2]
        present = take_stock(moment.state, moment.minutes)

        def play(what_if: WhatIf, futures: range | None = None) -> Outcomes:
            if self._closed:
                raise asyncio.CancelledError
            return self.service.advisor.forecaster.play(present, what_if, futures)

        what_if = _what_if(changes, moment, present.now)
        spare_cores = max((os.cpu_count() or 1) - 1, 1)  # one is left for the advice
        found = {"time": moment.now, "actions": suggest(play, what_if, play(what_if), spare_cores)}
        self._suggested = (moment, changes, found) if found["actions"] else None
        return found


def _is_fresh(earlier: Moment, moment: Moment, seconds: float) -> bool:
    return moment.now - earlier.now < seconds and earlier.equipment == moment.equipment


def _what_if(changes: Changes, moment: Moment, minute_now: float) -> WhatIf:
    def minute(until: datetime | None) -> float:
        return math.inf if until is None else minute_now + (until.timestamp() - moment.now) / 60

    return WhatIf(
        down={each.unit: minute(each.until) for each in changes.down},
        trucks={fleet: change for fleet, change in changes.trucks.items() if change},
        closed={each.between: minute(each.until) for each in changes.closed},
        through_meals=changes.through_meals,
    )
