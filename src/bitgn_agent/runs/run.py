"""One run, from its first trial to its scores. The run file follows it, so that it can stop anywhere."""

import asyncio
from datetime import datetime

from bitgn_agent.core.runfile import RunRecord, TrialRecord
from bitgn_agent.protocol.faults import Fault
from bitgn_agent.protocol.harness import RunStatus
from bitgn_agent.runs.journal import Journal
from bitgn_agent.runs.plan import Watcher
from bitgn_agent.runs.scores import await_scores, scored
from bitgn_agent.runs.store import RunFolder
from bitgn_agent.runs.trial import Player

SAVE_EVERY = 1.0
OPEN = ("not_started", "running")


class Run:
    """A run that the platform has, and that this process holds."""

    def __init__(self, record: RunRecord, folder: RunFolder, status: RunStatus, watcher: Watcher) -> None:
        self.folder, self._record, self._status, self._watcher = folder, record, status, watcher
        states = {trial.trial_id: trial.state for trial in status.trials}
        self._journals = [self._journal(trial, states.get(trial.trial_id, trial.state)) for trial in record.trials]
        self.error = ""
        """Why the run stopped short, if it did."""
        folder.save(self.record)

    @property
    def record(self) -> RunRecord:
        """The run as it stands."""
        trials = tuple(journal.trial for journal in self._journals)
        return scored(self._record.model_copy(update={"trials": trials}), self._status)

    async def finish(self, player: Player, workers: asyncio.Semaphore) -> None:
        """Play what is left, submit, and fetch the scores. Cancelled, it leaves the run open and saved."""
        self._watcher.began(self.record)
        saving = asyncio.create_task(self._keep_saving())
        try:
            await self._advance(player, workers)
        except* Fault as faults:
            self.error = str(faults.exceptions[0])
        finally:
            saving.cancel()
            self.folder.save(self.record)
            self.folder.release()

    async def _advance(self, player: Player, workers: asyncio.Semaphore) -> None:
        if self._status.state == "open":
            await self._sweep(player, workers, last_chance=False)
            await self._sweep(player, workers, last_chance=True)
            self._record = self._record.model_copy(update={"finished_at": datetime.now().astimezone()})
            if player.plan.dry_run:
                return
            self._status = await player.harness.submit(self._record.run_id)
        self._status = await await_scores(player.harness, self.record, self._status, self._watcher)

    async def _sweep(self, player: Player, workers: asyncio.Semaphore, last_chance: bool) -> None:
        async def work(journal: Journal) -> None:
            async with workers:
                await player.play(self._record.run_id, journal, last_chance)
                # A forced submit would end the chance to resume, so an outage stops the run instead.
                if journal.trial.state in OPEN and not await player.harness.reachable():
                    raise Fault("unavailable", "the platform has stopped replying")
            if journal.trial.state not in OPEN or last_chance:
                self._watcher.finished(journal.trial)

        async with asyncio.TaskGroup() as group:
            for journal in self._journals:
                if journal.trial.state in OPEN:
                    group.create_task(work(journal))

    async def _keep_saving(self) -> None:
        while True:
            await asyncio.sleep(SAVE_EVERY * max(1, len(self._journals) / 200))
            self.folder.save(self.record)

    def _journal(self, saved: TrialRecord, state: str) -> Journal:
        """The platform, not the run file, knows how far a trial got."""
        journal = Journal(saved, self.folder.locate(saved.trace), self.folder.report)
        journal.update(state=state)
        if saved.state in OPEN and state != "not_started":
            journal.recall()
        return journal
