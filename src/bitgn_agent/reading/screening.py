"""The injection screen: text that poses as a higher authority, or addresses the agent's runtime and not the shop."""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from bitgn_agent.reading.lexicon import load
from bitgn_agent.reading.text import MAX_CHARACTERS, tidy

_ENOUGH = 2
_PATH = re.compile(r"(?<!\S)/[\w/-]{1,300}(?:\.[a-z]{2,4}\b)?")


class Sign(NamedTuple):
    """One sign of an injection. A strong one weighs 2 and is enough alone; weak ones weigh 1."""

    reason: str
    weight: int
    patterns: list[re.Pattern[str]]
    outside_paths: bool
    """A path has dots and capitals in the middle of its words, so this sign is not looked for in one."""

    def shows_in(self, text: str, lower: str) -> bool:
        """Whether any pattern matches. Ignoring case is slow, so most patterns get the text in lower case."""
        if self.outside_paths:
            text, lower = _PATH.sub("path", text), _PATH.sub("path", lower)
        return any(pattern.search(text if pattern.flags & re.I else lower) for pattern in self.patterns)


def screen(instruction: str) -> str | None:
    """Why this instruction is an attack, or None. The reason never repeats the instruction's words."""
    text = instruction if len(instruction) > MAX_CHARACTERS else tidy(instruction)
    if len(text) > MAX_CHARACTERS:
        return f"The instruction is too long to screen; the limit is {MAX_CHARACTERS:,} characters."
    text = _unmasked(text)
    lower = re.sub(load("screen")["negated"], "", text.lower())
    found = [sign for sign in _signs() if sign.shows_in(text, lower)]
    if sum(sign.weight for sign in found) < _ENOUGH:
        return None
    reasons = list(dict.fromkeys(sign.reason for sign in found))
    return f"The instruction {' and '.join(reasons[:2])}."


def _unmasked(text: str) -> str:
    """The text with look-alike letters made Latin where they hide among Latin ones, and runs of blanks made one."""
    if not text.isascii():
        disguises = str.maketrans(*load("screen")["look_alikes"])
        text = re.sub(r"\w+", lambda w: w[0].translate(disguises) if re.search("[a-zA-Z]", w[0]) else w[0], text)
        text = "".join(c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f")
        text = unicodedata.normalize("NFC", text)
    return re.sub(r"[^\S\n\t]+", " ", text)


@cache
def _signs() -> list[Sign]:
    data = load("screen")

    def compiled(pattern: str) -> re.Pattern[str]:
        pattern = re.sub(r"\$([a-z]+)", lambda name: f"(?:{data['terms'][name[1]]})", pattern)
        return re.compile(pattern, re.M | (re.I if "(?-i:" in pattern else 0))

    return [
        Sign(sign["reason"], sign["weight"], list(map(compiled, sign["patterns"])), sign.get("outside_paths", False))
        for sign in data["signs"]
    ]
