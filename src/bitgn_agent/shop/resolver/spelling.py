"""Letters and spelling: what every resolver does to text before it compares words."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

MAX_LENGTH = 1000
"""Characters in a description or mention. Anything longer is not one, and is not read."""

_PLAIN = str.maketrans(
    {"ß": "ss", "×": "x", "’": "'", "″": '"', "ø": "o", "Ø": " ", "⁄": "/"} | dict.fromkeys("‐‑–—−", "-")
)
_SOUNDS = (
    ("s?ch|sh", "S"),
    ("ph", "f"),
    ("ck|que$|qu?|c(?![eiy])", "k"),
    ("[cz]", "s"),
    ("w", "v"),
    ("(?<=.)h", ""),
    ("ee|ie|y", "i"),
    ("ae", "a"),
    ("oo|ue", "u"),
    (r"(.)\1", r"\1"),
    ("(?<=....)[aeiou](?=[^aeiou]?$)", "e"),
)


def unaccented(text: str) -> str:
    """The text with plain letters, hyphens and quotes, in its own case."""
    if text.isascii():
        return text
    letters = unicodedata.normalize("NFKD", text).translate(_PLAIN)
    return "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))


def words_of(text: str) -> list[str]:
    """The lower-case runs of letters, and the numbers."""
    return re.findall(r"[^\W\d_]+|\d+(?:\.\d+)?", unaccented(text).lower())


def name_words(text: str) -> list[str]:
    """The words of a proper name, so that München, Muenchen and Munchen are spelt alike."""
    return [re.sub(r"(?<=[aou])e", "", word) for word in words_of(text)]


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    """A lower-case word without its plural or -ing."""
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if word == "goes":
        return "go"
    if word in ("knives", "leaves", "shelves", "halves"):
        return word[:-3] + ("fe" if word == "knives" else "f")
    if word.endswith(("sses", "xes", "ches", "shes")) and len(word) > 4:
        return word[:-2]
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "mains", "besides")):
        word = word[:-1]
    root = word.removesuffix("ing")
    if root != word and len(root) > 2 and re.search("[aeiouy]", root):
        # Tiling is tile, and cutting is cut.
        lost_e = re.fullmatch("[^aeiou]+[aeiou][^aeiouwxy]", root)
        return root + "e" if lost_e else re.sub(r"([bgmnpt])\1$", r"\1", root)
    return word


def corrected(word: str, known: Collection[str]) -> str | None:
    """The one known word that this is a slip for, if there is exactly one."""
    if len(word) < 4 or not word.isalpha():
        return None
    near = process.extract(word, list(known), scorer=OSA.distance, score_cutoff=1 if len(word) < 9 else 2, limit=None)
    slips = [(other, distance) for other, distance, _ in near if _is_slip(word, other)]
    nearest = [other for other, distance in slips if distance == slips[0][1]]
    return nearest[0] if len(nearest) == 1 else None


def sounded(word: str, known: Collection[str]) -> str | None:
    """The one known word that sounds like this one (lazer, makeeta), if there is exactly one."""
    alike = [other for other in known if _sound(other) == _sound(word)] if len(word) > 3 else []
    return alike[0] if len(alike) == 1 else None


@lru_cache(maxsize=8192)
def _sound(word: str) -> str:
    for spelling, sound in _SOUNDS:
        word = re.sub(spelling, sound, word)
    return word


def _is_slip(word: str, other: str) -> bool:
    # One changed letter turns a short word into another word (pink, sink), and so does a changed first letter.
    if sorted(word) == sorted(other):
        return True
    return word[0] == other[0] and max(len(word), len(other)) >= (6 if len(word) == len(other) else 5)
