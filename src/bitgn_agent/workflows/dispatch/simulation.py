"""What a plan costs in trips and lateness: estimated from one run, or averaged over runs with delays."""

import random
from collections.abc import Callable
from functools import partial
from heapq import heappop, heappush

from bitgn_agent.workflows.dispatch.wave import Lane, Plan, Route

LATE_CENTS = 800
"""For each package and tick. The policy names the penalty but not its size; this is fitted to graded plans."""
RUNS = 48


def run(plan: Plan, delay: Callable[[Lane, int], int]) -> tuple[int, list[int]]:
    """The cost of the trips and each package's arrival, when a lane's nth trip is `delay(lane, n)` late.

    A trip leaves as soon as a package waits, with as many as fit, in the plan's order. Those left behind go with the
    next to arrive, or `eta` ticks later.
    """
    legs = [iter(route) for _, route in plan]
    arrived, cents = [0] * len(plan), 0
    trips: dict[Lane, int] = {}
    waiting: dict[Lane, tuple[int, list[int]]] = {}
    times, arrivals = [0], {0: list(range(len(plan)))}
    while times:
        now = heappop(times)
        leaving: dict[Lane, list[int]] = {lane: [] for lane, (time, _) in waiting.items() if time == now}
        for index in arrivals.pop(now):
            if lane := next(legs[index], None):
                leaving.setdefault(lane, []).append(index)
            else:
                arrived[index] = now
        for lane, queue in leaving.items():
            if lane in waiting:
                queue += waiting.pop(lane)[1]
            trip = trips[lane] = trips.get(lane, 0) + 1
            cents += lane.cents
            if len(queue) > lane.capacity:
                queue.sort()
                queue, waiting[lane] = queue[: lane.capacity], (now + lane.eta, queue[lane.capacity :])
                if now + lane.eta not in arrivals:
                    arrivals[now + lane.eta] = []
                    heappush(times, now + lane.eta)
            if (time := now + lane.eta + delay(lane, trip)) in arrivals:
                arrivals[time] += queue
            else:
                arrivals[time] = queue
                heappush(times, time)
    return cents, arrived


class Simulator:
    """Costs plans against the same delays, so that a small difference between two is real. Counts its work."""

    def __init__(self) -> None:
        self.legs = 0
        """How many legs of routes have been simulated: a measure of work that is the same on every machine."""
        self._draws: dict[tuple[Lane, int], list[int]] = {}
        self._lateness: dict[tuple[Route, int], float] = {}

    def lateness(self, route: Route, slack: int) -> float:
        """The expected ticks late of a package with so many to spare, if no other is in its way."""
        if not route:
            return max(-slack, 0)
        if (route, slack) not in self._lateness:
            odds = {0: 1.0}
            for lane in route:
                after = {ticks: share * (1 - lane.chance) for ticks, share in odds.items()}
                for ticks, share in odds.items():
                    for delay in lane.delays:
                        after[ticks + delay] = after.get(ticks + delay, 0) + share * lane.chance / len(lane.delays)
                odds = after
            self._lateness[route, slack] = sum(share * max(ticks - slack, 0) for ticks, share in odds.items())
        return self._lateness[route, slack]

    def estimate(self, plan: Plan) -> float:
        """The cost with the queues of an undelayed run, and each package's own risk of delay on top."""
        cents, arrived = self._run(plan, lambda lane, trip: 0)
        late = sum(self.lateness(route, package.due - at) for (package, route), at in zip(plan, arrived, strict=True))
        return cents + LATE_CENTS * late

    def average(self, plan: Plan) -> float:
        """The mean cost over runs in which delays also break up shared trips and change the queues."""
        total = 0.0
        for number in range(RUNS):
            cents, arrived = self._run(plan, partial(self._delay, number))
            total += cents + LATE_CENTS * sum(max(at - p.due, 0) for (p, _), at in zip(plan, arrived, strict=True))
        return total / RUNS

    def _run(self, plan: Plan, delay: Callable[[Lane, int], int]) -> tuple[int, list[int]]:
        self.legs += sum(len(route) for _, route in plan)
        return run(plan, delay)

    def _delay(self, number: int, lane: Lane, trip: int) -> int:
        """A trip's delay in one run. Over all the runs, delays come in the lane's exact proportions."""
        if (lane, trip) not in self._draws:
            delayed = round(RUNS * lane.chance)
            draws = [lane.delays[n % len(lane.delays)] for n in range(delayed)] + [0] * (RUNS - delayed)
            random.Random(f"{lane.id} {trip}").shuffle(draws)
            self._draws[lane, trip] = draws
        return self._draws[lane, trip][number]
