"""One attempt to read an instruction as one job: its tokens, and which of them are explained so far."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bitgn_agent.reading.lexicon import Entry, alphabet, pattern
from bitgn_agent.reading.patterns import MARKS
from bitgn_agent.reading.tokens import Token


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
        self._line = alphabet().spell(self.words)

    def has(self, *patterns: str) -> bool:
        """Whether any of the patterns matches."""
        return pattern(*patterns).search(self._line) is not None

    def hits(self, *patterns: str) -> Iterator[Hit]:
        """The matches of each pattern in turn."""
        for each in patterns:
            for match in pattern(each).finditer(self._line):
                yield Hit(range(*match.span()), range(*match.span(match.lastindex or 0)))

    def at(self, index: int, *patterns: str) -> range | None:
        """The match that starts at this token, if there is one."""
        match = pattern(*patterns).match(self._line, index)
        return range(*match.span()) if match else None

    def source(self, span: range) -> str:
        """The instruction's own text for some tokens."""
        return self.text[self.tokens[span[0]].start : self.tokens[span[-1]].end]

    def is_capital(self, index: int) -> bool:
        """Whether a token was typed with a capital letter."""
        return self.words[index] not in MARKS and self.text[self.tokens[index].start].isupper()

    def is_hyphenated(self, index: int) -> bool:
        """Whether a word is a part of a hyphenated one."""
        token = self.tokens[index]
        return token.word not in MARKS and "-" in (self.text[token.start - 1], self.text[token.end : token.end + 1])

    def part(self, span: range) -> "Line":
        """Some tokens as a line of their own, which keeps their closing mark."""
        stop, closing = self.tokens[0], self.tokens[span.stop]
        return Line(self.text, [stop, *self.tokens[span.start : span.stop], closing if closing.word in MARKS else stop])

    def around(self, index: int, marks: Iterable[str] = MARKS) -> range:
        """The tokens on either side of one, as far as the nearest marks."""
        start = stop = index
        while start > 1 and self.words[start - 1] not in marks:
            start -= 1
        while stop < len(self.words) - 1 and self.words[stop] not in marks:
            stop += 1
        return range(start, max(stop, start + 1))


class Sheet(Line):
    """A Line on which one entry ticks off what it explains."""

    def __init__(self, line: Line, entry: Entry, catalogue: frozenset[str] = frozenset(), whole: bool = False) -> None:
        super().__init__(line.text, line.tokens)
        self.entry, self.catalogue = entry, catalogue
        self.whole = whole
        """The product is all that the question's frame leaves, and not one stretch of it."""
        self.lacks_product = False
        """Unknown words are left that only the words of the `catalogue` could show to be a product."""
        self.taken = [False] * len(self.tokens)
        self.passed: set[int] = set()
        """The unknown words that were tolerated."""
        self.remarks: list[range] = []
        """The clauses beside a change that are not proved harmless."""
        self.unexamined = 0
        """How many words were passed on or over without being understood. The reading with the fewest wins."""

    def cues(self) -> list[range]:
        """Where the entry's cues stand, from left to right."""
        return sorted((hit.span for hit in self.hits(*self.entry.cues)), key=lambda span: span.start)

    def take(self, span: Iterable[int]) -> None:
        """Mark tokens as explained."""
        for index in span:
            self.taken[index] = True

    def is_strange(self, index: int) -> bool:
        """Whether a token is neither explained, nor a mark, nor in the job's vocabulary."""
        word = self.words[index]
        return not (self.taken[index] or word in MARKS or word in self.entry.vocabulary)

    def unexplained(self) -> int:
        """How far the attempt is from understanding every word."""
        return self.unexamined + sum(map(self.is_strange, range(len(self.words))))

    def lift(self, span: range, word: str) -> str:
        """Replace tokens by one explained entity, and return their text."""
        text = self.source(span)
        self.unexamined += len(span) - 1
        entity = Token(word, self.tokens[span[0]].start, self.tokens[span[-1]].end, text)
        self.taken[span.start : span.stop] = [True]
        self._set([*self.tokens[: span.start], entity, *self.tokens[span.stop :]])
        return text
