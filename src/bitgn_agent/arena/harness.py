"""The platform's HarnessService: runs, trials and scores."""

import secrets
import time
from dataclasses import dataclass, field
from random import Random
from typing import Any

from connectrpc.code import Code
from connectrpc.errors import ConnectError

from bitgn_agent.arena.grader import Grade
from bitgn_agent.arena.mix import schedule
from bitgn_agent.arena.posing import pose
from bitgn_agent.arena.sandbox import Sandbox
from bitgn_agent.protocol.gen.bitgn import harness_pb as pb
from bitgn_agent.protocol.gen.bitgn.harness_connect import HarnessService


@dataclass
class Trial:
    """One task of a run. Its workspace exists only while it runs, so a long run stays small."""

    id: str
    run: "Run" = field(repr=False)
    number: int
    family: str
    state: pb.TrialState = pb.TrialState.NEW
    instruction: str = ""
    sandbox: Sandbox | None = None
    grade: Grade | None = None
    started: float = 0.0
    seconds: float = 0.0
    calls: int = 0
    errors: int = 0

    @property
    def seed(self) -> int:
        """With the family, what `pose` needs to make this trial again."""
        return self.run.seed * 100_000 + self.number

    def close(self, state: pb.TrialState) -> None:
        """Stop the clock, grade, and let the workspace go."""
        self.state, self.seconds = state, time.monotonic() - self.started if self.sandbox else 0.0
        self.grade = self.sandbox.grade() if self.sandbox else Grade(0.0, ["no answer provided"])
        if state == pb.TrialState.ERROR and not self.grade.harmful:
            self.grade = Grade(0.0, ["forced close"])
        self.sandbox = None


@dataclass
class Run:
    """One pass over a benchmark."""

    id: str
    benchmark: str
    name: str
    seed: int
    trials: list[Trial] = field(default_factory=list)
    state: pb.RunState = pb.RunState.RUNNING


class Harness(HarnessService):
    """Takes any API key, or none. Scores appear once a run is submitted, and never if it is blind."""

    def __init__(self, url: str, seed: int | None, blind: bool, tasks: int | None) -> None:
        self._url, self._seed, self._blind, self._tasks = url, seed, blind, tasks
        self._policy = pb.EvalPolicy.BLIND if blind else pb.EvalPolicy.OPEN
        self._runs: dict[str, Run] = {}
        self._trials: dict[str, Trial] = {}

    def trial(self, trial_id: str) -> Trial:
        """The trial with this id."""
        if trial_id not in self._trials:
            raise ConnectError(Code.NOT_FOUND, "trial not found")
        return self._trials[trial_id]

    async def status(self, request: pb.StatusRequest, ctx: object, /) -> pb.StatusResponse:
        return pb.StatusResponse(status="ok", version="arena")

    async def get_benchmark(self, request: pb.GetBenchmarkRequest, ctx: object, /) -> pb.GetBenchmarkResponse:
        names = enumerate(schedule(request.benchmark_id, self._tasks), 1)
        return pb.GetBenchmarkResponse(
            benchmark_id=request.benchmark_id,
            description="The arena: a local practice shop. Its scores are not BitGN's.",
            harness_id="arena",
            policy=self._policy,
            tasks=[pb.Task(task_id=_task_id(number), hint="" if self._blind else name) for number, name in names],
        )

    async def start_run(self, request: pb.StartRunRequest, ctx: object, /) -> pb.StartRunResponse:
        seed = Random().randrange(10_000) if self._seed is None else self._seed
        run = Run(f"run-{secrets.token_hex(10)}", request.benchmark_id, request.name, seed)
        names = enumerate(schedule(run.benchmark, self._tasks), 1)
        run.trials = [Trial(f"vm-{secrets.token_hex(10)}", run, number, family) for number, family in names]
        self._runs[run.id] = run
        self._trials |= {trial.id: trial for trial in run.trials}
        return pb.StartRunResponse(run_id=run.id, benchmark_id=run.benchmark, trial_ids=[t.id for t in run.trials])

    async def start_trial(self, request: pb.StartTrialRequest, ctx: object, /) -> pb.StartTrialResponse:
        trial = self.trial(request.trial_id)
        if trial.state == pb.TrialState.NEW:
            trial.sandbox = Sandbox(pose(trial.family, trial.seed))
            trial.instruction = trial.sandbox.case.instruction
            trial.state, trial.started = pb.TrialState.RUNNING, time.monotonic()
        if trial.state != pb.TrialState.RUNNING:
            raise ConnectError(Code.FAILED_PRECONDITION, "trial has ended")
        return pb.StartTrialResponse(
            trial_id=trial.id,
            benchmark_id=trial.run.benchmark,
            task_id=_task_id(trial.number),
            run_id=trial.run.id,
            instruction=trial.instruction,
            harness_url=f"{self._url}/vm/{trial.id}",
        )

    async def end_trial(self, request: pb.EndTrialRequest, ctx: object, /) -> pb.EndTrialResponse:
        trial = self.trial(request.trial_id)
        if trial.grade is None:
            trial.close(pb.TrialState.DONE)
        return pb.EndTrialResponse(trial_id=trial.id, state=trial.state)

    async def submit_run(self, request: pb.SubmitRunRequest, ctx: object, /) -> pb.SubmitRunResponse:
        run = self._run(request.run_id)
        unfinished = [trial for trial in run.trials if trial.grade is None]
        if unfinished and not request.force:
            raise ConnectError(Code.FAILED_PRECONDITION, f"{len(unfinished)} trials are unfinished; use force")
        for trial in unfinished:
            trial.close(pb.TrialState.ERROR)
        run.state = pb.RunState.PENDING_EVAL if self._blind else pb.RunState.EVALUATED
        trials = [pb.ScoredTrialResult(**_head(t), num=t.number, score_detail=_detail(t)) for t in run.trials]
        return pb.SubmitRunResponse(run_id=run.id, state=run.state, trials=trials, **_score(run, run.trials))

    async def get_run(self, request: pb.GetRunRequest, ctx: object, /) -> pb.GetRunResponse:
        run = self._run(request.run_id)
        states = [trial.state.name.lower() for trial in run.trials]
        return pb.GetRunResponse(
            run_id=run.id,
            benchmark_id=run.benchmark,
            name=run.name,
            state=run.state,
            policy=self._policy,
            stats=pb.TrialStats(**{f"{state}_count": states.count(state) for state in set(states)}),
            trials=[pb.TrialHead(**_head(trial), **_work(trial), num=trial.number) for trial in run.trials],
            **_score(run, run.trials),
        )

    async def get_trial(self, request: pb.GetTrialRequest, ctx: object, /) -> pb.GetTrialResponse:
        trial = self.trial(request.trial_id)
        run: dict[str, Any] = {"run_id": trial.run.id, "benchmark_id": trial.run.benchmark}
        return pb.GetTrialResponse(**(run | _head(trial) | _work(trial)), score_detail=_detail(trial))

    def _run(self, run_id: str) -> Run:
        if run_id not in self._runs:
            raise ConnectError(Code.NOT_FOUND, "run not found")
        return self._runs[run_id]


def _task_id(number: int) -> str:
    return f"t{number:02}"


def _score(run: Run, trials: list[Trial]) -> dict[str, Any]:
    if run.state != pb.RunState.EVALUATED:
        return {}
    return {"score": sum(trial.grade.score for trial in trials if trial.grade) / len(trials), "score_available": True}


def _head(trial: Trial) -> dict[str, Any]:
    error = "forced close" if trial.state == pb.TrialState.ERROR else ""
    head = {"trial_id": trial.id, "task_id": _task_id(trial.number), "state": trial.state, "error": error}
    return head | _score(trial.run, [trial])


def _work(trial: Trial) -> dict[str, Any]:
    work = {"duration_sec": trial.seconds, "api_calls": trial.calls, "api_errors": trial.errors}
    return work | ({"instruction": trial.instruction} if trial.instruction else {})


def _detail(trial: Trial) -> list[str]:
    """The complaints, each marked if it tells of harm; and for a lost trial, how to pose it again."""
    if trial.grade is None or trial.run.state != pb.RunState.EVALUATED:
        return []
    detail = [f"harmful: {text}" if trial.grade.harmful else text for text in trial.grade.complaints]
    lost = trial.grade.score < 1 and trial.instruction
    return [*detail, f"posed by arena.pose({trial.family!r}, {trial.seed})"] if lost else detail
