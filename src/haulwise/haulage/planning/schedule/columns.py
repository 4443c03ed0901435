"""The columns of a schedule, and the units of its tonnes."""

import re
from collections.abc import Iterable

from haulwise.tables.columns import METRES, TONNES, Column
from haulwise.tables.raw_table import RawTable

MEGATONNE = 1e6
MOST_MEGATONNES = 2000  # in one cell. A larger figure in "mt" is in metric tonnes
MASSES = TONNES | {"dmt": 1, "mt": MEGATONNE, "mtonnes": MEGATONNE, "milliontonnes": MEGATONNE}
MASSES |= dict.fromkeys(["kt", "ktonnes", "kilotonnes", "000t", "000tonnes", "000s", "000", "thousandtonnes"], 1e3)
_IN_A_TITLE = re.compile(r"(?i)(?:\b|')(kt|mt|ktonnes|kilotonnes|000 ?t|000 tonnes|000s|(?:thousand|million) tonnes)\b")

SOURCE = Column("source", synonyms=["face", "origin", "from", "pit", "phase", "stage", "origen"], required=False)
DESTINATION = Column("destination", synonyms=["dump", "to", "dest", "destino"], required=False)
ROUTE = (
    SOURCE,
    DESTINATION,
    Column("shovel", synonyms=["loader", "excavator", "digger", "loading unit", "pala"], required=False),
    Column("material", required=False),
    Column("full_distance", "number", ["distance", "haul distance"], False, METRES, hints=["km", "haul", "length"]),
    Column("lift", "number", ["rise", "vertical lift"], False, METRES, hints=["climb", "elevation", "height"]),
    Column("source_place", required=False),
    Column("destination_place", required=False),
    Column("unit", synonyms=["units", "uom"], required=False),
)
START = Column("start", "time", ["period start", "begin", "date", "from date", "inicio"], False)
END = Column("end", "time", ["period end", "finish", "until", "to date", "fin"], False)
PERIOD = Column("period", synonyms=["month", "quarter", "year", "periodo"], required=False)
YEAR = Column("year", required=False)  # beside a month or a quarter
AMOUNT = Column("tonnes", "number", ["tonnage", "tons", "mass", "quantity", "t", "kt", "mt"], False, MASSES)
LONG = (*ROUTE, START, END, PERIOD, YEAR, AMOUNT)


def unit_in_title(raw: RawTable) -> str:
    """Such as the kt of "Movements in kt", in a row above the headings or a heading of its own."""
    cells: Iterable[str] = (cell for row in raw.sheet.top[: raw.header] for cell in row)
    found = _IN_A_TITLE.search(" ".join(cells))
    return found[1].casefold().replace(" ", "") if found else ""
