"""What a run is asked to do, and who watches it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from bitgn_agent.core.runfile import RunRecord, TrialRecord


class UsageError(Exception):
    """The run cannot be made as asked. str() is one sentence for the user."""


@dataclass(frozen=True)
class Plan:
    """Everything that the user chose."""

    benchmark: str
    platform: str
    key: str = field(default="", repr=False)
    name: str = "bitgn-agent"
    engine: str = "auto"
    model: str = ""
    task_ids: tuple[str, ...] = ()
    max_trials: int | None = None
    workers: int = 8
    trial_seconds: float = 920.0
    """When a trial is stopped by force."""
    raw_capture: bool = True
    dry_run: bool = False
    runs_root: Path = Path("runs")
    log_dir: Path | None = None


class Watcher(Protocol):
    """Shows progress. Every text that it is given may come from outside."""

    def note(self, text: str) -> None: ...

    def began(self, run: RunRecord) -> None: ...

    def finished(self, trial: TrialRecord) -> None: ...


def pick_tasks(plan: Plan, task_ids: Sequence[str]) -> list[int]:
    """The positions of the wanted tasks. `t1`, `T01` and `t001` name the same one."""
    if not plan.task_ids:
        return list(range(len(task_ids)))[: plan.max_trials]
    places = {_bare(task_id): place for place, task_id in enumerate(task_ids)}
    exact = {task_id: place for place, task_id in enumerate(task_ids)}
    if unknown := [wanted for wanted in plan.task_ids if _bare(wanted) not in places]:
        known = f"its tasks run from {task_ids[0]} to {task_ids[-1]}" if task_ids else "it lists no tasks"
        raise UsageError(f"{plan.benchmark} has no task {', '.join(unknown)}; {known}.")
    return sorted({exact.get(wanted, places[_bare(wanted)]) for wanted in plan.task_ids})


def _bare(task_id: str) -> str:
    return re.sub(r"^t?0*(?=\d)", "", task_id.strip().lower())
