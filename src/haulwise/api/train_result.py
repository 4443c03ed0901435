"""What `train` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from haulwise.api.result import Result
from haulwise.contract.policy import Policy
from haulwise.contract.results import Cell, Kpi
from haulwise.experiment.verdict import off_plan
from haulwise.policies.trained import TrainedPolicy


@dataclass(frozen=True, repr=False)
class Training:
    trained: TrainedPolicy
    policy: Policy  # to give to `run`
    done: float  # the share of the training, which is under 1 if it was interrupted
    held_out: Sequence[Result]  # one for each scenario, with the trained policy last; none if interrupted
    file: Path | None = None  # where it was saved

    def __repr__(self) -> str:
        return f"<Training: {self.findings[-1] if self.findings else f'interrupted at {self.done:.0%}'}>"

    @property
    def params(self) -> dict[str, Any]:
        """Of a tuned rule."""
        return dict(self.trained.settings.get("params", {}))

    @property
    def findings(self) -> list[str]:
        """How it compares with each rival, under each combination of settings."""
        found = []
        for result in self.held_out:
            for *rivals, cell in result.comparison.groups:
                opening = cell.scenario.describe(cell.settings) if cell.settings else f"In {result.name}"
                if cell.settings and len(self.held_out) > 1:
                    opening += f" in {result.name}"
                claims = [_against(cell, rival, result.comparison.headline) for rival in rivals]
                found.append(f"{opening}, {cell.policy} gives {'; '.join(claims)}.{off_plan([cell, *rivals])}")
        return found

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "model": self.trained.model,
            "training": self.trained.training,
            "params": self.params,
            "interrupted": self.done < 1,
            "findings": self.findings,
            "held_out": [result.to_dict() for result in self.held_out],
        }


def _against(cell: Cell, rival: Cell, kpi: Kpi) -> str:
    if not cell.minus(rival).detectable:
        return f"no detectable difference from {rival.policy}"
    ahead = cell.minus(rival).mean > 0
    gap = cell.minus(rival) if ahead else rival.minus(cell)
    return f"{gap.text(kpi.decimals)} {kpi.unit or kpi.label.lower()} {'more' if ahead else 'less'} than {rival.policy}"
