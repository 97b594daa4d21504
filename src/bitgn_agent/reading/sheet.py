"""One attempt to read an instruction as one job: its tokens, and which of them are explained so far."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from bitgn_agent.reading.lexicon import Entry, pattern
from bitgn_agent.reading.tokens import MARKS, Token


class Unread(Exception):
    """The instruction is not this job, or not only this job. str() says why."""


class Hit(NamedTuple):
    """The tokens that a pattern matched, and those inside its brackets."""

    span: range
    value: range


class Line:
    """Tokens that patterns can be matched against."""

    def __init__(self, text: str, tokens: list[Token]) -> None:
        self.text = text
        self._set(tokens)

    def _set(self, tokens: list[Token]) -> None:
        self.tokens, self.words = tokens, [token.word for token in tokens]
        self._line = " " + " ".join(self.words) + " "
        self._offsets = list(accumulate((len(word) + 1 for word in self.words), initial=1))

    def has(self, *patterns: str) -> bool:
        """Whether any of the patterns matches."""
        return pattern(*patterns).search(self._line) is not None

    def hits(self, *patterns: str) -> Iterator[Hit]:
        """Each match of any of the patterns, from left to right."""
        for match in pattern(*patterns).finditer(self._line):
            yield Hit(self._range(match, 0), self._range(match, match.lastindex or 0))

    def at(self, index: int, *patterns: str) -> range | None:
        """The match that starts at this token, if there is one."""
        match = pattern(*patterns).match(self._line, self._offsets[index])
        return self._range(match, 0) if match else None

    def source(self, span: range) -> str:
        """The instruction's own text for some tokens."""
        return self.text[self.tokens[span[0]].start : self.tokens[span[-1]].end]

    def around(self, index: int, marks: Iterable[str] = MARKS) -> range:
        """The tokens on either side of one, as far as the nearest marks."""
        start = stop = index
        while start > 1 and self.words[start - 1] not in marks:
            start -= 1
        while stop < len(self.words) - 1 and self.words[stop] not in marks:
            stop += 1
        return range(start, max(stop, start + 1))

    def _range(self, match: re.Match[str], group: int) -> range:
        return range(*(bisect_left(self._offsets, offset) for offset in match.span(group)))


class Sheet(Line):
    """A Line on which one entry ticks off what it explains."""

    def __init__(self, line: Line, entry: Entry) -> None:
        super().__init__(line.text, line.tokens)
        self.entry = entry
        self.taken = [False] * len(self.tokens)
        self.unexamined = 0
        """How many words were passed on or over without being understood. The reading with the fewest wins."""

    def take(self, span: Iterable[int]) -> None:
        """Mark tokens as explained."""
        for index in span:
            self.taken[index] = True

    def is_strange(self, index: int) -> bool:
        """Whether a token is neither explained, nor a mark, nor in the job's vocabulary."""
        word = self.words[index]
        return not (self.taken[index] or word in MARKS or word in self.entry.vocabulary)

    def lift(self, span: range, word: str) -> str:
        """Replace tokens by one explained entity, and return their text."""
        text = self.source(span)
        self.unexamined += len(span) - 1
        entity = Token(word, self.tokens[span[0]].start, self.tokens[span[-1]].end, text)
        self.taken[span.start : span.stop] = [True]
        self._set([*self.tokens[: span.start], entity, *self.tokens[span.stop :]])
        return text
