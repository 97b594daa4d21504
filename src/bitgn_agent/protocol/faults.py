"""What a failed call means: whether to try again, and how long the platform asked us to wait."""

import re
import time
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from connectrpc.client import ResponseMetadata
from connectrpc.errors import ConnectError

from bitgn_agent.core.workspace import WorkspaceError

PASSING = frozenset({"unavailable", "resource_exhausted", "deadline_exceeded", "aborted", "canceled"})
"""Codes that say nothing about the request itself."""
DOUBTFUL = frozenset({"unknown", "internal", "data_loss"})
"""Codes of a hiccup, or of a request that will always fail."""
REPEATED = frozenset({"already_exists", "failed_precondition", "invalid_argument"})
"""How a platform may refuse to do what it has already done."""

_MESSAGE_LIMIT = 500
_UNITS = {"ms": 0.001, "mil": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "hou": 3600}
_SPAN = re.compile(r"(\d{1,9}(?:\.\d{1,9})?) ?(milliseconds?|ms|sec(?:ond)?s?|s|min(?:ute)?s?|m|hours?|h)(?![a-z])")
_ASKED = re.compile(rf"(?:retry|wait|again|resets?)\D{{0,24}}((?:{_SPAN.pattern} ?){{1,3}})")
_SECONDS = re.compile(r"(\d{1,9}(?:\.\d{1,9})? ?s(?:ec(?:ond)?s?)?)\b")


class Fault(WorkspaceError):
    """A failed call. `wait` is what the platform asked for; `resent` says that an earlier try may have landed."""

    def __init__(self, code: str, message: str, wait: float | None = None) -> None:
        super().__init__(code, message[:_MESSAGE_LIMIT])
        self.wait, self.resent = wait, False

    @property
    def verdict(self) -> bool:
        """The platform judged the request, so that sending it again would change nothing."""
        return self.code not in PASSING and self.code not in DOUBTFUL


def fault_of(error: ConnectError, reply: ResponseMetadata) -> Fault:
    """Tell apart what the client library reports under one code."""
    code, message, status = error.code.value, str(error.message), reply.http_status
    if isinstance(error.__cause__, Fault):
        return error.__cause__
    if status is None and isinstance(error.__cause__, ValueError | TypeError | OverflowError):
        return Fault("invalid_argument", f"the request cannot be sent: {message}")
    if status == HTTPStatus.OK:
        return Fault("data_loss", f"the reply cannot be decoded: {message}")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        code = "resource_exhausted"
    elif status == HTTPStatus.GATEWAY_TIMEOUT:
        code = "deadline_exceeded"
    wait = asked_wait(reply.headers.get("retry-after") or "", message) if code in PASSING else None
    return Fault(code, message or f"HTTP {status}", wait)


def asked_wait(header: str, message: str) -> float | None:
    """The seconds in a Retry-After header, or failing that in the words of a refusal."""
    if re.fullmatch(r"\d{1,9}(\.\d{1,9})?", header.strip(), re.ASCII):
        return float(header)
    try:
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    except (ValueError, OverflowError):
        words = message[:_MESSAGE_LIMIT].lower()
    if found := _ASKED.search(words) or _SECONDS.search(words):
        return sum(float(number) * _UNITS[unit[:3]] for number, unit in _SPAN.findall(found[1]))
    return None


def empty_reply(method: str) -> Fault:
    """An empty body decodes as a message of defaults, which must not pass for an empty file or folder."""
    return Fault("data_loss", f"the reply to {method} is empty")
