from importlib import import_module

from haulwise.contract.policy import Policy
from haulwise.haulage.dispatchers import rule_for
from haulwise.haulage.engine.simulator import DEFAULT_DISPATCHERS
from haulwise.haulage.world import WORLD
from haulwise.scenarios.documents import load_scenario


def test_every_default_dispatcher_is_compiled_beside_the_engine():
    scenario = load_scenario(WORLD.SCENARIO, "mine-a")
    needed = {rule_for(scenario, Policy(name, name)).score for name in WORLD.default_policies(scenario)}
    assert needed <= set(import_module(DEFAULT_DISPATCHERS).SCORES)
