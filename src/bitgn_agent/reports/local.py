"""One trial without the platform."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import JsonValue

from bitgn_agent.agent import run_trial
from bitgn_agent.core.decision import Answer, Decision, Effect, Outcome
from bitgn_agent.core.events import Committed, Event, Understood
from bitgn_agent.engines.trial import Engine
from bitgn_agent.protocol.capture import Recorded
from bitgn_agent.protocol.replay import ReplayWorkspace


@dataclass(frozen=True)
class FileChange:
    """A file's text before and after; None where there is no such file."""

    path: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Reply:
    """What the agent made of one request."""

    answer: Answer
    request: dict[str, JsonValue] | None
    """How the instruction was read, or None if it was not."""
    engine: str
    """The engine that decided; empty if all abstained."""
    rule: str
    """The clause that decided."""
    effects: tuple[Effect, ...]
    changes: tuple[FileChange, ...]
    error: str
    never_recorded: tuple[str, ...]
    """What the agent asked of a saved trial that it does not hold."""
    events: tuple[Event, ...]


async def attempt(instruction: str, workspace: ReplayWorkspace, engines: Sequence[Engine]) -> Reply:
    """Run a whole trial, guard and commit included. The workspace decides whether changes reach the disk."""
    events: list[Event] = []
    result = await run_trial(instruction, Recorded(workspace, events.append), engines, events.append)
    decision = result.decision or Decision(outcome=Outcome.ERROR, message=result.error)
    return Reply(
        answer=result.answer or Answer(outcome=Outcome.ERROR, message=result.error),
        request=next((event.request for event in reversed(events) if isinstance(event, Understood)), None),
        engine=result.engine,
        rule=decision.rule,
        effects=tuple(event.effect for event in events if isinstance(event, Committed)),
        changes=tuple(FileChange(path, *texts) for path, texts in sorted(workspace.files.changes.items())),
        error=result.error,
        never_recorded=tuple(workspace.gaps),
        events=tuple(events),
    )
