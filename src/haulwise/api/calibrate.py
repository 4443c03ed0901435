"""Fits a haulage scenario to a mine's own exports, or to its dashboard's averages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from haulwise.contract.figures import Brief, Grid, Section
from haulwise.errors import InputError
from haulwise.scenarios.documents import Document
from haulwise.scenarios.saving import SUFFIXES, save_scenario
from haulwise.tables.files import check_apart, check_output, keeping_old
from haulwise.tables.jsonable import jsonable
from haulwise.wording import counted, shifts_between

if TYPE_CHECKING:
    import polars as pl

    from haulwise.fms.reading.export import Export

Files = str | Path | Sequence[str | Path]


@dataclass(frozen=True, repr=False)
class Calibration:
    scenario: dict[str, Any]  # which `run` and `validate` take as it is
    answer: str
    notes: Sequence[str]
    figures: Mapping[str, Any]
    grids: Sequence[Grid]
    brief: Brief
    set_aside: "pl.DataFrame | None" = field(default=None)  # the rows, with their files, numbers and reasons
    sections: Sequence[Section] = ()  # of its page

    def __repr__(self) -> str:
        return f"<Calibration: {self.answer}>"

    @property
    def text(self) -> str:
        """The scenario as commented TOML."""
        from haulwise.fms.fitting.scenario_text import scenario_text

        units = "Times are minutes and masses are tonnes."
        return scenario_text(self.scenario, [self.answer, units, *self.notes], explain="calibration" in self.scenario)

    def write(self, path: str | Path) -> None:
        """Whatever else the file held is first copied beside it, since its owner may have corrected it."""
        with keeping_old():
            save_scenario(Document(self.scenario, "The twin", Path()), path, self.text)

    def report(self, path: str | Path) -> None:
        """One page that opens with no network."""
        from haulwise.report.page import write_page

        title = f"{self.scenario.get('name', 'The twin')}: calibration"
        write_page(path, title, self.answer, self.notes, self.sections, self.brief)

    def write_set_aside(self, path: str | Path) -> None:
        from haulwise.tables.write import write_table

        if self.set_aside is None:
            raise InputError("A calibration to averages has no rows to set aside.")
        write_table(self.set_aside, path, sheet="Set aside")

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return jsonable({**self.figures, "answer": self.answer, "notes": self.notes})


def paths_of(files: Files) -> list[Path]:
    paths = [Path(files)] if isinstance(files, str | Path) else [Path(file) for file in files]
    if not paths:
        raise InputError("Give at least one export.")
    return paths


def calibrate(
    exports: Files,
    out: str | Path | None = None,
    *,
    name: str | None = None,
    mapping: str | Path | None = None,
    delays: Files = (),
    refuellings: Files = (),
    roads: Files = (),
    locations: Files = (),
    **reading: Any,
) -> Calibration:
    """Fit a scenario, and write it to `out` if that is given: a .toml file, or an .xlsx workbook.

    exports: cycle files, with any delay, refuelling, road and location files among them. Or one TOML file of
        dashboard averages.
    mapping: a TOML file that names columns, units and delay codes.
    delays, refuellings, roads, locations: files that are to be read as that, whatever their headings.
    reading: any key of a mapping file, such as dates="day-first" or time_unit="s".
    """
    paths = paths_of(exports)
    if isinstance(delays, Mapping):  # the mapping file's key of the same name
        reading["delays"] = delays
        delays = ()
    companions = {"delays": delays, "refuellings": refuellings, "roads": roads, "locations": locations}
    stated = {path: kind for kind, files in companions.items() if files for path in paths_of(files)}
    if out is not None:
        check_output(out, SUFFIXES)
        check_apart(out, [*paths, *stated, mapping])
    name = name or (Path(out).stem if out else "Calibrated mine")
    if len(paths) == 1 and paths[0].suffix.lower() == ".toml":
        result = _from_averages(paths[0], name)
    else:
        from haulwise.fms.reading.export import read_export
        from haulwise.fms.reading.mapping import read_mapping

        site = read_mapping(mapping, **reading)
        export = read_export(paths, site, stated=stated, draft_folder=Path(out).parent if out else Path())
        result = _from_export(export, site.delays, name)
    if out is not None:
        result.write(out)
    return result


def _from_export(export: "Export", delay_kinds: Mapping[str, str], name: str) -> Calibration:
    from haulwise.fms.fitting import likeness_report
    from haulwise.fms.fitting.calibration import fit_scenario  # the engine loads only once the files have proved good
    from haulwise.fms.reading.roles import in_words
    from haulwise.haulage.results.answer.caveats import CORRECT_FIRST

    document, notes, pairs, misses = fit_scenario(export, delay_kinds, name)
    cycles = export.cycles
    record = document["calibration"]
    added = record.get("lost_loads_added", False)
    reasons = dict(export.set_aside["reason"].value_counts().sort("count", "reason", descending=True).rows())
    figures = {
        "rows_read": export.rows_read,
        "rows_used": cycles.height,
        "set_aside": reasons,
        **{f"{kind}s": cycles[kind].n_unique() for kind in ("truck", "shovel", "face", "dump", "fleet")},
        "mean_payload": round(cycles["payload"].mean(), 1),  # type: ignore[arg-type]
        "shifts": export.shifts.height,
        "loads_per_shift": record["loads_per_shift"],
        "lost_loads": record.get("lost_loads", 0),
        "columns": [each._asdict() for each in export.readings],
        "assumed": export.assumed,
        "incomplete": export.doubts,
        "likeness": [pair._asdict() | {"missed": pair.missed} for pair in pairs],
        "warnings": misses,
    }
    period = shifts_between(export.shifts.height, record["first_shift"], record["last_shift"])
    fitted = (
        f"Fitted to {cycles.height:,} loads by {counted(figures['trucks'], 'truck')} and "
        f"{counted(figures['shovels'], 'shovel')}, in {period}."
    )
    rows = [["Used", f"{cycles.height:,}"]]
    rows += [[f"Set aside: {reason}", f"{count:,}"] for reason, count in reasons.items()]
    grids = [
        Grid("How the columns were read", ["Heading", "Read as", "Unit", "Known by"], export.readings, labels=4),
        Grid(f"What became of the {export.rows_read:,} rows", ["", "Rows"], rows),
        *likeness_report.grids(pairs, added),
    ]
    doubts = [warning for warning in record["warnings"] if warning not in misses]
    notes = [
        f"The mine works {export.rota}, {export.rota.basis}.",
        *export.remarks,
        *export.assumed,
        *notes,
        *doubts,
    ]
    answer = " ".join([*(misses or [likeness_report.agreement(pairs, added)]), fitted])
    sureness = ["The twin is compared only with the shifts that it was fitted to, which flatters it.", *doubts]
    advice = CORRECT_FIRST if misses else "Check how the columns were read, below. Then test the twin on later shifts."
    brief = Brief(f"The export covers {period}.", sureness, [advice])
    # The terminal names each role as a mapping file does. The page describes it.
    described = replace(grids[0], rows=[each._replace(read_as=in_words(each.read_as)) for each in export.readings])
    sections = [likeness_report.charts(pairs), Section("The fit", "", [described, *grids[1:]])]
    return Calibration(document, answer, notes, figures, grids, brief, export.set_aside, sections)


def _from_averages(path: Path, name: str) -> Calibration:
    from haulwise.fms.fitting.averages.dashboard import fit_dashboard
    from haulwise.fms.forecasting.forecast import Twin

    fit = fit_dashboard(path, name)
    return Calibration(
        fit.document,
        fit.answer,
        [*Twin(fit.document).scenario.remarks, *fit.notes],
        {"averages": fit.averages},
        [fit.grid],
        Brief(
            sureness=["Averages say nothing of how times vary, or of how shovels differ, so the twin assumes those."],
            advice=["Use it for a first look. For a decision, fit a twin to an export of cycles."],
        ),
        sections=[Section("The fit", "", [fit.grid])],
    )
