import math
from functools import partial

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import haulwise
from haulwise.contract.policy import Policy
from haulwise.errors import InputError
from haulwise.freight.schedulers.matching import Matching, new_matching, solve
from haulwise.freight.world import WORLD
from haulwise.kernel import entry


def means(scenario, policy, runs, **params):
    batch = WORLD.prepare(scenario, Policy("policy", policy, params))(0, range(runs))
    return {name: values.mean() for name, values in batch.kpis.items()}


def test_first_come_matches_the_article(read):
    found = means(read("outback"), "first-come", 200)
    assert found["deliveries"] == pytest.approx(1634, rel=0.01)
    assert found["empty_share"] == pytest.approx(50, abs=0.3)


def test_one_plane_follows_the_mean_distance_in_a_square(read):
    leg = 22.5 * (2 + math.sqrt(2) + 5 * math.asinh(1)) / 15 + 0.5
    found = means(read("outback", {"planes.count": 1, "shipments.live": 1}), "first-come", 200)
    assert found["wait_mean"] == pytest.approx(leg, rel=0.005)
    assert found["deliveries"] == pytest.approx(10_000 / (2 * leg), rel=0.005)


@pytest.mark.parametrize(("policy", "least"), [("competitive", 1772), ("assignment", 1800), ("lookahead", 1815)])
def test_the_schedulers_reach_their_marks(read, policy, least):
    assert means(read("outback"), policy, 200)["deliveries"] > least


def test_lookahead_uses_a_backlog_without_long_waits(read):
    found = means(read("outback", {"shipments.live": 8}), "lookahead", 50)
    assert found["deliveries"] >= 2140
    assert found["wait_max"] < 150


@pytest.mark.parametrize("policy", ["nearest", "competitive", "assignment", "lookahead"])
def test_no_shipment_starves(read, policy):
    crowded = read("outback", {"shipments.live": 8})
    assert means(crowded, policy, 5, patience=100)["wait_max"] < 170
    assert means(crowded, policy, 5)["wait_max"] < 220


def test_without_patience_nearest_would_let_shipments_starve(read):
    assert means(read("outback", {"shipments.live": 8}), "nearest", 5, patience=1e9)["wait_max"] > 300


def step_by_step(events, planes, live, steps):
    """First-come, one step at a time, on the same starts and shipments."""
    appear = events.filter(event="appears").select("x", "y", "to_x", "to_y").to_numpy().reshape(-1, 2, 2)
    at = [np.array(events.filter(event="departs", plane=str(k)).select("x", "y").row(0)) for k in range(planes)]
    job, aboard, unclaimed, made, delivered = [None] * planes, [0] * planes, list(range(live)), live, []
    for step in range(1, steps + 1):
        for k in range(planes):
            job[k] = unclaimed.pop(0) if job[k] is None else job[k]
        for k in range(planes):
            way = appear[job[k], aboard[k]] - at[k]
            at[k] = at[k] + way / max(np.hypot(*way), 1)
            if np.hypot(*way) <= 1:
                if aboard[k]:
                    delivered.append((step, str(k), job[k]))
                    unclaimed.append(made)
                    job[k], made = None, made + 1
                aboard[k] = 1 - aboard[k]
    return delivered


def test_events_give_what_single_steps_give(read):
    scenario = read("outback", {"square.steps": 1500, "shipments.live": 6})
    events = WORLD.events(scenario, Policy("", "first-come"), 3)
    delivered = events.filter(event="delivers").select("time", "plane", "shipment").rows()
    assert delivered == step_by_step(events, 4, 6, 1500)


@pytest.mark.parametrize("policy", WORLD.POLICIES)
@pytest.mark.parametrize(("planes", "live"), [(1, 1), (4, 4), (5, 2), (3, 9), (9, 9)])
def test_no_plane_flies_faster_than_it_can_and_no_shipment_is_lost(read, policy, planes, live):
    settings = {"square.steps": 600, "planes.count": planes, "planes.speed": 1.5, "shipments.live": live}
    events = WORLD.events(read("outback", settings), Policy("", policy), 1)
    for _, track in events.drop_nulls("plane").group_by("plane"):
        time, x, y = np.diff(track.select("time", "x", "y").to_numpy(), axis=0).T
        assert (np.hypot(x, y) <= 1.5 * time + 1e-6).all()
    delivered = events.filter(event="delivers")
    assert delivered["shipment"].n_unique() == delivered.height == events.filter(event="appears").height - live
    assert delivered.height > 25 * min(planes, live)


@entry
def solve_matching(matching: Matching) -> None:
    solve(matching)


def test_the_matching_is_as_cheap_as_scipys():
    random = np.random.default_rng(0)
    for planes, shipments in random.integers(1, 12, (200, 2)):
        costs, matching = random.integers(-5, 10, (planes, shipments)), new_matching(planes, shipments)
        matching.planes, matching.shipments = planes, shipments
        matching.costs[:] = (costs if planes <= shipments else costs.T).ravel()
        solve_matching(matching)
        pairs = [(plane, chosen) for plane, chosen in enumerate(matching.chosen[:planes]) if chosen >= 0]
        assert len({chosen for _, chosen in pairs}) == min(planes, shipments)
        assert sum(costs[pair] for pair in pairs) == costs[linear_sum_assignment(costs)].sum()


def oldest_first(view):
    taken = [plane.bound_for for plane in view.planes]
    unclaimed = [shipment for shipment in view.waiting if shipment not in taken]
    return dict(zip([plane for plane in view.idle if not plane.bound_for], unclaimed, strict=False))


def test_first_come_written_in_python_gives_the_same_runs():
    result = haulwise.run("outback", ["first-come", oldest_first], settings={"square.steps": 800}, runs=3)
    built_in, own = (group["wait_mean"].to_list() for _, group in result.runs.group_by("policy"))
    assert built_in == own


@pytest.mark.parametrize(
    ("scheduler", "message"),
    [
        (lambda view: None, "dictionary"),
        (lambda view: {9: None}, "no plane"),
        (lambda view: {0: "north"}, "a point"),
        (lambda view: {0: (math.nan, 1)}, "a point"),
        (lambda: {}, r"function of \(view\)"),
    ],
)
def test_a_faulty_scheduler_is_told_what_is_wrong(read, scheduler, message):
    with pytest.raises(InputError, match=message):
        means(read("outback"), scheduler, 1)


def test_a_scheduler_that_changes_its_view_changes_no_run():
    def tidy(view):
        return dict(zip(view.idle, view.waiting, strict=False))

    def careless(view):
        orders, waiting = tidy(view), len(view.waiting)
        view.waiting.clear()
        view.planes.reverse()
        assert view.times.shape == (len(view.planes), waiting)
        view.times[:] = math.inf
        return orders

    for scenario, settings in (("outback", {"square.steps": 200}), ("alaska", {"days": 1})):
        runs = haulwise.run(scenario, [partial(possible, tidy), partial(possible, careless)], settings, runs=1).runs
        assert runs["deliveries"][0] == runs["deliveries"][1] > 0


def possible(scheduler, view):
    return {plane: order for plane, order in scheduler(view).items() if view.time_to_pickup(plane, order) < math.inf}


def test_a_scheduler_can_be_asked_at_every_step(read):
    times = []
    found = means(read("outback", {"square.steps": 5, "square.review": 1}), lambda v: times.append(v.now) or {}, 1)
    assert times == [0, 1, 2, 3, 4, 5]
    assert (found["waiting_share"], found["wait_max"]) == (100, 5)


@pytest.mark.parametrize("scenario", ["outback", "alaska"])
def test_a_run_depends_on_its_number_alone(read, scenario):
    for policy in WORLD.POLICIES:
        simulate = WORLD.prepare(read(scenario), Policy("", policy))
        assert simulate(5, range(3)).kpis["wait_mean"][2] == simulate(5, range(2, 3)).kpis["wait_mean"][0]


def test_an_error_in_a_scheduler_is_traced_to_its_line(read):
    with pytest.raises(InputError, match=r"at time 0: it raised ZeroDivisionError.*test_square.py, line \d+"):
        means(read("outback"), lambda view: 1 / 0, 1)
