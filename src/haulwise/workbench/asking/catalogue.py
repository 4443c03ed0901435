"""Every question, by the kind of scenario that it is for."""

from typing import Any

from haulwise.errors import InputError, suggest
from haulwise.workbench.asking import haulage
from haulwise.workbench.asking.calls import Call
from haulwise.workbench.asking.question import Question, policy_options, usual_policies
from haulwise.workbench.forms import Field


def _comparing(noun: str) -> Question:
    def fields(scenario: Any) -> list[Field]:
        options = policy_options(scenario.kind)
        return [
            Field(
                "policies", f"{noun.capitalize()}s", "choices", usual_policies(scenario), required=True, options=options
            )
        ]

    about = "Simulates each on the same random draws."
    return Question(
        "compare", f"Which {noun} does best?", about, fields, lambda file, given: Call("run", [file], given)
    )


def _planning(title: str, about: str, *fields: Field) -> Question:
    return Question("plan", title, about, lambda scenario: fields, lambda file, given: Call("plan", [file], given))


# It needs no scenario, but makes one: its file is where the twin is to be saved.
FITTING = Question(
    "twin",
    "Does the twin match its export?",
    "Fits a twin to a mine's exports.",
    lambda nothing: [
        Field("exports", "Exports", "files", required=True),
        Field("mapping", "Mapping", "file"),
        *(Field(kind, kind.capitalize(), "files") for kind in ("delays", "refuellings", "roads", "locations")),
    ],
    lambda file, given: Call(
        "calibrate", [given["exports"]], {**{k: v for k, v in given.items() if k != "exports"}, "out": file}
    ),
)

QUESTIONS = {
    "haulage": haulage.QUESTIONS,
    "chain": (
        _planning(
            "What should we dig, move and ship?",
            "The plan from today, and its outlook.",
            Field(
                "state",
                "Today's position",
                "file",
                help="Stocks, assays and deliveries so far; the scenario's, if empty.",
            ),
        ),
        _comparing("planner"),
    ),
    "freight": (
        _planning(
            "What should we fly?",
            "A schedule for the orders, or a new one for the rest of a posted week.",
            Field("orders", "Orders", "file", help="The scenario's own, if empty."),
            Field("posted", "Posted schedule", "file", help="To replan: the workbook of an earlier answer."),
            Field("now", "The time now", "text", help="To replan. Such as 2027-03-01 07:00."),
            Field("changes", "What has changed", "file", help="To replan."),
            Field(
                "runs",
                "Runs",
                "whole",
                help="Flies the schedule this often through random weather and breakdowns, to find the orders at risk.",
                least=1,
                most=10_000,
            ),
        ),
        _comparing("scheduler"),
    ),
    "exports": (FITTING,),
}


def question_named(kind: str, name: str) -> Question:
    by_name = {question.name: question for question in QUESTIONS[kind]}
    if name not in by_name:
        raise InputError(f"There is no question {name}. {suggest(name, by_name)}")
    return by_name[name]
