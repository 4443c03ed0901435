"""One finished range of runs, in memory or on disk."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zlib import crc32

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
    paired: dict[str, np.ndarray]  # the KPIs that stay in memory, by run
    moments: dict[str, np.ndarray]  # of the KPIs and of each profile
    notes: tuple[str, ...]

    def table(self) -> "pl.LazyFrame":
        import polars as pl

        if isinstance(self.values, Path):
            return pl.scan_parquet(self.values, glob=False)
        columns = {"run": np.arange(self.runs.start, self.runs.stop)} | dict(zip(self.names, self.values, strict=True))
        return pl.LazyFrame(columns, nan_to_null=True)

    def saved(self, stem: Path, files_read: Mapping[str, str]) -> "Part":
        """The same part with its rows on disk. `files_read` are the checksums of what its policy has read."""
        rows = BytesIO()
        self.table().collect().write_parquet(rows, compression="lz4")
        arrays: dict[str, Any] = {f"moments {name}": array for name, array in self.moments.items()}
        arrays |= {f"paired {name}": array for name, array in self.paired.items()}
        arrays |= {"rows_crc": crc32(rows.getbuffer()), "files_read": json.dumps(dict(files_read))}
        with replacing(stem.with_suffix(".parquet"), durable=False) as draft:
            draft.write_bytes(rows.getbuffer())
        with replacing(stem.with_suffix(".npz"), durable=False) as draft:
            np.savez(draft, names=self.names, notes=self.notes, **arrays)
        return replace(self, values=stem.with_suffix(".parquet"))

    @classmethod
    def load(cls, stem: Path, runs: range, checksum: Callable[[str], str]) -> "Part | None":
        """None if it is missing or damaged, or a file that its policy read has changed since."""
        rows = stem.with_suffix(".parquet")
        try:
            with np.load(BytesIO(stem.with_suffix(".npz").read_bytes())) as stored:
                if stored.zip.testzip() or stored["rows_crc"] != crc32(rows.read_bytes()):
                    return None
                files_read = json.loads(stored["files_read"].item())
                if any(checksum(file) != recorded for file, recorded in files_read.items()):
                    return None
                names, notes = tuple(stored["names"].tolist()), tuple(stored["notes"].tolist())
                return cls(runs, names, rows, _arrays(stored, "paired "), _arrays(stored, "moments "), notes)
        except Exception:  # damage takes many forms, and each has the same cure
            return None


def _arrays(stored: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {key.removeprefix(prefix): stored[key] for key in stored if key.startswith(prefix)}


def simulate_part(simulate: Simulate, paired: Sequence[str], seed: int, runs: range) -> Part:
    """The unit of work of a thread or a cluster's worker."""
    batch = simulate(seed, runs)
    values = np.array(list(batch.kpis.values()), float)
    moments = {name: moments_of(np.asarray(profile, float)) for name, profile in batch.profiles.items()}
    kept = {name: np.array(batch.kpis[name], float) for name in paired if name in batch.kpis}
    return Part(runs, tuple(batch.kpis), values, kept, moments | {KPIS: moments_of(values.T)}, batch.notes)
