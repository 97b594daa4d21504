"""The event log of one trial. Traces, reports, resume and replay all read these."""

import time
from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from bitgn_agent.core.base import Value
from bitgn_agent.core.decision import Answer, Decision, Effect

TRACE_VERSION = 1


class Timed(Value):
    """`at` is the Unix time at which the event was made."""

    at: float = Field(default_factory=time.time)


class Started(Timed):
    """A trace's first line. A resumed trial appends another."""

    event: Literal["started"] = "started"
    version: int = TRACE_VERSION
    run_id: str = ""
    trial_id: str = ""
    task_id: str = ""
    instruction: str


class Call(Timed):
    """One workspace call, made when it ends. `op` is the method's name, and `request` its arguments by name."""

    event: Literal["call"] = "call"
    op: str
    request: dict[str, JsonValue]
    seconds: float
    response: JsonValue = None
    """The result as plain data; left out when raw capture is off."""
    error_code: str = ""
    error: str = ""


class Understood(Timed):
    """How an engine read the instruction: a Request as plain data."""

    event: Literal["understood"] = "understood"
    engine: str
    request: dict[str, JsonValue]


class HandedOn(Timed):
    """An engine abstained."""

    event: Literal["handed_on"] = "handed_on"
    engine: str
    reason: str


class Decided(Timed):
    """The decision that went to the guard."""

    event: Literal["decided"] = "decided"
    engine: str
    decision: Decision


class Blocked(Timed):
    """The guard refused an effect or a draft answer."""

    event: Literal["blocked"] = "blocked"
    what: str
    reason: str


class Change(Value):
    """An effect, and the file whose content shows whether it has happened."""

    effect: Effect
    witness: str | None = None
    before: str | None = None
    """The SHA-256 of the witness beforehand, or None if it did not exist."""


class Intent(Timed):
    """Journalled before a commit, so that a resumed trial finishes it instead of deciding again."""

    event: Literal["intent"] = "intent"
    changes: tuple[Change, ...]
    answer: Answer | None = None


class Committed(Timed):
    """An effect has happened and was read back."""

    event: Literal["committed"] = "committed"
    effect: Effect


class Answered(Timed):
    """The platform has the answer."""

    event: Literal["answered"] = "answered"
    answer: Answer


class ModelCall(Timed):
    """One request to a model, made when it ends."""

    event: Literal["model_call"] = "model_call"
    model: str
    seconds: float
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    """None where the price is unknown."""
    repairs: tuple[str, ...] = ()
    error: str = ""


class Transcript(Timed):
    """A whole conversation with a model, the prompt included."""

    event: Literal["transcript"] = "transcript"
    engine: str
    messages: JsonValue


class Failed(Timed):
    """Something broke, and whose fault it was."""

    event: Literal["failed"] = "failed"
    blame: Literal["agent", "provider", "platform"]
    error: str


class Ended(Timed):
    """The trial is closed."""

    event: Literal["ended"] = "ended"
    seconds: float


Event = Annotated[
    Started
    | Call
    | Understood
    | HandedOn
    | Decided
    | Blocked
    | Intent
    | Committed
    | Answered
    | ModelCall
    | Transcript
    | Failed
    | Ended,
    Field(discriminator="event"),
]

Log = Callable[[Event], None]
"""Takes each event as it happens, and never raises. An Intent is with the operating system when it returns."""
