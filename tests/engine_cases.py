"""Small runs that reach most of the three engines. Each case takes a seed, and gives every figure that it found.

python tests/engine_cases.py [--seeds N] [CASE ...]
"""

import argparse
import json
import tempfile
from pathlib import Path
from unittest.mock import patch

import gymnasium
import numpy as np
from chain.small_chains import with_every_option
from haulage.engine.test_properties import everything_at_once
from haulage.engine.test_start import Start
from mines import changed, two_shovels

import haulwise
from haulwise.haulage.generate import random_electric_mine
from haulwise.kernel import Bundle, Floats, Ints, entry
from haulwise.kernel.streams import uniform

TESTS = Path(__file__).parent
SMALL_MINE = TESTS / "haulage/learning/stored/mine.toml"
TWIN = TESTS / "stored/version-1/twin.toml"
BAD_RADIO = {"lag": 2, "jitter": 1, "bursts": {"every": 40, "lasts": 6}, "refresh": 0.5, "dropout": 0.05}
SIMPLE_DISPATCHERS = ["static", "nearest", "mix:shares=[1,2,1]", "stale", "corrected", "lp", "random", "shortest-queue"]
SIMPLE_DISPATCHERS += ["least-truck-wait", "least-shovel-wait"]
SCHEDULERS = ["first-come", "nearest", "competitive", "assignment", "lookahead"]


def kpis(scenario, policies, settings, seed, runs=1):
    return haulwise.run(scenario, policies, settings, runs=runs, seed=seed, jobs=1).runs.to_dicts()


def events(scenario, policy, settings, seed):
    return haulwise.run(scenario, [policy], settings, runs=1, seed=seed, jobs=1).events().to_dicts()


def busy_mine(seed):
    """A mine with every feature, whose shift change comes early so that a short run meets it."""
    return changed(everything_at_once(seed), shift={"length": 160, "count": 2}, telemetry=BAD_RADIO)


@haulwise.dispatcher(params={"pace": 4.5}, memory=1)
def own_dispatcher(picture, mine, request, params, memory, out):
    memory[0] += picture.stations.committed.sum()
    for station in request.candidates:
        queue = picture.stations[station].committed * params.pace
        out[station] = max(request.travel[station], queue) + uniform(request.stream, 0) * (memory[0] % 3)


def dispatchers(seed):
    policies = [*SIMPLE_DISPATCHERS, "linear-q:episodes=2", "neural", own_dispatcher]
    return kpis(SMALL_MINE, policies, {"shift.length": 45}, seed, runs=2)


def mine_with_routes(seed):
    return kpis(busy_mine(2 * seed), ["predictive"], {}, seed)


def mine_with_roads(seed):
    return kpis(busy_mine(2 * seed + 1), ["least-truck-wait"], {}, seed)


def mine_with_a_single_lane(seed):
    """Many trucks share one lane, whose waits `predictive` learns."""
    road = {"empty": 3, "full": 4, "two_way": True}
    segments = [{"from": "crusher", "to": "A", "single_lane": True, **road}, {"from": "crusher", "to": "B", **road}]
    mine = two_shovels(8, cv=0.2, routes=None, roads={"segments": segments}, fleets={"T": {"start": None}})
    return events(mine, "predictive", {"shift.length": 60}, seed)


def electric_mine(seed):
    """Chargers, a swap station, a trolley line, diesels that refuel, limited segments and a meal."""
    mine = random_electric_mine(2)
    mine["roads"]["segments"][1] |= {"max_trucks": 2, "single_lane": True}
    mine["chargers"]["swap"] = {"place": "D1", "power": 3000, "swap": 4, "spares": 1}
    mine["fleets"] = {"E": mine["fleets"]["E"] | {"count": 5}, "D": {"count": 2, "model": "90t", "tank": 150}}
    mine |= {"fuel_stations": {"F": {"place": "D1"}}, "electricity": {"charging_limit": 4000}}
    mine |= {
        "stops": [{"kind": "meal", "of": "trucks", "start": 50, "lasts": 20}],
        "substations": {"ramp": {"trucks": 1}},
    }
    settings = {"shift.length": 130, "shift.warm_up": 10, "roads.loaded_priority": True, "telemetry.lag": 40}
    return kpis(mine, ["corrected", "predictive", "predictive:charging=trusting"], settings, seed)


def fitted_mine(seed):
    return kpis(TWIN, ["as-operated"], {"shift.length": 200, "shift.count": 1, "shift.warm_up": 10}, seed)


def mine_with_habits(seed):
    """Its own dispatching, a face of two materials, every kind of stop on the road, and a shovel that resends."""
    traffic = {"interaction_rate": 0.1, "comms_coverage": 0.4, "soft_stop": 0.2, "hard_stop": 1}
    traffic |= {"hardware_rate": 0.03, "hardware_stop": 2, "emergency_stop": {"chance": 0.4, "lasts": 3}}
    two_materials = {"dumps": {"crusher": 1}, "materials": {"crusher": {"ore": 2, "low grade": 1}}}
    mine = two_shovels(
        5,
        cv=0.2,
        shovels={"A": two_materials | {"breakdown": {"every": 20, "lasts": 5}}},
        traffic=traffic,
        telemetry={"dropout": 0.4},
        as_operated={"travel": 0.1, "backlog": 0.2, "loyalty": 1, "tph": {"A": 600, "B": 300}},
    )
    return kpis(mine, ["as-operated"], {}, seed)


def first_features_with_targets(seed):
    policy = TESTS / "haulage/learning/stored/projected.json"
    return kpis(two_shovels(4, cv=0.2, targets={"A": 900, "crusher": 1500}), [policy], {}, seed)


def stated_position(seed):
    start = Start(two_shovels(4, cv=0.2), now=50)
    start.put("T-01", "queuing_at_source", "A", since=49)
    start.put("T-02", "loading", "A", since=49, until=51 + seed)
    start.put("T-03", "travelling_full", "crusher", since=48, until=54, loaded_at="A")
    start.position.stations[1].down_until = 60
    return start.play("predictive").to_dicts()


def rollout(seed):
    return kpis(SMALL_MINE, ["rollout:futures=2,options=2,lookahead=0.3"], {"shift.length": 35}, seed)


def advisor(seed):
    advisor, said = haulwise.Advisor(SMALL_MINE, "predictive"), []
    trucks = np.random.default_rng(seed).permutation(advisor.mine.truck_names)[:8].tolist()
    for turn, truck in enumerate(trucks * 4):
        loaded = turn // len(trucks) % 2 == 1
        advice = advisor.advise(truck, 2 * turn, loaded=loaded)
        advisor.report(truck, "dumping" if loaded else "loading", 2 * turn + 0.5, received=2 * turn + 1)
        said.append({"destination": advice.destination, **advice.scores})
    return said


def stepped(env, seed, steps):
    env.action_space.seed(seed)
    seen = [{"observation": env.reset(seed=seed)[0].tolist()}]
    for _ in range(steps):
        observation, reward, *_ = env.step(env.action_space.sample())
        seen.append({"observation": observation.tolist(), "reward": np.asarray(reward).tolist()})
    return seen


def environments(seed):
    mine = {"scenario": SMALL_MINE, "settings": {"shift.length": 20}}
    return [
        *stepped(
            gymnasium.make("haulwise/Haulage-v0", scenario=SMALL_MINE, features="projected", reward="minutes"), seed, 20
        ),
        *stepped(gymnasium.make_vec("haulwise/Haulage-v0", 2, **mine), seed, 30),
        *stepped(gymnasium.make("haulwise/Chain-v0"), seed, 3),
        *stepped(gymnasium.make("haulwise/Freight-v0"), seed, 30),
    ]


def chain(seed):
    search = "iterations=40,depth=3"
    planners = ["random", "greedy", "lookahead:periods=2", f"mcts:{search}", f"greedy-mcts:{search}"]
    return kpis(with_every_option(seed + 1, days=3), planners, {}, seed)


def freight_on_the_square(seed):
    backlog = {"square.steps": 100, "shipments.live": 9}
    return [
        *kpis("outback", SCHEDULERS, {"square.steps": 100}, seed),
        *events("outback", "lookahead", {"square.steps": 100}, seed),
        *kpis("outback", ["nearest:patience=5", "competitive:patience=5", "lookahead"], backlog, seed),
    ]


def freight_among_airfields(seed):
    troubles = {"weather.every": 30, "breakdowns.every": 5, "shipments.window": [[3, 20]]}
    limits = {"aircraft.C207.useful_load": 600, "aircraft.C207.burn": 45, "airfields.PAEM.fuel": False}
    money = {"shipments.revenue": 5, "shipments.penalty": 50, "shipments.notice": 6}
    settings = {"days": 2, "shipments.per_day": 10, **troubles}
    return [
        *kpis("alaska", SCHEDULERS, settings, seed),
        *kpis("alaska", ["lookahead"], settings | limits | money, seed),
    ]


@patch("haulwise.freight.planning.planner.SEARCH_STEPS", 3)
def freight_plan(seed):
    """Posts a schedule, and mends it after a closure."""
    settings = {"start": "2027-06-07", "days": 2, "shipments.per_day": 5, "aircraft.C207.daily_cost": 300}
    posted = haulwise.plan("alaska", settings, seed=seed)
    with tempfile.TemporaryDirectory() as folder:
        schedule, news = Path(folder, "posted.csv"), Path(folder, "changes.csv")
        posted.write(schedule)
        news.write_text("change,airfield,end\nclosure,PABE,2027-06-07 14:00\n")
        mended = haulwise.plan("alaska", settings, posted=schedule, now="2027-06-07 09:30", changes=news, seed=seed)
    return [row for plan in (posted, mended) for table in plan.tables.values() for row in table.to_dicts()]


class Overlapping(Bundle, forward=True):
    counts: Ints
    tonnes: Floats


@entry
def count_after_clearing_tonnes(fields: Overlapping) -> int:
    fields.counts[0] = 7
    fields.tonnes[0] = 0.0
    return fields.counts[0]


def shared_memory(seed):
    """Breaks the promise made to the optimiser, so this case alone should differ in plain Python."""
    counts = np.zeros(1, np.int64)
    return [{"count": count_after_clearing_tonnes(Overlapping(counts=counts, tonnes=counts.view(float)))}]


CASES = [
    dispatchers,
    mine_with_routes,
    mine_with_roads,
    mine_with_a_single_lane,
    electric_mine,
    fitted_mine,
    mine_with_habits,
    first_features_with_targets,
    stated_position,
    rollout,
    advisor,
    environments,
    chain,
    freight_on_the_square,
    freight_among_airfields,
    freight_plan,
]


# Dispatchers rehearse on thousands of shifts before they play, which would take hours in plain Python.
@patch("haulwise.haulage.optimise.rehearsal.MOST_RUNS", 1)
@patch("haulwise.haulage.dispatchers.predictive.lanes.ROUNDS", 2)
@patch("haulwise.haulage.plan.pricing.ROUNDS", [1])
def play(cases, seeds):
    return {case.__name__: [row for seed in seeds for row in case(seed)] for case in cases}


if __name__ == "__main__":
    by_name = {case.__name__: case for case in [*CASES, shared_memory]}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", default=by_name, help=", ".join(by_name))
    parser.add_argument("--seeds", type=int, default=1)
    args = parser.parse_args()
    print(json.dumps(play([by_name[name] for name in args.cases], range(args.seeds)), indent=1, default=str))
