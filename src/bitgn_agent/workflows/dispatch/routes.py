"""The few routes worth trying for each package."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from heapq import heappop, heappush
from itertools import count

from bitgn_agent.workflows.dispatch.wave import Lane, Package, Route

CHEAPEST = 3
FASTEST = 2
MAX_LEGS = 20


def candidate_routes(packages: Sequence[Package], lanes: Sequence[Lane]) -> dict[Package, list[Route]]:
    """Each package's cheapest and fastest routes without a loop; none if it cannot get there."""
    leaving = defaultdict[str, list[Lane]](list)
    for lane in lanes:
        leaving[lane.start].append(lane)
    by_start = defaultdict[str, list[Package]](list)
    for package in packages:
        by_start[package.start].append(package)
    routes: dict[Package, list[Route]] = {}
    for start, group in by_start.items():
        ends = {package.end for package in group}
        cheap = _best(start, ends, leaving, lambda lane: lane.cents, CHEAPEST)
        fast = _best(start, ends, leaving, lambda lane: lane.eta + lane.chance * max(lane.delays), FASTEST)
        routes |= {package: list(dict.fromkeys(cheap[package.end] + fast[package.end])) for package in group}
    return routes


def _best(
    start: str, ends: set[str], leaving: Mapping[str, Sequence[Lane]], weight: Callable[[Lane], float], most: int
) -> dict[str, list[Route]]:
    """Dijkstra's search, letting each place be reached `most` times."""
    found: dict[str, list[Route]] = {end: [] for end in ends}
    visits, order, wanted = Counter[str](), count(1), most * len(ends)
    heap: list[tuple[float, int, str, Route]] = [(0, 0, start, ())]
    while heap and wanted:
        total, _, place, route = heappop(heap)
        if visits[place] == most:
            continue
        visits[place] += 1
        if place in found:
            found[place].append(route)
            wanted -= 1
        passed = {place, *(lane.start for lane in route)}
        for lane in leaving.get(place, ()) if len(route) < MAX_LEGS else ():
            if lane.end not in passed and visits[lane.end] < most:
                heappush(heap, (total + weight(lane), next(order), lane.end, (*route, lane)))
    return found
