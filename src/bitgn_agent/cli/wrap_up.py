"""After the runs: show them, save the copies, refresh the report, and choose the exit code."""

import contextlib
import os
from pathlib import Path
from statistics import fmean, stdev

from rich.console import Console

from bitgn_agent.cli.errors import say
from bitgn_agent.cli.flags import ARENA, Flags
from bitgn_agent.cli.settings import RunSettings
from bitgn_agent.cli.summary import show
from bitgn_agent.core.runfile import RunRecord
from bitgn_agent.runs.batch import Batch
from bitgn_agent.runs.run import Run
from bitgn_agent.runs.store import RUN_FILE, copy_run


def wrap_up(batch: Batch, flags: Flags, settings: RunSettings) -> int:
    """0 if every run was submitted with every trial answered, and the floor is met; else 1."""
    records = [run.record for run in batch.runs]
    for number, run in enumerate(batch.runs, 1):
        if flags.output:
            _copy(run, flags.output if number == 1 else flags.output.with_stem(f"{flags.output.stem}-{number}"))
        _tell(run, flags)
        if flags.otel:
            _export(run, settings.otel_endpoint)
    if not flags.dry_run and (saved := [run for run in batch.runs if run.folder.saved and run.record.state != "open"]):
        _refresh(flags.runs_root, saved[0].record.benchmark)
    scores = [record.score for record in records if record.score is not None]
    if len(scores) > 1:
        say(f"Mean of {len(scores)} runs: {fmean(scores):.3f}, standard deviation {stdev(scores):.3f}.")
    problems = [batch.error, *(_shortfall(run, flags.dry_run) for run in batch.runs), _floor(records, flags.fail_under)]
    for problem in filter(None, problems):
        say(problem)
    return int(any(problems))


def _tell(run: Run, flags: Flags) -> None:
    """`run-task` keeps standard output for its JSON."""
    with contextlib.suppress(OSError):
        show(run.record, Console(stderr=bool(flags.task_id), highlight=False), flags.dry_run)
        for trial in run.record.trials if flags.task_id else ():
            located = trial.model_copy(update={"trace": str(run.folder.locate(trial.trace))})
            print(located.model_dump_json(ensure_ascii=True), flush=True)
    say(f"Saved: {run.folder.path / RUN_FILE}" if run.folder.saved else f"Not saved: {run.folder.path / RUN_FILE}")


def _copy(run: Run, target: Path) -> None:
    try:
        copy_run(run.record, run.folder, target)
    except OSError as error:
        say(f"Cannot write {target}: {error.strerror}.")


def _refresh(runs_root: Path, benchmark: str) -> None:
    from bitgn_agent import reports

    try:
        say(f"Report: {reports.refresh(runs_root, benchmark)}")
    except Exception as error:  # noqa: BLE001 - the run is safe, and its exit code must not depend on a page
        say(f"The report was not refreshed: {error}")


def _export(run: Run, endpoint: str) -> None:
    from bitgn_agent.reports import otel

    os.environ.setdefault("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint)  # the exporter does not read .env
    try:
        otel.export(run.record, run.folder.path)
    except Exception as error:  # noqa: BLE001 - likewise for a collector
        say(f"The run was not exported: {error}")


def _shortfall(run: Run, dry_run: bool) -> str:
    record = run.record
    if record.state == "open" and not dry_run:
        why = f" ({run.error})" if run.error else ""
        how = (
            "" if record.platform == ARENA else f"; finish it with: bitgn-agent run-benchmark --resume {record.run_id}"
        )
        return f"Run {record.run_id} is still open{why}{how}"
    if run.error:
        return f"Run {record.run_id} stopped short ({run.error})."
    # A trial that ended without leaving a record here is vouched for by its score.
    lost = [t.task_id for t in record.trials if t.state != "done" or not (t.answer or t.score)]
    return f"Not answered in run {record.run_id}: {' '.join(lost)}" if lost else ""


def _floor(records: list[RunRecord], floor: float | None) -> str:
    scores = [record.score for record in records if record.score is not None]
    if floor is None or not records:
        return ""
    if len(scores) < len(records):
        return f"There is no score to hold against --fail-under {floor:g}."
    return f"The score {fmean(scores):.4f} is under --fail-under {floor:g}." if fmean(scores) < floor - 1e-9 else ""
