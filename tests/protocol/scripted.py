"""A loopback HTTP server whose reply to each call is written out by the test."""

import asyncio
import contextlib
import json
from collections import defaultdict
from dataclasses import dataclass, field

from bitgn_agent.protocol.gen.bitgn import harness_pb
from bitgn_agent.protocol.gen.bitgn.vm.ecom import ecom_pb


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


LOST = object()
"""The call arrives, and the connection closes without a reply."""


def ok(message, delay=0):
    return Reply(message.to_binary(), delay=delay)


def refusal(code, message="no", status=400, **headers):
    body = json.dumps({"code": code, "message": message}).encode()
    return Reply(
        body, status, {"content-type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
    )


BUSY = refusal("unavailable", status=503)
LIMITED = refusal("resource_exhausted", status=429)


class Scripted:
    """`script[method]` lists the replies in order; the last is repeated. A reply may be a function of the request."""

    def __init__(self):
        self.script, self.calls = {}, defaultdict(list)
        self.connections = self.in_flight = self.peak = 0

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=1024)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()

    def note(self, path, body):
        method = path.rpartition("/")[2]
        kind = getattr(harness_pb if "Harness" in path else ecom_pb, f"{method}Request")
        self.calls[method].append(request := kind.from_binary(body))
        return method, request

    async def reply_to(self, path, body):
        method, request = self.note(path, body)
        replies = self.script[method]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        return reply(request) if callable(reply) else reply

    async def _serve(self, reader, writer):
        self.connections += 1
        with contextlib.suppress(EOFError, ConnectionError, asyncio.CancelledError), contextlib.closing(writer):
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                headers = dict(line.lower().split(": ", 1) for line in lines)
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                if (reply := await self.reply_to(first.split()[1], body)) is LOST:
                    return
                self.in_flight += 1
                self.peak = max(self.peak, self.in_flight)
                await asyncio.sleep(reply.delay)
                self.in_flight -= 1
                head = {"content-type": "application/proto", "content-length": len(reply.body)} | reply.headers
                text = "".join(f"{name}: {value}\r\n" for name, value in head.items())
                writer.write(f"HTTP/1.1 {reply.status} -\r\n{text}\r\n".encode() + reply.body)
                await writer.drain()
