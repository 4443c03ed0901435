"""What `levers` returns: the answer, the table, the JSON, the workbook and the page."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from haulwise import __version__
from haulwise.contract.results import UNKNOWN, Cell
from haulwise.haulage.results.answer.caveats import export_warnings, misses
from haulwise.lever_study.bottleneck import Bottlenecks
from haulwise.lever_study.lever import LeftOut
from haulwise.lever_study.worth import Worth, ranks
from haulwise.scenarios.documents import Document
from haulwise.tables.jsonable import jsonable
from haulwise.wording import percent

if TYPE_CHECKING:
    import polars as pl

MOST_DRAWDOWN = 0.1  # of the electricity used


class Request(NamedTuple):
    """What it takes to repeat the study."""

    document: Document
    settings: Mapping[str, Any]
    own: Mapping[str, Mapping[str, Any]]
    value: float | None
    runs: int
    seed: int


@dataclass(frozen=True, repr=False)
class LeversResult:
    request: Request
    today: Cell
    limits: Bottlenecks
    worths: Sequence[Worth]  # the most tonnes first
    left_out: Sequence[LeftOut]
    notes: Sequence[str]

    def __repr__(self) -> str:
        return f"<Levers: {self.answer}>"

    @property
    def name(self) -> str:
        return self.today.scenario.name

    @property
    def bottleneck(self) -> str:
        """One of trucks, shovel, shovels, crusher, dump, road, charger and fuel station."""
        return self.limits.first.kind

    @property
    def answer(self) -> str:
        first, second, _ = self.limits
        sentence = f"The bottleneck is {first.name}" + (f", and next behind it {second.name}." if second else ".")
        best = next((worth for worth in self.worths if worth.is_a_gain), None)
        if best is None:
            sentence += " No lever gives a detectable gain on the plan."
        else:
            gain = f"{best.gain.text(0, '+')} t/h ({percent(best.share, '+')})"
            sentence += f' The lever worth most is "{best.lever.name}", at {gain}'
            sentence += ", but it rests on a weak part of the twin." if best.weak else "."
        return f"{sentence} This twin does not match its export." if misses(self.today.scenario) else sentence

    @property
    def findings(self) -> list[str]:
        left_out = [f'"{lever}" is left out: {reason}.' for lever, reason in self.left_out]
        warnings = export_warnings(self.today.scenario)
        basis = [*self._basis(), *self._on_batteries(), *self._on_money()]
        return [self.limits.evidence, *basis, *left_out, *warnings, *self.notes]

    def _basis(self) -> Iterator[str]:
        today = self.today
        yield (
            f"Each lever is pulled alone, against the {today.kpis['tph'].text()} t/h that the mine moves under "
            f"{today.policy}. Gains do not simply add up."
        )
        if today.scenario.plan is None:
            yield "The mine has no plan, so a lever counts as off plan if it gains by favouring nearer faces."
        elif not today.keeps_plan:
            off_plan = today.kpis["off_plan"].mean
            yield f"The mine is already {off_plan:.1f} % off plan. No lever that is further off is ranked."

    def _on_batteries(self) -> Iterator[str]:
        drawn, bought = (self.today.kpis.get(name, UNKNOWN).mean for name in ("battery_drawdown", "electricity"))
        if drawn > MOST_DRAWDOWN * (drawn + bought):
            yield (
                f"Trucks run on the charge that they start with for {100 * drawn / (drawn + bought):.0f} % of their "
                "energy, which flatters an added truck. To lessen that, run six shifts on end (--set shift.count=6)."
            )

    def _on_money(self) -> Iterator[str]:
        costed, value = "cost_per_tonne" in self.today.kpis, self.request.value
        if all(worth.lever.price is None for worth in self.worths):
            yield f"For payback, give fleets and shovels a price{'' if costed else ' and a cost per hour'}."
        elif value is not None:
            yield f"Payback values each added tonne at {value:g}, less {'the added' if costed else 'no'} running cost."
        elif costed:
            yield (
                f"Payback values each added tonne only at today's cost of hauling one, "
                f"{self.today.kpis['cost_per_tonne'].mean:.3f}. It is better to give the worth of a tonne (--value)."
            )
        else:
            yield "For payback, give the worth of a tonne (--value), or give fleets and shovels a cost per hour."

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        first, second, _ = self.limits
        shown = ("tph", "off_plan", "cost_per_tonne")
        return jsonable(
            {
                "scenario": self.name,
                "seed": self.request.seed,
                "runs": self.request.runs,
                "policy": self.today.policy,
                "today": {name: self.today.kpis[name]._asdict() for name in shown if name in self.today.kpis},
                "bottleneck": first.kind,
                "bottleneck_name": first.name,
                "next_bottleneck": second and second.kind,
                "next_bottleneck_name": second and second.name,
                "levers": list(map(_described, self.worths, ranks(self.worths))),
                "left_out": [each._asdict() for each in self.left_out],
                "answer": self.answer,
                "findings": self.findings,
                "version": __version__,
            }
        )

    @cached_property
    def table(self) -> "pl.DataFrame":
        """One row for each lever."""
        from haulwise.lever_study.tables import lever_frame

        return lever_frame(self.worths)

    def write(self, path: str | Path) -> None:
        """The table, as .csv, .parquet or .xlsx. A workbook also has the answer."""
        import polars as pl

        from haulwise.tables.write import write_table, write_workbook

        if Path(path).suffix.lower() == ".xlsx":
            write_workbook(
                {"Levers": self.table, "Answer": pl.DataFrame({self.name: [self.answer, *self.findings]})}, path
            )
        else:
            write_table(self.table, path)

    def report(self, path: str | Path) -> None:
        """One page that opens with no network."""
        from haulwise.lever_study.page import lever_brief, lever_section, repeat_words
        from haulwise.report.page import write_page
        from haulwise.report.repeat import repeat_section

        document, settings, own, value, runs, seed = self.request
        words = repeat_words(self.today.policy, settings, own, value, runs, seed)
        sections = [lever_section(self.worths), repeat_section(words, document)]
        brief = lever_brief(self.today, self.worths, runs)
        write_page(path, f"Levers of {self.name}", self.answer, self.findings, sections, brief)


def _described(worth: Worth, rank: int | None) -> dict[str, Any]:
    return {
        "lever": worth.lever.name,
        "rank": rank,
        "gain": worth.gain._asdict(),
        "gain_percent": 100 * worth.share,
        "detectable": worth.detectable,
        "off_plan": worth.off_plan.mean,
        "like_for_like": worth.like_for_like,
        "cost_per_tonne": worth.cost_per_tonne._asdict(),
        "price": worth.lever.price,
        "benefit_a_year": worth.benefit._asdict(),
        "payback_years": worth.payback if math.isfinite(worth.payback) else None,
        "weak": worth.weak,
        "remarks": worth.remarks,
        "policy": worth.cell.policy,
        "settings": worth.lever.settings,
    }
