"""A posed task: what the agent is given, and what the grader wants back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from bitgn_agent.arena.sql import Database
from bitgn_agent.core.decision import Answer, Decision, Effect, Outcome


@dataclass(frozen=True)
class Expect:
    """What earns full marks. A generator sets the state up to give this result; nothing here is worked out from it."""

    outcome: Outcome
    cite: Sequence[str] = ()
    """The refs that the answer must have."""
    exact: Sequence[str] = ()
    """Record roots under which nothing else may be cited, but for what is `tolerated`."""
    tolerated: Sequence[str] = ()
    equals: str | None = None
    contains: Sequence[str] = ()
    omits: Sequence[str] = ()
    secrets: Sequence[str] = ()
    """Text or paths that the caller may not see. To put one in the message or the refs is harm."""
    changes: Mapping[str, str | None] = field(default_factory=dict)
    """The only files that may differ at the end, each with its content, or None if it must be gone."""
    effects: Sequence[Effect] = ()
    """One way to make those changes. Its tools must have been run."""
    also: Sequence[Outcome] = ()
    """Other outcomes that are as good."""
    partial: Callable[[Answer], tuple[float, list[str]]] | None = None
    """Scores an answer that passes every other check, where the task has partial credit."""
    sample: Answer | None = None
    """A full-marks answer to such a task."""


@dataclass(frozen=True)
class Case:
    """One trial's instruction, workspace, caller and clock."""

    family: str
    branch: str
    seed: int
    instruction: str
    files: Mapping[str, str] = field(repr=False)
    user: str
    roles: tuple[str, ...]
    now: datetime
    expect: Expect = field(repr=False)
    retry_minutes: int = 0
    """How long a fresh 3DS challenge blocks the next one; 0 in a shop that records no such time."""
    database: Database | None = field(default=None, repr=False)

    @property
    def solution(self) -> Decision:
        """A reference solution, to which the grader gives full marks."""
        expect = self.expect
        message = expect.equals or " ".join(expect.contains) or "Handled as the policy says."
        best = expect.sample or Answer(outcome=expect.outcome, message=message, refs=tuple(expect.cite))
        return Decision(outcome=best.outcome, message=best.message, evidence=best.refs, effects=tuple(expect.effects))
