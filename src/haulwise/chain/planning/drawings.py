"""The charts of a plan."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from haulwise.chain.episode import Episode
from haulwise.chain.model import Chain, received, sent
from haulwise.chain.planning.futures import Futures, likely_range
from haulwise.chain.planning.ships import ships_to_load
from haulwise.chain.results.charts import axis, band, level_lines
from haulwise.chain.results.grades import grade_headings
from haulwise.charts import PALETTE, plain
from haulwise.contract.figures import Chart

_PLAN, _LATE, _LAYCAN = PALETTE[1], PALETTE[4], "#dfe3ea"
_DAY_MS = 86_400_000


def _times(chain: Chain, days: Iterable[int]) -> list[Any]:
    return [str(dated) if (dated := chain.scenario.date_of(day)) else int(day) for day in days]


def _time_axis(chain: Chain) -> dict[str, Any]:
    return axis("Day") if chain.scenario.start is None else {"type": "date", "tickformat": "%-d %b"}


def profit_chart(futures: Futures) -> Chart:
    chain, so_far = futures.schedule.chain, [episode.discounted.cumsum() for episode in futures.sampled]
    traces = band(
        "Expected", _times(chain, futures.schedule.days), np.mean(so_far, axis=0), likely_range(so_far), _PLAN
    )
    return Chart(
        "Profit so far",
        traces,
        {"xaxis": _time_axis(chain), "yaxis": axis("Profit ($)"), "showlegend": False},
        wide=True,
    )


def stock_charts(futures: Futures) -> list[Chart]:
    schedule, chain = futures.schedule, futures.schedule.chain
    stock = schedule.history("stock")[:-1]
    span = likely_range([each.history("stock")[:-1] for each in futures.sampled])
    axes = {
        "xaxis": _time_axis(chain),
        "yaxis": axis("Morning stock (t)") | {"rangemode": "tozero"},
        "showlegend": False,
    }
    return [
        Chart(
            name,
            band("Schedule", _times(chain, schedule.days), stock[:, pile], span[..., pile], _PLAN),
            axes | level_lines({"capacity": chain.pile_capacity[pile]}),
        )
        for pile, name in enumerate(chain.scenario.piles)
    ]


def loading_chart(schedule: Episode) -> Chart:
    """A row for each ship: its days without demurrage, and on each day the tonnes loaded."""
    chain, ships = schedule.chain, ships_to_load(schedule)
    loads = received(chain, np.array(schedule.flows))[:, chain.first_buyer + ships]
    allowed = (schedule.days[:, None] >= chain.first_day[ships]) & (schedule.days[:, None] <= chain.due_day[ships])
    width = 1 if chain.scenario.start is None else _DAY_MS

    def cells(name: str, chosen: np.ndarray, heights: np.ndarray, colour: str) -> dict[str, Any]:
        day, row = np.nonzero(chosen)
        figures = {"x": _times(chain, schedule.days[day]), "base": row + 0.45, "y": -0.9 * heights[day, row]}
        hover = {"customdata": loads[day, row], "hovertemplate": "%{x}: %{customdata:,.0f} t<extra></extra>"}
        return figures | hover | {"type": "bar", "name": name, "width": width, "marker": {"color": colour}}

    shares, loading = loads / max(loads.max(initial=0), 1), loads > 0.5
    traces = [
        cells("Days with no demurrage", allowed, np.ones(loads.shape), _LAYCAN),
        cells(f"Loading (full height is {loads.max(initial=0):,.0f} t)", loading & allowed, shares, _PLAN),
        cells("Loading on demurrage", loading & ~allowed, shares, _LATE),
    ]
    names = [plain(chain.names[chain.first_buyer + ship]) for ship in ships]
    rows = {
        "tickvals": list(range(len(ships))),
        "ticktext": names,
        "range": [len(ships) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }
    layout = {
        "xaxis": _time_axis(chain),
        "yaxis": rows,
        "barmode": "overlay",
        "height": 130 + 34 * len(ships),
        "showlegend": True,
    }
    return Chart("Each ship's loading", traces, layout, wide=True)


def grade_charts(episode: Episode) -> list[Chart]:
    """For each element, in one future: the faces, and then the ore that goes to buyers."""
    chain, grade = episode.chain, episode.booked("grade")
    selling = sent(chain, np.array(episode.flows) * (chain.route_parcel >= 0))
    sellers = np.flatnonzero(selling.any(axis=0))
    times = _times(chain, episode.days)

    def chart(title: str, element: int, nodes: Iterable[int]) -> Chart:
        traces = [
            {
                "name": plain(chain.names[node]),
                "x": times,
                "y": np.where(episode.booked("supply")[:, node] > 0, grade[:, node, element], np.nan),
                "mode": "lines+markers",
                "marker": {"size": 3},
                "line": {"color": PALETTE[1 + k % (len(PALETTE) - 1)]},
            }
            for k, node in enumerate(nodes)
        ]
        axes = {"xaxis": _time_axis(chain), "yaxis": axis(grade_headings(chain.scenario)[element]), "showlegend": True}
        return Chart(f"{chain.scenario.elements[element]} {title}", traces, axes | level_lines(_limits(chain, element)))

    places = {"at the faces": range(chain.first_pile), "where buyers are supplied from": sellers}
    return [chart(title, element, nodes) for element in range(grade.shape[2]) for title, nodes in places.items()]


def _limits(chain: Chain, element: int) -> dict[str, float]:
    """Buyers' tightest and loosest limits on each side, but for any that is far beyond all the ore."""
    ore = chain.grade_mean[:, element]
    levels: dict[str, float] = {}
    for side, limits in (("at least", chain.grade_min[:, element]), ("at most", chain.grade_max[:, element])):
        near = np.unique(limits[(limits > 0) & (limits <= ore.max() + np.ptp(ore) + 0.2 * ore.max())])
        levels |= {f"{side} {limit:g}": limit for limit in [*near[:1], *near[-1:]]}
    return levels
