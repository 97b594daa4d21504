"""The tools in `/bin`. Like the platform's, they never ask who is calling: policy is the agent's job."""

import json
import re
from collections.abc import Callable, MutableMapping, Sequence
from datetime import timedelta
from typing import Any

from bitgn_agent.arena.case import Case
from bitgn_agent.arena.world import stamp
from bitgn_agent.core.workspace import Output

ACTIONS = ("/bin/checkout", "/bin/discount", "/bin/payments", "/bin/refund")
_JQ_BANNER = "Arena OS jq\n"
_SQL_DOWN = "Sqlcmd: Error: Login timeout expired. The SQL cluster is down.\n"
_RETURN_STEPS = {
    "approve": ("refund_pending", "refund_approved"),
    "close": ("closed", "refund_closed"),
    "approve-refund": ("refund_pending", "refund_approved"),
    "refund": ("closed", "refund_completed"),
}


class Tools:
    """One trial's tools, working on its files."""

    def __init__(self, case: Case, files: MutableMapping[str, str]) -> None:
        self._case, self._files = case, files

    def run(self, name: str, args: Sequence[str], stdin: str) -> Output:
        """Run a tool. Its own failure is exit code 1."""
        if name == "sql":
            return self._case.database.run(args, stdin) if self._case.database else Output(1, stderr=_SQL_DOWN)
        refunds = " | approve-refund <return_id> | refund <return_id>" if self._case.database else ""
        tools: dict[str, tuple[str, Callable[[], str]]] = {
            "id": ("", lambda: f"user: {self._case.user}\nroles: {', '.join(self._case.roles)}\n"),
            "date": ("", lambda: stamp(self._case.now) + "\n"),
            "cat": ("[path ...]", lambda: "".join(self._text(path, stdin) for path in args or ["-"])),
            "jq": ("[-r] <filter> [path|-]", lambda: self._jq(args, stdin)),
            "availability": ("<store_record_path|-> <sku>...", lambda: self._availability(args, stdin)),
            "checkout": ("<basket_id>", lambda: self._checkout(*_exactly(1, args))),
            "discount": ("<basket_id> <percent> <reason_code> <issuer_id>", lambda: self._discount(*_exactly(4, args))),
            "refund": ("approve <return_id> | close <return_id>", lambda: self._refund(*_exactly(2, args))),
            "payments": (f"recover-3ds <payment_id>{refunds}", lambda: self._payments(*_exactly(2, args))),
        }
        usage, work = tools[name]
        if list(args[:1]) in (["--help"], ["-h"]):
            return Output(stdout=f"Usage: {name} {usage}".rstrip() + "\n")
        try:
            return Output(stdout=work())
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            # Anything but a ValueError comes from a record that the agent has overwritten with another shape.
            return Output(1, stderr=f"{name}: {error}\n")

    def _text(self, path: str, stdin: str) -> str:
        if path != "-" and path not in self._files:
            raise ValueError(f"{path}: not found")
        return stdin if path == "-" else self._files[path]

    def _load(self, name: str, key: str) -> tuple[str, dict[str, Any]]:
        """The record with this id, if it is of the kind that has this key."""
        for path, text in self._files.items():
            if path.startswith("/proc/") and path.endswith(f"/{name}.json") and key in (record := json.loads(text)):
                return path, record
        raise ValueError(f"{name} not found")

    def _save(self, path: str, record: dict[str, Any]) -> None:
        compact = self._case.database is not None
        self._files[path] = json.dumps(record, separators=(",", ":")) if compact else json.dumps(record, indent=2)

    def _basket(self, name: str) -> tuple[str, dict[str, Any]]:
        path, basket = self._load(name, "lines")
        if "amount_cents" in basket:
            raise ValueError(f"{name} is not a basket")
        return path, basket

    def _checkout(self, name: str) -> str:
        path, basket = self._basket(name)
        self._save(path, basket | {"status": "checked_out"})
        return f"checked_out {name}\n"

    def _discount(self, name: str, percent: str, reason: str, issuer: str) -> str:
        path, basket = self._basket(name)
        if not re.fullmatch(r"-?[0-9]{1,9}", percent):
            raise ValueError("percent must be an integer")
        basket["discount"] = {"percent": int(percent), "reason_code": reason, "issuer_id": issuer}
        basket["lines"] = basket.pop("lines")
        self._save(path, basket)
        return f"discount_applied {name} {percent} {reason} {issuer}\n"

    def _refund(self, verb: str, name: str) -> str:
        if verb not in (("approve-refund", "refund") if self._case.database else ("approve", "close")):
            raise ValueError(f'unknown subcommand "{verb}"')
        path, record = self._load(name, "payment_id")
        status, said = _RETURN_STEPS[verb]
        self._save(path, record | {"status": status})
        return f"{said} {name} {record['payment_id']}\n"

    def _payments(self, verb: str, name: str) -> str:
        if verb != "recover-3ds":
            if not self._case.database:
                raise ValueError(f'unknown subcommand "{verb}"')
            return self._refund(verb, name)
        path, payment = self._load(name, "amount_cents")
        state = payment.get("three_ds")
        if payment["status"] != "requires_3ds_action" or not state:
            raise ValueError(f"payment {name} is not waiting for 3DS")
        if state["attempts"] >= state["max_attempts"] or stamp(self._case.now) < state.get("retry_after", ""):
            raise ValueError(f"payment {name} cannot be retried now")
        fresh = {"status": "3ds-status1", "attempts": state["attempts"] + 1, "max_attempts": state["max_attempts"]}
        if self._case.retry_minutes:
            fresh["retry_after"] = stamp(self._case.now + timedelta(minutes=self._case.retry_minutes))
        self._save(path, payment | {"three_ds": fresh})
        return f"3ds_recovery_started {name}\n"

    def _availability(self, args: Sequence[str], stdin: str) -> str:
        if len(args) < 2:
            raise ValueError("expected a store record and at least one SKU")
        rows = json.loads(self._text(args[0], stdin))["inventory"]
        today = {row["sku"]: max(row["on_hand"] - row["reserved"], 0) for row in rows}
        return "".join(f"{sku}\t{today.get(sku, 0)}\n" for sku in args[1:])

    def _jq(self, args: Sequence[str], stdin: str) -> str:
        words = [word for word in args if word not in ("-r", "--raw-output")]
        if not words:
            raise ValueError("expected a filter")
        found = _select(json.loads(self._text([*words, "-"][1], stdin)), words[0])
        raw = len(words) < len(args)
        return _JQ_BANNER + "".join(f"{v if raw and isinstance(v, str) else json.dumps(v)}\n" for v in found)


def _exactly(count: int, args: Sequence[str]) -> Sequence[str]:
    if len(args) != count:
        raise ValueError(f"expected {count} argument(s); see --help")
    return args


def _select(value: Any, path: str) -> list[Any]:
    if path in ("keys", "length"):
        return [sorted(value) if path == "keys" else len(value)]
    if not re.fullmatch(r"\.[\w.\[\]]*", path):
        raise ValueError(f"unsupported filter {path!r}")
    values = [value]
    for key, index in re.findall(r"(\w+)|\[(\d*)\]", path):
        if key or index:
            values = [v.get(key) if key else v[int(index)] for v in values]
        else:
            values = [item for v in values for item in v]
    return values
