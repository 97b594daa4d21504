"""A saved run: `runs/<benchmark>/<name>/run.json`, with a `<task id>.jsonl` trace beside it for each trial."""

from datetime import datetime
from typing import Literal

from bitgn_agent.core.base import Value
from bitgn_agent.core.decision import Answer

RUN_VERSION = 1


class Usage(Value):
    """What the models took."""

    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    """None where any price is unknown."""


class TrialRecord(Value):
    """One trial, as the agent and then the grader saw it."""

    task_id: str
    trial_id: str = ""
    state: Literal["not_started", "running", "done", "forced"] = "done"
    instruction: str = ""
    family: str = ""
    """The job that the instruction was read as, `injection` for an attack, or empty if it was not read."""
    engine: str = ""
    """The engine that decided; empty if all abstained."""
    answer: Answer | None = None
    score: float | None = None
    """None while it is pending or sealed."""
    complaints: tuple[str, ...] = ()
    error: str = ""
    blame: Literal["", "agent", "provider", "platform"] = ""
    seconds: float = 0.0
    calls: int = 0
    usage: Usage = Usage()
    trace: str = ""
    """The trace's path, relative to the run file's folder where it can be."""


class RunRecord(Value):
    """One run."""

    format: Literal["bitgn-agent-run"] = "bitgn-agent-run"
    version: int = RUN_VERSION
    run_id: str
    benchmark: str
    name: str = ""
    platform: str = ""
    """`arena`, or the platform's host."""
    engine: str = ""
    model: str = ""
    started_at: datetime
    finished_at: datetime | None = None
    state: Literal["open", "pending", "sealed", "scored"] = "open"
    score: float | None = None
    """The mean, from 0 to 1, over the trials that were asked for."""
    trials: tuple[TrialRecord, ...] = ()
