"""Losses by cause and family, and what changed between two sets of runs, as lines of text."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from bitgn_agent.core.runfile import TrialRecord
from bitgn_agent.reports import noise
from bitgn_agent.reports.causes import cause, family, faults, standing
from bitgn_agent.reports.history import RUN_FILE, Run, natural
from bitgn_agent.reports.inputs import BadInput

_APART = ("sealed", "pending", "force-closed", "not started")
MAX_COMPLAINTS = 3
MAX_COMPLAINT_CHARS = 600
MAX_QUOTE_CHARS = 200


class Line(NamedTuple):
    """A line at a depth of indentation. Its text may be hostile."""

    depth: int
    text: str


def losses(run: Run) -> Iterator[Line]:
    """One run's losses, the costliest cause first, and then the trials that were never judged."""
    yield Line(0, heading(run))
    causes = defaultdict[str, list[TrialRecord]](list)
    for trial in _short(run):
        causes[cause(trial)].append(trial)
    if run.graded and not causes:
        yield Line(0, "Nothing was lost.")
    for name, trials in sorted(causes.items(), key=lambda item: -_cost(item[1])):
        yield Line(0, "")
        yield Line(0, f"{name}: {' '.join(trial.task_id for trial in trials)}")
        for job in sorted({family(trial) for trial in trials}):
            same = [trial for trial in trials if family(trial) == job]
            yield Line(1, f"{job}: {_cost(same):.2f} lost")
            for trial in same:
                yield from _loss(run, trial)
    for state in _APART:
        if ids := [trial.task_id for trial in run.record.trials if standing(trial, run.record) == state]:
            yield Line(0, "")
            yield Line(0, f"{state}, not counted as wrong: {' '.join(sorted(ids, key=natural))}")


def heading(run: Run) -> str:
    """A run in one line."""
    record, graded = run.record, len(run.graded)
    score = record.state if run.mean is None else f"score {run.mean:.3f} over {graded} graded of {len(record.trials)}"
    return f"{record.run_id}, {record.benchmark}, {run.driver}: {score}"


def _short(run: Run) -> list[TrialRecord]:
    return sorted((trial for trial in run.graded if (trial.score or 0) < 1), key=lambda trial: natural(trial.task_id))


def _cost(trials: Sequence[TrialRecord]) -> float:
    return sum(1 - (trial.score or 0) for trial in trials)


def _loss(run: Run, trial: TrialRecord) -> Iterator[Line]:
    yield Line(2, f"{trial.task_id} ({trial.score:.2f}) {_cut(trial.instruction)}")
    # A partial score's complaints are a tally, whose last line sums it up.
    shown = faults(trial)[-1:] if trial.score else faults(trial)[:MAX_COMPLAINTS]
    yield from (Line(3, f"grader: {_cut(complaint, MAX_COMPLAINT_CHARS)}") for complaint in shown)
    if trial.error:
        yield Line(3, f"error: {trial.error}")
    elif trial.answer and trial.answer.message and not trial.score:
        yield Line(3, f"answer: {_cut(trial.answer.message)}")
    if trace := run.trace_path(trial) or (not run.ours and trial.trace):
        yield Line(3, f"trace: {trace}")


def _cut(text: str, limit: int = MAX_QUOTE_CHARS) -> str:
    return text if len(text) <= limit else text[:limit] + "..."


def changes(before: Sequence[Run], after: Sequence[Run]) -> Iterator[Line]:
    """What was cleared (-) and what is new (+), how each family moved, and whether the score's move beats the noise."""
    for side, runs in (("before", before), ("after", after)):
        if not any(run.graded for run in runs):
            raise BadInput(f"No trial of --{side} is graded, so there is nothing to compare.")
        yield from (Line(0, f"{side}: {heading(run)}") for run in runs)
    if len(names := sorted({run.record.benchmark for run in (*before, *after)})) > 1:
        raise BadInput(f"These runs are of different benchmarks: {' and '.join(names)}.")
    yield Line(0, "")
    yield from _cleared_and_new(before, after)
    yield from _moved_families(before, after)
    yield Line(0, "")
    yield from _verdict(*([run.mean for run in runs if run.mean is not None] for runs in (before, after)))


def _cleared_and_new(before: Sequence[Run], after: Sequence[Run]) -> Iterator[Line]:
    old, new = ({trial.task_id for run in runs for trial in run.graded} for runs in (before, after))
    was, now = (
        {(cause(trial), trial.task_id) for run in runs for trial in _short(run) if trial.task_id in old & new}
        for runs in (before, after)
    )
    for name in sorted({name for name, _ in was ^ now}):
        marks = (
            sign + task
            for sign, moved in (("-", was - now), ("+", now - was))
            for task in sorted((task for why, task in moved if why == name), key=natural)
        )
        yield Line(0, f"{name}: {' '.join(marks)}")
    yield Line(0, f"{len(was - now)} cleared (-), {len(now - was)} new (+), {len(was & now)} unchanged")
    if fresh := [(run, trial) for run in after for trial in _short(run) if (cause(trial), trial.task_id) in now - was]:
        run, trial = fresh[0]
        which = run.name if run.path.name == RUN_FILE else str(run.path)
        yield Line(0, f"to see a new one: bitgn-agent trace {shlex.join((which, trial.task_id))}")
    if old ^ new:
        yield Line(0, f"graded on one side only: {' '.join(sorted(old ^ new, key=natural))}")


def by_family(runs: Sequence[Run]) -> dict[str, list[float]]:
    """The graded scores of each family."""
    scores = defaultdict[str, list[float]](list)
    for trial in (trial for run in runs for trial in run.graded):
        scores[family(trial)].append(trial.score or 0)
    return scores


def _moved_families(before: Sequence[Run], after: Sequence[Run]) -> Iterator[Line]:
    """A task id is another task in the next run, so families are the steadier comparison."""
    old, new = by_family(before), by_family(after)
    moves = sorted((fmean(new[job]) - fmean(old[job]), job) for job in old.keys() & new.keys())
    if moved := [job for move, job in moves if abs(move) >= 0.005]:
        yield from (Line(0, ""), Line(0, "by family:"))
    for job in moved:
        counts = f"{len(old[job])} and {len(new[job])} trials"
        yield Line(1, f"{job}: {fmean(old[job]):.2f} -> {fmean(new[job]):.2f} ({counts})")


def _verdict(before: Sequence[float], after: Sequence[float]) -> Iterator[Line]:
    for side, scores in (("before", before), ("after", after)):
        if len(scores) > 1:
            spread = f"standard deviation {stdev(scores):.3f}, from {min(scores):.3f} to {max(scores):.3f}"
            yield Line(0, f"{side}: mean {fmean(scores):.3f} of {len(scores)} runs, {spread}")
    difference = noise.compare(before, after)
    if difference.margin is None:
        yield Line(0, f"difference {difference.change:+.3f}; give two or more runs a side to tell it from noise")
    else:
        verdict = "beats the noise" if difference.beats_noise else "is within the noise"
        yield Line(0, f"difference {difference.change:+.3f} ± {difference.margin:.3f} (95%): it {verdict}")
