"""Whether a notice says that it is over, or has not begun."""

import calendar
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from bitgn_agent.policy.lexicon import cue

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    r"(?P<month>Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t(?:ember)?)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_DAYS = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?: ?(?:-|–|to|and) ?(?P<last>\d\d?)(?:st|nd|rd|th)?)?\b"
_YEAR = r"(?P<year>20\d\d)\b"
_DATES = [
    re.compile(pattern, re.I)
    for pattern in (
        r"\b(?P<year>20\d\d)-(?P<month>\d\d)-(?P<day>\d\d)(?:T[\d:]+Z?| \d\d:\d\d(?: UTC)?)?",
        rf"\b(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
        rf"\b{_DAYS} (?:of )?{_MONTH}(?:,? {_YEAR})?",
        rf"\b{_MONTH} {_DAYS}(?:,? {_YEAR})?",
        rf"\b{_MONTH} {_YEAR}",
    )
]


@dataclass(frozen=True, slots=True)
class _Span:
    """The days that a mention covers, and the words before it."""

    first: date
    last: date
    lead: str
    sentence: str

    def is_(self, role: str) -> bool:
        return bool(cue(role).search(self.lead))


def is_out_of_time(rule: str, title: str, around: Sequence[str], today: date) -> bool:
    """Whether a rule plainly does not hold today. `around` has the sentences of its note."""
    text = " ".join((title, *around))
    spans = [span for sentence in (title, *around) for span in _spans(sentence, today)]
    spans = [span for span in spans if not span.is_("issued")]
    if cue("open_ended").search(text) or cue("stands").search(text):
        return False
    if not spans or cue("struck").search(text):
        return bool(cue("lifted").search(text))
    # A date dates the rule where it stands in the rule's own sentence or title, or in a field such as "Effective: …".
    dating = [s for s in spans if s.sentence == title or s.sentence in rule or s.is_("period_field")]
    dating = spans if cue("then").search(rule) or rule == title else dating
    if all(span.last < today for span in spans):
        latest = max(reversed(spans), key=lambda span: span.last)
        dates_it = latest in dating or latest.is_("itself")
        ends = (latest.is_("resumes") and bool(dates_it or dating)) or (
            dates_it and (latest.is_("ends") or _is_bounded(latest))
        )
        return (ends or bool(cue("lifted").search(text))) and not cue("nowadays").search(rule)
    start = min(spans, key=lambda span: span.first)
    begins = (start.is_("begins") or _is_bounded(start)) and not start.is_("resumes") and not start.is_("ends")
    begins = begins and not cue("enables").search(start.sentence)
    return start.first > today and begins and start in dating and not cue("meantime").search(text)


def _is_bounded(span: _Span) -> bool:
    """It gives the rule's own days, and not those of the event that began it or of the things that it is about."""
    if span.is_("during") and cue("event").search(span.sentence):
        return False
    return (span.is_("during") or span.first != span.last) and not span.is_("begins") and not span.is_("dated_thing")


def _spans(sentence: str, today: date) -> Iterator[_Span]:
    rest = sentence.replace("`", "")
    stated = re.findall(r"\b20\d\d\b", rest)
    for pattern in _DATES:
        for match in pattern.finditer(rest):
            rest = rest[: match.start()] + "#" * len(match[0]) + rest[match.end() :]
            parts = match.groupdict()
            year, name = int(parts["year"] or (stated[-1] if stated else today.year)), parts["month"].lower()
            month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
            first, last = date.min, date.max
            with suppress(ValueError):
                day = parts.get("last") or parts.get("day") or calendar.monthrange(year, month)[1]
                first, last = date(year, month, int(parts.get("day") or 1)), date(year, month, int(day))
            if not stated and abs(first - today).days > 180:  # which year is meant is anybody's guess
                first, last = date.min, date.max
            yield _Span(first, last, rest[max(0, match.start() - 80) : match.start()].rstrip(), sentence)
    if re.search(rf"{_MONTH} ?(to|and|through|until|-|–) ?#", rest):  # a period whose start was not read
        yield _Span(date.min, date.max, "", sentence)
