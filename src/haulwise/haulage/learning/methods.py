"""The ways to train a dispatcher."""

from collections.abc import Mapping

from haulwise.haulage.learning.trainers import deep, linear, search
from haulwise.policies.training import Method

METHODS: Mapping[str, Method] = {"search": search.search, "linear-q": linear.linear_q, "ppo": deep.ppo, "dqn": deep.dqn}
