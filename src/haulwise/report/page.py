"""Renders sections as one HTML file that needs no network."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from haulwise import __version__
from haulwise.contract.figures import Chart, Replay, Section
from haulwise.tables.files import check_output, replacing
from haulwise.tables.jsonable import jsonable

SUFFIXES = (".html", ".htm")


def write_page(path: str | Path, title: str, answer: str, findings: Sequence[str], sections: Sequence[Section]) -> None:
    charts = any(isinstance(item, Chart) for section in sections for item in section.items)
    plotly = files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8") if charts else ""
    _write(path, "report.html", title=title, answer=answer, findings=findings, sections=sections, plotly=plotly)


def write_replay(path: str | Path, replay: Replay) -> None:
    scripts = [script.read_text(encoding="utf-8") for script in (*replay.libraries, replay.script)]
    _write(path, "replay.html", title=replay.title, replay=replay, scripts=scripts)


def _write(path: str | Path, template: str, **values: object) -> None:
    check_output(path, SUFFIXES)
    page = _templates().get_template(template).render(version=__version__, **values)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("haulwise.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"jsonable": jsonable, "kind": lambda item: type(item).__name__}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
