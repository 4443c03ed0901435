"""A cell's paired differences: from the first policy, and from its own policy under other settings."""

from collections.abc import Iterator
from typing import Any

from haulwise.contract.results import Cell, Comparison
from haulwise.contract.world import World
from haulwise.wording import listed, percent

PAIRINGS = ("vs_first", "vs_first_setting", "vs_previous_setting")


def described(cell: Cell, first: Cell) -> dict[str, Any]:
    """As `--json` has it, paired with the first policy under the same settings."""
    entry: dict[str, Any] = {
        "policy": cell.policy,
        "settings": cell.settings,
        "kpis": {name: estimate._asdict() for name, estimate in cell.kpis.items()},
        "vs_first": _paired(cell, first, []),
        "ceiling": None if cell.ceiling is None else cell.ceiling._asdict(),
    }
    if "off_plan" in cell.kpis:
        entry["keeps_plan"] = cell.keeps_plan
    return entry


def across_settings(comparison: Comparison, cell: Cell) -> dict[str, Any]:
    """What a sweep adds to that."""
    if not comparison.swept:
        return {}
    _, *other_kpis = cell.by_run
    return {
        "vs_first_setting": _paired(cell, comparison.like(cell, comparison.groups[0]), other_kpis),
        "vs_previous_setting": _paired(cell, comparison.step_before(cell), other_kpis),
    }


def _paired(cell: Cell, other: Cell | None, other_kpis: list[str]) -> dict[str, Any] | None:
    if other is None or other is cell:
        return None
    others = {name: cell.minus(other, name)._asdict() for name in other_kpis}
    return cell.minus(other)._asdict() | {"wins": cell.wins(other)} | others


def between_settings(comparison: Comparison, world: World) -> Iterator[str]:
    """For each swept setting, what the steps on either side of a recommendation are worth, or else its whole range."""
    leader = comparison.leader
    for path in comparison.swept if comparison.runs > 1 else ():
        if path in world.EXPLAINED:
            continue
        line = [comparison.like(leader, group) for group in comparison.along([path])]
        here = next(k for k, cell in enumerate(line) if cell is leader)
        if comparison.recommendation:
            steps = [(line[k], line[k + 1]) for k in (here - 1, here) if 0 <= k < len(line) - 1]
        else:
            steps = [(line[0], line[-1])]
        others = [other for other in comparison.swept if other != path]
        opening = f"Under {leader.policy}" + (f" with {leader.named(others)}" if others else "")
        yield f"{opening}, going {listed([_step(comparison, path, *step) for step in steps])}."


def _step(comparison: Comparison, path: str, before: Cell, after: Cell) -> str:
    kpi, span = comparison.headline, f"from {before.named([path])} to {after.named([path])}"
    gain, level = after.minus(before), before.kpis[kpi.name].mean
    if not gain.detectable:
        return f"{span} makes no detectable difference"
    verb, size = ("adds", gain) if gain.mean > 0 else ("loses", before.minus(after))
    remarks = [percent(size.mean / level)] if level > 0 else []
    if not (before.keeps_plan and after.keeps_plan):
        remarks.append("off plan")
    text = f"{span} {verb} {size.text(kpi.decimals)} {kpi.unit or kpi.label.lower()}"
    return f"{text} ({', '.join(remarks)})" if remarks else text
