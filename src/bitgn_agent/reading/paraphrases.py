"""Putting an instruction into plainer words, so that one rule of data/paraphrases.toml serves every pattern."""

from bitgn_agent.reading.lexicon import load
from bitgn_agent.reading.patterns import MARKS
from bitgn_agent.reading.sheet import Hit, Line
from bitgn_agent.reading.tokens import Token, merged_marks


def plainer(line: Line, groups: tuple[str, ...]) -> Line:
    """The line after each rule of these groups in turn."""
    for rule in (rule for group in groups for rule in load("paraphrases")["rules"][group]):
        source, _, result = rule.partition("=>")
        if hits := list(line.hits(source.strip())):
            tokens = list(line.tokens)
            for hit in reversed(hits):
                _replace(tokens, hit, result.split())
            line = Line(line.text, merged_marks(tokens))
    return line


def _replace(tokens: list[Token], hit: Hit, words: list[str]) -> None:
    """Replace the bracketed tokens; or, if a `_` stands for them, what surrounds them."""
    if "_" in words:
        at = words.index("_")
        _put(tokens, range(hit.value.stop, hit.span.stop), words[at + 1 :])
        _put(tokens, range(hit.span.start, hit.value.start), words[:at])
    else:
        _put(tokens, hit.value, words)


def _put(tokens: list[Token], span: range, words: list[str]) -> None:
    """The new words stand for the same stretch of the text as the old ones."""
    start = tokens[span.start].start
    end = tokens[span[-1]].end if span else start
    tokens[span.start : span.stop] = [Token(word, start, start if word in MARKS else end) for word in words]
