"""Renders sections as one HTML file that needs no network."""

import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from haulwise import __version__
from haulwise.charts import colours
from haulwise.contract.figures import Brief, Chart, Replay, Section
from haulwise.tables.files import check_output, replacing
from haulwise.tables.jsonable import jsonable
from haulwise.wording import without_options

SUFFIXES = (".html", ".htm")
_FIGURE = re.compile(r"([+-]?[\d,.]+ (?:± [\d,.]+|%))")
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")


def write_page(
    path: str | Path,
    title: str,
    answer: str,
    findings: Sequence[str],
    sections: Sequence[Section],
    brief: Brief | None = None,
) -> None:
    brief = brief or Brief()
    charts = any(isinstance(item, Chart) for section in sections for item in section.items)
    lead, *rest = _SENTENCE_END.split(answer, maxsplit=1)
    _write(
        path,
        "report.html",
        title=title,
        lead=lead,
        rest="".join(rest),
        brief=brief,
        colours=colours(list(brief.policies)),
        findings=[finding for finding in findings if finding not in (*brief.sureness, *brief.advice)],
        sections=sections,
        plotly=files("plotly").joinpath("package_data/plotly.min.js").read_text(encoding="utf-8") if charts else "",
    )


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
    environment.filters |= {
        "jsonable": jsonable,
        "without_options": without_options,
        "kind": lambda item: type(item).__name__,
        "split_at_figures": _FIGURE.split,
        "anchor": lambda title: re.sub(r"\W+", "-", title.lower()),
        "lone_chart": lambda section: sum(isinstance(item, Chart) and not item.wide for item in section.items) == 1,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
