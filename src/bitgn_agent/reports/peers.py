"""The run files of fresh-fx59/bitgn-ecom and Exoskeleton, read as our own RunRecord."""

import re
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from bitgn_agent.core.base import Value
from bitgn_agent.core.decision import Answer, Outcome
from bitgn_agent.core.runfile import RunRecord, TrialRecord, Usage

_Score = Annotated[float, Field(ge=0, le=1)]
_Moment = Annotated[datetime, Field(gt=datetime(1971, 1, 1), lt=datetime(9000, 1, 1))]
_Lines = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
_BLAME: dict[str, Literal["provider", "platform"]] = {"BACKEND_ERROR": "provider", "SUBMISSION_FAILED": "platform"}
_PROVIDER_WORDS = re.compile(r"(?i)openai|openrouter|rate.?limit|API\w{0,12}Error")
_PLATFORM_WORDS = re.compile(r"(?i)connect|start.?trial")


class _Loose(Value):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        """The peers write null and "" for what they don't know."""
        return (
            {key: value for key, value in data.items() if value not in (None, "")} if isinstance(data, dict) else data
        )


class _Row(_Loose):
    """A trial in either peer's spelling."""

    task_id: str = Field(validation_alias=AliasChoices("task_id", "id"))
    trial_id: str = ""
    instruction: str = Field("", validation_alias=AliasChoices("task_text", "instruction"))
    task_type: str = ""
    outcome: str = Field("", validation_alias=AliasChoices("outcome", "reported"))
    message: str = ""
    grounding_refs: _Lines = ()
    score: _Score | None = None
    score_available: bool = True
    score_detail: _Lines = ()
    error: str = ""
    agent_error: str = Field("", validation_alias=AliasChoices("agent_error", "error_msg", "fallback"))
    error_kind: str = ""
    trace_file: str = ""
    model: str = ""
    started_at: _Moment | None = None
    total_llm_calls: int = 0
    total_prompt_tokens: int = 0
    total_cached_tokens: int = 0
    total_completion_tokens: int = 0

    def record(self) -> TrialRecord:
        outcome = next((known for known in Outcome if known == self.outcome.strip().upper()), None)
        forced = self.error.strip().lower() == "forced close"
        return TrialRecord(
            task_id=self.task_id.strip(),
            trial_id=self.trial_id,
            state="forced" if forced else "done",
            instruction=self.instruction,
            family=self.task_type,
            answer=Answer(outcome=outcome, message=self.message, refs=self.grounding_refs) if outcome else None,
            score=self.score if self.score_available else None,
            complaints=self.score_detail,
            error=self.agent_error or self.error or self.error_kind,
            blame="" if forced else self._blame(),
            usage=Usage(
                calls=self.total_llm_calls,
                input_tokens=self.total_prompt_tokens,
                cached_tokens=self.total_cached_tokens,
                output_tokens=self.total_completion_tokens,
                cost_usd=None,
            ),
            trace=self.trace_file,
        )

    def _blame(self) -> Literal["", "agent", "provider", "platform"]:
        if self.error_kind:
            return _BLAME.get(self.error_kind, "agent")
        if _PROVIDER_WORDS.search(self.agent_error):
            return "provider"
        if self.error or _PLATFORM_WORDS.search(self.agent_error):
            return "platform"
        return "agent" if self.agent_error and not self.outcome else ""


class _File(_Loose):
    rows: tuple[_Row, ...] = Field(validation_alias=AliasChoices("test_cases", "tasks"), min_length=1)
    benchmark_id: str = ""
    bitgn_run_id: str = ""
    model_id: str = ""
    started_at: _Moment | None = None
    finished_at: datetime | None = None


def recognises(data: Any) -> bool:
    """Whether this JSON value is meant as a peer's run file."""
    return isinstance(data, dict) and isinstance(data.get("test_cases", data.get("tasks")), list)


def convert(data: Any, path: Path) -> list[RunRecord]:
    """The runs in a peer's file: several if it was made with `--runs N`. Raises ValidationError."""
    file, repeats = _File.model_validate(data), dict[str, list[_Row]]()
    for row in file.rows:
        repeat = re.search(r"__run(\d{1,6})\.", row.trace_file)
        repeats.setdefault(repeat[1] if repeat else "0", []).append(row)
    agent = "fresh-fx59/bitgn-ecom" if "overall" in data else "Exoskeleton"
    return [_run(file, rows, path, agent, f"-run{k}" if len(repeats) > 1 else "") for k, rows in repeats.items()]


def _run(file: _File, rows: list[_Row], path: Path, agent: str, suffix: str) -> RunRecord:
    trials = tuple(row.record() for row in rows)
    scores = [trial.score for trial in trials if trial.score is not None]
    starts = [moment.astimezone(UTC) for moment in (file.started_at, *(row.started_at for row in rows)) if moment]
    return RunRecord(
        run_id=(file.bitgn_run_id or path.stem) + suffix,
        benchmark=file.benchmark_id or _benchmark(rows[0].task_id),
        engine=agent,
        model=file.model_id or rows[0].model,
        started_at=min(starts) if starts else datetime.fromtimestamp(path.stat().st_mtime, UTC),
        finished_at=file.finished_at,
        state="scored" if scores else "sealed",
        score=fmean(scores) if scores else None,
        trials=trials,
    )


def _benchmark(task_id: str) -> str:
    """A summary names no benchmark, but the platform numbers PROD's tasks with three digits and DEV's with two."""
    return "bitgn/ecom1-prod" if re.fullmatch(r"t\d{3}", task_id) else "bitgn/ecom1-dev"
