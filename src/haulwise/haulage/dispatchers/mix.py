"""Draws a working shovel with fixed chances. It shows what geometry alone is worth, with no word of queues."""

import numpy as np

from haulwise.contract.policy import Policy
from haulwise.contract.schema import Keys
from haulwise.errors import InputError
from haulwise.haulage.dispatch.picture import Picture
from haulwise.haulage.dispatch.request import Request
from haulwise.haulage.dispatch.rule import Rule
from haulwise.haulage.dispatch.static_plan import NOT_WORKING, is_closed, score_by_plan
from haulwise.haulage.engine.simulator import Simulator
from haulwise.haulage.model.paper_mine import PaperMine, opening_places
from haulwise.haulage.plan.planned import PlannedScenario
from haulwise.haulage.scenario.quantities import Amount
from haulwise.kernel import Bundle, Floats, entry
from haulwise.kernel.streams import TRAINING_SEEDS, exponential

CANDIDATES = 30
TUNING_WORK = 20_000  # truck hours that each candidate is tried for


class Params(Keys):
    shares: list[Amount] | None = None  # one for each shovel; tuned, unless given


class Shares(Bundle):
    of_shovels: Floats


@entry
def score(picture: Picture, mine: PaperMine, request: Request, params: Shares, memory: Bundle, out: Floats) -> None:
    if request.needs_dump:
        score_by_plan(picture, mine, request, out)
        return
    for shovel in request.candidates:
        # The least of exponential draws is each one's with a chance in proportion to its rate.
        drawn = exponential(request.stream, 0) / max(params.of_shovels[shovel], 1e-12)
        usable = not (picture.stations[shovel].down or is_closed(mine, request, shovel))
        out[shovel] = min(drawn, NOT_WORKING / 2) if usable else NOT_WORKING + request.ready[shovel]


def _rule(shares: np.ndarray) -> Rule:
    return Rule(score, Shares(of_shovels=shares / shares.sum()), central=False, patience=6.0)


def prepare(scenario: PlannedScenario, policy: Policy) -> Rule:
    shares = policy.read_params(Params).shares
    if shares is None:
        return _rule(tuned_shares(scenario))
    if len(shares) != len(scenario.shovels) or not any(shares):
        raise InputError(
            f"policy {policy.label}: give {len(scenario.shovels)} shares, one for each shovel, not all zero."
        )
    return _rule(np.array(shares))


def tuned_shares(scenario: PlannedScenario) -> np.ndarray:
    """The best of a random search around shares that favour near shovels, on seeds that no report uses."""
    layout = scenario.without_outages().layout
    mine = layout.mine
    places = opening_places(mine)
    nearness = 1 / np.maximum(mine.travel[0][np.ix_(places[mine.dumps], places[mine.shovels])].min(0), 0.1)
    centre = nearness / nearness.sum()
    candidates = [centre, *np.random.default_rng(0).dirichlet(2.4 * len(centre) * centre, CANDIDATES - 1)]
    runs = range(max(3, min(200, round(60 * TUNING_WORK / (len(mine.trucks) * mine.horizon)))))

    def tonnes(shares: np.ndarray) -> float:
        return Simulator(layout, _rule(shares)).play(TRAINING_SEEDS, runs).tallies.tonnes.sum()

    return max(candidates, key=tonnes)
