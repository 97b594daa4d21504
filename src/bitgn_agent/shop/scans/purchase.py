"""A purchase request: numbered lines, each with a quantity, the sender's code, a description and specs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bitgn_agent.core.decision import Abstain
from bitgn_agent.shop.scans.text import Line, fold, read_lines, says
from bitgn_agent.shop.tables import broken, quoted

MAX_ITEMS = 500

_START = re.compile(r"([\dOIS]{1,4})[.)]? ([\dOIS]{1,6}) ?X? ([A-Z0-9]{2,10}-[A-Z0-9-]{1,30})(?: |$)", re.I | re.A)
_LABEL = re.compile(r"([^\W_]+) ?: ?")
_TOTAL = re.compile(r"(\D[^:]{0,60}?) ?:? (\d{1,9})")


@dataclass(frozen=True, slots=True)
class Wanted:
    """One requested item. `line` is where it starts in the file, and `number` its own."""

    line: int
    number: int
    quantity: int
    code: str
    description: str
    specs: tuple[tuple[str, str], ...]
    noted: bool
    """The sender added a note to it."""


@dataclass(frozen=True, slots=True)
class PurchaseRequest:
    """A request whose items agree with its own totals."""

    heading: Sequence[Line]
    items: Sequence[Wanted]


def read_purchase_request(text: str, path: str) -> PurchaseRequest:
    """Read a scan. Raises Abstain with the line and the cause."""
    lines = [Line(line.number, line.text.replace(" | ", " ")) for line in read_lines(text, path)]
    starts = [at for at, line in enumerate(lines) if _START.match(line.text)]
    if not starts:
        raise Abstain(f"{path} has no line that starts with a number, a quantity and a code.")
    if len(starts) > MAX_ITEMS:
        raise broken(path, lines[starts[MAX_ITEMS]].number, f"the limit is {MAX_ITEMS} items")
    totals = [(at, *total) for at in range(starts[-1] + 1, len(lines)) if (total := _total(lines[at].text))]
    if not totals:
        raise broken(path, lines[-1].number, "the request ends without its totals, so it may be cut short")
    ends = [*starts[1:], totals[0][0]]
    items = [_wanted(lines[start:end], path) for start, end in zip(starts, ends, strict=True)]
    for due, item in enumerate(items, 1):
        if item.number != due:
            raise broken(path, item.line, f"item {item.number} stands where item {due} is due")
    found = {"lines": len(items), "units": sum(item.quantity for item in items)}
    for at, kind, stated in totals:
        if stated != found[kind]:
            raise broken(path, lines[at].number, f"the request states {stated} {kind}, but lists {found[kind]}")
    heading = lines[: starts[0]]
    # The sender's own address may be up there too.
    return PurchaseRequest([line for line in heading if says(line.text, "branch")] or heading, items)


def _total(text: str) -> tuple[str, int] | None:
    if "=" in text or not (found := _TOTAL.fullmatch(fold(text))) or not says(found[1], "total"):
        return None
    return next(((kind, int(found[2])) for kind in ("units", "lines") if says(found[1], kind)), None)


def _wanted(lines: Sequence[Line], path: str) -> Wanted:
    start = _START.match(lines[0].text)
    assert start
    part, parts = "description", {"description": [lines[0].text[start.end() :]]}
    for line in lines[1:]:
        label = _LABEL.match(line.text)
        kind = next((kind for kind in ("specs", "note") if says(label[1], kind)), None) if label else None
        part = kind or part
        parts.setdefault(part, []).append(line.text[label.end() :] if label and kind else line.text)
    specs = [spec.partition("=") for spec in " ".join(parts.get("specs", ())).split(";") if spec.strip()]
    for key, equals, value in specs:
        if not (key.strip() and value.strip()) or "=" in value:
            raise broken(path, lines[0].number, f"the spec {quoted((key + equals + value).strip())} is not key=value")
    number, quantity = int(fold(start[1])), int(fold(start[2]))
    pairs = tuple((key.strip(), value.strip()) for key, _, value in specs)
    description = " ".join(parts["description"]).strip()
    return Wanted(lines[0].number, number, quantity, start[3], description, pairs, "note" in parts)
