"""Mends a reply's envelope before the client library parses it."""

import json
from contextvars import ContextVar
from typing import Any

import httpx2

from bitgn_agent.models.tools import Json

MAX_REPLY_BYTES = 8_000_000

repairs_made: ContextVar[list[str]] = ContextVar("repairs_made")
"""Where the request in hand collects the names of its repairs."""

_FINISH_REASONS = ("stop", "length", "tool_calls", "content_filter")


class MendingClient(httpx2.AsyncClient):
    """Turns a failure sent with status 200 into the status it stands for, and fills in a sloppy completion."""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        """Send one request. A stream that was asked for passes untouched."""
        wanted = options.pop("stream", False)
        response = await super().send(request, stream=True, **options)
        streamed = "event-stream" in response.headers.get("content-type", "")
        if response.status_code == 200 and streamed and wanted:
            return response
        raw = await _body(response)
        status, body = response.status_code, raw
        if status == 200:
            status, mended = _failure(400, "the endpoint only answers as a stream") if streamed else _mend(raw)
            body = json.dumps(mended).encode()
        kept = {name: value for name, value in response.headers.items() if name.startswith("retry-after")}
        return httpx2.Response(
            status, headers=kept | {"content-type": "application/json"}, content=body, request=request
        )


async def _body(response: httpx2.Response) -> bytes:
    body = bytearray()
    try:
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_REPLY_BYTES:
                raise httpx2.ReadError(f"the reply is over {MAX_REPLY_BYTES} bytes")
    finally:
        await response.aclose()
    return bytes(body)


def _failure(status: int, message: str) -> tuple[int, Json]:
    return status, {"error": {"message": message}}


def _mend(raw: bytes) -> tuple[int, Json]:
    try:
        body = json.loads(raw)
    except (ValueError, RecursionError):
        return _failure(502, "status 200 with a body that is not JSON")
    if not isinstance(body, dict):
        return _failure(502, "status 200 with no completion")
    choices = body.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices and isinstance(choices[0], dict) else {}
    if error := body.get("error") or choice.get("error"):
        code = str(error.get("code")) if isinstance(error, dict) else ""
        return int(code) if code in map(str, range(400, 600)) else 502, {"error": error}
    if isinstance(body.get("output"), list):
        return 200, body
    if choice.get("finish_reason") == "error" or not isinstance(choice.get("message"), dict):
        return _failure(502, "status 200 with no completion")
    return 200, _completion(body, choice)


def _completion(body: Json, choice: Json) -> Json:
    """Only the fields that are used, so that an odd value in any other does no harm."""
    message = choice["message"] | {"role": "assistant"}
    legacy = message.pop("function_call", None)
    calls = message.get("tool_calls") or ([{"function": legacy}] if legacy else [])
    message["tool_calls"] = [_call(call) for call in (calls if isinstance(calls, list) else [calls])]
    if message["tool_calls"] != (choice["message"].get("tool_calls") or []):
        repairs_made.get([]).append("call_envelope")
    reason = choice.get("finish_reason")
    completion = {"id": str(body.get("id") or ""), "object": "chat.completion", "created": 0}
    completion["model"] = str(body.get("model") or "")
    completion["choices"] = [
        {"index": 0, "message": message, "finish_reason": reason if reason in _FINISH_REASONS else "stop"}
    ]
    return completion | {"usage": _usage(body.get("usage"))}


def _call(call: object) -> Json:
    call = call if isinstance(call, dict) else {}
    function = call["function"] if isinstance(call.get("function"), dict) else call
    arguments = function.get("arguments") or ""
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    named = {"name": str(function.get("name") or ""), "arguments": text}
    return call | {"id": str(call.get("id") or ""), "type": "function", "function": named}


def _usage(usage: object) -> Json | None:
    if not isinstance(usage, dict):
        return None

    def count(source: object, key: str) -> int:
        value = source.get(key) if isinstance(source, dict) else 0
        return max(value, 0) if isinstance(value, int) else 0

    sent, received = count(usage, "prompt_tokens"), count(usage, "completion_tokens")
    cached = count(usage.get("prompt_tokens_details"), "cached_tokens") or count(usage, "prompt_cache_hit_tokens")
    totals = {"prompt_tokens": sent, "completion_tokens": received, "total_tokens": sent + received}
    return totals | {"prompt_tokens_details": {"cached_tokens": min(cached, sent)}}
