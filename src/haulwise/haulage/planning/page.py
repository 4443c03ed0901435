"""The plan as the terminal and the page show it."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from haulwise.charts import PALETTE, frame_grid, plain
from haulwise.contract.figures import Chart, Grid, Section
from haulwise.haulage.planning.answer import CUT_BACK, Tables
from haulwise.haulage.planning.tables import PHASES, STEPS, to_a_tenth

# A column's heading, and its decimals.
_SHOWN = {
    "period": ("Period", 0),
    "fleet": ("Fleet", 0),
    "shovel": ("Shovel", 0),
    "longest_wait": ("Close to the limit of", 0),
    "limit": ("Limit", 0),
    "tonnes": ("Tonnes", 0),
    "trucks": ("Trucks", 0),
    "trucks_to_own": ("To own", 0),
    "chance_percent": ("Chance (%)", 0),
    "unmoved_by_todays_fleet": ("Unmoved by fixed fleet (t)", 0),
    "truck_hours": ("Truck hours", 0),
    "rostered_hours": ("Rostered hours", 0),
    "textbook_hours": ("Textbook hours", 0),
    "loader_hours": ("Loader hours", 0),
    "busy_percent": ("Busy (%)", 0),
    "fuel_litres": ("Fuel (L)", 0),
    "electricity_kwh": ("Electricity (kWh)", 0),
    "co2_tonnes": ("CO2 (t)", 0),
    "cost": ("Cost", 0),
    "cost_per_tonne": ("Cost a tonne", 2),
    "out_of_reach": ("Out of reach (t)", 0),
    "tonnes_planned": ("Tonnes planned", 0),
    "trucks_for_those": ("Trucks for those", 0),
    "cycle_minutes": ("Cycle (min)", 1),
    "availability_percent": ("Availability (%)", 1),
    "utilisation_percent": ("Utilisation (%)", 1),
    "textbook_trucks": ("Textbook trucks", 1),
    "queues_add": ("Queues add", 1),
    "routing_adds": ("Routing adds", 1),
    "rounding_adds": ("Rounding up adds", 1),
    "travelling_empty": ("Travelling empty", 1),
    "queue_at_source": ("Queue at source", 1),
    "spot_and_load": ("Spotting and loading", 1),
    "travelling_full": ("Travelling full", 1),
    "held_on_the_road": ("Held up on the road", 1),
    "queue_at_sink": ("Queue at dump", 1),
    "spot_and_dump": ("Spotting and dumping", 1),
}
_FLEET = ("tonnes", "trucks", "trucks_to_own", "chance_percent", "unmoved_by_todays_fleet")
_USED = ("truck_hours", "loader_hours", "fuel_litres", "electricity_kwh", "co2_tonnes", "cost", "cost_per_tonne")
_WITH_NOTHING_TO_SAY = ("fuel_litres", "electricity_kwh", "held_on_the_road")  # when they are 0 throughout


def _grid(title: str, table: pl.DataFrame) -> Grid:
    names = [name for name in table.columns if name in _SHOWN and table[name].is_not_null().any()]
    names = [name for name in names if name not in _WITH_NOTHING_TO_SAY or table[name].sum()]
    labels = frame_grid(title, table.select(names), str).labels

    def text(name: str, value: Any) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        if name == "chance_percent" and value > 99:
            return "over 99"
        return f"{value:z,.{_SHOWN[name][1]}f}"

    rows = [[text(name, row[name]) for name in names] for row in table.iter_rows(named=True)]
    return Grid(title, [_SHOWN[name][0] for name in names], rows, labels)


def _marked(tables: Tables, title: str) -> pl.DataFrame:
    """A table whose figures are for the tonnes planned, with the periods marked in which those are not all."""
    cut_back = pl.col("start").is_in(tables["Limits"]["start"].to_list())
    return tables[title].with_columns(
        period=pl.col("period") + pl.when(cut_back).then(pl.lit(CUT_BACK)).otherwise(pl.lit(""))
    )


def _fleet_grids(tables: Tables) -> list[Grid]:
    grids = [_grid("Trucks on a shift", tables["Periods"].select("period", *_FLEET))]
    if tables["Fleet"]["fleet"].n_unique() > 1:
        grids.append(_grid("By fleet", _marked(tables, "Fleet").drop("limit")))
    if tables["Limits"].height:
        grids.append(_grid("Periods that no fleet can meet", tables["Limits"]))
    return grids


def _used_grid(tables: Tables) -> Grid:
    tonnes = ["tonnes_planned"] if tables["Limits"].height else []
    return _grid("Hours, fuel and cost", _marked(tables, "Periods").select("period", *tonnes, *_USED))


def summary(tables: Tables) -> list[Grid]:
    grids = _fleet_grids(tables)
    if tables["Textbook"].height:
        steps = to_a_tenth(_marked(tables, "Textbook")).select("period", "tonnes_planned", *STEPS, "trucks")
        grids.append(_grid("From the textbook to the fleet", steps))
    return [*grids, _used_grid(tables)]


def sections(tables: Tables, todays_trucks: int) -> list[Section]:
    cycle, paper = _marked(tables, "Cycle"), to_a_tenth(_marked(tables, "Textbook"))
    phases = {_SHOWN[name][0]: cycle[name] for name in PHASES if cycle[name].sum()}
    return [
        Section(
            "The fleet",
            "Chance is that of moving the period's tonnes with these trucks. Periods do not make up for each other.",
            [_fleet_chart(tables, todays_trucks), *_fleet_grids(tables)],
        ),
        Section(
            "Beside the textbook",
            "The textbook's truck hours are tonnes over payload, times a cycle with no queues in which each truck goes "
            "back the way that it came. Its trucks are those hours over calendar hours, availability and utilisation. "
            "Routing is what changes when trucks go to whichever shovel needs them. "
            "Rounding up is to whole trucks, and to the chance that was asked for.",
            [_grid("", paper)],
        ),
        Section(
            "The cycle", "Minutes a load.", [_stack("", cycle["period"], phases, "Minutes a load"), _grid("", cycle)]
        ),
        Section(
            "What it takes",
            "Truck hours are those in the cycle, queues included. Loader hours are those with a truck to load.",
            [_used_grid(tables), _grid("By shovel", _marked(tables, "Loaders"))],
        ),
    ]


def _stack(title: str, periods: pl.Series, series: Mapping[str, Any], y_title: str, lines: Sequence[Any] = ()) -> Chart:
    bars = [
        {"type": "bar", "name": plain(name), "x": list(periods), "y": list(values), "marker": {"color": colour}}
        for (name, values), colour in zip(series.items(), PALETTE[1:] * len(series), strict=False)
    ]
    layout = {
        "barmode": "stack",
        "showlegend": True,
        "legend": {"traceorder": "normal"},
        "xaxis": {"type": "category"},
        "yaxis": {"title": {"text": y_title}},
    }
    return Chart(title, [*bars, *lines], layout, wide=True)


def _fleet_chart(tables: Tables, todays_trucks: int) -> Chart:
    periods = tables["Periods"].select("start", "period")

    def beside(title: str, name: str) -> list[Any]:
        return periods.join(tables[title], "start", "left", maintain_order="left")[name].to_list()

    series: dict[str, Any] = {
        name[0].upper() + name[1:]: rows["trucks"]
        for (name,), rows in tables["Fleet"].group_by("fleet", maintain_order=True)
    }
    if tables["Limits"].height:
        series["For the part that can be moved"] = beside("Limits", "trucks_for_those")
    x = periods["period"].to_list()
    lines = [
        {"name": "Textbook", "x": x, "y": beside("Textbook", "textbook_trucks"), "mode": "markers"}
        | {"marker": {"color": "#111", "symbol": "diamond", "size": 8, "line": {"color": "#fff", "width": 1}}},
        {"name": "Fixed fleet", "x": x, "y": [todays_trucks] * len(x), "mode": "lines+markers"}
        | {"line": {"color": PALETTE[0], "dash": "dash"}, "marker": {"size": 4}},
    ]
    return _stack("Trucks needed in each period", periods["period"], series, "Trucks on a shift", lines)
