import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.request import Dispatch
from bitgn_agent.workflows.dispatch import dispatch
from bitgn_agent.workflows.dispatch.routes import candidate_routes
from bitgn_agent.workflows.dispatch.search import best_plan
from bitgn_agent.workflows.dispatch.simulation import Simulator, run
from bitgn_agent.workflows.dispatch.wave import Lane, Package

WAVE, PACKAGES, LANES, GUIDE = "/ops/w/wave.md", "/ops/w/p.tsv", "/ops/w/l.tsv", "/docs/dispatch.md"
FILES = {
    GUIDE: "# Waves\n\nThe lowest priority number goes first. Maximise expected profit.\n",
    WAVE: f"# Wave 7\n\nPackages: {PACKAGES}\n- **Lanes:** `l.tsv`\n",
    PACKAGES: "package_id\tfrom_store_id\tto_store_id\tdue_time\nrelaxed\ta\tb\t30\nrushed\ta\tb\t7\n",
    LANES: "lane_id\tfrom\tto\tcapacity\teta\tcost_cents\tdelay_hint\n"
    "in\ta\thub\t1\t3\t100\tdelays unlikely; short\n"
    "out\thub\tb\t2\t2\t100\tdelays unlikely; short\n"
    "van\ta\tb\t1\t6\t700\tdelays often; long\n",
}


@pytest.fixture
def plan(open_shop):
    async def make(path=WAVE, old="", new=""):
        decision = await dispatch(Dispatch(path=WAVE), await open_shop(FILES | {path: FILES[path].replace(old, new)}))
        assert decision.evidence == (GUIDE, WAVE, PACKAGES, LANES)
        return {a["package_id"]: (a["route"], a["priority"]) for a in json.loads(decision.message)["assignments"]}

    return make


async def test_the_package_with_least_time_to_spare_loads_first(plan):
    assert await plan() == {"rushed": (["in", "out"], 1), "relaxed": (["in", "out"], 2)}


async def test_a_dearer_lane_is_bought_when_it_saves_more_in_lateness(plan):
    assert (await plan(LANES, "hub\t1\t3", "hub\t1\t9"))["rushed"][0] == ["van"]


async def test_a_guide_that_reverses_the_priorities_is_obeyed(plan):
    assert (await plan(GUIDE, "lowest", "highest"))["rushed"][1] == 2


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (GUIDE, "profit.", "profit. Routes must use hub lanes.", "hub lanes"),
        (GUIDE, "expected profit", "punctuality", "goal"),
        (GUIDE, "profit.", 'profit.\n\n```\n{"plan": []}\n```', "format"),
        (WAVE, "# Wave 7", "# Wave 7\n\nThe van lane is closed.", "closed"),
        (WAVE, "l.tsv", "gone.tsv", "line 4: there is no file 'gone.tsv'"),
        (WAVE, f"Packages: {PACKAGES}", "", "no line `Packages"),
        (PACKAGES, "rushed\ta\tb", "rushed\tb\ta", "line 3: no route"),
        (LANES, "\t700", "\tcheap", "line 4: cost_cents is 'cheap'"),
    ],
)
async def test_a_wave_that_cannot_be_planned_as_asked_names_the_cause(plan, path, old, new, cause):
    with pytest.raises(Abstain, match=f"{path}.*{cause}"):
        await plan(path, old, new)


def test_a_trip_is_paid_once_and_those_left_behind_take_the_next():
    lane = Lane("x", "a", "b", capacity=2, eta=3, cents=100)
    plan = tuple((Package(str(n), "a", "b", 9), (lane,)) for n in range(3))
    assert run(plan, lambda lane, trip: 5 if trip == 1 else 0) == (200, [8, 8, 6])


def test_the_estimate_and_the_runs_agree_on_a_lone_package():
    lane = Lane("x", "a", "b", 1, 3, 100, chance=0.5, delays=(1, 3))
    plan = ((Package("p", "a", "b", 4), (lane,)),)
    assert Simulator().estimate(plan) == Simulator().average(plan) == 100 + 800 * 0.25 * 2


def test_the_search_finds_that_sharing_trips_beats_cheaper_direct_lanes():
    lanes = [Lane("in", "a", "h", 2, 1, 500), Lane("hb", "h", "b", 1, 1, 50), Lane("hc", "h", "c", 1, 1, 50)]
    routes = candidate_routes([Package(x, "a", x, 20) for x in "bc"], [*lanes, Lane("ab", "a", "b", 1, 1, 450)])
    assert [Simulator().estimate(best_plan(routes, budget)) for budget in (0, 10_000)] == [1000, 600]


PLACES = st.sampled_from("abcde")


@given(
    st.lists(st.tuples(PLACES, PLACES, st.integers(1, 3), st.integers(0, 6), st.integers(0, 900)), max_size=12),
    st.lists(st.tuples(PLACES, PLACES, st.integers(0, 20)), min_size=1, max_size=6),
)
def test_every_package_gets_one_connected_route_and_always_the_same(links, wanted):
    circle = [(a, b, 1, 2, 100) for a, b in zip("abcde", "bcdea", strict=True)]
    lanes = [Lane(str(n), *link, 0.3, (1, 2)) for n, link in enumerate(circle + links)]
    packages = [Package(str(n), *fields) for n, fields in enumerate(wanted)]
    plan = best_plan(candidate_routes(packages, lanes), 3000)
    assert sorted(package.id for package, _ in plan) == [package.id for package in packages]
    for package, route in plan:
        assert [package.start, *(lane.end for lane in route)] == [*(lane.start for lane in route), package.end]
    assert plan == best_plan(candidate_routes(packages, lanes), 3000)
