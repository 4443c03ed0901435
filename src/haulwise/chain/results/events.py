"""An episode's flows as a table."""

import numpy as np
import polars as pl

from haulwise.chain.episode import Episode
from haulwise.chain.model import open_layers
from haulwise.chain.scenario import ChainScenario


def grade_headings(scenario: ChainScenario) -> list[str]:
    units = scenario.units or ["grade"] * len(scenario.elements)
    return [f"{element} ({unit})" for element, unit in zip(scenario.elements, units, strict=True)]


def flow_table(episode: Episode) -> pl.DataFrame:
    """One row for each flow, with the grade of what moves."""
    chain, scenario = episode.chain, episode.chain.scenario
    ore = np.array([state.layer_grade[open_layers(chain, state)] for state in episode.mornings])
    mines, piles, processes, clients = scenario.names
    accepted = episode.accepted()
    # The grades that a day's flows had are in the next morning's state.
    stacked = episode.history("pile_grade")[1:]
    product = episode.history("product_grade")[1:]
    stages = {
        "dig": (episode.moved("mine_to_pile"), mines, piles, ore),
        "feed": (episode.moved("pile_to_process"), piles, processes, stacked),
        "ship": (accepted, processes, clients, product),
        "reject": (episode.moved("process_to_client") - accepted, processes, clients, product),
    }
    tables = []
    for stage, (tonnes, sources, targets, grade) in stages.items():
        day, source, target = np.nonzero(tonnes)
        columns = {
            "day": day + episode.mornings[0].day,
            "stage": pl.Series([stage] * len(day), dtype=pl.String),
            "from": pl.Series(sources).gather(source),
            "to": pl.Series(targets).gather(target),
            "tonnes": tonnes[day, source, target],
        }
        tables.append(pl.DataFrame(columns | dict(zip(grade_headings(scenario), grade[day, source].T, strict=True))))
    return pl.concat(tables).sort("day", maintain_order=True)
