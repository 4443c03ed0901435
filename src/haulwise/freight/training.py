"""The ways to train a freight scheduler. Each yields the share done and the best policy so far."""

from collections.abc import Callable, Mapping

from haulwise.freight.learning.pilots import train_pilots
from haulwise.freight.learning.search import search_weights

METHODS: Mapping[str, Callable] = {"competitive": train_pilots, "search": search_weights}
