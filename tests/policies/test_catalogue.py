import pytest

import haulwise
from haulwise.chain.planners import PLANNERS
from haulwise.contract.policy import Policy
from haulwise.freight.schedulers import SCHEDULERS
from haulwise.haulage.dispatchers import DISPATCHERS
from haulwise.policies.trained import TrainedPolicy

SCENARIOS = {"haulage": "mine-a", "chain": "phosphate", "freight": "outback"}


@pytest.mark.parametrize("catalogue", [DISPATCHERS, PLANNERS, SCHEDULERS], ids=lambda catalogue: catalogue.kind)
def test_every_name_leads_to_its_maker_and_a_misspelt_one_to_a_suggestion(catalogue):
    for name in catalogue.built_ins:
        assert callable(catalogue.maker_of(Policy(name, name)))
    message = f"There is no {catalogue.kind} policy called {name}x. Did you mean {name}?"
    for given in (f"{name}x", Policy("typo", f"{name}x")):
        with pytest.raises(haulwise.InputError, match=message):
            haulwise.run(SCENARIOS[catalogue.kind], given)


@pytest.mark.parametrize(
    ("kind", "policy", "message"),
    [
        ("chain", TrainedPolicy("freight", "lookahead", {}), "trained for freight, and this is a chain scenario"),
        ("freight", TrainedPolicy("freight", "nearest", {}), "no freight policy that can be trained"),
        ("haulage", TrainedPolicy("haulage", "random", {}), "no haulage policy that can be trained"),
        ("haulage", "missing.json", "There is no file missing.json"),
    ],
)
def test_a_trained_policy_stands_only_for_one_that_can_be_trained(kind, policy, message):
    with pytest.raises(haulwise.InputError, match=message):
        haulwise.run(SCENARIOS[kind], policy)
