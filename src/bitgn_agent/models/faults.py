"""Sorts a failed request: it will pass, our request's shape must give way, or nothing will help."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from pydantic_ai import exceptions

from bitgn_agent.models.tools import ProviderError


class TooLong(ProviderError):
    """The conversation no longer fits the model's context."""


class Concession(StrEnum):
    """One way to reshape a request that was refused. One that works is kept for the model."""

    AUTO_CHOICE = "auto_tool_choice"
    ECHO_REASONING = "echo_reasoning"
    ONE_CALL = "no_parallel_calls"
    NO_EFFORT = "no_reasoning_effort"
    NO_SYSTEM = "no_system_role"
    STREAM = "streamed"
    OTHER_API = "other_api"


_CUES = {
    Concession.AUTO_CHOICE: r"tool.choice",
    Concession.ECHO_REASONING: r"reasoning_content|passed back",
    Concession.ONE_CALL: r"parallel",
    Concession.OTHER_API: r"/responses|responses api|^(404|405|501)\b(?!.{0,200}parameter)",
    Concession.NO_EFFORT: r"reasoning|effort",
    Concession.NO_SYSTEM: r"system (role|message|prompt)|developer (role|instruction)|roles must alternate",
    Concession.STREAM: r"\bstream",
}
_UNEXPLAINED = (Concession.AUTO_CHOICE, Concession.ONE_CALL, Concession.NO_EFFORT)
_UNKNOWN_MODEL = re.compile(
    r"(?i)model.{0,100}(not.found|not exist|not available)|(unknown|invalid|not a valid|no such) model"
)
_FEATURE = re.compile(r"(?i)\b(tool|parallel|reasoning|stream|parameter)")
_TOO_LONG = re.compile(r"(?i)context (length|window|size)|too many tokens|prompt is too long|maximum context")
_SECRETS = re.compile(r"(?i)\b(?:sk|org|user|proj|acct|key)[-_][\w*.-]{8,}|\bBearer [\w.-]+|://[^/@\s]{1,200}@")


@dataclass(frozen=True)
class Fault:
    """One failed attempt. The text is safe to write to a trace."""

    kind: Literal["passing", "shape", "too_long", "fatal"]
    text: str
    retry_after: float | None = None

    def concession(self, made: Collection[Concession]) -> Concession | None:
        """The next thing to give up: what the error names, or else the usual suspects in turn."""
        named = [concession for concession, cue in _CUES.items() if re.search(cue, self.text, re.IGNORECASE)]
        return next((concession for concession in (*named, *_UNEXPLAINED) if concession not in made), None)


def sort(error: Exception, key: str) -> Fault:
    """What kind of fault an exception from the model library is."""
    status = getattr(error, "status_code", 0)
    text = redact(f"{status or ''} {_wording(error)}".strip(), key)
    if isinstance(error, exceptions.ModelContextWindowExceededError) or (
        status in (400, 413) and _TOO_LONG.search(text)
    ):
        return Fault("too_long", text)
    if isinstance(error, exceptions.ModelAuthenticationError) or status == 401:
        return Fault("fatal", f"the key was refused ({text})")
    if isinstance(error, exceptions.ModelQuotaExceededError) or status == 402:
        return Fault("fatal", f"the account has no credit ({text})")
    if status in (400, 404, 422) and _UNKNOWN_MODEL.search(text) and not _FEATURE.search(text):
        return Fault("fatal", f"the endpoint has no such model ({text})")
    if isinstance(error, exceptions.ModelRequestRejectedError) or status in (400, 404, 405, 415, 422, 501):
        return Fault("shape", text)
    return Fault("passing", text, getattr(error, "retry_after", None))


def redact(text: str, key: str) -> str:
    """One short line with no key, account id or control character."""
    text = text.replace(key, "[hidden]") if len(key) > 5 else text
    line = _SECRETS.sub("[hidden]", " ".join(text[:2000].split()))
    return "".join(filter(str.isprintable, line))[:300]


def _wording(error: Exception) -> str:
    body = getattr(error, "body", None)
    body = body.get("error", body) if isinstance(body, dict) else body
    if not isinstance(body, dict):
        return str(body or error) or type(error).__name__
    metadata = body.get("metadata")
    raw = metadata.get("raw") if isinstance(metadata, dict) else None
    return (
        ": ".join(str(part) for part in (body.get("message") or body.get("detail"), raw) if part) or "no reason given"
    )
