"""A rolling plan: a series of drafts, each of which starts from the last."""

import numpy as np

from haulwise.chain.model import Chain
from haulwise.chain.solving.many_days.draft import Draft
from haulwise.chain.solving.many_days.groundwork import Groundwork
from haulwise.chain.solving.many_days.tonnages import Outset
from haulwise.chain.solving.many_days.windows import STRICT
from haulwise.kernel import Floats

_TIGHTENING = (0.3, 1.0, 3.0, 10.0)  # the strictness of the drafts that lead up to a fresh plan of pooled grades
_MOST_PASSES = 3


class Horizon:
    def __init__(self, chain: Chain, farsighted: bool) -> None:
        self.groundwork = Groundwork(chain, farsighted)
        self.plan: Draft | None = None
        self.deadline, self.timed_out = np.inf, False

    def replan(self, outset: Outset, afresh: bool, deadline: float) -> Draft | None:
        """Each plan fixes the periods in which layers run out, starting from the last plan's. Afresh, it also starts
        from a plan that lets them overlap, and from stripping the same layers as early as can be.
        """
        self.deadline, self.timed_out = deadline, False
        plan = self.plan and self._draft(outset, self.plan.finishes(), self.plan)
        if (plan is None or afresh) and (overlapping := self.overlapping(outset, plan or self.plan)):
            starts = [overlapping.finishes()]
            if self.groundwork.takes_turns.any():
                starts.append(np.where(np.isfinite(starts[0]), 0, np.inf))
            for finishes in starts:
                rival = self._settle(outset, finishes, overlapping)
                if rival is not None and (plan is None or rival.value > plan.value):
                    plan = rival
            plan = plan or overlapping
        self.plan = plan
        return plan

    def overlapping(self, outset: Outset, earlier: Draft | None = None) -> Draft | None:
        for strictness in _TIGHTENING if self.groundwork.is_pooled else ():
            earlier = self._draft(outset, None, earlier, strictness) or earlier
        return self._draft(outset, None, earlier)

    def _draft(
        self, outset: Outset, finishes: Floats | None, earlier: Draft | None, strictness: float = STRICT
    ) -> Draft | None:
        if self.timed_out:
            return None
        draft = Draft(self.groundwork, outset, finishes, earlier, strictness)
        draft.programme.allow_until(self.deadline)
        solved = draft.solve(earlier)
        self.timed_out = draft.programme.timed_out
        return draft if solved else None

    def _settle(self, outset: Outset, finishes: Floats, earlier: Draft) -> Draft | None:
        """Drafts again with each plan's own finishes, for as long as that gains."""
        best = self._draft(outset, finishes, earlier)
        for _ in range(_MOST_PASSES):
            plan = best and self._draft(outset, best.finishes(), best)
            if best is None or plan is None:
                break
            gain = plan.value - best.value
            if gain > 0 or self.groundwork.is_pooled:  # a later estimate of pooled grades is the truer
                best = plan
            if gain <= 1e-5 * abs(plan.value):
                break
        return best
