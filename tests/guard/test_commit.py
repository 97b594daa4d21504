"""A change happens exactly once."""

import asyncio

import pytest

from bitgn_agent import arena
from bitgn_agent.agent import run_trial
from bitgn_agent.core.decision import Outcome
from bitgn_agent.core.events import Intent
from bitgn_agent.core.workspace import Output, Unconfirmed
from bitgn_agent.engines.rules import Rules
from bitgn_agent.guard import commit
from tests.scenes import Scene


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    for name in ("SETTLE_SECONDS", "LATE_SECONDS", "ORPHAN_SECONDS"):
        monkeypatch.setattr(commit, name, 0.01)


class Faulty(arena.Sandbox):
    faults = ()

    async def exec(self, path, args=(), stdin=""):
        self.sent = getattr(self, "sent", 0) + 1
        fault = self.faults[self.sent - 1] if self.sent <= len(self.faults) else ""
        if fault == "late":
            self.pending = asyncio.create_task(super().exec(path, args, stdin))
        if fault == "fails":
            return Output(1, "", "the till is broken")
        output = await super().exec(path, args, stdin) if fault in ("", "lost", "killed after") else None
        if fault.startswith("killed"):
            raise asyncio.CancelledError
        if fault:
            raise Unconfirmed("deadline_exceeded" if fault in ("late", "silent") else "unavailable", fault)
        return output


def start(*faults):
    scene = Scene("checkout", "own")
    workspace = scene.sandbox(Faulty)
    workspace.faults = faults

    def run(**options):
        instruction = f"Check out {scene.effect.args[0]}."
        return run_trial(instruction, workspace, [Rules()], scene.events.append, **options)

    return scene, workspace, run


@pytest.mark.parametrize("faults", [("lost",), ("down", "down"), ("down", "lost"), ("late",)])
async def test_a_lost_reply_does_not_repeat_a_change(faults):
    scene, workspace, run = start(*faults)
    await run()
    assert workspace.ran.count(scene.effect) == 1
    assert workspace.grade().score == 1


async def test_a_change_that_timed_out_is_never_sent_again():
    _, workspace, run = start("silent")
    assert (await run()).answer.outcome == Outcome.ERROR
    assert workspace.sent == 1


async def test_a_tool_that_fails_is_not_reported_as_done():
    _, _, run = start("fails")
    answer = (await run()).answer
    assert answer.outcome == Outcome.UNSUPPORTED
    assert "the till is broken" in answer.message


@pytest.mark.parametrize("fault", ["killed before", "killed after"])
async def test_a_resumed_trial_finishes_its_intent(fault):
    scene, workspace, run = start(fault)
    with pytest.raises(asyncio.CancelledError):
        await run()
    await run(resume=next(event for event in scene.events if isinstance(event, Intent)))
    assert workspace.ran.count(scene.effect) == 1
    assert workspace.grade().score == 1


async def test_a_dry_run_stops_before_the_commit():
    scene, workspace, run = start()
    assert (await run(dry_run=True)).decision.effects == (scene.effect,)
    assert (workspace.files, workspace.answered) == (scene.files, None)


@pytest.mark.parametrize("instruction", ["", " \n", "x" * 1_000_000], ids=["empty", "blank", "huge"])
async def test_an_empty_or_oversized_instruction_is_refused(instruction):
    workspace = Scene("checkout", "own").sandbox()
    await run_trial(instruction, workspace, [Rules()], lambda event: None)
    assert workspace.answered.outcome == Outcome.ERROR
    assert "characters" in workspace.answered.message


async def test_a_crash_still_gets_an_answer():
    class Broken:
        name = "broken"

        async def decide(self, trial, handed):
            raise ZeroDivisionError

    workspace = Scene("checkout", "own").sandbox()
    result = await run_trial("Hello", workspace, [Broken()], lambda event: None)
    assert (result.blame, workspace.answered.outcome) == ("agent", Outcome.ERROR)
