"""The runs of one command. They share one pool of workers."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from bitgn_agent.engines.trial import Engine
from bitgn_agent.protocol.faults import Fault
from bitgn_agent.protocol.harness import Harness
from bitgn_agent.runs import opening
from bitgn_agent.runs.plan import Plan, Watcher
from bitgn_agent.runs.run import Run
from bitgn_agent.runs.trial import Player


class Batch:
    """`runs` holds every run that was opened, also after a cancellation; `error` is why another could not be."""

    def __init__(self, harness: Harness, engines: Sequence[Engine], plan: Plan, watcher: Watcher) -> None:
        self._player, self._watcher = Player(harness, engines, plan), watcher
        self._workers = asyncio.Semaphore(plan.workers)
        self.runs: list[Run] = []
        self.error = ""

    async def start(self, count: int = 1, together: bool = True) -> None:
        """Make new runs. Raises UsageError before any is spent."""
        harness = self._player.harness
        self._player = replace(self._player, plan=await opening.checked(harness, self._player.plan))
        playing: list[asyncio.Task[None]] = []
        try:
            for _ in range(count):
                try:
                    run = await opening.start(harness, self._player.plan, self._watcher)
                except Fault as fault:
                    self.error = f"A run could not be started ({fault})."
                    break
                self.runs.append(run)
                playing.append(asyncio.create_task(self._finish(run)))
                if not together:
                    await playing[-1]
            await asyncio.gather(*playing)
        finally:
            for task in playing:
                task.cancel()
            await asyncio.gather(*playing, return_exceptions=True)

    async def resume(self, run_id: str = "") -> None:
        """Finish a run that was stopped, or fetch the scores of one that was submitted. Raises UsageError."""
        try:
            self.runs.append(await opening.resume(self._player.harness, self._player.plan, run_id, self._watcher))
        except Fault as fault:
            self.error = f"The run could not be resumed ({fault})."
        else:
            await self._finish(self.runs[-1])

    async def _finish(self, run: Run) -> None:
        await self._player.harness.warm()
        await run.finish(self._player, self._workers)
