"""The page's tables and chart, as plain values."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from bitgn_agent.core.runfile import TrialRecord
from bitgn_agent.reports.causes import cause, standing
from bitgn_agent.reports.history import Run, natural
from bitgn_agent.reports.triage import by_family

_MARKS = {"won": "✓", "lost": "✕", "sealed": "?", "pending": "…", "force-closed": "⊘", "not started": "–"}


class Cell(NamedTuple):
    """One trial in the heatmap."""

    standing: str
    mark: str
    label: str


class Task(NamedTuple):
    """A row of the heatmap; a cell is None where the run had no such task."""

    id: str
    family: str
    cells: list[Cell | None]


class Family(NamedTuple):
    """A family's mean in the latest graded run, and in all."""

    name: str
    latest: float | None
    overall: float
    trials: int


class Driver(NamedTuple):
    """A model's whole runs, averaged. None is unknown."""

    name: str
    runs: int
    score: float
    spread: float | None
    seconds: float | None
    tokens: float | None
    cost: float | None


class Point(NamedTuple):
    """A run on the chart, placed in percent from its top left."""

    x: float
    y: float
    run: Run
    whole: bool


class Chart(NamedTuple):
    """Scores over time, on an axis from `floor` to 1."""

    floor: float
    points: list[Point]


def points(score: float | None) -> str:
    """A mean score out of 100, as the leaderboard shows it."""
    return "n/a" if score is None else f"{score * 100:.1f}"


def duration(seconds: float | None) -> str:
    """Seconds, or minutes where they are many."""
    return "n/a" if not seconds else f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def heatmap(runs: Sequence[Run]) -> list[Task]:
    """Tasks down in natural order, runs across."""
    columns = [{trial.task_id: trial for trial in run.record.trials} for run in runs]
    tasks = []
    for id in sorted({id for column in columns for id in column}, key=natural):
        trials = [column.get(id) for column in columns]
        jobs = Counter(trial.family for trial in trials if trial and trial.family)
        cells = [_cell(trial, run) if trial else None for trial, run in zip(trials, runs, strict=True)]
        tasks.append(Task(id, jobs.most_common(1)[0][0] if jobs else "", cells))
    return tasks


def _cell(trial: TrialRecord, run: Run) -> Cell:
    state = standing(trial, run.record)
    mark = _MARKS.get(state) or f"{min(trial.score or 0, 0.99):.2f}"[1:]
    return Cell(state.replace(" ", "-"), mark, f"lost: {cause(trial)}" if state == "lost" else state)


def families(runs: Sequence[Run]) -> list[Family]:
    """The weakest first."""
    latest = by_family([run for run in runs if run.graded][-1:])
    rows = [Family(job, _mean(latest.get(job, [])), fmean(all), len(all)) for job, all in by_family(runs).items()]
    return sorted(rows, key=lambda row: (row.overall if row.latest is None else row.latest, row.overall, row.name))


def _whole(runs: Sequence[Run]) -> list[bool]:
    """Which runs are comparable: graded throughout, and not a few chosen tasks. Benchmarks grow, hence the half."""
    most = max((len(run.graded) for run in runs), default=0)
    return [len(run.graded) == len(run.record.trials) and len(run.graded) * 2 > most for run in runs]


def drivers(runs: Sequence[Run]) -> list[Driver]:
    """The best first."""
    groups = defaultdict[str, list[Run]](list)
    for run in (run for run, whole in zip(runs, _whole(runs), strict=True) if whole):
        groups[run.driver].append(run)
    return sorted((_driver(name, group) for name, group in groups.items()), key=lambda driver: -driver.score)


def _driver(name: str, runs: Sequence[Run]) -> Driver:
    scores = [run.mean or 0 for run in runs]
    usages = [[trial.usage for trial in run.graded] for run in runs]
    tokens = _mean(sum(usage.input_tokens + usage.output_tokens for usage in run) for run in usages)
    priced = [run for run in usages if all(usage.cost_usd is not None for usage in run)]
    return Driver(
        name=name,
        runs=len(runs),
        score=fmean(scores),
        spread=stdev(scores) if len(scores) > 1 else None,
        seconds=_mean(sum(trial.seconds for trial in run.graded) for run in runs),
        tokens=tokens if tokens or runs[0].ours else None,
        cost=_mean(sum(usage.cost_usd or 0 for usage in run) for run in priced),
    )


def _mean(values: Iterable[float]) -> float | None:
    return fmean(known) if (known := list(values)) else None


def chart(runs: Sequence[Run]) -> Chart:
    """Evenly spaced, since runs come in bursts."""
    scored = [(run, run.mean, whole) for run, whole in zip(runs, _whole(runs), strict=True) if run.mean is not None]
    floor = min(math.floor(min((mean for _, mean, _ in scored), default=0) * 10) / 10, 0.9)
    return Chart(
        floor,
        [
            Point(round(100 * (index + 0.5) / len(scored), 2), round(100 * (1 - mean) / (1 - floor), 2), run, whole)
            for index, (run, mean, whole) in enumerate(scored)
        ],
    )
