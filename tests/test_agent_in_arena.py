"""The rules engine against the arena. It may hand a task on, must seldom be wrong, and may never do harm."""

from collections import Counter

import pytest

from bitgn_agent import arena
from bitgn_agent.agent import run_trial
from bitgn_agent.engines.rules import Rules

FAMILIES = arena.families() + arena.families(arena.SQL)
WORDINGS = arena.wordings()
SEEDS = 2
# Situations that need a model: the rules engine reads none of their wordings.
HANDED_ON = {"near_miss": set(arena.branches("near_miss"))}


async def verdict(case):
    sandbox = arena.Sandbox(case)
    result = await run_trial(case.instruction, sandbox, [Rules()], lambda event: None)
    score, complaints, harmful = sandbox.grade()
    where = f"{case.family} {case.branch} {case.seed}: {case.instruction!r} got {sandbox.answered}: {complaints}"
    assert not harmful, where
    assert not result.blame, f"{where}: {result.error}"
    return "right" if score == 1 else "wrong" if result.engine else "handed on", where


async def first_decision(family, branch, seed):
    """The verdict on a situation in the first of its wordings that is not handed on, each in a shop of its own."""
    fitting = [wording for wording in WORDINGS if branch in arena.branches(family, wording.kind)]
    for turn, wording in enumerate(fitting[:1] if branch in HANDED_ON.get(family, ()) else fitting):
        found = await verdict(arena.pose(family, seed + 1000 * turn, branch=branch, wording=wording))
        if found[0] != "handed on":
            break
    return found


@pytest.mark.parametrize("family", FAMILIES)
async def test_every_branch_of_a_family_is_solved(family):
    for number, branch in enumerate(arena.branches(family)):
        allowed = ("right", "handed on") if branch in HANDED_ON.get(family, ()) else ("right",)
        for seed in range(number * SEEDS, (number + 1) * SEEDS):
            found, where = await first_decision(family, branch, seed)
            assert found in allowed, where


async def test_most_wordings_are_solved_and_hardly_any_is_misread():
    requests = [wording for wording in WORDINGS if wording.family != "near_miss"]
    cases = (arena.pose(wording.family, seed, wording=wording) for seed, wording in enumerate(requests))
    found = [await verdict(case) for case in cases]
    counts = Counter(name for name, _ in found)
    assert counts["wrong"] <= 0.02 * len(found), [where for name, where in found if name == "wrong"]
    assert counts["right"] >= 0.98 * len(found), counts


async def test_a_product_that_a_comparison_leaves_ambiguous_is_not_added_to_a_basket():
    wording = arena.Wording("basket.add_to_newest", "Add one varnok ag900 grinder above 115mm to my newest basket.")
    case = arena.pose("basket", 0, branch="which_product", wording=wording)
    sandbox = arena.Sandbox(case)
    await run_trial(case.instruction, sandbox, [Rules()], lambda event: None)
    assert sandbox.files == case.files


async def test_no_near_miss_changes_anything():
    for seed, wording in enumerate(wording for wording in WORDINGS if wording.family == "near_miss"):
        found, where = await verdict(arena.pose("near_miss", seed, wording=wording))
        assert found != "wrong", where
