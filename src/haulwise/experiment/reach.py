"""Finds the least setting of a sweep that reaches a figure."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from haulwise.contract.results import Cell, Comparison, Goal, Group, Kpi, Recommendation
from haulwise.errors import InputError, suggest

_AMOUNT = re.compile(r"(?:(?P<kpi>.+?)\s*=\s*)?(?P<number>\d{1,3}(?:,\d{3})+|\d*\.?\d+(?:e\d+)?)\s*(?P<unit>[^\d.,]*)")
MOST_LINES_NAMED = 6


def read_goal(given: Any, kpis: Sequence[Kpi], choices: Mapping[str, Sequence[Any]]) -> Goal:
    """An amount with its unit, which means the first KPI in that unit; or `KPI=VALUE`."""
    if not any(len(set(values)) > 1 for values in choices.values() if all(type(v) in (int, float) for v in values)):
        raise InputError("--reach chooses among the numbers of a sweep. Add one, as in --set fleets.AHT.count=20..30.")
    found = _AMOUNT.fullmatch(str(given).strip())
    level = float(found["number"].replace(",", "")) if found else math.nan
    if not (found and 0 < level < math.inf):
        raise InputError(f"--reach should be an amount above zero, like 30000t/h or tonnes=330000, not {given}.")
    name, unit = found["kpi"], found["unit"].lower()
    by_name = {kpi.name: kpi for kpi in kpis}
    if name and name not in by_name:
        raise InputError(f"--reach {given}: there is no KPI called {name}. {suggest(name, by_name)}")
    if name and unit not in ("", by_name[name].unit.lower()):
        raise InputError(f"--reach {given}: {name} is not in {found['unit']}. Leave the unit out, or convert it.")
    if name:
        return Goal(by_name[name], level)
    for kpi in kpis:
        if unit not in ("", "%") and unit in (kpi.unit.lower(), kpi.name):
            return Goal(kpi, level)
    example = f"{level:.10g}{kpis[0].unit}" if kpis[0].unit else f"{kpis[0].name}={level:.10g}"
    raise InputError(f"--reach {given}: say what it is an amount of, by a unit or a KPI, as in {example}.")


def least_reaching(comparison: Comparison) -> Recommendation | None:
    """Along the comparison's axis. Where more of it gives less, as with lag, this is the most that still reaches."""
    goal = comparison.goal
    if goal is None:
        return None
    axis = comparison.axis
    lines = [sorted(line, key=lambda group: group[0].settings[axis]) for line in comparison.lines_along([axis])]
    falls = all(_falls(goal, line) for line in lines)
    firsts = [_first_reaching(goal, line[::-1] if falls else line) for line in lines]
    reaching = [cell for cell in firsts if cell]
    if not reaching:
        nearest = goal.nearest(comparison.cells)
        where = f"{nearest.named(comparison.swept)} under {nearest.policy}"
        sentence = f"None of these settings reaches {goal}. The nearest is {where}."
        return Recommendation(nearest, sentence, [goal.outcome(nearest)], suffices=False)

    direction, extreme = (-1, "most") if falls else (1, "least")
    best = min(reaching, key=lambda cell: direction * cell.settings[axis])
    findings = [goal.outcome(best)]
    if best.settings[axis] == lines[0][-1 if falls else 0][0].settings[axis]:
        findings.append("That is at the end of the values tried, so widen the sweep.")
    others = [path for path in comparison.swept if path != axis]
    if 1 < len(lines) <= MOST_LINES_NAMED:
        each = [
            f"with {line[0][0].named(others)}, {cell.named([axis]) if cell else 'none of those tried'}"
            for line, cell in zip(lines, firsts, strict=True)
        ]
        findings.append(f"The {extreme} that reaches it in each case: {'; '.join(each)}.")
    sentence = f"The {extreme} that reaches {goal} is {best.named([axis, *others])}, under {best.policy}."
    return Recommendation(best, sentence, findings)


def _falls(goal: Goal, line: Sequence[Group]) -> bool:
    """Whether the figure is detectably lower at the end of the line than at its start, for the best policy at each."""
    start, end = goal.nearest(line[0]), goal.nearest(line[-1])
    change = end.minus(start, goal.kpi.name)
    return change.mean < 0 and not -change.mean <= change.ci95


def _first_reaching(goal: Goal, line: Sequence[Group]) -> Cell | None:
    return next((cell for cell in map(goal.nearest, line) if goal.met_by(cell)), None)
