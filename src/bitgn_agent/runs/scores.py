"""Getting the grader's verdicts, and putting them in a run's record."""

import asyncio
import time
from dataclasses import replace
from statistics import fmean

from bitgn_agent.core.runfile import RunRecord, TrialRecord
from bitgn_agent.protocol.harness import Harness, RunStatus, TrialStatus
from bitgn_agent.runs.plan import Watcher

POLL_SECONDS = 120.0
FIRST_POLL, SLOWEST_POLL = 0.25, 5.0


async def await_scores(harness: Harness, run: RunRecord, status: RunStatus, watcher: Watcher) -> RunStatus:
    """Poll a submitted run for a while, then ask for the complaints that are missing."""
    if status.state == "pending":
        watcher.note(f"Run {run.run_id} is submitted; waiting up to {POLL_SECONDS:.0f} s for its scores.")
    deadline, pause = time.monotonic() + POLL_SECONDS, FIRST_POLL
    while status.state == "pending" and time.monotonic() < deadline:
        await asyncio.sleep(pause)
        pause = min(2 * pause, SLOWEST_POLL)
        if (latest := await harness.run(run.run_id)).state != "open":
            status = latest
    ours = {trial.trial_id for trial in run.trials}

    async def explained(trial: TrialStatus) -> TrialStatus:
        if trial.trial_id not in ours or trial.complaints or trial.score in (None, 1):
            return trial
        return replace(trial, complaints=await harness.complaints(trial.trial_id))

    return replace(status, trials=tuple(await asyncio.gather(*map(explained, status.trials))))


def scored(run: RunRecord, status: RunStatus) -> RunRecord:
    """The record with the platform's verdicts. Its score is the mean of the trials that were asked for."""
    if status.state == "open":
        return run
    verdicts = {trial.trial_id: trial for trial in status.trials}
    trials = tuple(_judged(trial, verdicts.get(trial.trial_id)) for trial in run.trials)
    score = fmean(trial.score or 0.0 for trial in trials) if status.state == "scored" and trials else None
    return run.model_copy(update={"state": status.state, "score": score, "trials": trials})


def _judged(trial: TrialRecord, verdict: TrialStatus | None) -> TrialRecord:
    if verdict is None:
        return trial
    return trial.model_copy(
        update={
            "state": "forced" if verdict.state == "forced" else trial.state,
            "score": verdict.score,
            "complaints": verdict.complaints or trial.complaints,
            "error": trial.error or verdict.error,
        }
    )
