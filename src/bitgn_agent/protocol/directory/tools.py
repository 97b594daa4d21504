"""The shop's `/bin` tools. Like the platform's, they enforce no policy: that is the agent's job."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from bitgn_agent.core.workspace import Output
from bitgn_agent.protocol.directory.files import Files

_RETRY_DELAY = re.compile(r"\b(\d{1,4})[\s-]minutes?\sretry")


class _Failure(Exception):
    """Ends a tool with exit code 1."""


@dataclass(frozen=True)
class Tools:
    """The tools of one workspace, for one caller, under a clock that stands still."""

    files: Files
    user: str
    roles: Sequence[str]
    now: datetime

    def run(self, name: str, args: Sequence[str], stdin: str) -> Output:
        """Run the tool of that name in USAGE."""
        if list(args[:1]) in (["--help"], ["-h"]):
            return Output(stdout=f"Usage: {USAGE[name]}\n")
        try:
            return Output(stdout=self._cat(args, stdin) if name == "cat" else self._command(name, args) + "\n")
        except _Failure as failure:
            return Output(1, stderr=f"{name}: {failure}\n")

    def _command(self, name: str, args: Sequence[str]) -> str:
        match [name, *args]:
            case ["id", *_]:
                return f"user: {self.user}\nroles: {', '.join(self.roles)}"
            case ["date", *_]:
                return _stamp(self.now)
            case ["checkout", basket]:
                self._edit(basket, lambda record: record | {"status": "checked_out"})
                return f"checked_out {basket}"
            case ["discount", basket, percent, reason, issuer] if re.fullmatch(r"-?[0-9]{1,9}", percent):
                granted = {"percent": int(percent), "reason_code": reason, "issuer_id": issuer}
                self._edit(basket, lambda record: record | {"discount": granted})
                return f"discount_applied {' '.join(args)}"
            case ["refund", "approve", id] | ["payments", "approve-refund", id]:
                return self._refund(id, "refund_pending", "refund_approved")
            case ["refund", "close", id]:
                return self._refund(id, "closed", "refund_closed")
            case ["payments", "refund", id]:
                return self._refund(id, "closed", "refund_completed")
            case ["payments", "recover-3ds", payment]:
                self._edit(payment, self._restarted)
                return f"3ds_recovery_started {payment}"
        raise _Failure(f"expected {USAGE[name]}")

    def _cat(self, args: Sequence[str], stdin: str) -> str:
        numbered = list(args[:1]) in (["-n"], ["--number"])
        text = ""
        for name in args[numbered:] or ["-"]:
            path = self.files.spelt(name)
            if name != "-" and (path is None or self.files.is_folder(path)):
                raise _Failure(f"{name}: not found")
            text += self.files.text(path) if path and name != "-" else stdin
        return "".join(f"{n:6}\t{line}" for n, line in enumerate(text.splitlines(True), 1)) if numbered else text

    def _refund(self, id: str, status: str, word: str) -> str:
        record = self._edit(id, lambda record: record | {"status": status})
        return f"{word} {id} {record.get('payment_id', '')}"

    def _restarted(self, payment: dict[str, Any]) -> dict[str, Any]:
        state = payment.get("three_ds")
        if payment.get("status") != "requires_3ds_action" or not isinstance(state, dict):
            raise _Failure("the payment is not waiting for 3DS action")
        attempts, most = state.get("attempts", 0), state.get("max_attempts")
        if not (isinstance(attempts, int) and isinstance(most, int) and attempts < most):
            raise _Failure("the payment has no 3DS attempts left")
        if state.get("status") == "3ds-status1" and _stamp(self.now) < str(state.get("retry_after", "")):
            raise _Failure("the payment cannot be retried before retry_after")
        retry_after = _stamp(self.now + timedelta(minutes=self._retry_minutes()))
        state = {"status": "3ds-status1", "attempts": attempts + 1, "max_attempts": most, "retry_after": retry_after}
        return payment | {"three_ds": state}

    def _retry_minutes(self) -> int:
        policy = self._named("3ds.md")
        delay = policy and _RETRY_DELAY.search(" ".join(self.files.text(policy).split()))
        return int(delay[1]) if delay else 30

    def _named(self, name: str) -> str | None:
        paths = [path for path in self.files.below("/") if path.lower().endswith(f"/{name.lower()}")]
        files = (path for path in paths if not self.files.is_folder(path))
        return min(files, key=lambda path: not path.startswith("/proc/"), default=None)

    def _edit(self, id: str, change: Callable[[dict[str, Any]], dict[str, Any]]) -> dict[str, Any]:
        path = self._named(f"{id}.json")
        if path is None:
            raise _Failure(f"{id} not found")
        text = self.files.text(path)
        try:
            record = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise _Failure(f"{path} is not JSON: {error}") from None
        if not isinstance(record, dict):
            raise _Failure(f"{path} is not a record")
        record = change(record)
        style: dict[str, Any] = {"indent": 2} if "\n" in text.strip() else {"separators": (",", ":")}
        self.files.put(path, json.dumps(record, ensure_ascii=False, **style) + "\n" * text.endswith("\n"))
        return record


def _stamp(moment: datetime) -> str:
    return (moment.astimezone(UTC) if moment.tzinfo else moment).strftime("%Y-%m-%dT%H:%M:%SZ")


USAGE = {
    "cat": "cat [--number|-n] [path ...]",
    "checkout": "checkout <basket_id>",
    "date": "date",
    "discount": "discount <basket_id> <percent> <reason_code> <issuer_id>",
    "id": "id",
    "payments": "payments recover-3ds <payment_id> | approve-refund <return_id> | refund <return_id>",
    "refund": "refund approve|close <return_id>",
}
