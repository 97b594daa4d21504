"""A bad network in front of an ASGI application: delay, stalls, refusals and lost replies."""

import asyncio
import contextlib
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from random import Random
from typing import Any

STALL_SECONDS = (2.7, 7.0)
MAX_BODY_BYTES = 8_000_000
Receive = Callable[[], Awaitable[Any]]
Send = Callable[[Any], Awaitable[None]]


@dataclass
class Network:
    """A call that has arrived goes through even if its client has given up, as a change on the platform may."""

    app: Callable[[Any, Receive, Send], Awaitable[None]]
    rng: Random
    latency: float
    faults: float
    stalls: float
    closing: asyncio.Event = field(default_factory=asyncio.Event)

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        if (body := await _body(receive)) is None:
            return await _refuse(
                send, 429, "resource_exhausted", f"the request is cut short or over {MAX_BODY_BYTES} bytes"
            )
        inbox: asyncio.Queue[Any] = asyncio.Queue()
        inbox.put_nowait({"type": "http.request", "body": body})
        fault = self.rng.choice(["down", "busy", "lost"]) if self.rng.random() < self.faults else None
        await self._wait(self.rng.uniform(*STALL_SECONDS) if self.rng.random() < self.stalls else self.latency)
        if fault is None:
            return await self.app(scope, inbox.get, send)
        if fault == "busy":
            return await _refuse(send, 429, "resource_exhausted", "too many requests")
        if fault == "lost":
            await self.app(scope, inbox.get, asyncio.Queue[Any]().put)
        return await _refuse(send, 503, "unavailable", "service unavailable")

    async def _wait(self, seconds: float) -> None:
        if seconds:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await self.closing.wait()


async def _body(receive: Receive) -> bytes | None:
    body = bytearray()
    while (message := await receive())["type"] == "http.request" and len(body) <= MAX_BODY_BYTES:
        body += message.get("body", b"")
        if not message.get("more_body"):
            return bytes(body)
    return None


async def _refuse(send: Send, status: int, code: str, message: str) -> None:
    await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", b"application/json")]})
    await send({"type": "http.response.body", "body": json.dumps({"code": code, "message": message}).encode()})
