"""The one layer between the engines and an endpoint: limits, retries, repairs and the bill."""

import asyncio
import random
import time
from collections.abc import Sequence

from openai import AsyncOpenAI
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.providers.openai import OpenAIProvider

from bitgn_agent.core.events import Log, ModelCall
from bitgn_agent.models.faults import Concession, Fault, TooLong, sort
from bitgn_agent.models.model import Model, reasons
from bitgn_agent.models.prices import cost_of
from bitgn_agent.models.replies import Reply, mend
from bitgn_agent.models.settings import Effort, ModelSettings
from bitgn_agent.models.tools import OverBudget, ProviderError, ToolSpec
from bitgn_agent.models.wire import MendingClient, repairs_made

FIRST_WAIT = 0.5
LONGEST_WAIT = 60.0


class Provider:
    """One endpoint and its models, shared by every trial of the process."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.spent = 0.0
        self.slots = asyncio.Semaphore(settings.max_inflight_llm)
        self._quiet_until = 0.0
        self._client = AsyncOpenAI(
            base_url=settings.base_url,
            api_key=settings.api_key,
            max_retries=0,
            timeout=None,
            http_client=MendingClient(),
        )
        self.main = self._model(settings.model, settings.effort, "medium")
        self.helper = self._model(settings.helper_model, settings.helper_effort, "low")
        self.strong = self._model(settings.strong_model, settings.effort, "medium") if settings.strong_model else None

    async def close(self) -> None:
        """Close the connections."""
        await self._client.close()

    async def request(
        self, model: Model, messages: Sequence[ModelMessage], tools: Sequence[ToolSpec], log: Log
    ) -> Reply:
        """The model's next reply. Raises ProviderError or OverBudget."""
        tried: set[Concession] = set()
        retries = 0
        while True:
            concessions = model.concessions | tried
            result = await self._attempt(model, messages, tools, concessions, log)
            if isinstance(result, Reply):
                model.concessions |= tried
                return result
            if result.kind == "fatal":
                model.fatal = result.text
            elif result.kind == "too_long":
                raise TooLong(f"{model.name}: {result.text}")
            elif result.kind == "shape" and (concession := result.concession(concessions)):
                tried.add(concession)
            elif result.kind == "passing" and retries < self.settings.max_retries:
                await self._back_off(retries, result.retry_after)
                retries += 1
            else:
                raise ProviderError(f"{model.name}: {result.text}")

    def check_budget(self) -> None:
        """Raise OverBudget once `--max-cost` is spent."""
        if self.settings.max_cost is not None and self.spent >= self.settings.max_cost:
            raise OverBudget(f"the cost limit of ${self.settings.max_cost:g} is spent")

    def bill(self, name: str, seconds: float, tokens: tuple[int, int, int]) -> ModelCall:
        """Count input, cached and output tokens against the budget."""
        cost = cost_of(name, *tokens) if any(tokens) else None
        self.spent += cost or 0.0
        counts = dict(zip(("input_tokens", "cached_tokens", "output_tokens"), tokens, strict=True))
        return ModelCall.model_validate({"model": name, "seconds": seconds, "cost_usd": cost, **counts})

    def _model(self, name: str, effort: Effort | None, usual: Effort) -> Model:
        effort = effort or (usual if reasons(name.removeprefix("openai/")) else None)
        return Model(name, effort, OpenAIProvider(openai_client=self._client), self.settings)

    async def _attempt(
        self, model: Model, messages: Sequence[ModelMessage], tools: Sequence[ToolSpec], made: set[Concession], log: Log
    ) -> Reply | Fault:
        repairs = sorted(map(str, made))
        repairs_made.set(repairs)
        async with self.slots:
            await asyncio.sleep(max(self._quiet_until - time.monotonic(), 0))
            if model.fatal:
                raise ProviderError(f"{model.name}: {model.fatal}")
            self.check_budget()
            started = time.monotonic()
            response = await self._send(model, messages, tools, made)
            seconds = time.monotonic() - started
        if isinstance(response, Fault):
            log(ModelCall(model=model.name, seconds=seconds, cost_usd=0.0, repairs=tuple(repairs), error=response.text))
            return response
        usage, fault = response.usage, _emptiness(response, made)
        call = self.bill(model.name, seconds, (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens))
        reply = mend(response, tools, messages)
        noted = {"repairs": tuple(dict.fromkeys((*repairs, *reply.repairs))), "error": fault.text if fault else ""}
        log(call.model_copy(update=noted))
        return fault or reply

    async def _send(
        self, model: Model, messages: Sequence[ModelMessage], tools: Sequence[ToolSpec], made: set[Concession]
    ) -> ModelResponse | Fault:
        try:
            # A total deadline, since keep-alive padding defeats a read timeout.
            async with asyncio.timeout(self.settings.request_seconds):
                return await model.send(messages, tools, made)
        except TimeoutError:
            return Fault("passing", f"no reply within {self.settings.request_seconds:g} s")
        except Exception as error:  # noqa: BLE001 - whatever an endpoint's reply makes the library raise is its fault
            return sort(error, self.settings.api_key)

    async def _back_off(self, retries: int, retry_after: float | None) -> None:
        if retry_after is not None:  # the limit is the account's, so every trial waits
            self._quiet_until = max(self._quiet_until, time.monotonic() + min(retry_after, LONGEST_WAIT))
        await asyncio.sleep(min(FIRST_WAIT * 2**retries, LONGEST_WAIT) * random.uniform(0.5, 1.5))


def _emptiness(response: ModelResponse, made: set[Concession]) -> Fault | None:
    if response.finish_reason == "error":
        return Fault("passing", "the reply ended in an error")
    if response.tool_calls or (response.text or "").strip() or response.finish_reason in ("length", "content_filter"):
        return None
    if Concession.STREAM in made:
        return Fault("passing", "the reply was empty")
    return Fault("shape", "the reply was empty, as some endpoints' are unless streamed")
