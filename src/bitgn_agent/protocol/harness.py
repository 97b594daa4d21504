"""Runs and trials on the platform. Every call survives a lost reply; each raises only Fault."""

import asyncio
import contextlib
from collections.abc import Awaitable
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from bitgn_agent.protocol.faults import REPEATED, Fault, empty_reply
from bitgn_agent.protocol.gen.bitgn import harness_pb as pb
from bitgn_agent.protocol.gen.bitgn.harness_connect import HarnessServiceClient
from bitgn_agent.protocol.link import Link, Send
from bitgn_agent.protocol.retry import Patience, persist

T = TypeVar("T")
TrialState = Literal["not_started", "running", "done", "forced"]
RunState = Literal["open", "pending", "sealed", "scored"]

BRIEF = Patience(tries=9, longest_pause=1, asked_waits=3600)
"""Before a run exists, when a wrong address should be reported soon."""
STEADY = Patience(tries=16, longest_pause=5, asked_waits=3600)
QUEUED = Patience(tries=75, longest_pause=60, asked_waits=7200)
"""For StartRun: the platform counts runs by the half hour, and may not say how long is left."""
WARM_CONNECTIONS = 16
STARTS_AT_ONCE = 16
"""Starts take turns with the calls of running trials, so a busy process starts no clock that it cannot serve."""
_STATES: dict[pb.TrialState, TrialState] = {
    pb.TrialState.RUNNING: "running",
    pb.TrialState.DONE: "done",
    pb.TrialState.ERROR: "forced",
}


@dataclass(frozen=True)
class Benchmark:
    """A benchmark, under the id that the platform gives it."""

    id: str
    task_ids: tuple[str, ...]


@dataclass(frozen=True)
class Posed:
    """A trial whose clock is running."""

    instruction: str
    url: str


@dataclass(frozen=True)
class TrialStatus:
    """The platform's view of one trial."""

    trial_id: str
    task_id: str
    state: TrialState
    score: float | None = None
    complaints: tuple[str, ...] = ()
    error: str = ""


@dataclass(frozen=True)
class RunStatus:
    """The platform's view of one run."""

    benchmark: str
    state: RunState
    trials: tuple[TrialStatus, ...]


class Harness:
    """The HarnessService at one address."""

    def __init__(self, url: str, link: Link) -> None:
        self.url, self.link = url.rstrip("/"), link
        self._service = link.client(HarnessServiceClient, url)
        self._starts = asyncio.Semaphore(STARTS_AT_ONCE)

    async def benchmark(self, benchmark_id: str) -> Benchmark:
        """What a run of this benchmark would hold."""
        request = pb.GetBenchmarkRequest(benchmark_id=benchmark_id)
        reply = await self._call(lambda: self._service.get_benchmark(request), BRIEF)
        return Benchmark(reply.benchmark_id or benchmark_id, tuple(task.task_id for task in reply.tasks))

    async def warm(self) -> None:
        """Open connections and learn the latency before any trial's clock runs."""
        pings = (self.link.once(self._ping, 1) for _ in range(WARM_CONNECTIONS))
        await asyncio.gather(*pings, return_exceptions=True)

    async def reachable(self) -> bool:
        """Whether the platform replies at all."""
        try:
            await self._call(self._ping, BRIEF)
        except Fault as fault:
            return fault.verdict
        return True

    async def start_run(self, benchmark_id: str, name: str, key: str) -> str:
        """The new run's id. After a lost reply the first run is out of reach, and stays unused."""

        async def attempt() -> pb.StartRunResponse:
            request = pb.StartRunRequest(benchmark_id=benchmark_id, name=name, api_key=key)
            try:
                return await self.link.once(lambda: self._service.start_run(request), self.link.timing.harness_deadline)
            except Fault as fault:
                raise Fault(
                    fault.code, fault.message.replace(key, "***") if key else fault.message, fault.wait
                ) from None

        if not (run_id := (await persist(attempt, QUEUED, self.link.notify)).run_id):
            raise empty_reply("StartRun")
        return run_id

    async def run(self, run_id: str) -> RunStatus:
        """A run as it stands, without the grader's complaints."""
        reply = await self._call(lambda: self._service.get_run(pb.GetRunRequest(run_id=run_id)))
        if not reply.trials and not reply.state:
            raise empty_reply("GetRun")
        state: RunState = "open"
        if reply.state == pb.RunState.EVALUATED:
            state = "scored" if reply.score_available or any(t.score_available for t in reply.trials) else "sealed"
        elif reply.state == pb.RunState.PENDING_EVAL:
            state = "sealed" if reply.policy == pb.EvalPolicy.BLIND else "pending"
        return RunStatus(reply.benchmark_id, state, tuple(map(_status, reply.trials)))

    async def start_trial(self, trial_id: str) -> Posed:
        """Start a trial, or take up one that is already running."""
        try:
            async with self._starts:
                reply = await self._call(lambda: self._service.start_trial(pb.StartTrialRequest(trial_id=trial_id)))
        except Fault as fault:
            if fault.code not in REPEATED or (trial := await self._trial(trial_id)).state != pb.TrialState.RUNNING:
                raise
            # Only StartTrial gives the address; this is the shape that it has on the platform.
            return Posed(trial.instruction, f"{self.url}/vm/{trial_id}")
        if not reply.harness_url:
            raise empty_reply("StartTrial")
        return Posed(reply.instruction, reply.harness_url)

    async def end_trial(self, trial_id: str) -> None:
        """Stop a trial's clock. It is hedged, since a stall here counts against the trial."""

        def attempt() -> Awaitable[pb.EndTrialResponse]:
            return self.link.hedged(lambda: self._service.end_trial(pb.EndTrialRequest(trial_id=trial_id)))

        try:
            await persist(attempt, STEADY, self.link.notify)
        except Fault as fault:
            if fault.code not in REPEATED or (await self._trial(trial_id)).state == pb.TrialState.RUNNING:
                raise

    async def submit(self, run_id: str) -> RunStatus:
        """Close the run for good, unfinished trials included."""
        try:
            reply = await self._call(lambda: self._service.submit_run(pb.SubmitRunRequest(run_id=run_id, force=True)))
        except Fault:
            if (status := await self.run(run_id)).state == "open":
                raise
            return status
        if reply.score_available and reply.trials:
            return RunStatus(
                "", "scored", tuple(replace(_status(t), complaints=(*t.score_detail,)) for t in reply.trials)
            )
        status = await self.run(run_id)
        return replace(status, state="pending") if status.state == "open" else status

    async def complaints(self, trial_id: str) -> tuple[str, ...]:
        """The grader's words on one trial, if they can be had."""
        with contextlib.suppress(Fault):
            return tuple((await self._trial(trial_id)).score_detail)
        return ()

    async def _ping(self) -> None:
        await self._service.status(pb.StatusRequest())

    async def _trial(self, trial_id: str) -> pb.GetTrialResponse:
        return await self._call(lambda: self._service.get_trial(pb.GetTrialRequest(trial_id=trial_id)))

    async def _call(self, send: Send[T], patience: Patience = STEADY) -> T:
        return await persist(
            lambda: self.link.once(send, self.link.timing.harness_deadline), patience, self.link.notify
        )


def _status(trial: pb.TrialHead | pb.ScoredTrialResult) -> TrialStatus:
    # Scores cross the wire as 32-bit floats: 0.6 arrives as 0.6000000238.
    score = round(trial.score or 0.0, 6) if trial.score_available else None
    return TrialStatus(trial.trial_id, trial.task_id, _STATES.get(trial.state, "not_started"), score, error=trial.error)
