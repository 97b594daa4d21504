"""Both services on one loopback port."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from random import Random
from typing import Any

import uvicorn

from bitgn_agent.arena.harness import Harness
from bitgn_agent.arena.mix import MAX_TASKS
from bitgn_agent.arena.network import Network, Receive, Send
from bitgn_agent.arena.runtime import TRIAL_ID, Runtime
from bitgn_agent.protocol.gen.bitgn.harness_connect import HarnessServiceASGIApplication
from bitgn_agent.protocol.gen.bitgn.vm.ecom.ecom_connect import EcomRuntimeASGIApplication

HOST = "127.0.0.1"


class _Services:
    """Sends `/vm/<trial>/...` to the runtime and all else to the harness. Nothing is compressed, to spare the CPU."""

    def __init__(self, harness: Harness) -> None:
        runtime = Runtime(harness)
        self._harness = HarnessServiceASGIApplication(harness)
        self._runtime = EcomRuntimeASGIApplication(runtime, interceptors=[runtime])

    async def __call__(self, scope: Any, receive: Receive, send: Send) -> None:
        scope["headers"] = [header for header in scope["headers"] if header[0] != b"accept-encoding"]
        if not scope["path"].startswith("/vm/"):
            return await self._harness(scope, receive, send)
        TRIAL_ID.set(scope["path"].split("/")[2])
        return await self._runtime(scope | {"root_path": f"/vm/{TRIAL_ID.get()}"}, receive, send)


@asynccontextmanager
async def serve(
    port: int = 0,
    seed: int | None = None,
    latency: float = 0.0,
    faults: float = 0.0,
    stalls: float = 0.0,
    blind: bool = False,
    tasks: int | None = None,
) -> AsyncIterator[str]:
    """Serve the arena in this event loop, and give its URL.

    `latency` is the seconds added to each call; `faults` and `stalls` are shares of calls. With a seed every run poses
    the same trials, and without one each run differs. Raises OSError if the port is taken.
    """
    if latency < 0 or not (0 <= faults <= 1 and 0 <= stalls <= 1):
        raise ValueError("The latency cannot be negative, and faults and stalls are shares from 0 to 1.")
    if tasks is not None and not 1 <= tasks <= MAX_TASKS:
        raise ValueError(f"A run has 1 to {MAX_TASKS} tasks.")
    # asyncio turns Nagle's 40 ms delay off only for a socket that names its protocol.
    with socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((HOST, port))
        url = f"http://{HOST}:{listener.getsockname()[1]}"
        network = Network(_Services(Harness(url, seed, blind, tasks)), Random(seed), latency, faults, stalls)
        config = uvicorn.Config(
            network, lifespan="off", ws="none", log_config=None, access_log=False, timeout_keep_alive=600
        )
        config.load()
        # Started by hand, because `Server.serve` would take the host program's signals for itself.
        server = uvicorn.Server(config)
        server.lifespan = config.lifespan_class(config)
        await server.startup([listener])
        try:
            yield url
        finally:
            network.closing.set()
            await asyncio.wait([asyncio.create_task(server.shutdown())], timeout=2)
