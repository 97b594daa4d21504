"""A process's one connection pool: the cap on calls in flight, deadlines and hedging."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import pyqwest
from connectrpc.client import ConnectClient, ResponseMetadata
from connectrpc.errors import ConnectError

from bitgn_agent.protocol.faults import Fault, fault_of
from bitgn_agent.protocol.latency import Latency
from bitgn_agent.protocol.retry import Notify

T = TypeVar("T")
C = TypeVar("C", bound=ConnectClient)
Send = Callable[[], Awaitable[T]]

CALLS_IN_FLIGHT = 256
REPLY_LIMIT = 16 * 2**20


@dataclass(frozen=True)
class Timing:
    """A user's overrides, in seconds."""

    hedge_after: float | None = None
    """None follows the observed latency; 0 never hedges."""
    read_deadline: float = 10.0
    """The least; it grows with the observed latency."""
    harness_deadline: float = 30.0


class _BoundedClient(pyqwest.Client):
    """Stops reading at the limit. The Connect client's own limit applies only once the whole reply is in memory."""

    async def post(self, url: str, headers: Any = None, content: Any = None, **_: Any) -> pyqwest.FullResponse:
        async with self.stream("POST", url, headers=headers, content=content) as reply:
            body = bytearray()
            async for chunk in reply.content:
                body += chunk
                if len(body) > REPLY_LIMIT:
                    raise Fault("out_of_range", f"the reply is larger than {REPLY_LIMIT // 2**20} MB")
            return pyqwest.FullResponse(reply.status, reply.headers, bytes(body), reply.trailers)


class Link:
    """Shared by every trial and harness call, so that connections stay warm and the cap holds."""

    def __init__(self, notify: Notify = lambda _: None, timing: Timing | None = None) -> None:
        self.notify, self.timing, self.latency = notify, timing or Timing(), Latency()
        self._slots = asyncio.Semaphore(CALLS_IN_FLIGHT)
        # Following a redirect would send a change twice, or the key to another host.
        transport = pyqwest.HTTPTransport(
            tls_include_system_certs=True,
            pool_max_idle_per_host=CALLS_IN_FLIGHT,
            follow_redirects=False,
            use_system_dns=True,
            enable_otel=False,
        )
        self._http = _BoundedClient(transport)

    def client(self, kind: type[C], url: str) -> C:
        """A generated client on this pool."""
        return kind(url.rstrip("/"), http_client=self._http, send_compression=None)

    async def once(self, send: Send[T], deadline: float) -> T:
        """One try. The deadline starts when the call does, not while it queues."""
        async with self._slots:
            return await self._timed(send, deadline)

    async def hedged(self, send: Send[T], lane: asyncio.Semaphore | None = None) -> T:
        """One try of a call that is safe to repeat, and a second beside it if the first is overdue."""
        overdue, fixed = self.latency.overdue, self.timing.hedge_after
        deadline = max(self.timing.read_deadline, 10 * overdue)
        async with self._slots:
            calls = [asyncio.create_task(self._timed(send, deadline))]
            try:
                done, _ = await asyncio.wait(calls, timeout=overdue if fixed is None else fixed or None)
                if not done:
                    calls.append(asyncio.create_task(self._spare(send, deadline, lane)))
                    done, _ = await asyncio.wait(calls, return_when=asyncio.FIRST_COMPLETED)
                return min(done, key=lambda call: call.exception() is not None).result()
            finally:
                for call in calls:
                    call.cancel()
                    call.add_done_callback(_retrieve)

    async def _spare(self, send: Send[T], deadline: float, lane: asyncio.Semaphore | None) -> T:
        """A hedge queues like any call, so a busy process sends few."""
        async with lane or contextlib.nullcontext():
            return await self.once(send, deadline)

    async def _timed(self, send: Send[T], deadline: float) -> T:
        started = time.monotonic()
        try:
            async with asyncio.timeout(deadline):
                reply = await _translated(send)
        except TimeoutError:
            self.latency.observe(deadline)
            raise Fault("deadline_exceeded", f"no reply in {deadline:.3g} s") from None
        self.latency.observe(time.monotonic() - started)
        return reply


async def _translated(send: Send[T]) -> T:
    with ResponseMetadata() as reply:
        try:
            return await send()
        except ConnectError as error:
            # The client library reports a cancellation as an error, which a retry would outlive.
            if isinstance(error.__cause__, asyncio.CancelledError):
                raise error.__cause__ from None
            raise fault_of(error, reply) from None


def _retrieve(call: asyncio.Task[Any]) -> None:
    """Keeps asyncio from logging the failure of a call that lost the race."""
    if not call.cancelled():
        call.exception()
