"""Turns a reply into calls that can run, and into a history that the provider will take back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pydantic_ai.messages import (
    ModelMessage,
    ModelRequest,
    ModelResponse,
    ModelResponsePart,
    TextPart,
    ToolCallPart,
)

from bitgn_agent.models.arguments import calls_in_text, coerce, decode
from bitgn_agent.models.tools import ToolCall, ToolSpec


@dataclass(frozen=True)
class Reply:
    """A mended response, and its calls in the order of its tool-call parts."""

    response: ModelResponse
    calls: tuple[ToolCall, ...]
    repairs: tuple[str, ...]


def mend(response: ModelResponse, tools: Sequence[ToolSpec], history: Sequence[ModelMessage]) -> Reply:
    """Repair a response, so that the guard checks exactly what will run."""
    offered = {tool.name: tool for tool in tools}
    repairs: list[str] = []
    parts = list(response.parts)
    if not response.tool_calls and (written := _written_calls(response.text or "", offered, history)):
        parts = [*(part for part in parts if not isinstance(part, TextPart)), *written]
        repairs.append("call_in_text")
    used = {part.tool_call_id for past in history if isinstance(past, ModelResponse) for part in past.tool_calls}
    calls = []
    for index, part in enumerate(parts):
        if isinstance(part, ToolCallPart):
            call = _call(part, offered, repairs)
            call_id = _id(part, used, repairs)
            parts[index] = ToolCallPart(
                call.name,
                call.arguments,
                call_id,
                id=part.id,
                provider_name=part.provider_name,
                provider_details=part.provider_details,
            )
            calls.append(call)
    return Reply(replace(response, parts=parts), tuple(calls), tuple(repairs))


def _written_calls(
    text: str, offered: Mapping[str, ToolSpec], history: Sequence[ModelMessage]
) -> list[ModelResponsePart]:
    calls = calls_in_text(text, offered)
    given = (
        str(getattr(part, "content", "")) for past in history if isinstance(past, ModelRequest) for part in past.parts
    )
    body = text[min((at for at in (text.find("{"), text.find("<function=")) if at >= 0), default=0) :]
    body = body.strip().removesuffix("```").strip().removesuffix("</tool_call>").strip()
    if not calls or any(body in content for content in given):  # copied from a file or a tool's result
        return []
    return [
        ToolCallPart(name, arguments if isinstance(arguments, dict) else str(arguments or ""))
        for name, arguments in calls
    ]


def _call(part: ToolCallPart, offered: Mapping[str, ToolSpec], repairs: list[str]) -> ToolCall:
    name = part.tool_name.strip().removeprefix("functions.")
    if name not in offered:
        return ToolCall(name or "unnamed", problem=f"There is no tool {name!r} now. Use one of: {', '.join(offered)}.")
    try:
        sent = decode(part.args)
    except ValueError as error:
        repairs.append("broken_arguments")
        return ToolCall(
            name, problem=f"Not run: the arguments are not whole, valid JSON ({error}). Send the call again."
        )
    arguments = coerce(sent, offered[name].schema)
    if arguments != {key: value for key, value in sent.items() if value is not None}:
        repairs.append("json_in_json")
    return ToolCall(name, arguments)


def _id(part: ToolCallPart, used: set[str], repairs: list[str]) -> str:
    call_id, number = part.tool_call_id, len(used)
    while not call_id or call_id in used:
        call_id, number = f"call{number:05}", number + 1
    if call_id != part.tool_call_id:
        repairs.append("repeated_id")
    used.add(call_id)
    return call_id
