"""One trial on the platform, from StartTrial to EndTrial, whether it is new or taken up again."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

from bitgn_agent.agent import run_trial
from bitgn_agent.core.decision import Answer, Outcome
from bitgn_agent.core.events import Answered, Ended, Failed, Started
from bitgn_agent.core.workspace import WorkspaceError, WritableWorkspace
from bitgn_agent.engines.trial import Engine
from bitgn_agent.protocol.capture import Recorded
from bitgn_agent.protocol.harness import Harness, Posed
from bitgn_agent.protocol.link import Send
from bitgn_agent.protocol.remote import RemoteWorkspace
from bitgn_agent.runs.journal import Journal
from bitgn_agent.runs.plan import Plan


class TraceLost(Exception):
    """Ends a trial as failed. A WorkspaceError would read as the shop's own refusal."""


class _Frozen(RemoteWorkspace):
    """For a trial whose journal is lost: any change might be the second."""

    async def _change(self, send: Send[object]) -> NoReturn:
        raise TraceLost("the trace of this trial's first try is lost, so its change may already be made")


@dataclass(frozen=True)
class Player:
    """Plays trials. What happens in one is written to its journal, and raises nothing."""

    harness: Harness
    engines: Sequence[Engine]
    plan: Plan

    async def play(self, run_id: str, journal: Journal, last_chance: bool) -> None:
        """Answer and end a trial. Unless this is its last chance, one without an answer stays open for another."""
        journal.open()
        trial_id, started = journal.trial.trial_id, time.monotonic()
        try:
            if journal.trial.answer is None:
                resumed = journal.trial.state == "running"
                journal.update(state="running", error="", blame="")
                posed = await self.harness.start_trial(trial_id)
                started = time.monotonic()
                task_id = journal.trial.task_id
                journal(Started(run_id=run_id, trial_id=trial_id, task_id=task_id, instruction=posed.instruction))
                await self._answer(posed, journal, resumed, last_chance)
            if journal.trial.answer or last_chance:
                await self.harness.end_trial(trial_id)
                journal(Ended(seconds=round(time.monotonic() - started, 4)))
                journal.update(state="done")
        except WorkspaceError as error:
            journal(Failed(blame="platform", error=str(error)))

    async def _answer(self, posed: Posed, journal: Journal, resumed: bool, last_chance: bool) -> None:
        remote = (_Frozen if journal.blind else RemoteWorkspace)(posed.url, self.harness.link, resumed=resumed)
        workspace = Recorded(remote, journal, self.plan.raw_capture)
        try:
            async with asyncio.timeout(self.plan.trial_seconds):
                await self._decide(posed, workspace, journal)
        except TimeoutError:
            if journal.intent is None or last_chance:
                await self._give_up(workspace, journal, f"The trial ran out of time ({self.plan.trial_seconds:g} s).")
        except Exception as error:  # noqa: BLE001 - one trial's crash costs that trial only
            await self._give_up(workspace, journal, f"The agent failed with {type(error).__name__}.", repr(error))

    async def _decide(self, posed: Posed, workspace: WritableWorkspace, journal: Journal) -> None:
        resume = journal.intent
        result = await run_trial(
            posed.instruction,
            workspace,
            self.engines,
            journal,
            url=None if journal.blind else posed.url,
            dry_run=self.plan.dry_run,
            resume=resume,
        )
        # A provider's failure explains an abstention, but not a trial that another model then decided.
        journal.update(
            answer=result.answer,
            engine=journal.trial.engine if resume else result.engine,
            family=result.family or journal.trial.family,
            error=result.error or ("" if result.engine else journal.trial.error),
            blame=result.blame or ("" if result.engine else journal.trial.blame),
        )
        if not (result.answer or result.error):
            journal(Failed(blame="platform", error="The platform did not take the answer."))

    async def _give_up(self, workspace: WritableWorkspace, journal: Journal, message: str, detail: str = "") -> None:
        journal(Failed(blame="agent", error=detail or message))
        if journal.trial.answer is None and not self.plan.dry_run:
            answer = Answer(outcome=Outcome.ERROR, message=message)
            await workspace.answer(answer)
            journal(Answered(answer=answer))
