"""A dispatch wave. A plan is scored by its simulated gain, against that of a plain reference plan."""

import heapq
import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise, permutations
from random import Random
from typing import Any, NamedTuple

from bitgn_agent.arena.case import Expect
from bitgn_agent.arena.tasks.registry import OK, task
from bitgn_agent.arena.world import World, euros
from bitgn_agent.core.decision import Answer

RUNS = 60
LATE_CENTS_A_TICK, MISSED_CENTS = 800, 2000
# A plan this close to the reference earns full marks, since so few runs cannot tell the two apart.
FULL_MARKS_FROM = 0.97
_CHANCES = {"unlikely": 0.12, "likely": 0.3, "often": 0.5}
_LENGTHS = {"short": (1, 3), "medium": (1, 4), "long": (3, 6)}


class _Lane(NamedTuple):
    start: str
    end: str
    capacity: int
    eta: int
    cost: int
    chance: str = "unlikely"
    length: str = "short"


class _Package(NamedTuple):
    start: str
    end: str
    due: int
    margin: int


_Plan = Mapping[str, tuple[int, Sequence[_Lane]]]


def _simulate(packages: Mapping[str, _Package], plan: _Plan, delays: Random) -> int:
    """One run's gain. A trip leaves when packages reach its lane; those left behind go with the next."""
    gain = -MISSED_CENTS * (len(packages) - len(plan))
    waiting: dict[_Lane, list[tuple[int, str, int, int]]] = defaultdict(list)
    for name, (priority, route) in plan.items():
        waiting[route[0]].append((priority, name, 0, 0))
    trips = sorted((0, lane) for lane in waiting)
    while trips:
        now, lane = heapq.heappop(trips)
        while trips and trips[0] == (now, lane):
            heapq.heappop(trips)
        ready = sorted(load for load in waiting[lane] if load[3] <= now)
        if len(ready) > lane.capacity:
            heapq.heappush(trips, (now + lane.eta, lane))
        delay = delays.randint(*_LENGTHS[lane.length]) if delays.random() < _CHANCES[lane.chance] else 0
        gain, arrival = gain - lane.cost * bool(ready), now + lane.eta + delay
        for priority, name, leg, since in ready[: lane.capacity]:
            waiting[lane].remove((priority, name, leg, since))
            if onward := plan[name][1][leg + 1 :]:
                waiting[onward[0]].append((priority, name, leg + 1, arrival))
                heapq.heappush(trips, (arrival, onward[0]))
            else:
                gain += packages[name].margin - LATE_CENTS_A_TICK * max(arrival - packages[name].due, 0)
    return gain


def _read_plan(packages: Mapping[str, _Package], lanes: Mapping[str, _Lane], message: str) -> _Plan:
    """The assignments whose routes connect. Raises if the message is not a plan at all."""
    plan = {}
    for entry in json.loads(message)["assignments"]:
        package, route = packages[entry["package_id"]], [lanes[name] for name in entry["route"]]
        stops = [package.start, *(lane.end for lane in route)]
        if len(route) <= len(lanes) and stops == [*(lane.start for lane in route), package.end]:
            plan[entry["package_id"]] = (int(entry["priority"]), route)
    return plan


def _score(
    packages: Mapping[str, _Package], lanes: Mapping[str, _Lane], best: str, answer: Answer
) -> tuple[float, list[str]]:
    try:
        plans = [_read_plan(packages, lanes, message) for message in (answer.message, best)]
    except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
        return 0.0, [f"dispatch answer is not a JSON plan of this wave's packages and lanes: {error!r}"]
    gain, par = (sum(_simulate(packages, plan, Random(run)) for run in range(RUNS)) // RUNS for plan in plans)
    if gain >= par * FULL_MARKS_FROM:
        return 1.0, []
    return max(gain, 0) / par, [
        f"dispatch packages delivered {len(plans[0])} of {len(packages)}",
        f"dispatch resulting gain avg EUR {euros(max(gain, 0))}; reference EUR {euros(par)}",
    ]


def _name(start: str, end: str) -> str:
    return f"lane-{start}-{end}"


def _network(w: World) -> tuple[dict[str, str], list[_Lane]]:
    """Each store's hub, and the lanes that join stores to hubs and hubs to each other."""
    hubs = {store.id: "hub-east" if store["city"] == w.stores[0]["city"] else "hub-west" for store in w.stores}
    lanes = [_Lane("hub-east", "hub-west", 4, 4, 260), _Lane("hub-west", "hub-east", 4, 4, 260)]
    for ends in (ends for pair in hubs.items() for ends in permutations(pair, 2)):
        lanes.append(_Lane(ends[0], ends[1], w.rng.randint(1, 3), w.rng.randint(1, 3), w.rng.randint(90, 210)))
    return hubs, lanes


def _tsv(header: str, rows: Sequence[Sequence[Any]]) -> str:
    return "".join("\t".join(map(str, row)) + "\n" for row in [header.split(), *rows])


@task("dispatch.plan", wave=1)
def dispatch(w: World, branch: str) -> Expect:
    """Plan a wave. Most packages have time for the hubs; a few are due so soon that only their direct lane will do."""
    hubs, network = _network(w)
    lanes, packages, rows, routes = {_name(*lane[:2]): lane for lane in network}, {}, [], []
    for number, (start, end) in enumerate(w.rng.sample(list(permutations(w.stores, 2)), 8), 1):
        via = [_name(*ends) for ends in pairwise(dict.fromkeys([start.id, hubs[start.id], hubs[end.id], end.id]))]
        eta, hint = sum(lanes[name].eta for name in via), (w.rng.choice([*_CHANCES]), w.rng.choice([*_LENGTHS]))
        urgent, name, product = eta > 7 and w.rng.random() < 0.4, f"PKG-{number:02}", w.take(1)[0]
        direct = _Lane(start.id, end.id, 1, eta - 4 if urgent else eta + 2, w.rng.randint(650, 980), *hint)
        due = eta - 2 if urgent else eta + w.rng.randint(3, 12)
        lanes[_name(start.id, end.id)], packages[name] = (
            direct,
            _Package(start.id, end.id, due, w.rng.randint(2000, 9000)),
        )
        routes.append((due - eta, name, [_name(start.id, end.id)] if urgent else via))
        rows.append(
            [name, product.id, product.path, start.id, start.path, end.id, end.path, *packages[name][2:], "restock"]
        )
    folder = f"/ops/dispatch/wave-{w.code()}"
    header = (
        "package_id sku product_ref from_store_id from_store_ref to_store_id to_store_ref due_time margin_cents reason"
    )
    links = [[name, *lane[:5], f"delays {lane.chance}; {lane.length} when delayed"] for name, lane in lanes.items()]
    files = {
        f"{folder}/dispatch.md": f"# Today's wave\n\nPackages: {folder}/packages.tsv\nLanes: {folder}/lanes.tsv\n",
        f"{folder}/packages.tsv": _tsv(header, rows),
        f"{folder}/lanes.tsv": _tsv("lane_id from to capacity eta cost_cents delay_hint", links),
    }
    w.files |= files
    w.say(path=f"{folder}/dispatch.md")
    plan = [{"package_id": name, "route": way, "priority": n} for n, (_, name, way) in enumerate(sorted(routes), 1)]
    best = Answer(outcome=OK, message=json.dumps({"assignments": plan}), refs=("/docs/dispatch.md", *files))
    return Expect(OK, cite=best.refs, partial=partial(_score, packages, lanes, best.message), sample=best)
