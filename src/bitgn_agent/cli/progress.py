"""Progress on standard error: a live bar on a terminal, and a plain line a trial elsewhere."""

import contextlib
import sys
import time
from collections.abc import Iterator

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from bitgn_agent.cli.errors import plain, say
from bitgn_agent.core.decision import Outcome
from bitgn_agent.core.runfile import RunRecord, TrialRecord
from bitgn_agent.runs.plan import Watcher

_QUIET_SECONDS = 5.0


class Lines:
    """A Watcher for logs and pipes."""

    def __init__(self) -> None:
        self.total = self.done = 0
        self._last_note = ("", 0.0)

    def note(self, text: str) -> None:
        # Every call in flight meets the same rate limit or outage; one line says it.
        subject, now = text.partition(" (")[0], time.monotonic()
        if subject != self._last_note[0] or now - self._last_note[1] > _QUIET_SECONDS:
            self._last_note = subject, now
            self._print(text)

    def began(self, run: RunRecord) -> None:
        left = sum(trial.state in ("not_started", "running") for trial in run.trials)
        self.total += left
        trials = f"{left}" if left == len(run.trials) else f"{left} left of {len(run.trials)}"
        self._print(f"Run {run.run_id}: {run.benchmark} on {run.platform}, {trials} trials, {run.model or 'no model'}")

    def finished(self, trial: TrialRecord) -> None:
        self.done += 1
        self._print(f"[{self.done}/{self.total}] {_told(trial)}")

    def _print(self, text: str) -> None:
        say(text)


class Bar(Lines):
    """A Watcher for a terminal. Only a trial in trouble gets a line of its own."""

    def __init__(self, progress: Progress) -> None:
        super().__init__()
        self._progress, self._task = progress, progress.add_task("", total=None)

    def began(self, run: RunRecord) -> None:
        super().began(run)
        self._progress.update(self._task, total=self.total)

    def finished(self, trial: TrialRecord) -> None:
        self._progress.update(self._task, advance=1, description=plain(_told(trial), 48))
        if trial.error:
            self._print(_told(trial))

    def _print(self, text: str) -> None:
        self._progress.console.print(Text(plain(text)))


@contextlib.contextmanager
def watching() -> Iterator[Watcher]:
    """The Watcher that suits standard error."""
    if not sys.stderr.isatty():
        yield Lines()
        return
    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as progress:
        yield Bar(progress)


def outcome_of(trial: TrialRecord) -> str:
    """How a trial was answered, in a word or two."""
    if trial.answer is None:
        return "no answer"
    if trial.answer.outcome == Outcome.ERROR:
        return "failed" if trial.error else "abstained"
    return trial.answer.outcome.name.lower()


def _told(trial: TrialRecord) -> str:
    cause = f": {trial.error}" if trial.error else ""
    return f"{trial.task_id} {trial.family or 'unread'}, {outcome_of(trial)}, {trial.seconds:.2f} s{cause}"
