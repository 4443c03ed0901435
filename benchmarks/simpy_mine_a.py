"""Mine A under `corrected`, as one would plainly write it in SimPy. It is a peer for speed, and counts tonnes only."""

import math
import random
from collections import deque

import simpy

EMPTY, FULL, LOAD = (7.0, 9.1, 10.2, 12.8, 14.4), (6.6, 8.6, 9.6, 11.8, 13.4), (2.2, 2.4, 2.4, 2.6, 2.7)
SHOVELS, TRUCKS, PAYLOAD, WARM_UP, LENGTH = range(5), 23, 338, 60, 720


class MineA:
    def __init__(self, seed, lag):
        self.env, self.rng, self.lag = simpy.Environment(), random.Random(seed), lag
        self.shovels = [simpy.PriorityResource(self.env) for _ in SHOVELS]
        self.bays = simpy.Resource(self.env, 2)
        self.down, self.unblocked_at, self.tonnes = [False] * 5, 0.0, 0
        self.committed, self.seen_down, self.in_flight, self.orders = [0] * 5, [0] * 5, deque(), deque()
        for process in [self.blockages(), *map(self.failures, SHOVELS), *(self.truck() for _ in range(TRUCKS))]:
            self.env.process(process)

    def throughput(self):
        self.env.run(LENGTH)
        return 60 * self.tonnes / (LENGTH - WARM_UP)

    def draw(self, mean, cv=0.25):
        variance = math.log(1 + cv * cv)
        return self.rng.lognormvariate(math.log(mean) - variance / 2, math.sqrt(variance))

    def pause(self, mean, cv=0.25):
        return self.env.timeout(self.draw(mean, cv))

    def report(self, counts, shovel, change):
        self.in_flight.append((self.env.now + self.lag, counts, shovel, change))

    def dispatch(self):
        while self.in_flight and self.in_flight[0][0] <= self.env.now:
            _, counts, shovel, change = self.in_flight.popleft()
            counts[shovel] += change
        while self.orders and self.orders[0][0] + self.lag <= self.env.now:
            self.orders.popleft()
        counts = list(self.committed)
        for _, shovel in self.orders:
            counts[shovel] += 1
        shovel = min(SHOVELS, key=lambda k: max(EMPTY[k], 4.5 * counts[k]) + 60 * self.seen_down[k])
        self.orders.append((self.env.now, shovel))
        self.report(self.committed, shovel, 1)
        return shovel

    def failures(self, shovel):
        while True:
            yield self.env.timeout(self.rng.expovariate(1 / 1800))
            with self.shovels[shovel].request(priority=-1) as repair:
                yield repair
                self.down[shovel] = True
                self.report(self.seen_down, shovel, 1)
                yield self.pause(90, 0.5)
                self.down[shovel] = False
                self.report(self.seen_down, shovel, -1)

    def blockages(self):
        while True:
            yield self.env.timeout(self.rng.expovariate(1 / 60))
            self.unblocked_at = self.env.now + self.draw(7, 0.5)
            yield self.env.timeout(self.unblocked_at - self.env.now)

    def drive(self, minutes):
        while (gap := self.rng.expovariate(0.0215)) < minutes:
            minutes -= gap
            yield self.env.timeout(gap)
            if self.rng.random() < 0.0015 / 0.0215:
                yield self.pause(6, 0.4)
            elif self.rng.random() < 0.5:
                yield self.env.timeout(self.rng.expovariate(1 / 0.4))
            else:
                yield (
                    self.pause(14, 0.4) if self.rng.random() < 0.06 else self.env.timeout(self.rng.expovariate(1 / 3.5))
                )
        yield self.env.timeout(minutes)

    def load(self, share_of_trip):
        while True:
            shovel = self.dispatch()
            yield from self.drive(share_of_trip * self.draw(EMPTY[shovel]))
            with self.shovels[shovel].request() as turn:
                while not turn.triggered:
                    yield turn | self.env.timeout(1)
                    if self.down[shovel]:
                        break
                if served := turn.triggered:
                    for mean, cv in ((1.03, 0.25), (1.24, 0.5), (LOAD[shovel], 0.25)):
                        yield self.pause(mean, cv)
            self.report(self.committed, shovel, -1)
            if served:
                return shovel
            share_of_trip = 0.6

    def truck(self):
        fails_at, refuel_at = self.rng.expovariate(1 / 600), self.rng.uniform(200, 560)
        share_of_trip = self.rng.uniform(0.2, 1)
        while True:
            shovel = yield from self.load(share_of_trip)
            yield from self.drive(self.draw(FULL[shovel]))
            with self.bays.request() as bay:
                yield bay
                if self.env.now < self.unblocked_at:
                    yield self.env.timeout(self.unblocked_at - self.env.now)
                for mean, cv in ((0.7, 0.25), (0.37, 0.5), (1.09, 0.25)):
                    yield self.pause(mean, cv)
            self.tonnes += PAYLOAD * (self.env.now >= WARM_UP)
            if self.env.now >= fails_at:
                yield self.pause(111, 0.5)
                fails_at = self.env.now + self.rng.expovariate(1 / 600)
            if self.env.now >= refuel_at:
                refuel_at = math.inf
                yield self.pause(12, 0.2)
            if self.rng.random() < 0.4:
                yield self.pause(8, 0.6)
            share_of_trip = 1
