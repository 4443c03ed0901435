"""The parts of a report on fuel, electricity, costs and tyres."""

from collections.abc import Iterator, Mapping, Sequence

from haulwise.charts import colours, gather, series_chart
from haulwise.contract.figures import Chart, Grid, Section
from haulwise.contract.results import Cell, Comparison
from haulwise.haulage.results.costs import cost_parts
from haulwise.haulage.results.energy import FUEL_PHASES, burns_fuel, has_batteries, route_names, uses_electricity

ROUGH = (
    "No fleet has a model, so these are rough: they are for a typical truck of each payload, and for a usual haul "
    "wherever a route has only a time."
)


def energy_sections(comparison: Comparison, group: Sequence[Cell], caption: str) -> Iterator[Section]:
    scenario = group[0].scenario
    if burns_fuel(scenario):
        yield _fuel(comparison, group, caption)
    if uses_electricity(scenario):
        yield _electricity(comparison, group, caption)
    if len(parts := cost_parts(scenario)) > 1:
        names = {part.capitalize(): f"cost_per_tonne.{part}" for part in parts}
        yield Section("Costs", caption, [_bars(group, "What a tonne costs", names, "Cost per tonne")])


def _bars(group: Sequence[Cell], title: str, kpis: Mapping[str, str], y_title: str) -> Chart:
    series = {cell.policy: gather([cell.kpis[name] for name in kpis.values()]) for cell in group}
    return series_chart(title, list(kpis), series, colours(list(series)), "", y_title)


def _figures(comparison: Comparison, group: Sequence[Cell], names: Sequence[str]) -> Grid:
    kpis = [kpi for name in names for kpi in comparison.kpis if kpi.name == name and name in group[0].kpis]
    rows = [[kpi.title, *(cell.kpis[kpi.name].text(kpi.decimals) for cell in group)] for kpi in kpis]
    return Grid(f"Over {group[0].scenario.shift.counted}", ["", *(cell.policy for cell in group)], rows)


def _fuel(comparison: Comparison, group: Sequence[Cell], caption: str) -> Section:
    scenario = group[0].scenario
    phases = {label.capitalize(): f"fuel.{name}" for name, (label, _) in FUEL_PHASES.items()}
    routes = {route: "fuel_per_load.{}.{}".format(*route) for route in route_names(scenario)}
    rows = [[*route, *(cell.kpis[name].text(1) for cell in group)] for route, name in routes.items()]
    header = ["Shovel", "Dump", *(cell.policy for cell in group)]
    items: list[Chart | Grid] = [
        _bars(group, "Where the fuel goes", phases, f"Fuel (L in {scenario.shift.counted})"),
        _figures(comparison, group, ["fuel", "fuel_per_tonne", "fuel_per_load", "co2", "co2_per_tonne"]),
        Grid("Litres a load, from assignment to dump", header, [row for row in rows if set(row[2:]) != {"n/a"}], 2),
    ]
    known = scenario.has_physics
    return Section("Fuel and CO2", f"{caption} Only trucks are counted. {'' if known else ROUGH}".strip(), items)


def _electricity(comparison: Comparison, group: Sequence[Cell], caption: str) -> Section:
    scenario = group[0].scenario
    names = ["electricity", "battery_drawdown", "electricity_per_tonne", "peak_power", "co2_per_tonne"]
    names += ["charging_time", "charging_wait", "lowest_charge", "stranded"]
    items: list[Chart | Grid] = [_figures(comparison, group, names)]
    if has_batteries(scenario):
        edges = scenario.layout.trace_edges / 60
        hours, series = (
            ((edges[1:] + edges[:-1]) / 2).tolist(),
            {cell.policy: cell.profiles["charge"] for cell in group},
        )
        titles = "Hours since the start", "Mean charge (%)"
        items.append(series_chart("Charge, hour by hour", hours, series, colours(list(series)), *titles, "lines"))
    if scenario.chargers:
        busy, queues = ({name: f"{key}.{name}" for name in scenario.chargers} for key in ("busy", "queue"))
        items.append(_bars(group, "How busy each charger is", busy, "Bays in use (%)"))
        items.append(_bars(group, "Queue at each charger", queues, "Queue (min a visit)"))
    text = f"{caption} The grid's CO2 is taken as {scenario.electricity.co2:g} kg a kWh."
    return Section("Electricity", text.strip(), items)
