"""Figures that the tokens would cut short, so that "1,200 units" or "EUR 2k" would pass for 1 or for EUR 2."""

import re

from bitgn_agent.reading.sheet import Line, Unread

_SCALE = r"(?:hundred|thousand|million)s?"
_TAIL = rf"(?: \d{{3}}|[-–]\d{{1,9}}| (?:or|to) \d{{1,9}}|k| {_SCALE}| dozen)"
_FORMS = (
    rf"(?<![\w.,/-])(?:\d{{1,9}}{_TAIL}|-\d{{1,9}}|{_SCALE})(?= (?:of|units?|same-day|days?|eur|euros?)\b)",
    r"(?<![\w.,/-])\d{1,9}(?:[.,]\d{1,3}){1,3}(?= (?:of|units?|same-day|days?)\b)",
    rf"(?:€|\beur(?:os?)?) ?\d{{1,9}}{_TAIL}\b",
)
_CUT_SHORT = re.compile("|".join(_FORMS), re.I)


def require_whole_figures(line: Line) -> None:
    """Raise Unread for a count or an amount that is not one plain number. A quoted description may hold any."""
    for found in _CUT_SHORT.finditer(line.text):
        holder = next((token for token in line.tokens if token.start <= found.start() < token.end), None)
        is_whole = holder is not None and holder.word == "@money" and holder.end >= found.end()
        if not is_whole and not (holder and holder.quoted):
            raise Unread(f'the figure "{found[0]}" is not understood')
