"""How the feed and the journal are doing at this moment, and the headline that says so."""

import math
from typing import Any

import numpy as np

from haulwise.live.service import Service


def health(service: Service, p95: float | None) -> dict[str, Any]:
    """`p95` is of the present delay."""
    now = service.clock.now()
    problems = {"journal": service.fault} if service.fault else {}
    problems |= _of_the_feed(service, now, p95)
    if ungauged := _never_gave_their_charge(service):
        problems["charge"] = f"{ungauged} trucks have not reported their charge, so they are never sent to charge."
    status = "failing" if service.fault else "degraded" if problems else "ok"
    return {"status": status, "problems": problems, "headline": " ".join(problems.values()) or _calm(service, now, p95)}


def _of_the_feed(service: Service, now: float, p95: float | None) -> dict[str, str]:
    """A silent feed has no delay, however late its last reports were."""
    quiet, patience, limit = service.quiet_for(now), service.monitor.patience(), service.limits.alert
    age = service.advisor.picture_age(service.tracker.minutes(now))
    if service.is_quiet(now):
        return {"feed": f"The feed has been quiet for {quiet:,.0f} min. Advice follows the static plan."}
    if service.monitor.count and quiet > patience:
        after = service.advisor.scenario.dispatch.fallback_after
        return {"feed": f"The feed has been quiet for {quiet:,.0f} min. At {after:g}, advice turns to the static plan."}
    if max(limit, (p95 or 0) + patience) < age < math.inf:
        return {"picture": f"The link is up, but the newest report is {age:,.0f} min old."}
    if p95 is not None and p95 > limit:
        return {"latency": f"Reports are late: {p95:,.1f} min at the 95th percentile, against {limit:g}."}
    return {}


def _calm(service: Service, now: float, p95: float | None) -> str:
    if p95 is None:
        return "Waiting for reports."
    waited = (now - service.monitor.arrivals[-1]) / 60
    if waited > service.monitor.patience():
        return f"The link is up, but no report has come for {waited:,.0f} min."
    return "The feed is up, and its delay is under the alert level."


def _never_gave_their_charge(service: Service) -> int:
    """Of the battery trucks that have been heard from."""
    mine, picture = service.advisor.mine, service.advisor.picture
    if not len(mine.gauges):
        return 0
    heard = np.isfinite(picture.trucks.since) & mine.gauges.electric[mine.trucks.fleet]
    return int((heard & np.isnan(picture.gauges.charge)).sum())
