"""Why a ship is at risk: what most often kept ore from it, in the futures in which it did badly."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from haulwise.chain.engine.limits import caps_used
from haulwise.chain.episode import Episode
from haulwise.chain.model import GRADE_TOLERANCE, Chain, cap_pairs, sent
from haulwise.chain.planning.outlook import NEARLY
from haulwise.chain.results.obstacles import too_slow
from haulwise.chain.results.unreachable_buyers import Blends
from haulwise.kernel import Bools, Floats
from haulwise.wording import listed

_FULL = 0.99  # of a cap
_EMPTY = 0.05  # of the berth's daily rate
_DAYS_BACK = 5  # before a ship comes, in which a hold-up upstream still matters
_AT_FULL_RATE = "it loads at the berth's full rate, which is not enough"


def why_at_risk(ship: int, episodes: Sequence[Episode]) -> str:
    chain, start = episodes[0].chain, episodes[0].mornings[0]
    if cause := Blends(chain, start).obstacle(ship):
        return f"Nothing can satisfy it{cause}"
    if start.day <= chain.due_day[ship] and (cause := too_slow(chain, start, ship, chain.due_day[ship])):
        return f"It cannot be filled in time: {cause}."
    for episode in episodes:
        if episode.rejected_cargoes()[ship]:
            elements = _off_grade(chain, ship, episode.mornings[-1].cargo_grade[ship])
            return f"Its cargo ends up outside its limit on {elements}."
    reasons: Counter[tuple[str, bool]] = Counter()
    for episode in episodes:
        # The day on which it gets enough is no day of waiting.
        end = episode.leaving_days()[ship] + (episode.taken()[ship] < NEARLY * chain.owed[ship])
        waiting = (episode.days >= chain.first_day[ship]) & (episode.days < end)
        reasons.update(_hold_up(episode, ship, day) for day in np.flatnonzero(waiting).tolist())
    if not reasons:
        return "It is past its due day already."
    # A day on which it had the berth's whole rate is no hold-up, unless there was no other kind.
    reason, is_starved = max(reasons, key=lambda each: (each[0] != _AT_FULL_RATE, reasons[each]))
    return f"While it waits, {reason}{_upstream(ship, episodes[0]) if is_starved else ''}."


def _hold_up(episode: Episode, ship: int, day: int) -> tuple[str, bool]:
    """On one of the episode's days. Also says whether a source had run out."""
    chain, flows, ledger = episode.chain, episode.flows[day], episode.ledgers[day]
    (caps, routes), today = cap_pairs(chain), chain.cap_on[episode.days[day]]
    is_full, inlets = (
        caps_used(chain, flows) >= _FULL * today,
        np.flatnonzero(chain.route_target == chain.first_buyer + ship),
    )
    berth = caps[routes == inlets[0]].max()  # berths' caps are numbered last
    if is_full[berth]:
        others = {chain.names[chain.route_target[route]] for route in routes[caps == berth] if flows[route] > 0}
        others.discard(chain.names[chain.first_buyer + ship])
        if today[berth] < chain.usual_cap[berth]:
            return f"there is a shutdown at {chain.places[berth][1]}", False
        if others:
            return f"the berth is also loading {listed(sorted(others))}", False
        return _AT_FULL_RATE, False
    causes, empty, spare = [], [], ledger.supply - sent(chain, flows)[: chain.first_buyer]
    for route in inlets:
        source, reached = chain.route_source[route], [cap for cap in caps[routes == route] if is_full[cap]]
        if spare[source] < _EMPTY * chain.usual_cap[berth]:
            empty.append(chain.names[source])
        elif reached:
            causes.append(f"{chain.places[reached[0]][1]} can send no faster")
        elif element := _off_grade(chain, ship, ledger.grade[source]):
            causes.append(f"the ore in {chain.names[source]} is outside the ship's limit on {element}")
        else:
            return "the ore is kept for other buyers, or earns more with them", False
    if empty:
        causes.append(f"{listed(empty)} {'run' if len(empty) > 1 else 'runs'} out of ore")
    return ", and ".join(causes), bool(empty)


def _off_grade(chain: Chain, ship: int, grade: Floats) -> str:
    outside = (grade < chain.grade_min[ship] - GRADE_TOLERANCE) | (grade > chain.grade_max[ship] + GRADE_TOLERANCE)
    return listed([chain.scenario.elements[element] for element in np.flatnonzero(outside)])


def _upstream(ship: int, episode: Episode) -> str:
    """A shutdown, or else the cap most often reached, on the way to its piles at about that time."""
    chain, (caps, routes) = episode.chain, cap_pairs(episode.chain)
    upstream = np.unique(caps[_leads_to(chain, chain.first_buyer + ship)[routes] & (chain.route_parcel[routes] < 0)])
    days = np.flatnonzero(
        (episode.days >= chain.first_day[ship] - _DAYS_BACK) & (episode.days <= episode.leaving_days()[ship])
    )
    if not len(upstream):
        return ""
    most = chain.cap_on[episode.days[days]][:, upstream]
    is_full = np.array([caps_used(chain, episode.flows[day]) for day in days])[:, upstream] >= _FULL * most
    is_shut = is_full & (most < chain.cap_on[:, upstream].max(axis=0))
    if is_shut.any():
        cap = is_shut.sum(axis=0).argmax()
        day = chain.scenario.day_name(episode.days[days[is_shut[:, cap]][0]])
        return f", after the shutdown at {chain.places[upstream[cap]][1]} on {day}"
    cap = is_full.mean(axis=0).argmax()
    return f", with {chain.places[upstream[cap]][1]} at its cap on most days" if is_full[:, cap].mean() > 0.5 else ""


def _leads_to(chain: Chain, node: int) -> Bools:
    """[route]: whether its ore can go on to this node."""
    feeds = np.arange(len(chain.names)) == node
    for source in chain.order[::-1]:
        feeds[source] = feeds[chain.route_target[chain.route_source == source]].any()
    return feeds[chain.route_target]
