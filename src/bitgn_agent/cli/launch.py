"""Wires a run command together: platform, engines, signals, and what is saved and shown afterwards."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Awaitable
from dataclasses import replace

from bitgn_agent.cli.errors import fail, say
from bitgn_agent.cli.flags import ARENA, Flags
from bitgn_agent.cli.progress import watching
from bitgn_agent.cli.settings import RunSettings
from bitgn_agent.cli.wrap_up import wrap_up
from bitgn_agent.engines.setup import build_engines
from bitgn_agent.engines.warmup import warm_up
from bitgn_agent.models.settings import ModelSettings, SetupError
from bitgn_agent.protocol.harness import Harness
from bitgn_agent.protocol.link import Link, Timing
from bitgn_agent.runs.batch import Batch
from bitgn_agent.runs.plan import Plan, UsageError


def launch(flags: Flags) -> int:
    """Do what the flags ask, and give the exit code."""
    try:
        settings, models = flags.settings()
        plan = flags.plan(settings)
        if flags.arena_if_no_key and not flags.arena:
            local = "BITGN_API_KEY is not set, so this runs in the local arena."
            say(local if plan.platform == ARENA else f"BITGN_API_KEY is set, so this runs on {plan.platform}.")
        _spare_loopback_the_proxy()
        batch = asyncio.run(_run(flags, plan, settings, models))
    except (UsageError, SetupError) as error:
        fail(str(error))
    except KeyboardInterrupt:
        fail("Interrupted.", 1)
    return wrap_up(batch, flags, settings)


async def _run(flags: Flags, plan: Plan, settings: RunSettings, models: ModelSettings) -> Batch:
    async with contextlib.AsyncExitStack() as stack:
        engines = await stack.enter_async_context(build_engines(flags.engine, models))
        await engines.check()
        warm_up()
        url = settings.url
        if plan.platform == ARENA:
            from bitgn_agent import arena

            url = await stack.enter_async_context(arena.serve(seed=flags.seed))
        watcher = stack.enter_context(watching())
        harness = Harness(url, Link(watcher.note, _timing(settings)))
        batch = Batch(harness, engines.chain, replace(plan, model=engines.model), watcher)
        work = (
            batch.start(flags.runs, flags.parallel_iterations) if flags.resume is None else batch.resume(flags.resume)
        )
        if await _interrupted(work):
            batch.error = "Interrupted."
        return batch


async def _interrupted(work: Awaitable[None]) -> bool:
    """Wait for the work, which Ctrl-C or SIGTERM cancels. It then saves what it has."""
    task, loop = asyncio.ensure_future(work), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        with contextlib.suppress(NotImplementedError, RuntimeError):  # Windows, or not the main thread
            loop.add_signal_handler(number, task.cancel)
    try:
        await task
    except asyncio.CancelledError:
        return True
    return False


def _spare_loopback_the_proxy() -> None:
    """The HTTP library would send even the arena's calls to HTTP_PROXY, which cannot reach this machine's ports."""
    listed = os.environ.get("NO_PROXY") or os.environ.get("no_proxy")
    os.environ["NO_PROXY"] = ",".join(filter(None, (listed, "127.0.0.1", "localhost")))


def _timing(settings: RunSettings) -> Timing:
    hedge_after = None if settings.hedge_ms is None else settings.hedge_ms / 1000
    return Timing(hedge_after, settings.read_ms / 1000, settings.harness_ms / 1000)
