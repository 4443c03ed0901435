import numpy as np
import pytest
from chain.rules import audit
from chain.small_chains import quarry

import haulwise
from haulwise.chain.build.arrays import build_chain, opening_state
from haulwise.chain.engine.drift import draw_shocks, realised
from haulwise.chain.runs import record
from haulwise.chain.scenario import ChainScenario
from haulwise.scenarios.documents import load_scenario


def steady(dig=0, feed=0, ship=0):
    return lambda chain, state: {"mine_to_pile": [[dig]], "pile_to_process": [[feed]], "process_to_client": [[ship]]}


def drifting(days, **settings):
    chain = build_chain(load_scenario(ChainScenario, "phosphate", settings))
    return chain, realised(chain, opening_state(chain), draw_shocks(chain, 7, days))


def test_drift_has_the_mean_variance_and_autocorrelation_of_an_ornstein_uhlenbeck_process():
    chain, path = drifting(20_000, **{"noise.clip_sd": 7})
    expected = [
        (chain.grade_mean, chain.grade_sd, 0.15),
        (chain.yield_mean, chain.yield_sd, 0.3),
        (chain.factor_mean, chain.factor_sd, 0.3),
    ]
    every = []
    for values, (mean, sd, theta) in zip(path, expected, strict=True):
        scores = ((values - mean) / sd).reshape(len(values), -1)
        assert scores.mean(axis=0) == pytest.approx(0, abs=0.1)
        assert scores.var(axis=0) == pytest.approx(1, abs=0.1)
        for lag in (1, 5):
            correlation = (scores[lag:] * scores[:-lag]).mean(axis=0) / scores.var(axis=0)
            assert correlation == pytest.approx(np.exp(-theta * lag), abs=0.012 * lag**0.75 + 0.008)
        every.append(scores)
    assert np.abs(np.triu(np.corrcoef(np.hstack(every).T), 1)).max() < 0.08


def test_drift_starts_at_the_mean_and_is_clipped():
    chain, path = drifting(500, **{"noise.clip_sd": 1})
    assert np.array_equal(path.layer_grade[0], chain.grade_mean)
    assert np.abs((path.layer_grade - chain.grade_mean) / chain.grade_sd).max() == pytest.approx(1)


def test_wild_noise_keeps_grades_and_yields_physical():
    _, path = drifting(300, **{"noise.scale": 30})
    assert (path.layer_grade.min(), path.process_yield.max()) == (0, 1)


def test_policies_meet_the_same_drift_and_runs_differ():
    def drift(policy, run):
        return record("phosphate", policy, run=run, settings={"days": 4}).realisation()

    assert drift("random", 0) == drift("greedy", 0) != drift("greedy", 1)


def test_cash_is_discounted_from_day_zero():
    assert record(quarry(gamma=0.9), steady(100, 100, 100)).profit == pytest.approx(3500 * (1 + 0.9 + 0.81))


def test_arrivals_mix_with_stock_and_off_spec_product_is_rejected():
    scenario = quarry(days=2, pile={"stock": 100, "grade": [16]})
    episode = record(scenario, steady(100, 100, 100))
    assert episode.history("product_grade")[1:].ravel() == pytest.approx([23, 26.5])
    assert episode.cash == pytest.approx([-1500, 3500])
    books = audit(scenario, episode.realisation(), episode.plan())
    assert (books.profit, books.rejected) == pytest.approx((2000, 100))
    assert haulwise.run(scenario, [steady(100, 100, 100)], runs=1).runs["rejected"][0] == 100


def test_the_next_layer_opens_the_morning_after_and_an_exhausted_mine_just_runs():
    episode = record(quarry([(150, 10, 30), (100, 20, 30)], days=5), "greedy")
    assert episode.cash == pytest.approx([3500, 1750, 2500, 0, 0])


def test_penalties_holding_costs_and_closing_values_reach_the_books():
    scenario = quarry(
        days=2, pile={"holding_cost": 1, "end_value": 7}, client={"contract": 150, "shortfall_penalty": 3}
    )
    scenario["mines"]["pit"]["layers"][0]["end_value"] = 2
    trading = -1000 - 300 + 3000
    assert record(scenario, steady(100, 60, 60)).cash == pytest.approx([trading - 40, trading - 80 + 560 - 90 + 1600])


def test_a_shipment_below_the_minimum_is_rejected():
    assert record(quarry(days=1, client={"min_shipment": 80}), steady(50, 50, 50)).profit == -750


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (steady(101), "day 0: pit: 101.000 t is more than the mine's daily cap"),
        (steady(50, 60), "more than the ore in the pile"),
        (steady(50, 50, 60), "more than the process's output"),
        (steady(100), "day 2: heap: 300.000 t is more than the pile's capacity"),
        (steady(100, 100, 100), "day 1: buyer: 200.000 t is more than the contract"),
        (steady(-1), "negative or not a number"),
        (steady(np.nan), "negative or not a number"),
        (lambda chain, state: {"mine_to_pile": [1, 2]}, "must be 1 rows of 1 numbers"),
        (lambda chain, state: {"mine_to_piles": [[1]]}, "Did you mean mine_to_pile"),
        (lambda chain, state: None, "return a dictionary"),
        (lambda chain, state: 1 / 0, "ZeroDivisionError"),
        (lambda state: {}, "must be a function of"),
    ],
)
def test_a_users_planner_is_told_what_it_did_wrong(policy, message):
    with pytest.raises(haulwise.InputError, match=message):
        record(quarry(pile={"capacity": 250}, client={"contract": 150}), policy)


def test_a_users_planner_cannot_change_the_run_by_editing_what_it_sees():
    def meddle(chain, state):
        state.layer_grade[:] = 0
        return steady(100, 100, 100)(chain, state)

    assert record(quarry(), meddle).profit == 3 * 3500


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mines.north.piles": ["north_pil"]}, "mines.north.piles names north_pil.*Did you mean north_pile"),
        ({"processes.washing.clients": ["nobody"]}, "processes.washing.clients names nobody"),
        ({"mines.south.layers[2].grade_mean": [1, 2]}, r"mines.south.layers\[2\].grade_mean has 2 entries"),
        ({"piles.north_pile.stock": 20_000}, "piles.north_pile: stock is 20,000 t, above its capacity"),
        ({"clients.acid_plant.grade_min": [36, 0, 0]}, "grade_min of P2O5 is 36, above grade_max"),
        ({"processes.washing.yield_mean": 78}, "yield_mean should be less than or equal to 1"),
        ({"days": 10**6}, "days should be less than"),
    ],
)
def test_a_bad_scenario_names_the_key(settings, message):
    with pytest.raises(haulwise.InputError, match=message):
        load_scenario(ChainScenario, "phosphate", settings)
