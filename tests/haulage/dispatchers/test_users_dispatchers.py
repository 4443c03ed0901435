import re

import numba
import pytest
from mines import events, kpis, two_shovels

import haulwise
from haulwise.haulage.dispatch.request import ready_in
from haulwise.kernel.streams import uniform


def corrected_by_hand(picture, mine, request, params, memory, out):
    for station in request.candidates:
        seen = picture.stations[station]
        out[station] = max(request.travel[station], (seen.committed + seen.recent) * 4.5) + 60 * seen.down


@pytest.mark.parametrize("own", [corrected_by_hand, haulwise.dispatcher(corrected_by_hand)])
def test_a_copy_of_a_built_in_rule_gives_its_very_runs(own):
    runs = haulwise.run("mine-a", ["corrected", own], {"telemetry.lag": 5}, runs=2).runs
    assert runs["tph"][:2].equals(runs["tph"][2:])


def test_a_plain_function_may_return_a_name():
    assert set(events(two_shovels(), lambda picture, mine, request: "B").filter(state="loading")["station"]) == {"B"}


SCRIPT = """
import haulwise

@haulwise.dispatcher(params={"every": 2}, memory=1)
def turns(picture, mine, request, params, memory):
    memory[0] += 1
    if params.every == 99:
        return picture.trucks[99].station
    return 1 if memory[0] % params.every == 0 else 0
"""


def test_a_compiled_file_has_parameters_fresh_memory_and_bounds_checks(tmp_path):
    (script := tmp_path / "own.py").write_text(SCRIPT)
    from haulwise.experiment.policies import read_policy

    policy = read_policy(f"{script}:turns:every=3", "haulage")
    # A, A, B, A, A takes 86 minutes, and the next load, from B, is done at 99.
    runs = haulwise.run(two_shovels(), [policy], runs=3).runs
    assert runs.select("loads.A", "loads.B").rows() == [(4, 2)] * 3
    policy.params["every"] = 99
    with pytest.raises(haulwise.InputError, match="IndexError"):
        kpis(two_shovels(), policy)


FAVOURITE = 0


@numba.njit
def favourite():
    return FAVOURITE


def test_a_changed_global_reaches_a_compiled_dispatcher_and_its_helpers(monkeypatch):
    own = haulwise.dispatcher(lambda picture, mine, request: favourite())
    assert kpis(two_shovels(), own)["loads.B"] == 0
    first, again = (haulwise.Advisor(two_shovels(), own).rule.score for _ in range(2))
    assert first is again
    monkeypatch.setitem(globals(), "FAVOURITE", 1)
    assert kpis(two_shovels(), own)["loads.A"] == 0


WRITES = [
    "cost = mine.service[request.fleet]; cost[0] += 1",
    "picture.stations[0].committed += 1",
    "cost = request.travel; cost += 1",
    "params.pace += 1",
]
ALSO_IN_PYTHON = [
    "request.travel *= 2",
    "mine.horizon = 1",
    "request.candidates.sort()",
    "mine.fleets.payload[0] = 1",
    "mine.station_names.reverse()",
    "picture.mark = 1",
]


@pytest.mark.parametrize(
    ("line", "compiled"), [*((line, True) for line in WRITES), *((line, False) for line in WRITES + ALSO_IN_PYTHON)]
)
def test_what_a_dispatcher_is_given_is_read_only(line, compiled):
    exec(f"def writes(picture, mine, request, params, memory):\n    {line}\n    return 0", names := {})
    own = haulwise.dispatcher(names["writes"], params={"pace": 1}, compiled=compiled)
    with pytest.raises(haulwise.InputError, match="read-only"):
        kpis(two_shovels(), own)


def test_a_compiled_dispatcher_can_still_copy_draw_from_its_stream_and_call_kernels():
    @haulwise.dispatcher
    def drawn(picture, mine, request):
        stations = picture.stations.copy()
        stations[0].committed += 1
        return int(uniform(request.stream, 0) * 2) if ready_in(picture, 0, 1.0) == 1 else 0

    loads = kpis(two_shovels(), drawn, runs=20)
    assert min(loads["loads.A"], loads["loads.B"]) > 1


def fails(picture, mine, request):
    return 1 / 0


def scores_nan(picture, mine, request, params, memory, out):
    out[:] = float("nan")


@pytest.mark.parametrize(
    ("own", "message"),
    [
        (fails, "policy fails, asked by T-01 at minute 0.0: it raised ZeroDivisionError"),
        (lambda picture, mine, request: None, "it returned None. Return one of request.candidates: 0 (A), 1 (B)"),
        (lambda picture, mine, request: 2, "it returned 2"),
        (lambda picture, mine, request: -1, "it returned -1"),
        (lambda picture, mine, request: 0.5, "it returned 0.5"),
        (lambda picture, mine, request, params, memory, out: None, "it chose none of request.candidates"),
        (scores_nan, "scored one as NaN"),
        (lambda request: 0, "It takes (request)."),
        (haulwise.dispatcher(lambda picture, mine, request: mine.nothing), "cannot be compiled"),
        (7, "is not a function"),
        ("corected", "Did you mean corrected?"),
        ("corrected:asumed_lag=5", "Did you mean assumed_lag?"),
        ("mix:shares=[1]", "give 2 shares"),
    ],
)
def test_nonsense_is_refused(own, message):
    with pytest.raises(haulwise.InputError, match=re.escape(message)):
        kpis(two_shovels(), own)
