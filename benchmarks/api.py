"""Times calls of the Python API in a process that has made each once, on a usual input and one ten times as large."""

import math
import tempfile
import time
from pathlib import Path

import haulwise
from haulwise.haulage.generate import random_mine

MINE = random_mine(211)
DOWN = {"S1": math.inf}


def last_candidate(picture, mine, request):
    return request.candidates[-1]


compiled = haulwise.dispatcher(last_candidate)


def advise(requests):
    advisor = haulwise.Advisor(MINE)
    trucks = advisor.mine.truck_names
    for k in range(requests):
        advisor.report(trucks[k % len(trucks)], "dumping", k / 100)
        advisor.advise(trucks[k % len(trucks)], k / 100)


def advisor_of(trucks):
    return haulwise.Advisor(MINE, settings={"fleets.F1.count": trucks})


def calls(folder):
    return [
        ("`run(mine, runs=N).summary`", 10, lambda n: haulwise.run(MINE, runs=n).summary),
        ("`run` with N fleet sizes, 10 runs each", 5, lambda n: haulwise.run(MINE, "corrected", sizes(n), 10).runs),
        ("`run` of N runs under a function in Python", 2, lambda n: haulwise.run(MINE, last_candidate, runs=n)),
        ("The same, compiled", 100, lambda n: haulwise.run(MINE, compiled, runs=n)),
        ("`run(mine, runs=N).report`", 10, lambda n: haulwise.run(MINE, runs=n).report(folder / "r.html")),
        ("N reports and requests to an `Advisor`", 1000, advise),
        ("`Advisor.forecast` for N trucks, with a shovel down", 15, lambda n: advisor_of(n).forecast(360, down=DOWN)),
        ("`Advisor.actions` for the same", 15, lambda n: advisor_of(n).actions(360, down=DOWN)),
    ]


def sizes(count):
    return {f"fleets.{next(iter(MINE['fleets']))}.count": list(range(10, 10 + count))}


def seconds(call, size):
    start = time.perf_counter()
    call(size)
    return time.perf_counter() - start


if __name__ == "__main__":
    print("| Call | N | Seconds | At 10 N: seconds |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for label, size, call in calls(Path(folder)):
            call(2)
            print(f"| {label} | {size:,} | {seconds(call, size):.2f} | {seconds(call, 10 * size):.2f} |")
