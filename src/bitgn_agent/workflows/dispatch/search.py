"""A plan that is valid from the start, improved one change at a time within a fixed amount of work."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from bitgn_agent.workflows.dispatch.simulation import LATE_CENTS, RUNS, Simulator
from bitgn_agent.workflows.dispatch.wave import Package, Plan, Route

BUDGET = 40_000
"""Legs simulated. Work is counted, not timed, so that a wave gets the same plan on every machine."""
PROMISING_CENTS = 150
"""A change is simulated with delays if its estimate is at most this much worse."""

Routes = Mapping[Package, Sequence[Route]]


def best_plan(routes: Routes, budget: int = BUDGET) -> Plan:
    """Descend on the quick estimate, then on the mean of runs with delays. Every package must have a route."""
    simulator = Simulator()
    plan = _first_plan(routes, simulator)
    plan = _descend(plan, routes, simulator.estimate, lambda: simulator.legs < budget)
    one_mean = RUNS * sum(len(route) for _, route in plan)
    bar = simulator.estimate(plan) + PROMISING_CENTS

    def cost(plan: Plan) -> float:
        return simulator.average(plan) if simulator.estimate(plan) <= bar else float("inf")

    return _descend(plan, routes, cost, lambda: simulator.legs + one_mean < budget)


def _slack(package: Package, route: Route) -> int:
    return package.due - sum(lane.eta for lane in route)


def _first_plan(routes: Routes, simulator: Simulator) -> Plan:
    """Each package on the route that is best for it alone; the one with least time to spare loads first."""

    def alone(package: Package, route: Route) -> float:
        return sum(lane.cents for lane in route) + LATE_CENTS * simulator.lateness(route, _slack(package, route))

    chosen = [(package, min(some, key=lambda route: alone(package, route))) for package, some in routes.items()]
    return tuple(sorted(chosen, key=lambda entry: (_slack(*entry), entry[0].id)))


def _descend(plan: Plan, routes: Routes, cost: Callable[[Plan], float], may_go_on: Callable[[], bool]) -> Plan:
    if not may_go_on():
        return plan
    least, tried, at, since_gain = cost(plan), {plan}, 0, 0
    while since_gain < len(plan):
        since_gain += 1
        for other in _changes(plan, at, routes):
            if not may_go_on():
                return plan
            if other not in tried:
                tried.add(other)
                if (cents := cost(other)) < least - 1:
                    plan, least, since_gain = other, cents, 0
        at = (at + 1) % len(plan)
    return plan


def _changes(plan: Plan, at: int, routes: Routes) -> Iterator[Plan]:
    """Another route for one package, or loading it ahead of one with which it shares a lane."""
    package, current = plan[at]
    for route in routes[package]:
        lanes = set(route)
        rivals = [place for place in range(at) if not lanes.isdisjoint(plan[place][1])]
        for place in [at, *rivals] if route != current else rivals:
            yield (*plan[:place], (package, route), *plan[place:at], *plan[at + 1 :])
