"""What comes with Haulwise."""

from pathlib import Path
from typing import Any

from haulwise.experiment.worlds import world_of
from haulwise.haulage.scenario.library import LOADERS, TRUCKS
from haulwise.scenarios.documents import KINDS, built_in_file, built_in_names, open_document, scenario_file
from haulwise.scenarios.saving import save_scenario, toml_text
from haulwise.scenarios.syntax import read_toml
from haulwise.tables.files import check_apart, keeping_old


def catalogue() -> dict[str, list[dict[str, Any]]]:
    """The built-in scenarios and policies, and the library's trucks and loaders."""
    scenarios = built_in_scenarios()
    policies = [
        {"name": name, "kind": kind, "summary": summary}
        for kind in KINDS
        if any(scenario["kind"] == kind for scenario in scenarios)
        for name, summary in world_of(kind).POLICIES.items()
    ]
    trucks = [
        {
            "name": name,
            "kind": "truck",
            "summary": f"Carries {truck.payload:g} t; {truck.empty_mass:g} t empty, {truck.gross_power:,g} kW, "
            f"up to {truck.top_speed:g} km/h.",
        }
        for name, truck in TRUCKS.items()
    ]
    loaders = [
        {"name": name, "kind": "loader", "summary": f"{loader.bucket:g} t a pass, every {loader.pass_seconds:g} s."}
        for name, loader in LOADERS.items()
    ]
    return {"scenarios": scenarios, "policies": policies, "models": trucks + loaders}


def built_in_scenarios() -> list[dict[str, str]]:
    scenarios = []
    for name in built_in_names():
        keys, text = read_toml(built_in_file(name)), built_in_file(name).read_text(encoding="utf-8")
        scenarios.append({"name": name, "kind": keys["kind"], "title": keys["name"], "summary": _first_sentence(text)})
    return sorted(scenarios, key=lambda scenario: KINDS.index(scenario["kind"]))


def show(name: str | Path, out: str | Path | None = None) -> str:
    """A scenario's TOML, to start your own from. `out` is a .toml file or an .xlsx workbook to write it to."""
    file, document = scenario_file(name), open_document(name)
    text = toml_text(document.contents) if document.cells else file.read_text(encoding="utf-8-sig")
    if out is not None:
        check_apart(out, [file])
        with keeping_old():
            save_scenario(document, out, text)
    return text


def _first_sentence(text: str) -> str:
    comment = " ".join(line.removeprefix("#").strip() for line in text.splitlines() if line.startswith("#"))
    return comment.partition(". ")[0].rstrip(".") + "."
