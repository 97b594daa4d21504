"""One model on the endpoint, and how a request to it is shaped."""

from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any, cast

from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import ModelMessage, ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel, OpenAIResponsesModelSettings
from pydantic_ai.profiles.openai import OpenAIModelProfile, openai_model_profile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.tools import ToolDefinition

from bitgn_agent.models.faults import Concession
from bitgn_agent.models.settings import Effort, ModelSettings
from bitgn_agent.models.tools import ToolSpec

_ECHO: OpenAIModelProfile = {
    "openai_chat_thinking_field": "reasoning_content",
    "openai_chat_send_back_thinking_parts": "field",
    "openai_chat_thinking_requires_field_on_tool_calls": True,
    "thinking_enabled_by_default": True,
}


@dataclass
class Model:
    """A model's name and what has been learnt about it. Trials share it."""

    name: str
    effort: Effort | None
    endpoint: OpenAIProvider
    settings: ModelSettings
    concessions: set[Concession] = field(default_factory=set)
    fatal: str = ""
    """Why it is no longer called."""

    def api(self, concessions: Set[Concession]) -> str:
        """OpenAI's reasoning models need Responses to reason while they use tools; any other name gets Chat."""
        if self.settings.api != "auto":
            return self.settings.api
        return "responses" if reasons(self.name) != (Concession.OTHER_API in concessions) else "chat"

    async def send(
        self, messages: Sequence[ModelMessage], tools: Sequence[ToolSpec], concessions: Set[Concession]
    ) -> ModelResponse:
        """One attempt, with these concessions made."""
        kind = OpenAIResponsesModel if self.api(concessions) == "responses" else OpenAIChatModel
        profile = _ECHO if Concession.ECHO_REASONING in concessions else None
        model = kind(self.name, provider=self.endpoint, profile=profile)
        definitions = [
            ToolDefinition(
                name=tool.name, description=tool.description, parameters_json_schema=tool.schema, strict=False
            )
            for tool in tools
        ]
        options: dict[str, Any] = {
            "model_settings": self._options(concessions),
            "model_request_parameters": ModelRequestParameters(function_tools=definitions),
            "instrument": False,
        }
        if Concession.NO_SYSTEM in concessions:
            messages = [_as_user(cast(ModelRequest, messages[0])), *messages[1:]]
        if Concession.STREAM not in concessions:
            return await model_request(model, messages, **options)
        async with model_request_stream(model, messages, **options) as stream:
            async for _ in stream:
                pass
            return stream.get()

    def _options(self, concessions: Set[Concession]) -> OpenAIResponsesModelSettings:
        options: OpenAIResponsesModelSettings = {"extra_body": self.settings.extra_body}
        if Concession.AUTO_CHOICE not in concessions:
            options["tool_choice"] = "required"
        if Concession.ONE_CALL not in concessions:
            options["parallel_tool_calls"] = True
        if self.effort and Concession.NO_EFFORT not in concessions:
            options["openai_reasoning_effort"] = self.effort
        return options


def reasons(name: str) -> bool:
    """Whether this is one of OpenAI's reasoning models, by its own name."""
    return "/" not in name and bool(openai_model_profile(name).get("openai_supports_reasoning"))


def _as_user(first: ModelRequest) -> ModelRequest:
    texts = [str(part.content) for part in first.parts if isinstance(part, SystemPromptPart | UserPromptPart)]
    return replace(first, parts=[UserPromptPart("\n\n".join(texts))])
