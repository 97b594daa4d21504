"""One bullet of a policy's list of conditions, read into Conditions.

Each pattern takes its part of the bullet and vouches for a few words in and around it. A bullet counts as read only
when no word, name, number or negation is left over.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from bitgn_agent.policy.conditions import Condition
from bitgn_agent.policy.lexicon import known, plainly, words

MAX_BULLET_CHARS = 600
_NAME = r"`([\w.]+)`"
_VALUES = r"(`[\w.-]+`(?:(?:,? or|,) `[\w.-]+`)*)"
_RECORD = r"\b(basket|payment|return|store)"
_CALLER = r"(?:`/bin/id`|\bcaller|\bcurrent (?:customer|user|identity|employee)|\bsigned-in|\brequester)"
_IS = r"(?:is|are|be|equals?|reads|=|of)"
_COMPARISONS = {
    "<": "less than|fewer than|lower than|smaller than|below|under|earlier than|before",
    "<=": "at most|(?:no|not) (?:more|greater|higher) than|(?:does|must|may) not exceed|up to|at or below|not above",
    ">": "more than|greater than|higher than|above|over|exceeds|later than|after",
    ">=": "at least|(?:no|not) (?:less|lower) than|at or above|(?:at|on) or after",
}
_COMPARED = "(" + "|".join(_COMPARISONS[test] for test in ("<=", ">=", "<", ">")) + ")"
_AMOUNT = r"(?:`?(\d{1,9})`? cents|(?:EUR|€) ?(\d{1,7}(?:\.\d\d)?)|(\d{1,7}(?:\.\d\d)?) (?:EUR|euros?))"
_MOMENT = r"\d{4}-\d\d-\d\dT[\d:]{8}Z"
_SPAN = r"`?(\d{1,5})`? (day|hour)s?\b"
RESTATED = re.compile(r"(\d{1,9})`? cents \((?:EUR|€) ?(\d{1,7})\.(\d\d)\)")
_FOOTNOTE = re.compile(r"[†‡¹²³]|\[\^|(?<!\*)[.\s]\\?\*$")
_ELSEWHERE = re.compile(r"\b(?:every|each|all) (?:store|branch)", re.I)

Parts = list[dict[str, Any]]


@dataclass(frozen=True)
class _Found:
    """A match, the record that the bullet is speaking of there, and the job's own record."""

    match: re.Match[str]
    subject: str
    main: str

    def __getitem__(self, group: int) -> str:
        return self.match[group] or ""

    def fact(self, name: str) -> str:
        name = name.lower().replace(" ", "_")
        if name in ("reason", "reason_code") and self.main == "basket":
            return "request.reason_code"
        return name if name.partition(".")[0] in ("basket", "payment", "return") else f"{self.subject}.{name}"


def _values(listed: str) -> list[str]:
    return re.findall(r"`([^`]+)`", listed)


def _test(phrase: str) -> str:
    return next(test for test, phrases in _COMPARISONS.items() if re.fullmatch(phrases, phrase, re.I))


def _same(fact: str, other: str) -> Parts:
    return [{"fact": fact, "test": "in", "other": other}]


def _among(fact: str, values: list[Any], negated: object = False) -> Parts:
    return [{"fact": fact, "test": "not_in" if negated else "in", "values": values}]


def _present(record: str) -> Parts:
    return [{"fact": f"{record}.id", "test": "present"}]


def _amount(f: _Found) -> Parts:
    fact = "basket.subtotal_cents" if "total" in f[1].lower() else "payment.amount_cents"
    return [{"fact": fact, "test": _test(f[2]), "values": [int(f[3] or round(float(f[4] or f[5]) * 100))]}]


def _compare(f: _Found) -> Parts:
    stated = int(f[3]) if f[3].isdigit() else f[3] if re.fullmatch(_MOMENT, f[3]) else None
    against = {"other": f.fact(f[3])} if stated is None else {"values": [stated]}
    return [{"fact": f.fact(f[1]), "test": _test(f[2]), **against}]


def _age(f: _Found) -> Parts:
    test = _test(f[1]) if f[1] else "<="
    return [{"fact": f"{f.subject}.age_{f[3].lower()}s", "test": test, "values": [int(f[2])]}]


def _kind(f: _Found) -> Parts:
    return _among("actor.kind", ["customer" if f[1].lower() == "customer" else "employee"])


# A pattern, the list of lexicon.toml that it vouches for, and what it means. Earlier ones take their part first.
_READINGS: list[tuple[str, str, Callable[[_Found], Parts]]] = [
    (rf"\b(?:is|was created) {_COMPARED} {_SPAN} (?:old|ago)\b", "", _age),
    (rf"\bwas created ()(?:within|in) the (?:last|past) {_SPAN}", "", _age),
    (
        rf"{_RECORD}(?:'s)? `(store_id|order_id)` (?:matches|equals|is the same as) the {_RECORD}(?:'s)? `\2`",
        "",
        lambda f: _same(f"{f[1].lower()}.{f[2]}", f"{f[3].lower()}.{f[2]}"),
    ),
    (rf"\broles? {_VALUES}|{_VALUES} roles?\b", "identity", lambda f: _among("actor.roles", _values(f[1] or f[2]))),
    (rf"issuer(?=.*{_CALLER})(?:_id)?", "issuer", lambda f: _same("request.issuer_id", "actor.id")),
    (
        r"\b(?:assigned|works?|belongs?)\b(?=.*store)(?!.*customer)|\bown store|\bsame store",
        "own_store",
        lambda f: _same("actor.store_id", "basket.store_id"),
    ),
    (
        rf"customer_id(?=.*(?:{_CALLER}|\bthat (?:customer|user)))|(?:belongs? to|owned by)(?=.*{_CALLER})",
        "owner",
        lambda f: _same(f"{f.subject}.customer_id", "actor.id"),
    ),
    (
        r"\b(basket|payment)(?:'s)? `id` (?:matches|equals|is the same as) the (?:\w+(?:'s)? )?`\1_id`",
        "link",
        lambda f: _same(f"{f.main}.{f[1].lower()}_id", f"{f[1].lower()}.id"),
    ),
    (
        rf"^(?:the )?{_CALLER}.{{0,30}}(?:same customer|owns|owner of).{{0,30}}?{_RECORD}(?:'s `customer_id`)?",
        "owner",
        lambda f: _same(f"{f[1].lower()}.customer_id", "actor.id"),
    ),
    (
        r"\b(?:same|share an?|share one) (?:`customer_id`|customer\b)",
        "link",
        lambda f: _same(f"{f.subject if f.subject != f.main else 'basket'}.customer_id", f"{f.main}.customer_id"),
    ),
    (
        rf"{_CALLER} (?:\w+ ){{1,4}}?(customer|employee|staff)\b",
        "identity",
        _kind,
    ),
    (
        r"`(basket|payment)_id` (?:\w+ ){1,4}?(?:basket|payment)(?:'s)? `id`|\bsame `(basket|payment)_id`",
        "link",
        lambda f: _same(f"{f.main}.{f[1] or f[2]}_id", f"{f[1] or f[2]}.id"),
    ),
    (
        r"^(?=.*(?:availab|checkoutable|stock|checked out))(?=.*\b(?:every|each|all)\b.{0,20}\b(?:lines?|items?)\b)"
        r"(?:.*quantity`? is at most(?= `available_today`| (?:the |its )?(?:same.day )?availab)(?: `available_today`)?"
        r"|.*availability(?: [a-z]+){0,5} is at least(?= (?:the |its )(?:line(?:'s)? )?`?quantity))?",
        "in_stock",
        lambda f: _among("basket.in_stock", [True]),
    ),
    (
        rf"^(?:no (?:basket )?line\b.{{0,12}}`?quantity`? (?:of |is )?(?:{_COMPARISONS['>']})"
        rf"|(?:every|each) (?:basket )?line\b.{{0,12}}`?quantity`? (?:of |is )?(?:{_COMPARISONS['<=']})) `?(\d+)\b`?",
        "",
        lambda f: [{"fact": "basket.max_quantity", "test": "<=", "values": [int(f[1])]}],
    ),
    (
        rf"\bhas {_COMPARED} `?(\d{{1,6}})`? lines?\b",
        "",
        lambda f: [{"fact": "basket.line_count", "test": _test(f[1]), "values": [int(f[2])]}],
    ),
    (r"\bexactly one\b(?=.*\b(?:sku|product))", "one_product", lambda f: []),
    (r"^(?=.*\b(?:table|list|below))(?=.*\brecoverable\b)(?:.{0,20}`three_ds.status`)?", "recoverable", lambda f: []),
    (r"\bamount rules\b", "percent", lambda f: []),
    (
        r"percent(?:age)? (?:\w+ ){1,3}?(?:at least|from|between) `?(\d+)`?",
        "percent",
        lambda f: [{"fact": "request.percent", "test": ">=", "values": [int(f[1])]}],
    ),
    (rf"(?:{_COMPARISONS['<=']}|within|and|to)(?=(?: [a-z]+){{0,3}} (?:maximum|cap|limit)\b)", "percent", lambda f: []),
    (rf"\b((?:sub)?total|amount) (?:is |must be )?{_COMPARED} {_AMOUNT}", "amount", _amount),
    (rf"{_NAME} (?:is |must be )?{_COMPARED} `?((?<=`)(?:[\w.]+|{_MOMENT})(?=`)|\d+\b)`?", "", _compare),
    (
        rf"(?:{_NAME}|\b(status|reason code|reason)) (?:must )?(not )?(?:{_IS} )?(not )?"
        rf"(?:one of:? |either )?{_VALUES}",
        "field",
        lambda f: _among(f.fact(f[1] or f[2]), _values(f[5]), f[3] or f[4]),
    ),
    (
        rf"{_RECORD} (?:is|must be) (not )?{_VALUES}",
        "",
        lambda f: _among(f"{f[1].lower()}.status", _values(f[3]), f[2]),
    ),
    (r"\b(?:store|branch) (?:is|must be) open\b", "amount", lambda f: _among("store.is_open", [True])),
    (
        rf"\b(?:(?:has|have|carries|with|there is) no|not (?:already |yet )?(?:have|carry) an?) (?:\w+ )?"
        rf"(?:{_NAME}|(discount))",
        "absent",
        lambda f: [{"fact": f.fact(f[1] or f[2]), "test": "absent"}],
    ),
    (
        rf"\b(?:has|have|carries) an? {_NAME}|{_NAME} (?:object |field )?is (?:present|set)\b",
        "field",
        lambda f: [{"fact": f.fact(f[1] or f[2]), "test": "present"}],
    ),
    (rf"\bthere is an? (?:record (?:for|of) the )?{_RECORD}", "", lambda f: _present(f[1].lower())),
    (r"\bexists?\b", "", lambda f: _present(f.subject)),
]
_COMPILED = [(re.compile(pattern, re.I), vouched, meaning) for pattern, vouched, meaning in _READINGS]


@lru_cache(maxsize=4096)
def read_bullet(quote: str, main: str) -> tuple[Condition, ...] | None:
    """The bullet's conditions, or None if any of it is not understood. `main` is the record that the job changes."""
    if len(quote) > MAX_BULLET_CHARS or _FOOTNOTE.search(quote):
        return None
    text = RESTATED.sub(lambda m: f"{m[1]} cents" if int(m[1]) == int(m[2] + m[3]) else m[0], plainly(quote))
    rest, lists, parts, passed = text, ["bullet"], Parts(), set[str]()
    for pattern, vouched, meaning in _COMPILED:
        for match in pattern.finditer(rest):
            parts += meaning(_Found(match, _subject(text[: match.start()], main), main))
            lists.append(vouched)
            passed |= _in_gaps(match)
            rest = rest[: match.start()] + " " * len(match[0]) + rest[match.end() :]
    if len(lists) == 1 or _ELSEWHERE.search(text) or (words(rest) | passed) - known(*lists):
        return None
    return tuple(Condition(quote=quote, **part) for part in parts)


def _in_gaps(match: re.Match[str]) -> set[str]:
    """The words of a match that its pattern neither spells out nor captures, and a second denial."""
    captured = " ".join(f"{group} {group}_id" for group in match.groups() if group)
    spelt = re.sub(r"\\[a-zA-Z]", " ", match.re.pattern)
    denials = re.findall(r"\bnot?\b", match[0], re.I)
    return (words(match[0]) - words(f"{captured} {spelt}")) | set(denials[1:])


def _subject(before: str, main: str) -> str:
    named = re.findall(rf"{_RECORD}\b(?!s)", re.sub(r"`[^`]*`", "", before), re.I)
    return str(named[-1]).lower() if named else main
