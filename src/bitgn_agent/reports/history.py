"""Finding and opening saved runs, ours and the peers'."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from pydantic import ValidationError

from bitgn_agent.core.events import Event
from bitgn_agent.core.runfile import RUN_VERSION, RunRecord, TrialRecord
from bitgn_agent.protocol.trace import read_trace
from bitgn_agent.reports import peers
from bitgn_agent.reports.inputs import BadInput, misfit, read_json

RUN_FILE = "run.json"
RECENT = ("latest", "previous")


@dataclass(frozen=True)
class Run:
    """A run and the file that it came from."""

    record: RunRecord
    path: Path
    ours: bool = True

    @property
    def name(self) -> str:
        """What to call it in a command. A local platform may repeat an id, but no two runs share a folder."""
        return self.path.absolute().parent.name if self.path.name == RUN_FILE else self.record.run_id

    @property
    def graded(self) -> list[TrialRecord]:
        """The trials that the grader judged: not sealed, force-closed or left unstarted."""
        return [trial for trial in self.record.trials if trial.state == "done" and trial.score is not None]

    @property
    def mean(self) -> float | None:
        """The mean score of the graded trials."""
        return fmean(trial.score or 0 for trial in self.graded) if self.graded else None

    @property
    def driver(self) -> str:
        """What decided: the model and its engine or agent."""
        model, engine = self.record.model, self.record.engine
        return f"{model} ({engine})" if model and engine else model or ("no model" if self.ours else engine)

    def trial(self, task_id: str) -> TrialRecord:
        """A trial by its task id, ignoring case and leading zeros."""
        for trial in self.record.trials:
            if natural(trial.task_id) == natural(task_id):
                return trial
        ids = sorted((trial.task_id for trial in self.record.trials), key=natural)
        span = f"its tasks go from {ids[0]} to {ids[-1]}" if ids else "it has none"
        raise BadInput(f"Run {self.record.run_id} has no task {task_id}; {span}.")

    def trace_path(self, trial: TrialRecord) -> Path | None:
        """Where a trial's trace lies, if it is ours and still there."""
        path = self.path.parent / trial.trace
        return path if self.ours and path.suffix == ".jsonl" and os.path.isfile(path) else None

    def events(self, trial: TrialRecord) -> list[Event]:
        """A trial's events; none where there is no trace."""
        path = self.trace_path(trial)
        try:
            return read_trace(path) if path else []
        except (OSError, ValueError) as error:
            raise BadInput(f"The trace of {trial.task_id} cannot be read: {error}.") from None


@dataclass
class History:
    """The runs under a folder, oldest first, and a sentence on each JSON file that is not one."""

    runs: list[Run] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def natural(name: str) -> list[tuple[int, str]]:
    """A sort key under which t2 comes before t10."""
    return [(int(digits or -1), text) for digits, text in re.findall(r"([0-9]{1,18})|([^0-9]+)", name.strip().lower())]


def load(path: Path) -> list[Run]:
    """The runs in one file."""
    data = read_json(path)
    try:
        if isinstance(data, dict) and data.get("format") == RunRecord.model_fields["format"].default:
            if isinstance(version := data.get("version"), int) and version > RUN_VERSION:
                raise BadInput(f"{path} is a version {version} run; upgrade bitgn-agent to read it.")
            record = RunRecord.model_validate(data)
            if odd := [trial.task_id for trial in record.trials if not 0 <= (trial.score or 0) <= 1]:
                raise BadInput(f"{path}: the score of {odd[0]} is not between 0 and 1.")
            return [Run(record, path)]
        if peers.recognises(data):
            return [Run(record, path, ours=False) for record in peers.convert(data, path)]
    except ValidationError as error:
        raise misfit(path, error) from None
    raise BadInput(f"{path} is not a run file.")


def scan(root: Path) -> History:
    """Every run below a folder. A copy of one of ours, as `--output` makes, counts once."""
    history, seen = History(), set[tuple[str, float]]()
    for path in sorted(_candidates(root), key=lambda path: (path.name != RUN_FILE, path)):
        try:
            runs = load(path)
        except BadInput as error:
            history.skipped.append(str(error))
            continue
        for run in runs:
            if (key := (run.record.run_id, run.record.started_at.timestamp())) not in seen:
                seen.add(key)
                history.runs.append(run)
    history.runs.sort(key=lambda run: run.record.started_at.timestamp())
    return history


def _candidates(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        paths = (Path(folder, name) for name in names if name.lower().endswith(".json") and not name.startswith("."))
        yield from filter(Path.is_file, paths)


def find_all(name: str, root: Path) -> History:
    """The runs that an argument names: a file, a folder of any number of runs, a run id, `latest` or `previous`."""
    if name not in RECENT and os.path.exists(name):
        found = scan(Path(name)) if os.path.isdir(name) else History(load(Path(name)))
        if not found.runs:
            raise BadInput(found.skipped[0] if len(found.skipped) == 1 else f"There is no run in {name}.")
        return found
    runs = scan(root).runs
    if name in RECENT and runs:
        series = [run for run in runs if run.record.benchmark == runs[-1].record.benchmark]
        if len(series) <= RECENT.index(name):
            raise BadInput(f"There is only one run of {runs[-1].record.benchmark} in {root}, so none is previous.")
        return History([series[-1 - RECENT.index(name)]])
    if named := [run for run in runs if name in (run.record.run_id, run.name)]:
        return History(named[-1:])
    if name in RECENT:
        raise BadInput(f"There is no run in {root} yet; make one with run-benchmark, or name another --runs-root.")
    raise BadInput(f"{name} is no file or folder, and no run in {root} has that id.")


def find(name: str, root: Path) -> Run:
    """The one run that an argument names."""
    runs = find_all(name, root).runs
    if len(runs) > 1:
        raise BadInput(f"{name} holds {len(runs)} runs; name one, such as {runs[-1].name}.")
    return runs[0]
