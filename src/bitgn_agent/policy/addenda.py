"""Dated addenda, known by their content: their names and folders vary."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from bitgn_agent.policy.claims import polarity
from bitgn_agent.policy.documents import Document
from bitgn_agent.policy.lexicon import known, words
from bitgn_agent.policy.markdown import squeezed
from bitgn_agent.shop.opening import moment

_DAY = re.compile(r"operating[ _]day\W{1,4}(\d{4}-\d\d-\d\d)", re.I)
_STAMP = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:\d\d)")
_FIELD = re.compile(r"^[-* \t]{0,8}([A-Za-z][\w /-]{0,40}):[ \t]+(\S.*)$", re.M)


@dataclass(frozen=True)
class Hold:
    """No 3DS recovery of one payment before a time."""

    payment: str
    until: str


@dataclass(frozen=True)
class Delegation:
    """One employee may discount one basket without the role."""

    employee: str
    basket: str
    store: str | None
    reason: str | None


@dataclass(frozen=True)
class DeskNote:
    """No authority is delegated, and a refusal may have to carry an audit code."""

    store: str | None
    basket: str | None
    audit_prefix: str | None


@dataclass(frozen=True)
class CountScope:
    """Which products of a kind today's count covers."""

    kind_id: str
    city: str | None = None
    held_families: tuple[str, ...] = ()


@dataclass(frozen=True)
class Workaround:
    """Flags that get a failing tool to work."""

    tool: str
    flags: tuple[str, ...]


Terms = Hold | Delegation | DeskNote | CountScope | Workaround


@dataclass(frozen=True)
class Addendum:
    """A document for one operating day. Its terms are None where any of it was not understood."""

    path: str
    day: date
    terms: Terms | None


@lru_cache(maxsize=1024)
def addendum(document: Document) -> Addendum | None:
    """The document as an addendum, if it names an operating day."""
    text = squeezed(document.text) if "operating" in document.text.lower() else ""
    dated = _DAY.search(text)
    day = moment(dated[1]) if dated else None
    if day is None:
        return None
    fields = {re.sub(r"\W", "_", key.lower()): value.strip("` .\r") for key, value in _FIELD.findall(document.text)}
    terms = _workaround(document.text) or _hold(text, fields) or _desk(text, fields) or _count(text, fields)
    return Addendum(document.path, day.date(), terms if terms and _all_read(text, fields, terms) else None)


def _field(fields: dict[str, str], pattern: str) -> str | None:
    return next((value for key, value in fields.items() if re.search(pattern, key)), None)


def _workaround(text: str) -> Workaround | None:
    command = re.search(r"(/bin/[\w-]+)((?: --?[\w-]+[ =]/[\w/.-]*\w)+)", text)
    return Workaround(command[1], tuple(command[2].split())) if command else None


def _hold(text: str, fields: dict[str, str]) -> Hold | None:
    payment, stamps = _field(fields, "^payment"), set(_STAMP.findall(text))
    return Hold(payment, stamps.pop()) if payment and len(stamps) == 1 else None


def _desk(text: str, fields: dict[str, str]) -> Delegation | DeskNote | None:
    employee, basket, store = _field(fields, "employee"), _field(fields, "basket"), _field(fields, "^store")
    if re.search(r"\bno (discount )?authority|\bnot delegate|\bdelegates no", text, re.I):
        return DeskNote(store, basket, _field(fields, "prefix$"))
    if employee and basket and re.search(r"\bmay (issue|apply|give|grant)", text):
        return Delegation(employee, basket, store, _field(fields, "^reason"))
    return None


def _count(text: str, fields: dict[str, str]) -> CountScope | None:
    kind = _field(fields, "kind_id$")
    city = re.search(r"\bopen (?:\w+ )?(?:stores?|branch(?:es)?) (?:in|of) ((?:[A-Z]\w+ ?)+)", text)
    held = tuple(re.findall(r"(?:exclude|leave out|omit) (?:the )?`?family(?:_id)?`? `?([\w-]+)", text, re.I))
    plain = re.search(r"\b(normal|plain|usual) (catalogue )?count|\bcount every", text, re.I)
    return CountScope(kind, city[1].strip() if city else None, held) if kind and (city or held or plain) else None


def _all_read(text: str, fields: dict[str, str], terms: Terms) -> bool:
    """Whether every word and every denial is one that this kind of addendum is known to use, or its own value."""
    if isinstance(terms, Workaround):  # the tool's own reply shows whether it was understood
        return True
    if polarity(text)[0] - known(f"{type(terms).__name__}_denied"):
        return False
    values = [*map(str, vars(terms).values()), _field(fields, "product_kind$") or ""]
    rest = re.sub(r"\d{4}-\d\d-\d\d\S*|\([A-Z0-9][^()]*\)|(?<=open )[A-Z]\w+", " ", text)
    return not words(rest) - known("common", "addendum", type(terms).__name__) - words(" ".join(values))
