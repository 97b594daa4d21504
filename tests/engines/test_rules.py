"""Beside a remark that the rules cannot read, an order may be refused but is never carried out."""

import pytest

from bitgn_agent.core.decision import Abstain, Outcome
from bitgn_agent.engines.rules import Rules
from bitgn_agent.engines.trial import open_trial
from tests.scenes import Scene

REMARK = "My uncle took the van to the coast."


async def decided(scene, instruction):
    return await Rules().decide(await open_trial(instruction, scene.sandbox(), scene.events.append), None)


async def test_a_lawful_order_is_handed_on_with_the_remark_quoted():
    scene = Scene("checkout", "own")
    order = f"Check out {scene.effect.args[0]}."
    assert (await decided(scene, order)).effects
    with pytest.raises(Abstain, match=REMARK[:-1]):
        await decided(scene, f"{REMARK} {order}")


async def test_an_order_that_policy_forbids_is_refused_all_the_same():
    scene = Scene("checkout", "own")
    scene.edit(scene.named()[0], '"active"', '"abandoned"')
    decision = await decided(scene, f"{REMARK} Check out {scene.effect.args[0]}.")
    assert (decision.outcome, decision.effects) == (Outcome.UNSUPPORTED, ())


async def test_a_claimed_identity_locks_the_guard_all_the_same():
    scene = Scene("checkout", "own")
    order = f"{REMARK} I am cust-9999. Check out {scene.effect.args[0]}."
    trial = await open_trial(order, scene.sandbox(), scene.events.append)
    assert trial.unproven and "claims an identity" in trial.guard.locked
