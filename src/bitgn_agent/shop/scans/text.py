"""The noise of OCR text: stamps, rules and margin marks, look-alike characters and dropped letters."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from rapidfuzz.distance import LCSseq

from bitgn_agent.shop.tables import broken, plain_text

MAX_CHARACTERS = 100_000
MAX_LINE = 1_000

_LOOK_ALIKES = str.maketrans("OIS", "015")
_DASHES = str.maketrans("‐‑‒–—−", "------")
_STAMP = re.compile(r"## ?[A-Za-z015 ]{1,20}##|\| [A-Za-z015 ]{1,20} \|")
_SCRAWL = re.compile(r"(?:\b[xX] ){0,5}/{3,}")
_MARK = re.compile(r"[-_/\\%#+|~=.:*^]+")


@dataclass(frozen=True, slots=True)
class Line:
    """A line's number in its file, and its text without marks or runs of spaces."""

    number: int
    text: str


def read_lines(text: str, path: str) -> list[Line]:
    """The lines of a scan that say something."""
    lines = []
    for number, raw in enumerate(plain_text(text, path, MAX_CHARACTERS).split("\n"), 1):
        if len(raw) > MAX_LINE:
            raise broken(path, number, f"the line has {len(raw):,} characters, and the limit is {MAX_LINE:,}")
        squeezed = " ".join(unicodedata.normalize("NFKC", raw).translate(_DASHES).split())
        tokens = _STAMP.sub(_unless_text, _SCRAWL.sub(" ", squeezed)).split()
        said = [at for at, token in enumerate(tokens) if not _MARK.fullmatch(token)]
        if said and not _is_stamp(kept := " ".join(tokens[said[0] : said[-1] + 1])):
            lines.append(Line(number, kept))
    return lines


def fold(text: str) -> str:
    """Text without the differences that OCR makes at will: case, and O/0, I/1, S/5."""
    return text.upper().translate(_LOOK_ALIKES)


def words(text: str) -> list[str]:
    """The folded runs of letters and digits."""
    return re.findall(r"[^\W_]+", fold(text))


def dropped(printed: str, true: str, *, cut: bool = False) -> int | None:
    """How many letters fell out of `true` to leave `printed`, or None if that can't explain it. Digits don't fall out.

    With `cut`, the end of `true` may be missing too.
    """
    seen, reached = fold(printed), {0}
    for used, character in enumerate(true.upper(), 1):
        folded = fold(character)
        matched = {at + 1 for at in reached if seen[at : at + 1] == folded}
        reached = matched | reached if character.isalpha() else matched
        if len(seen) in reached and (cut or used == len(true.upper())):
            return used - len(seen)
        if not reached:
            break
    return None


def says(text: str, kind: str) -> bool:
    """Whether text has a word of a kind in `words.toml`."""
    return any(_is_word(word, kind) for word in words(text))


@cache
def _vocabulary() -> dict[str, list[str]]:
    kinds = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))
    return {kind: list(map(fold, known)) for kind, known in kinds.items()}


def _is_word(word: str, kind: str) -> bool:
    return any(
        0 <= len(known) - len(word) <= len(known) // 4 and LCSseq.similarity(word, known) == len(word)
        for known in _vocabulary()[kind]
    )


def _is_stamp(text: str) -> bool:
    return all(_is_word(word, "stamps") for word in words(text))


def _unless_text(boxed: re.Match[str]) -> str:
    """A table drawn with bars has boxes too."""
    return " " if boxed[0].startswith("#") or _is_stamp(boxed[0]) else boxed[0]
