"""A small model fills a Request or settles one doubt. Code checks what it says, and the workflows still decide."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from bitgn_agent import workflows
from bitgn_agent.core.base import Value
from bitgn_agent.core.decision import Abstain, Decision, PolicyDoubt, ProductDoubt
from bitgn_agent.core.events import Transcript, Understood
from bitgn_agent.core.request import CHANGES, Request
from bitgn_agent.engines.questions import Question, what_it_adds, which_product
from bitgn_agent.engines.trial import Trial
from bitgn_agent.engines.verify import objection
from bitgn_agent.models.conversation import Conversation
from bitgn_agent.models.model import Model
from bitgn_agent.models.provider import Provider
from bitgn_agent.models.tools import OverBudget, ProviderError, ToolCall, ToolSpec
from bitgn_agent.reading import read_format
from bitgn_agent.toolbox.jobs import job_specs, to_request
from bitgn_agent.toolbox.skills import prompt
from bitgn_agent.toolbox.toolbox import explain

T = TypeVar("T")

MAX_DOUBTS = 8
_TRIES = 2
_SHARE = 0.15
"""Of the trial's time; the loop needs the rest."""


class Cannot(Value):
    """Hand the task on."""

    reason: str = ""


class Extractor:
    """Whatever leads to a change must also be the main model's reading, so a small model alone cannot cause one."""

    name = "extractor"

    def __init__(self, provider: Provider) -> None:
        self._provider = provider

    async def decide(self, trial: Trial, handed: Abstain | None) -> Decision:
        """Read what the rules could not, then answer the workflow's doubts one by one."""
        try:
            async with asyncio.timeout(_SHARE * self._provider.settings.trial_seconds):
                request, decision = await self._decide(trial, handed)
        except TimeoutError:
            raise Abstain("the extractor ran out of time") from None
        # Only now, or a misreading that led nowhere would bind the loop.
        trial.guard.expect(request, request.format)
        return decision

    async def _decide(self, trial: Trial, handed: Abstain | None) -> tuple[Request, Decision]:
        request, doubt = trial.request, handed.doubt if handed else None
        if request is None:
            request, doubt = await self._read(trial), None
        elif handed and not doubt:
            raise Abstain(handed.reason)
        settled: list[ProductDoubt | PolicyDoubt] = []
        while True:
            if doubt:
                await self._settle(trial, doubt, isinstance(request, CHANGES))
                settled.append(doubt)
            try:
                return request, await workflows.decide(request, trial.shop)
            except Abstain as again:
                doubt = again.doubt
                if not doubt or doubt in settled or len(settled) >= MAX_DOUBTS:
                    raise

    async def _read(self, trial: Trial) -> Request:
        spelt_out = read_format(trial.instruction).model_dump(exclude_none=True)

        def parse(call: ToolCall) -> Request:
            request = to_request(call.name, call.arguments)
            # No second try: told what gave it away, a model would hide that rather than read again.
            if reason := objection(request, trial.instruction, trial.shop.layout):
                raise Abstain(f"the reading as {request.job} is not believed: {reason}")
            return request.model_copy(update={"format": request.format.model_copy(update=spelt_out)})

        question = Question("extract", trial.instruction, job_specs(), parse)
        request = await self._ask(trial, question, lambda found: isinstance(found, CHANGES))
        trial.request = request
        trial.log(Understood(engine=self.name, request=request.model_dump(mode="json")))
        return request

    async def _settle(self, trial: Trial, doubt: ProductDoubt | PolicyDoubt, changes: bool) -> None:
        if isinstance(doubt, ProductDoubt):
            skus = await self._ask(trial, await which_product(trial, doubt), lambda _: changes)
            trial.shop.settled_products[doubt.description] = skus
            return
        before = dict(trial.shop.settled_policy)
        seconded = self._provider.helper.name != self._provider.main.name
        try:
            await self._ask(trial, what_it_adds(trial, doubt, seconded or not changes), lambda _: changes)
        except (Abstain, asyncio.CancelledError):
            trial.shop.settled_policy = before  # or the guard would go by a reading that was not agreed
            raise

    async def _ask(self, trial: Trial, question: Question[T], matters: Callable[[T], bool]) -> T:
        helper, main = self._provider.helper, self._provider.main
        found = await self._put(trial, question, helper)
        if matters(found) and main.name != helper.name and await self._put(trial, question, main) != found:
            raise Abstain(f"{helper.name} and {main.name} read it differently")
        return found

    async def _put(self, trial: Trial, question: Question[T], model: Model) -> T:
        conversation = Conversation(self._provider, model, prompt(question.prompt), question.text, trial.log)
        try:
            for _ in range(_TRIES):
                calls = await conversation.next_calls([*question.tools, ToolSpec.of("cannot", Cannot)])
                try:
                    return question.parse(_only(calls, model))
                except ValueError as error:
                    fault = explain(error)
                    conversation.tell([fault] * len(calls), "" if calls else fault)
            raise Abstain(f"{model.name} gave no usable reading: {fault}")
        except (ProviderError, OverBudget) as error:
            raise Abstain(str(error)) from None
        finally:
            trial.log(Transcript(engine=self.name, messages=conversation.transcript))


def _only(calls: Sequence[ToolCall], model: Model) -> ToolCall:
    if len(calls) > 1:
        raise Abstain(f"{model.name} found more than one job")
    if not calls or calls[0].problem:
        raise ValueError(calls[0].problem if calls else "Reply with one tool call.")
    if calls[0].name == "cannot":
        raise Abstain(f"{model.name} cannot read it: {str(calls[0].arguments.get('reason', 'no reason given'))[:200]}")
    return calls[0]
