"""The ways to train a freight scheduler."""

from collections.abc import Mapping

from haulwise.freight.learning.pilots import train_pilots
from haulwise.freight.learning.search import search_weights
from haulwise.policies.training import Method

METHODS: Mapping[str, Method] = {"competitive": train_pilots, "search": search_weights}
