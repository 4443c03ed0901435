"""One finished range of runs, in memory or on disk."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from haulwise.contract.world import Simulate
from haulwise.experiment.moments import moments_of
from haulwise.tables.files import replacing

if TYPE_CHECKING:
    import polars as pl

KPIS = "KPIs"  # their key among the moments


@dataclass(frozen=True)
class Part:
    runs: range
    names: tuple[str, ...]  # of the KPIs
    values: np.ndarray | Path  # [KPI, run]
    headlines: np.ndarray
    moments: dict[str, np.ndarray]  # of the KPIs and of each profile
    notes: tuple[str, ...]

    def table(self) -> "pl.LazyFrame":
        import polars as pl

        if isinstance(self.values, Path):
            return pl.scan_parquet(self.values, glob=False)
        columns = {"run": np.arange(self.runs.start, self.runs.stop)} | dict(zip(self.names, self.values, strict=True))
        return pl.LazyFrame(columns, nan_to_null=True)

    def saved(self, stem: Path) -> "Part":
        """The same part with its rows on disk. The summary goes last, so finding it means that all is there."""
        with replacing(stem.with_suffix(".parquet")) as draft:
            self.table().sink_parquet(draft, compression="lz4")
        with replacing(stem.with_suffix(".npz")) as draft:
            moments = {f"moments {name}": array for name, array in self.moments.items()}
            np.savez(draft, names=self.names, headlines=self.headlines, notes=self.notes, **moments)  # type: ignore[arg-type]
        return replace(self, values=stem.with_suffix(".parquet"))

    @classmethod
    def load(cls, stem: Path, runs: range) -> "Part | None":
        if not (stem.with_suffix(".npz").exists() and stem.with_suffix(".parquet").exists()):
            return None
        with np.load(stem.with_suffix(".npz")) as stored:
            moments = {key.removeprefix("moments "): stored[key] for key in stored if key.startswith("moments ")}
            names, notes = tuple(stored["names"].tolist()), tuple(stored["notes"].tolist())
            return cls(runs, names, stem.with_suffix(".parquet"), stored["headlines"], moments, notes)


def simulate_part(simulate: Simulate, headline: str, seed: int, runs: range) -> Part:
    """The unit of work of a thread or a cluster's worker."""
    batch = simulate(seed, runs)
    values = np.array(list(batch.kpis.values()), float)
    moments = {name: moments_of(np.asarray(profile, float)) for name, profile in batch.profiles.items()}
    headlines = np.array(batch.kpis[headline], float)
    return Part(runs, tuple(batch.kpis), values, headlines, moments | {KPIS: moments_of(values.T)}, batch.notes)
