"""One exchange with a model: one system message, then turns of calls and results."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import JsonValue
from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    SystemPromptPart,
    ToolReturnPart,
    UserPromptPart,
)

from bitgn_agent.core.events import Log
from bitgn_agent.models.faults import TooLong
from bitgn_agent.models.model import Model
from bitgn_agent.models.provider import Provider
from bitgn_agent.models.tools import ToolCall, ToolSpec

MAX_CALLS_A_TURN = 64
_KEPT_WHEN_FULL = 300


class Conversation:
    """The history of one model on one trial."""

    def __init__(self, provider: Provider, model: Model, system: str, opening: str, log: Log) -> None:
        self._provider, self._model, self._log = provider, model, log
        self._messages: list[ModelMessage] = [ModelRequest([SystemPromptPart(system), UserPromptPart(opening)])]
        self.transcript: list[JsonValue] = [{"role": "system", "content": system}, {"role": "user", "content": opening}]

    async def next_calls(self, tools: Sequence[ToolSpec]) -> Sequence[ToolCall]:
        """The model's next turn; empty if it only talked. Raises ProviderError or OverBudget."""
        while True:
            try:
                reply = await self._provider.request(self._model, self._messages, tools, self._log)
                break
            except TooLong:
                if not self._shorten():
                    raise
        self._messages.append(reply.response)
        made: JsonValue = [{"name": call.name, "arguments": call.arguments} for call in reply.calls]
        self.transcript.append({"role": "assistant", "content": reply.response.text or "", "tool_calls": made})
        excess = f"Not run: a turn takes at most {MAX_CALLS_A_TURN} calls."
        return [*reply.calls[:MAX_CALLS_A_TURN], *(replace(c, problem=excess) for c in reply.calls[MAX_CALLS_A_TURN:])]

    def tell(self, results: Sequence[str], reminder: str = "") -> None:
        """Give the last turn's results, by position, and then a reminder as the user."""
        last = self._messages[-1]
        calls = last.tool_calls if isinstance(last, ModelResponse) else []
        parts: list[ModelRequestPart] = []
        for call, result in zip(calls, results, strict=True):
            parts.append(ToolReturnPart(call.tool_name, result, call.tool_call_id))
            self.transcript.append({"role": "tool", "name": call.tool_name, "content": result})
        if reminder:
            parts.append(UserPromptPart(reminder))
            self.transcript.append({"role": "user", "content": reminder})
        self._messages.append(ModelRequest(parts))

    def _shorten(self) -> bool:
        """Cut the older half of the long results. False if none is left to cut."""
        long = [
            part
            for message in self._messages
            for part in message.parts
            if isinstance(part, ToolReturnPart) and len(str(part.content)) > 2 * _KEPT_WHEN_FULL
        ]
        for part in long[: (len(long) + 1) // 2]:
            part.content = f"{str(part.content)[:_KEPT_WHEN_FULL]}\n[cut, because the context is full]"
        return bool(long)
