"""What a mine engineer asks of a mine."""

from typing import Any

from haulwise.workbench.asking.calls import Call
from haulwise.workbench.asking.fleet_range import counts_to_try
from haulwise.workbench.asking.question import Question, Values, policy_options, usual_policies
from haulwise.workbench.forms import Field

LAG = "telemetry.lag"
MOST_LAG = 240
MOST_TRUCKS = 5000


def _dispatchers(mine: Any) -> dict[str, str]:
    return policy_options("haulage", leave_out=() if mine.as_operated else ["as-operated"])


def _several(mine: Any) -> Field:
    help = "Gains are quoted against the first that is ticked."
    usual = usual_policies(mine)
    options = _dispatchers(mine)
    in_order = {name: options[name] for name in (*usual, *options)}
    return Field("policies", "Dispatchers", "choices", usual, help, required=True, options=in_order)


def _one(mine: Any) -> Field:
    todays = "as-operated" if mine.as_operated else "predictive"
    return Field("policy", "Dispatcher", "choice", todays, required=True, options=_dispatchers(mine))


def _late_data(mine: Any) -> list[Field]:
    help = "How late the trucks' reports arrive."
    return [
        Field("lags", "Delays to try", "numbers", "0, 5, 15", help, "min", required=True, most=MOST_LAG),
        _several(mine),
    ]


def _how_many_trucks(mine: Any) -> list[Field]:
    fleets = {name: f"{name} ({fleet.count} now)" for name, fleet in mine.fleets.items()}
    otherwise = "to meet the mine's targets" if mine.targets else "to see what each truck adds"
    return [
        Field("fleet", "Fleet", "choice", next(iter(fleets)), required=True, options=fleets),
        Field("tph", "Production needed", "number", None, f"Leave it empty {otherwise}.", "t/h", least=1),
        Field("fewest", "Try from", "whole", None, "Leave it empty to have it found.", "trucks", most=MOST_TRUCKS),
        Field("most", "Try up to", "whole", None, "Leave it empty to have it found.", "trucks", most=MOST_TRUCKS),
        _one(mine),
    ]


def _sweep_the_fleet(file: str, given: Values) -> Call:
    path = f'fleets."{given["fleet"]}".count' if set(given["fleet"]) & set(".[]") else f"fleets.{given['fleet']}.count"
    reach = given["tph"] and f"{given['tph']}t/h"
    counts = counts_to_try(file, path, given)
    return Call("run", [file], {"policies": [given["policy"]], "settings": {path: counts}, "reach": reach})


def _trust(mine: Any) -> list[Field]:
    return [
        Field(
            "exports", "Exports to test it on", "files", help="Days that it was not fitted to are best.", required=True
        ),
        Field(
            "mapping", "How to read them", "file", help="The mapping that was saved with the twin, if it needed one."
        ),
        Field(
            "rolling",
            "Fit it afresh before each day",
            "flag",
            False,
            "For the export that it was fitted to, so that each day is a true test.",
        ),
        Field("blind", "Do not tell it what broke down", "flag", True, "As for a real forecast."),
    ]


def _schedule(mine: Any) -> list[Field]:
    columns = "A table with the columns start, end, source, destination and tonnes; or with a column for each period."
    return [
        Field("schedule", "Mine schedule", "file", help=columns, required=True),
        Field("chance", "Chance of meeting each period", "number", 50, unit="%", least=50, most=99),
    ]


QUESTIONS = (
    Question(
        "dispatcher",
        "Which dispatcher moves the most?",
        "Compares dispatchers on the same shifts and the same mine plan.",
        lambda mine: [_several(mine)],
        lambda file, given: Call("run", [file], given),
    ),
    Question(
        "late-data",
        "What does late data cost?",
        "The tonnes that each dispatcher loses when reports arrive late.",
        _late_data,
        lambda file, given: Call("run", [file], {"policies": given["policies"], "settings": {LAG: given["lags"]}}),
    ),
    Question(
        "trucks",
        "How many trucks?",
        "The fewest that move what you need, and what each one adds.",
        _how_many_trucks,
        _sweep_the_fleet,
    ),
    Question(
        "levers",
        "Which lever is worth most?",
        "Names the bottleneck, and ranks trucks, shovels, roads and more.",
        lambda mine: [
            Field(
                "value",
                "Worth of one more tonne",
                "number",
                None,
                "What a tonne earns before the cost of hauling it. It is used for each lever's payback.",
                "money",
            ),
            _one(mine),
        ],
        lambda file, given: Call("levers", [file], given),
    ),
    Question(
        "schedule",
        "What does this schedule need?",
        "The trucks for each period of a mine schedule.",
        _schedule,
        lambda file, given: Call("plan", [file], given),
    ),
    Question(
        "trust",
        "How far can I trust the twin?",
        "Forecasts each shift of an export, and shows by how much it missed.",
        _trust,
        lambda file, given: Call(
            "validate", [file, given["exports"]], {k: v for k, v in given.items() if k != "exports"}
        ),
    ),
)
