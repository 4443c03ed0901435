"""What the rule of thumb knows of a network, worked out once, and its room to work in."""

import numpy as np

from haulwise.chain.model import Chain
from haulwise.chain.solving.outlets import routes_from
from haulwise.chain.solving.ways import Ways
from haulwise.kernel import Bundle, Floats, Ints, Ints2

NONE = -1


class Habits(Bundle):
    push: Floats  # [mine], from 0 to 1
    hauls: Ints2  # [mine, rank]: its routes to piles, the least shared first, then NONE
    hauling_mines: Ints  # those that have any
    onward_routes: Ints  # from pile to pile on the way to a process, which are simply kept full
    buyers_of: Ints2  # [pile, rank]: those that it reaches with no process, the soonest due first, then NONE
    job_nodes: Ints  # those that a blend can be sent to
    feeds: Ints  # the routes that a job may draw on, by target
    first_feed: Ints  # [node]
    choice_target: Ints  # where a job's ore may end up: a process's targets, the best paid first, or the node itself
    choice_route: Ints  # from the process, or NONE
    first_choice: Ints  # [node]
    aim: Ints  # [node]: the buyer whose window ore for it should suit, or NONE
    wanted: Floats  # [node] tonnes, today
    available: Floats  # [mine or pile] tonnes, today
    started: Floats  # [node]: 1 once it has its job for today
    factor: Floats  # [element], of the node in hand


def habits_for(chain: Chain, push: Floats) -> Habits:
    source, target, nodes, ways = chain.route_source, chain.route_target, np.arange(len(chain.names)), Ways(chain)
    sharing, to_pile = np.diff(chain.first_inlet)[target], target < chain.first_process
    hauls = [
        sorted((route for route in routes_from(chain, mine) if to_pile[route]), key=lambda route: sharing[route])
        for mine in range(chain.first_pile)
    ]
    reached = np.isfinite(ways.days_from) & ~(ways.late | ways.early).any(axis=1, keepdims=True)  # [way, mine or pile]
    buyers_of = [
        sorted(set(ways.buyer[reached[:, pile]]), key=lambda buyer: (chain.due_day[buyer], -chain.price[buyer]))
        for pile in range(chain.first_pile, chain.first_process)
    ]
    onward = to_pile & (source >= chain.first_pile) & ~np.isin(target, np.flatnonzero(reached.any(axis=0)))
    drawn = (source < chain.first_process) & ~(to_pile & (source < chain.first_pile)) & ~onward
    feeds = chain.inlets[drawn[chain.inlets]]
    prices = np.pad(chain.price, (chain.first_buyer, 0))
    choices = [
        sorted(((target[route], route) for route in routes_from(chain, node)), key=lambda choice: -prices[choice[0]])
        if chain.first_process <= node < chain.first_buyer
        else [(node, NONE)]
        for node in nodes.tolist()
    ]
    choice_target, choice_route = np.transpose([choice for own in choices for choice in own])
    return Habits(
        push=push,
        hauls=_padded(hauls),
        hauling_mines=[mine for mine, routes in enumerate(hauls) if routes],
        onward_routes=np.flatnonzero(onward),
        buyers_of=_padded(buyers_of),
        job_nodes=np.unique(target[feeds]),
        feeds=feeds,
        first_feed=np.searchsorted(target[feeds], np.arange(len(nodes) + 1)),
        choice_target=choice_target,
        choice_route=choice_route,
        first_choice=np.cumsum([0, *map(len, choices)]),
        aim=np.maximum(nodes - chain.first_buyer, NONE),
        wanted=np.zeros(len(nodes)),
        available=np.zeros(chain.first_process),
        started=np.zeros(len(nodes)),
        factor=np.zeros(chain.grade_mean.shape[1]),
    )


def _padded(rows: list[list[int]]) -> Ints2:
    width = max(map(len, rows), default=0)
    return np.array([row + [NONE] * (width - len(row)) for row in rows], int).reshape(len(rows), width)
