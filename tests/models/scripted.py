"""A model endpoint on loopback that plays a script, over Chat Completions or Responses."""

import asyncio
import contextlib
import json
from dataclasses import dataclass, field

from bitgn_agent.models.settings import ModelSettings

KEY = "sk-test-0123456789abcdef"
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 400}}


@dataclass
class Raw:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


def error(status, message, **headers):
    return Raw({"error": {"message": message}}, status, headers)


def call(name, /, **arguments):
    return {"id": "c1", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def says(*calls, content=None, finish="tool_calls", **fields):
    message = {"role": "assistant", "content": content, "tool_calls": list(calls), **fields}
    choice = {"index": 0, "message": message, "finish_reason": finish}
    return Raw(
        {"id": "r", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], "usage": USAGE}
    )


def streams(*calls):
    delta = {"role": "assistant", "tool_calls": [call | {"index": at} for at, call in enumerate(calls)]}
    choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls"}
    chunk = {"id": "r", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}
    return Raw(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n", headers={"content-type": "text/event-stream"})


def responds(*calls):
    output = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}]
    output += [{"type": "function_call", "id": "fc_1", "call_id": c["id"], **c["function"]} for c in calls]
    usage = {"input_tokens": 1000, "output_tokens": 100, "input_tokens_details": {"cached_tokens": 400}}
    body = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
    return Raw(body | {"output": output, "usage": usage})


class Endpoint:
    """Each step is a Raw, a call, or a function from the request to either. The last step repeats."""

    def __init__(self, steps):
        self.steps, self.requests, self.paths = list(steps), [], []
        self.url, self.active, self.peak = "", 0, 0

    def settings(self, **changes):
        return ModelSettings(
            **{"api_key": KEY, "base_url": self.url, "model": "local", "helper_model": "small"} | changes
        )

    def results(self, turn=-1):
        """The tool results in one request."""
        return [message["content"] for message in self.requests[turn]["messages"] if message["role"] == "tool"]

    async def serve(self, reader, writer):
        with contextlib.suppress(EOFError, ConnectionError), contextlib.closing(writer):
            first, *headers = (await reader.readuntil(b"\r\n\r\n")).decode().lower().split("\r\n")
            size = next((int(line.split(":")[1]) for line in headers if line.startswith("content-length")), 0)
            self.paths.append(first.split()[1])
            self.requests.append(json.loads(await reader.readexactly(size) or "{}"))
            reply = self.steps.pop(0) if len(self.steps) > 1 else self.steps[0]
            reply = reply(self.requests[-1]) if callable(reply) else reply
            reply = reply if isinstance(reply, Raw) else says(reply)
            self.active += 1
            self.peak = max(self.peak, self.active)
            await asyncio.sleep(reply.delay)
            self.active -= 1
            body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
            fields = {"content-type": "application/json", "content-length": len(body), "connection": "close"}
            head = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in (fields | reply.headers).items())
            writer.write(f"HTTP/1.1 {reply.status} -\r\n{head}\r\n".encode() + body)
            await writer.drain()


@contextlib.asynccontextmanager
async def endpoint(*steps):
    scripted = Endpoint(steps)
    server = await asyncio.start_server(scripted.serve, "127.0.0.1", 0)
    scripted.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
    try:
        yield scripted
    finally:
        server.close()
