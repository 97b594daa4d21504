"""The flags of the two run commands, checked against each other and merged with the settings."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from bitgn_agent.cli.model_settings import load_model_settings
from bitgn_agent.cli.settings import RunSettings, env_file, load_run_settings
from bitgn_agent.models.settings import ModelSettings
from bitgn_agent.runs.plan import Plan, UsageError

SMOKE_TASKS, SMOKE_SECONDS = 5, 180.0
ARENA = "arena"
ARENA_BENCHMARK = "arena/shop"
LIVE_HOST = "api.bitgn.com"


@dataclass(frozen=True)
class Flags:
    """As `cli/run.py` declares them."""

    benchmark: str | None
    arena: bool
    arena_if_no_key: bool
    seed: int | None
    engine: Literal["auto", "rules", "loop", "hermes"]
    model: str | None
    max_cost: float | None
    max_inflight_llm: int | None
    max_steps: int | None
    skills: Path | None
    max_parallel: int | None
    dry_run: bool
    fail_under: float | None
    output: Path | None
    runs_root: Path
    log_dir: Path | None
    no_raw_capture: bool
    otel: bool
    task_id: Sequence[str] = ()
    smoke: bool = False
    max_trials: int | None = None
    runs: int = 1
    parallel_iterations: bool = True
    resume: str | None = None

    def settings(self) -> tuple[RunSettings, ModelSettings]:
        """Raises UsageError or SetupError."""
        dotenv, seconds = env_file(), SMOKE_SECONDS if self.smoke else None
        run = load_run_settings(
            dotenv,
            benchmark=self.benchmark,
            workers=self.max_parallel,
            trial_seconds=seconds,
            log_dir=self.log_dir,
            raw_capture=False if self.no_raw_capture else None,
        )
        return run, load_model_settings(
            dotenv,
            model=self.model,
            max_cost=self.max_cost,
            max_inflight_llm=self.max_inflight_llm,
            max_steps=self.max_steps,
            skills=self.skills,
            trial_seconds=seconds,
        )

    def plan(self, settings: RunSettings) -> Plan:
        """Raises UsageError for flags that contradict each other or the settings."""
        key = settings.key.get_secret_value()
        in_arena = self.arena or (self.arena_if_no_key and not key)
        if problem := self._contradiction(in_arena) or self._lack(in_arena, settings):
            raise UsageError(problem)
        foreign = in_arena and not settings.benchmark.startswith("arena/")
        return Plan(
            benchmark=ARENA_BENCHMARK if foreign else settings.benchmark,
            platform=ARENA if in_arena else settings.host,
            key=ARENA if in_arena else key,
            name=settings.name,
            engine=self.engine,
            task_ids=tuple(word for ids in self.task_id for word in ids.replace(",", " ").split() or [repr(ids)]),
            max_trials=min(self.max_trials or SMOKE_TASKS, SMOKE_TASKS) if self.smoke else self.max_trials,
            workers=settings.workers,
            trial_seconds=settings.trial_seconds + settings.grace_seconds,
            raw_capture=settings.raw_capture,
            dry_run=self.dry_run,
            runs_root=self.runs_root,
            log_dir=settings.log_dir,
        )

    def _contradiction(self, in_arena: bool) -> str | None:
        if self.resume is not None and in_arena:
            return "The built-in arena ends with its process, so its runs cannot be resumed."
        if self.resume is not None and (self.runs > 1 or self.smoke or self.max_trials or self.dry_run):
            return (
                "--resume finishes one run as it was begun, so it takes no --runs, --smoke, --max-trials or --dry-run."
            )
        if self.seed is not None and not (self.arena or self.arena_if_no_key):
            return "--seed needs --arena; the platform seeds its own trials."
        if self.fail_under is not None and math.isnan(self.fail_under):
            return "--fail-under must be a score from 0 to 1."
        if self.fail_under is not None and self.dry_run:
            return "A dry run has no score, so it takes no --fail-under."
        if self.arena and self.benchmark and not self.benchmark.startswith("arena/"):
            return f"The arena has no benchmark {self.benchmark}; try {ARENA_BENCHMARK} or arena/sql."
        return None

    def _lack(self, in_arena: bool, settings: RunSettings) -> str | None:
        if not in_arena and self.resume is None and not settings.key and settings.host == LIVE_HOST:
            return "BITGN_API_KEY is not set: put it in the environment or in .env, or add --arena to run locally."
        if self.output and not _writable(self.output):
            return f"--output {self.output} cannot be written."
        if self.otel and not settings.otel_endpoint:
            return "--otel needs OTEL_EXPORTER_OTLP_ENDPOINT, the collector's address."
        if self.otel and not (find_spec("opentelemetry") and find_spec("opentelemetry.exporter")):
            return "--otel needs the exporter: run pip install '.[otel]' in the project's folder."
        return None


def _writable(file: Path) -> bool:
    nearest = next(path for path in (file, *file.absolute().parents) if os.path.exists(path))
    return os.access(nearest, os.W_OK) and nearest.is_dir() != (nearest == file)
