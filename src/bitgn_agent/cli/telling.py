"""What the offline commands print."""

import difflib
import json
import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from pydantic_core import to_jsonable_python

from bitgn_agent.cli import printing
from bitgn_agent.policy import Rulebook
from bitgn_agent.reports import cases, story
from bitgn_agent.reports.local import FileChange, Reply
from bitgn_agent.reports.replay import Replayed

MAX_GAPS = 10


def reply(instruction: str, told: Reply, applied: bool) -> None:
    """One request's reading, decision, answer and changes."""
    steps = [
        (label if applied or label != "Change" else "Planned", text) for label, text in story.reasoning(told.events)
    ]
    printing.rows([("Asked", instruction), *steps, *story.answered(told.answer)])
    printing.rows(("File", _diff(change)) for change in told.changes)
    for text in _gaps(told.never_recorded):
        printing.line(text)
    if told.changes:
        printing.line(
            "The folder was changed." if applied else "Nothing was written: only --workspace with --apply does that."
        )


def reply_as_json(told: Reply, applied: bool) -> None:
    """The same, as one JSON object in ASCII."""
    fields = to_jsonable_python(replace(told, events=()))
    del fields["events"]
    print(json.dumps(fields | {"applied": applied}, indent=2))


def _diff(change: FileChange) -> str:
    if change.after is None:
        return f"{change.path} (deleted)"
    lines = list(difflib.unified_diff((change.before or "").splitlines(), change.after.splitlines(), n=0))[2:]
    marked = (f"{line[0]} {line[1:]}" for line in lines if not line.startswith("@@"))
    return "\n".join((change.path + " (new)" * (change.before is None), *marked))


def case(folder: Path, metadata: cases.Metadata) -> None:
    """A case that was just saved, and what to do with it."""
    checks = metadata.model_dump(mode="json", exclude_defaults=True, include=cases.EXPECTATIONS)
    expects = "\n".join(f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in checks.items())
    printing.rows(
        [
            ("Saved", str(folder)),
            ("Asked", metadata.instruction),
            ("Caller", f"{metadata.actor_id} ({', '.join(metadata.roles)})"),
            ("Expects", expects or "only a decision, since the trial has no grade"),
            ("Edit", str(folder / cases.METADATA)),
            ("Next", f"bitgn-agent replay {shlex.quote(str(folder))}"),
        ]
    )


def replayed(result: Replayed) -> None:
    """One case's verdict, and why."""
    printing.line(f"{result.verdict.upper()} {result.case}", bold=True)
    if result.verdict == "incomplete":
        advice = f"Put what is missing in {Path(result.case, cases.WORKSPACE)}, or snapshot a newer run."
        told = [*result.faults, *_gaps(result.never_recorded), advice]
    else:
        told = [*result.faults, *(f"changed: {text}" for text in result.differences), *_gaps(result.never_recorded)]
    if result.verdict == "pass" and result.vague:
        told.append(f"This shows only that the answer changed; say what is right in {cases.METADATA} to check more.")
    for text in told:
        printing.line(text, depth=1)


def _gaps(calls: Sequence[str]) -> list[str]:
    more = [f"{len(calls) - MAX_GAPS} more calls"] * (len(calls) > MAX_GAPS)
    return [f"never recorded: {call}" for call in (*calls[:MAX_GAPS], *more)]


def rulebooks(books: Sequence[Rulebook]) -> None:
    """Each job's figures and conditions beside the words that they came from."""
    for book in books:
        printing.line(f"{book.job}: {book.path}", bold=True)
        for name, value in book.figures.items():
            printing.line(f"{name}: {value}", depth=1)
        for quote, conditions in groupby(book.conditions, lambda condition: condition.quote):
            printing.line(f'"{quote}"', depth=1)
            printing.line(f"-> {' and '.join(map(str, conditions))}", depth=2)
        for doubt in book.unread:
            printing.line(f'NOT UNDERSTOOD, in {doubt.path}: "{doubt.passage}"', depth=1)
        printing.line("")
    jobs = [book.job for book in books if book.unread]
    printing.line(
        f"Until these are understood, the rules hand on: {', '.join(jobs)}." if jobs else "All is understood."
    )
