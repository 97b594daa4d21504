"""A run's folder: its run file, its traces, and the lock that keeps a second process out."""

import contextlib
import hashlib
import os
import re
import secrets
import sys
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from bitgn_agent.core.runfile import RUN_VERSION, RunRecord
from bitgn_agent.runs.plan import UsageError

RUN_FILE = "run.json"
DRY_RUN = "/dry-run"
"""Ends the benchmark id of a dry run, which keeps it out of a benchmark's history and out of `--resume`."""


class RunFolder:
    """Trouble with the disk is reported once for each cause, and never stops a run."""

    def __init__(self, path: Path, notify: Callable[[str], None]) -> None:
        self.path, self._notify = path, notify
        self.saved = False
        """The run file holds the last record that it was given."""
        self._causes: set[int | None] = set()
        self._lock: int | None = None

    @classmethod
    def create(cls, root: Path, benchmark: str, notify: Callable[[str], None]) -> "RunFolder":
        """A folder that no other run has."""
        name = f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}"
        folder = cls(root / file_name(benchmark.replace("/", "__")) / name, notify)
        try:
            folder.path.mkdir(parents=True)
        except OSError as error:
            folder.report(error)
        folder.claim()
        return folder

    def claim(self) -> bool:
        """Hold the folder until `release` or the death of this process; False if another holds it."""
        if sys.platform != "win32":
            import fcntl

            try:
                self._lock = os.open(self.path, os.O_RDONLY)
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                self.release()
                return not isinstance(error, BlockingIOError)  # some file systems have no locks
        return True

    def release(self) -> None:
        """Let another process resume the run."""
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def save(self, run: RunRecord) -> None:
        """Replace the run file."""
        try:
            write_run(self.path / RUN_FILE, run)
            self.saved = True
        except OSError as error:
            self.saved = False
            self.report(error)

    def trace_of(self, task_id: str, log_dir: Path | None) -> str:
        """Where a new trial's trace goes, as the run file names it."""
        name = f"{file_name(task_id)}.jsonl"
        return relative(log_dir / self.path.parent.name / self.path.name / name, self.path) if log_dir else name

    def locate(self, trace: str) -> Path:
        """A trace's path. It holds even when this folder could not be made."""
        return Path(os.path.normpath(self.path.resolve() / trace))

    def report(self, error: OSError) -> None:
        """Tell the user that something is not being saved."""
        if error.errno not in self._causes:
            self._causes.add(error.errno)
            self._notify(f"Cannot write {error.filename or self.path}: {error.strerror}. The run goes on without it.")


def write_run(path: Path, run: RunRecord) -> None:
    """Write a run file in one step, so that a reader or a crash never meets half of one."""
    text = run.model_dump_json(indent=1) + "\n"
    if path.is_symlink() or (path.exists() and not path.is_file()):  # replacing would destroy the link or device
        path.write_text(text, encoding="utf-8")
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def copy_run(run: RunRecord, folder: RunFolder, target: Path) -> None:
    """Save a run file elsewhere, still pointing at its traces."""
    moved = (t.model_copy(update={"trace": relative(folder.locate(t.trace), target.parent)}) for t in run.trials)
    write_run(target, run.model_copy(update={"trials": tuple(moved)}))


def find_run(
    root: Path, platform: str, run_id: str, notify: Callable[[str], None]
) -> tuple[RunFolder, RunRecord] | None:
    """Claim the newest run with this id on this platform; without an id, the newest that is open and idle."""
    for path in sorted(root.glob(f"*/*/{RUN_FILE}"), key=lambda path: path.parent.name, reverse=True):
        try:
            run = RunRecord.model_validate_json(path.read_text(encoding="utf-8-sig"))
        except (OSError, UnicodeError, ValidationError):
            notify(f"Skipped {path}, which cannot be read as a run file.")
            continue
        dry = run.benchmark.endswith(DRY_RUN)
        if run.platform != platform or not (run.run_id == run_id if run_id else run.state == "open" and not dry):
            continue
        if dry or run.version > RUN_VERSION:
            raise UsageError(f"Run {run.run_id} {'was a dry run' if dry else 'needs a newer bitgn-agent'}.")
        if (folder := RunFolder(path.parent, notify)).claim():
            return folder, run
        if run_id:
            raise UsageError(f"Run {run_id} is being run by another process.")
    return None


def file_name(text: str) -> str:
    """Outside text as one harmless name; texts that differ keep different names."""
    safe = re.sub(r"[^\w.-]|^\.", "_", text[:80], flags=re.ASCII)
    return safe if safe and safe == text else f"{safe}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"


def relative(path: Path, folder: Path) -> str:
    """A path as seen from a folder, or in full if it is on another drive."""
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:
        return str(path.resolve())
