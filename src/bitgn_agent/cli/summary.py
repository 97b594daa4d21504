"""The table that closes a run: score by family, what was lost and why, time and tokens."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from bitgn_agent.cli.errors import plain
from bitgn_agent.cli.progress import outcome_of
from bitgn_agent.core.runfile import RunRecord, TrialRecord

SHOWN_LOSSES = 20


def show(run: RunRecord, console: Console, dry_run: bool = False) -> None:
    """Print a run's summary."""
    console.print(_families(run))
    for line in [*(_drafts(run) if dry_run else [*_losses(run), _headline(run)]), _spending(run)]:
        console.print(Text(plain(line)), soft_wrap=True)


def _families(run: RunRecord) -> Table:
    figures = (Column(name, justify="right") for name in ("trials", "score", "seconds", "calls", "tokens"))
    table = Table("family", *figures, box=box.SIMPLE_HEAD)
    families: defaultdict[str, list[TrialRecord]] = defaultdict(list)
    for trial in run.trials:
        families[trial.family or ("(unread)" if trial.calls else "(not run)")].append(trial)
    for name, trials in sorted(families.items()):
        table.add_row(Text(plain(name, 30)), *_figures(run, trials))
    table.add_row("all", *_figures(run, run.trials), style="bold")
    return table


def _figures(run: RunRecord, trials: Sequence[TrialRecord]) -> list[str]:
    scores = [trial.score or 0.0 for trial in trials]
    return [
        str(len(trials)),
        f"{fmean(scores):.3f}" if run.state == "scored" and scores else "-" if run.state == "open" else run.state,
        f"{sum(trial.seconds for trial in trials):.1f}",
        str(sum(trial.calls for trial in trials)),
        f"{sum(trial.usage.input_tokens + trial.usage.output_tokens for trial in trials):,}",
    ]


def _losses(run: RunRecord) -> list[str]:
    """Without scores, the losses that are known: trials that failed or abstained."""
    lost = [trial for trial in run.trials if _is_lost(trial)]
    lines = [_loss(trial) for trial in lost[:SHOWN_LOSSES]]
    if len(lost) > SHOWN_LOSSES:
        lines.append(f"... and {len(lost) - SHOWN_LOSSES} more; `bitgn-agent triage` groups them all.")
    return lines


def _is_lost(trial: TrialRecord) -> bool:
    if trial.score is not None:
        return trial.score < 1
    return bool(trial.error) or outcome_of(trial) == "abstained"


def _loss(trial: TrialRecord) -> str:
    outcome = outcome_of(trial)
    ours = trial.answer.message if trial.answer and outcome == "abstained" else trial.error
    score = "" if trial.score is None else f" scored {trial.score:.2f}"
    reasons = "; ".join(plain(reason, 200) for reason in (*trial.complaints, ours) if reason)
    return f"{trial.task_id}{score} ({trial.family or 'unread'}, {outcome}): {reasons or 'no reason given'}"


def _drafts(run: RunRecord) -> list[str]:
    drafts = [
        f"{trial.task_id} ({outcome_of(trial)}): {plain(trial.answer.message if trial.answer else trial.error, 160)}"
        for trial in run.trials
    ]
    return [*drafts, "A dry run: nothing was changed, answered or submitted."]


def _headline(run: RunRecord) -> str:
    count = len(run.trials)
    if run.score is not None:
        return f"Score {run.score:.3f}: {run.score * count:.1f} of {count} points on {run.benchmark}."
    if run.state == "open":
        return f"Not submitted: {sum(trial.state == 'done' for trial in run.trials)} of {count} trials are finished."
    if run.state == "sealed":
        return "Submitted. The scores are sealed."
    return f"Submitted. The scores are pending; fetch them with: bitgn-agent run-benchmark --resume {run.run_id}"


def _spending(run: RunRecord) -> str:
    clock = f", {(run.finished_at - run.started_at).total_seconds():.1f} s on the clock" if run.finished_at else ""
    seconds = f"Trials took {sum(trial.seconds for trial in run.trials):.1f} s summed{clock}."
    used = [trial.usage for trial in run.trials if trial.usage.calls]
    if not used:
        return f"{seconds} No model calls."
    known = all(usage.cost_usd is not None for usage in used)
    cost = f"${sum(usage.cost_usd or 0 for usage in used):.4f}" if known else "cost unknown"
    return (
        f"{seconds} {sum(usage.calls for usage in used)} model calls: {sum(usage.input_tokens for usage in used):,} "
        f"tokens in ({sum(usage.cached_tokens for usage in used):,} cached), "
        f"{sum(usage.output_tokens for usage in used):,} out, {cost}."
    )
