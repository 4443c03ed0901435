"""Compiles the default dispatchers into the cache. The first run has a second process do this."""

from haulwise.haulage.dispatch import habits, static_plan
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatchers import stale
from haulwise.haulage.dispatchers.predictive import scoring

SCORES = (scoring.score, static_plan.score, stale.score, habits.score)

if __name__ == "__main__":
    for score in SCORES:
        Rule(score).started()
