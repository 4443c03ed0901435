"""The fleet for a mine schedule, a chain's flows, or a freight schedule."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

from haulwise.contract.plan import Plan, Progress
from haulwise.errors import InputError
from haulwise.experiment.policies import read_policy
from haulwise.experiment.worlds import world_of
from haulwise.scenarios.documents import Source, open_document
from haulwise.scenarios.settings import grid
from haulwise.tables.files import keeping_old
from haulwise.tables.jsonable import jsonable


@dataclass(frozen=True, repr=False)
class PlanResult(Plan):
    name: str = ""

    def __repr__(self) -> str:
        return f"<Plan: {self.answer}>"

    def to_dict(self) -> dict[str, Any]:
        tables = {title: table.to_dicts() for title, table in self.tables.items()}
        return jsonable(
            {"scenario": self.name, "answer": self.answer, **self.figures, "notes": self.notes, "tables": tables}
        )

    def write(self, path: str | Path) -> None:
        """A workbook gets every table. A .csv or .parquet file gets the first."""
        from haulwise.tables.write import write_table, write_workbook

        with keeping_old():  # a posted schedule or a state may have been edited, and a timed search does not repeat
            if Path(path).suffix.lower() == ".xlsx":
                write_workbook(self.tables, path)
            else:
                write_table(next(iter(self.tables.values())), path)

    def report(self, path: str | Path) -> None:
        from haulwise.report.page import write_page

        write_page(path, self.name, self.answer, self.notes, self.sections, self.brief)


def plan(
    scenario: Source, settings: Mapping[str, Any] | None = None, *, progress: Progress | None = None, **options: Any
) -> PlanResult:
    """The options are those of `haulwise plan`, and differ by the kind of scenario."""
    document = open_document(scenario)
    kind = document.kind
    planner = import_module(f"haulwise.{kind}.planning").plan
    accepted = signature(planner).parameters
    given = {name: value for name, value in options.items() if value is not None}
    if unknown := [name for name in given if name not in accepted]:
        raise InputError(f"A {kind} plan takes no {unknown[0]}. It takes {', '.join(list(accepted)[1:])}.")
    if "policy" in given:
        given["policy"] = read_policy(given["policy"], kind)
    if "progress" in accepted:
        given["progress"] = progress
    combination, *others = grid(settings)
    if others:
        raise InputError("A plan is for one situation. Give each setting one value.")
    checked = document.read(world_of(kind).SCENARIO, combination)
    return PlanResult(**vars(planner(checked, **given)), name=checked.name)
