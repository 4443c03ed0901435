"""The ways between junctions, and how many short ones become a few long ones."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from haulwise.haulage.scenario.geography import SegmentKeys

Junction = int | str  # one of its points, or the name of a place off the road


@dataclass(eq=False)
class Chain:
    """A way between two junctions. Its pieces are from one point of a string to another, or a place's spur."""

    start: Junction
    end: Junction
    pieces: list[tuple[Junction, Junction]]
    rules: SegmentKeys

    def turn_round(self) -> None:
        self.start, self.end = self.end, self.start
        self.pieces = [(last, first) for first, last in reversed(self.pieces)]


class Chains:
    def __init__(self) -> None:
        self.at: dict[Junction, list[Chain]] = defaultdict(list)

    def add(self, chain: Chain) -> None:
        if chain.start != chain.end:
            self.at[chain.start].append(chain)
            self.at[chain.end].append(chain)

    def _remove(self, chain: Chain) -> None:
        self.at[chain.start].remove(chain)
        self.at[chain.end].remove(chain)

    def drop_dead_ends(self, named: Collection[Junction]) -> None:
        waiting = list(self.at)
        while waiting:
            junction = waiting.pop()
            if len(self.at[junction]) == 1 and junction not in named:
                chain = self.at[junction][0]
                self._remove(chain)
                waiting += [chain.start, chain.end]

    def merge(self, named: Collection[Junction]) -> None:
        """Where just two meet and they have the same rules, a truck has nothing to decide."""
        for junction, chains in list(self.at.items()):
            if len(chains) == 2 and junction not in named and chains[0].rules is chains[1].rules:
                before, after = sorted(chains, key=lambda chain: chain.end != junction)
                if before.rules.two_way and before.end != junction:
                    before.turn_round()
                if after.rules.two_way and after.start != junction:
                    after.turn_round()
                if before.end == after.start == junction:
                    self._remove(before)
                    self._remove(after)
                    self.add(Chain(before.start, after.end, before.pieces + after.pieces, before.rules))
