"""The shapes that a request spells out for its answer: a template, a date pattern, its own yes and no."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bitgn_agent.core.format import SLOT, Format
from bitgn_agent.reading.text import MAX_CHARACTERS, tidy

_HOLE = re.compile(
    r"%d[.,]%02d|%\.2f|%[A-Z]{1,10}%|%[ds]|\{\w{0,10}\}|<(?i:n|number|count|value|amount|total|sku|int|integer)>"
    r"|\b(?:X{1,4}\.XX|N{1,4}\.NN|0\.00)\b|\b(?:NUMBER|VALUE|N|X)\b|(?<=[:=])\s?[n#](?!\w)"
)
_TEMPLATES = re.compile(
    r"\"([^\"\n]{1,60})\"|`([^`\n]{1,60})`|(?<!\w)'([^'\n]{1,60})'(?!\w)"
    r"|([<\[]\w{1,20} ?[:=] ?[^\s<>\[\]]{1,12}[>\]])"
    r"|((?:\b[A-Z]{3} |€ ?)(?:%d[.,]%02d|%\.2f|[XxNn]{1,4}\.[XxNn]{2}\b|0\.00\b|<\w{1,10}>))"
    r"|((?:\b(?!(?i:format|template|as|exactly|answer|reply|pattern|form|like|this)\b)"
    r"\w{1,20} ?[:=] ?)?%d(?![\w.]%?\d))"
)
_PARTS = {
    "yyyy": "%Y", "yy": "%y", "mmmm": "%B", "month": "%B", "mmm": "%b", "mon": "%b", "mm": "%m", "m": "%-m",
    "dd": "%d", "d": "%-d", "abbreviated weekday": "%a", "short weekday": "%a", "ddd": "%a", "eee": "%a", "dow": "%a",
    "full weekday": "%A", "weekday": "%A", "dddd": "%A", "eeee": "%A",
}  # fmt: skip
_PART = "|".join(sorted(_PARTS, key=len, reverse=True))
_DATE = re.compile(rf"(?<![\w'])(?:(?:{_PART})(?:, |[-/. ])){{2,3}}(?:{_PART})\b|\b(?:yyyymmdd|ddmmyyyy)\b", re.I)
_ISO = re.compile(r"\biso(?:[- ]?8601)?\b(?= (?:format|date|form|only|style|please)|[.,?)]|$)", re.I)
_QUOTED = r"[`\"']([^`\"'\s]{1,16})[`\"']"
_TOKENS = re.compile(
    rf"{_QUOTED}(?: for yes,?| if (?:so|yes),?)? ?(?:or|/|and) ?{_QUOTED}(?: for no| if not| otherwise)?"
    r"|(<\w{2,5}>|\b\w{2,5}\(\d\)) ?(?:or|/) ?(<\w{2,5}>|\w{2,5}\(\d\))|\b(true|false) ?(?:or|/) ?(true|false)\b",
    re.I,
)
_YES = re.compile(r"\W?(?:y|yes|true|ja|oui|si|1|ok)\b", re.I)


class Shape(NamedTuple):
    """A stretch of the instruction that sets one field of the Format."""

    start: int
    end: int
    field: str
    value: object


def read_format(instruction: str) -> Format:
    """The format that an instruction spells out, as far as it can be told."""
    found = {shape.field: shape.value for shape in shapes(tidy(instruction[:MAX_CHARACTERS])) if shape.value}
    return Format.model_validate(found)


def shapes(text: str) -> Iterator[Shape]:
    """Every template, date pattern and pair of yes/no tokens in the text."""
    for match in _TEMPLATES.finditer(text):
        if template := _template(match[match.lastindex or 0]):
            yield Shape(*match.span(), "template", None if template == SLOT else template)
    for match in _ISO.finditer(text):
        yield Shape(*match.span(), "date", "%Y-%m-%d")
    for match in _DATE.finditer(text):
        yield Shape(*match.span(), "date", re.sub(_PART, lambda part: _PARTS[part[0]], match[0].lower()))
    for match in _TOKENS.finditer(text):
        first, second = (token for token in match.groups() if token)
        if _YES.match(first) or _YES.match(second):
            yield Shape(*match.span(), "yes_no", (first, second) if _YES.match(first) else (second, first))


def _template(text: str) -> str | None:
    text = re.sub(r"\b[xn]{1,4}\.[xn]{2}\b", "%d", text)
    holes = list(_HOLE.finditer(text))
    # A lone capital is a hole only beside a label: in 'Power X Change' it is a name.
    if not holes or (holes[-1][0] in ("N", "X") and len(text) > 1 and not re.search(r"[:=<\[]", text)):
        return None
    hole = holes[-1]
    return text[: hole.end() - len(hole[0].lstrip())] + SLOT + text[hole.end() :]
