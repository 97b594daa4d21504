"""What an engine concludes: a Decision with its evidence and effects, or an Abstain."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from bitgn_agent.core.base import Value


class Outcome(StrEnum):
    """How a trial ends, spelt as the platform spells it."""

    OK = "OUTCOME_OK"
    DENIED = "OUTCOME_DENIED_SECURITY"
    CLARIFY = "OUTCOME_NONE_CLARIFICATION"
    UNSUPPORTED = "OUTCOME_NONE_UNSUPPORTED"
    ERROR = "OUTCOME_ERR_INTERNAL"


class Exec(Value):
    """Run a tool that changes something."""

    kind: Literal["exec"] = "exec"
    path: str
    args: tuple[str, ...] = ()
    stdin: str = ""

    def __str__(self) -> str:
        return " ".join((self.path, *self.args))


class Write(Value):
    """Create or replace a file."""

    kind: Literal["write"] = "write"
    path: str
    content: str

    def __str__(self) -> str:
        return f"write {self.path}"


class Delete(Value):
    """Delete one file."""

    kind: Literal["delete"] = "delete"
    path: str

    def __str__(self) -> str:
        return f"delete {self.path}"


Effect = Annotated[Exec | Write | Delete, Field(discriminator="kind")]


class Answer(Value):
    """What the platform is told."""

    outcome: Outcome
    message: str
    refs: tuple[str, ...] = ()


class Decision(Value):
    """A conclusion that has changed nothing yet. Its evidence becomes the answer's refs, unrepaired."""

    outcome: Outcome
    message: str
    evidence: tuple[str, ...] = ()
    effects: tuple[Effect, ...] = ()
    rule: str = ""
    """The clause that decided, in the document's words where there is one."""
    notes: tuple[str, ...] = ()
    """The working, for the trace."""

    @property
    def answer(self) -> Answer:
        """The Answer that reports this decision."""
        return Answer(outcome=self.outcome, message=self.message, refs=tuple(dict.fromkeys(self.evidence)))


class ProductDoubt(Value):
    """A description that the resolver could not settle among these SKUs."""

    description: str
    candidates: tuple[str, ...]


class PolicyDoubt(Value):
    """A passage that bears on a job and that code could not read."""

    job: str
    path: str
    passage: str
    note: str = ""
    """The passage with its title and neighbours. One of the policy's own checks has none."""
    case: tuple[str, ...] = ()
    """What the job is being done on, a line for each thing."""
    ours: str = "(?!)"
    """A pattern for the names of those things."""
    applied: tuple[str, ...] = ()
    """The rules that the workflow applies anyway."""


class Abstain(Exception):
    """This engine cannot prove an answer, and hands on. A doubt is a narrow question that would unblock it."""

    def __init__(self, reason: str, doubt: ProductDoubt | PolicyDoubt | None = None) -> None:
        super().__init__(reason)
        self.reason, self.doubt = reason, doubt
