"""A model with the toolbox, for whatever nothing else could decide."""

import asyncio
import time

from bitgn_agent.core.decision import Abstain, Decision
from bitgn_agent.core.events import Failed, Transcript
from bitgn_agent.engines.trial import Trial
from bitgn_agent.models.conversation import Conversation
from bitgn_agent.models.model import Model
from bitgn_agent.models.provider import Provider
from bitgn_agent.models.tools import OverBudget, ProviderError
from bitgn_agent.toolbox.draft import Draft
from bitgn_agent.toolbox.opening import opening
from bitgn_agent.toolbox.skills import system_prompt
from bitgn_agent.toolbox.toolbox import Toolbox, tool_specs

LAST_TURNS = 2
"""These offer nothing but `answer`."""
MAX_SILENT_TURNS = 3
_HURRY_AT, _STOP_AT = 0.6, 0.8
"""Shares of the trial's time. The rest is for the extractor before, and the commit after."""


class Loop:
    """Runs the main model, and the stronger one if that fails before anything is committed."""

    name = "loop"

    def __init__(self, provider: Provider) -> None:
        self._provider, self._settings = provider, provider.settings
        self._system, self._tools = system_prompt(self._settings), tool_specs(self._settings.workflows)

    async def decide(self, trial: Trial, handed: Abstain | None) -> Decision:
        """An answer that the gate has accepted, or else the best safe thing known."""
        started = time.monotonic()
        context = await opening(trial.shop, trial.instruction, handed.reason if handed else "")
        draft, outage = Draft(trial.shop, trial.guard), None
        for model in self._models(trial):
            draft.discard()
            conversation = Conversation(self._provider, model, self._system, context, trial.log)
            try:
                reason = await self._converse(conversation, Toolbox(draft, self._settings), started)
            except (ProviderError, OverBudget) as error:
                reason, outage = str(error), error if isinstance(error, ProviderError) else None
            finally:
                trial.log(Transcript(engine=self.name, messages=conversation.transcript))
            if draft.accepted or trial.guard.committed:
                break
        if outage and not draft.accepted:
            trial.log(Failed(blame="provider", error=str(outage)))
        if decision := draft.accepted or await draft.last_resort(trial.request):
            return decision
        raise Abstain(reason)

    def _models(self, trial: Trial) -> list[Model]:
        main, strong = self._provider.main, self._provider.strong
        if strong is None:
            return [main]
        routed = trial.request and trial.request.job in self._settings.strong_families
        return [strong, main] if routed else [main, strong]

    async def _converse(self, conversation: Conversation, toolbox: Toolbox, started: float) -> str:
        """Take turns until an answer is accepted. Returns why it ended."""
        steps, seconds, silent = self._settings.max_steps, self._settings.trial_seconds, 0
        closing = False
        while steps > 0:
            tools = [tool for tool in self._tools if not closing or tool.name == "answer"]
            try:
                async with asyncio.timeout(started + _STOP_AT * seconds - time.monotonic()):
                    calls = await conversation.next_calls(tools)
            except TimeoutError:
                return "the model ran out of time"
            results = await toolbox.turn(calls)
            steps, silent = steps - 1, 0 if calls else silent + 1
            if not closing and (toolbox.circling or time.monotonic() - started > _HURRY_AT * seconds):
                steps = min(steps, LAST_TURNS)
            closing = steps <= min(LAST_TURNS, self._settings.max_steps // 2)
            conversation.tell(results, "" if toolbox.draft.accepted else _reminder(closing, bool(calls)))
            if toolbox.draft.accepted:
                return "the model answered"
            if toolbox.refused_out or silent >= MAX_SILENT_TURNS:
                return "the model gave no answer that could be sent"
        return "the model ran out of steps"


def _reminder(closing: bool, called: bool) -> str:
    if closing:
        return "No steps are left. Call `answer` now, with the best that you know."
    return "" if called else "Nobody reads plain text. Call a tool, and end with `answer`."
