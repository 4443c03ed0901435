"""How far each result is from the plan, and so which results may be ranked."""

from dataclasses import replace

import numpy as np

from haulwise.contract.results import Cell, Estimate
from haulwise.haulage.model.mine_plan import TOLERANCE, MinePlan
from haulwise.haulage.results.ceiling import ceiling_of


def judged(cell: Cell) -> Cell:
    """A plan holds over days and not in each shift, so `off_plan` is of all the runs' tonnes taken together."""
    plan, tonnes = cell.scenario.plan, cell.kpis["tonnes"].mean
    if plan is None or not tonnes:
        return cell
    gaps = delivered(cell) - due(cell)
    by_chance = _by_chance(plan, cell.profiles["plan_gaps"].ci95)
    off_plan = Estimate(float(100 * plan.misplaced(gaps) / tonnes), 100 * by_chance / tonnes)
    keeps = not off_plan.mean > max(TOLERANCE, off_plan.ci95)
    # What is off the plan can pass the plan's ceiling, so it is given its own.
    top = ceiling_of(cell.scenario, np.ceil(off_plan.mean)) if off_plan.mean > TOLERANCE else None
    return replace(
        cell,
        kpis={**cell.kpis, "off_plan": off_plan},
        keeps_plan=keeps,
        ceiling=Estimate(top.tph, np.nan) if top else cell.ceiling,
    )


def delivered(cell: Cell) -> np.ndarray:
    """Mean tonnes towards each line of its plan."""
    return cell.profiles["plan_lines"].mean


def due(cell: Cell) -> np.ndarray:
    """And what each should have had."""
    plan = cell.scenario.plan
    return plan.tonnes * plan.scale(delivered(cell), cell.profiles["untargeted"].mean)


def _by_chance(plan: MinePlan, half_widths: np.ndarray) -> float:
    """The misplaced tonnes that chance alone seldom exceeds: their mean, and two standard deviations."""
    errors = half_widths / 1.96
    mean = np.sqrt(2 / np.pi) * np.bincount(plan.kinds, errors)  # of the absolute values of normal errors
    spread = np.sqrt(2 * (1 - 2 / np.pi) * np.bincount(plan.kinds, errors**2))
    return float(np.max(mean + 2 * spread) / 2)
