"""Text to terms: words in their usual form, and amounts with their units. Catalogue and request are read alike."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from bitgn_agent.shop.resolver.knowledge import knowledge, rewritten
from bitgn_agent.shop.resolver.spelling import corrected, sounded, stem, unaccented

BATTERIES = "battery"
"""The unit of the 2 in "2x4.0Ah" and in "two big batteries"."""

_ONE_OF = frozenset({"meter", "metre", "kilo", "kilogram", "liter", "litre", "ton", "tonne", "kilowatt", "inch"})
_PACKS = frozenset({"pack", "packet", "box", "bag", "kit", "bundle", "tub", "carton"})
_TOLD = "supplied|given|provided|specified|stated|mentioned|named|chosen|indicated|said"
_FRACTIONS = {"half": 2, "quarter": 4, "eighth": 8, "sixteenth": 16}
_MULTIPLES = frozenset({"dozen", "hundred", "thousand", "point"})
_TOKEN = re.compile(r"[^\W\d_]+|\d{1,12}(?:\.\d{1,6})?|[.,;:!?()]")
_SPELT_OUT: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=\d),(?=\d{3}\b)", ""),
        (r"(?<=\d),(?=\d\d?(?!\d))", "."),
        (
            r"(?:(?<![\w./-])(\d)[ -])?(?<![\d/])([1357])/(2|4|8|16)(?![\d/])",
            lambda m: str(int(m[1] or 0) + int(m[2]) / int(m[3])),
        ),
        (r"(?<=\d)(mm|cm|m)x(?=\d)", r"\1 x "),
        (r"\bo(?=\d\d)", " "),  # ø125
        (r"(?i)\b(?:within|between|anywhere from) ([\d.]{1,8} ?[a-z]{0,6}?)(?:-| to )(?=\d)", r"between \1 and "),
        (r"(?i)(\d ?[a-z]{1,6}) ?(?:\+|plus)(?= ?(?:[,.?]|$))", r"\1 or more"),
        (r"(?i)\b(?:with or without|regardless of|irrespective of|never mind|whether or not) [^,.;]*", ", unstated"),
        (r"(?i)\b([a-z]{3,15})-less\b", r"\1less"),
        (r"(?<![\w.])([\d.]{1,8})(?:-| to )(?=[\d.]{1,8} ?(mm|cm|m|kg|teeth|tooth)\b)", r"\1 \2 "),
        (r"(?<![\w.-])(\d{1,4})(?:-| to )(?=\d{1,4}[ -]?(?:pc|piece))", r"between \1 and "),
        (r'(?<=\d)(?:"|in\b)', " inch "),
        (r"(?<=\d)(?:a| ?A)\b", " amp "),
        (r"(?i)(?<=\d) ?(mm?)2\b", r" sq\1 "),
        (r"(?i)\b(l|m|lit(?:re|er)s?)(?:/| per | an? )(?:h|hr|hour|min|minute|s|second)\b", r"\1"),
        (r"(?<=\d) ?°[CF]?|(?<=\d\d0) ?[Cc]\b", " degree "),
        (r"(?i)\b(?:size )?eur? ?(?=(?:3[5-9]|4\d|50)\b)", " size "),
        (r"(?<![\w.])([\d.]{1,5}) ?h\b", r"\1 hour"),
        (r"(?i)\bkm/h\b", " kmh "),
        (r"(?i)\b(?:I|we) have ([\w ]{1,30}) already\b", r" without \1"),
        (r"(?i)\b(?:do|does|did|is|are|has|have|wo|ca|would)nt\b|\bcannot\b", " not"),
        (r"(?i)\b(?:anything|everything|all|any \w{1,12}) (?:but|bar)\b", " without"),
        (r"(?i)\b(?:second|2nd|next)[ -](?=\w+est\b|most\b|least\b)", " runnerup "),
        (r"(?i)\b(of (?:your|the|those|these)) (?:two|three|four)\b(?= [a-z])(?![ -](?:piece|pack|batter))", r"\1"),
        (r"(?i)(\d ?[a-z]{1,8}) max(?:imum)?\b(?! ?(?!for\b)\w)", r"\1 or less"),
        (r"(?i)\b(?:no|nothing) ((?:\w+ ){0,4})(?:was|is|were|has been) (?:" + _TOLD + r")\b", r"\1 unstated"),
        (r"€ ?(\d[\d.]{0,9})|(\d[\d.]{0,9}) ?€", r" \1\2 euro "),
        (r"(?i)\bw/o\b", " without "),
        (r"(?i)\bw/", " with "),
        (r"(?i)\b(?:wo|ca)n't\b", " not"),
        (r"(?i)n't\b", " not"),
        (r"(?i)'(?:s|m|d|ll|re|ve)\b", ""),
        (r"[+&]", " and "),
        (r" -+ |\n", ", "),
        (r"<=|≤", " at most "),
        (r">=|≥", " at least "),
        (r"<", " below "),
        (r">", " above "),
    )
]


@dataclass(frozen=True, slots=True)
class Amount:
    """A number as written, and its value in the base unit of its dimension."""

    number: float
    unit: str = ""
    value: float = 0
    after: str = field(default="", compare=False)
    """The word before a bare number, such as the "xp" of "XP 30"."""

    @property
    def is_imperial(self) -> bool:
        """Whether it is a length in inches or feet."""
        return any(self == amount(self.number, word) for word in ("inch", "foot"))


Term = str | Amount


def amount(number: float, unit_word: str = "") -> Amount:
    """So many of a unit, given by any of its spellings. An unknown unit counts as none."""
    unit, factor = knowledge().units.get(unit_word, ("", 1))
    return Amount(number, unit, round(number * factor, 4))


def tokens(text: str) -> list[str]:
    """Stems, numbers and punctuation."""
    text = unaccented(text)
    for pattern, replacement in _SPELT_OUT:
        text = pattern.sub(replacement, text)
    return [stem(token) for token in _TOKEN.findall(text.lower())]


def respelt(words: Sequence[str], catalogue: frozenset[str]) -> list[str]:
    """The words with slips mended, and compounds joined or parted as the catalogue has them."""
    result: list[str] = []
    for word in words:
        joins = result and min(len(result[-1]), len(word)) > 2 and word not in knowledge().stop
        if joins and result[-1] + word in catalogue and result[-1] not in knowledge().vague:
            result[-1] += word
        else:
            result += _mended(word, catalogue)
    return result


@lru_cache(maxsize=1024)
def _mended(word: str, catalogue: frozenset[str]) -> tuple[str, ...]:
    known = knowledge()
    general = known.vocabulary
    if not word.isalpha() or word in catalogue or word in general:
        return (word,)
    if word.startswith("un") and (root := next((f for f in _other_forms(word[2:]) if f in catalogue), None)):
        return "non", root
    if word.startswith("re") and len(word) > 6 and word[2:] in catalogue:
        return (word[2:],)  # repaint
    if word.endswith("less") and word[:-4] in catalogue:
        return "non", word[:-4]
    for form in _other_forms(word):
        if form in catalogue or form in general:
            return (form,)
    if word.endswith("er") and (root := next((f for f in _other_forms(word[:-1] + "d") if f in catalogue), None)):
        return (root,)  # stripper, shaver
    if len(word) > 3 and len(longer := [other for other in catalogue if other[:-3].startswith(word)]) == 1:
        return (longer[0],)  # reno, galv
    slip = corrected(word, catalogue) or sounded(word, catalogue) or _common_slip(word)
    # A strange word must not vanish because it resembles an idle one (solid, sold).
    idle = known.stop | known.vague | ((known.everyday | known.settings) - catalogue)
    if slip and (sorted(slip) == sorted(word) or slip not in idle):
        return (slip,)
    for cut in range(2, min(len(word) - 1, 20)):
        parts = word[:cut], word[cut:]
        if all(part in catalogue or (len(part) > 2 and part in general and part not in idle) for part in parts):
            return parts
    return (word,)


def _common_slip(word: str) -> str | None:
    """The general word that this is a slip for. A letter off from one, a short word is likely just another word."""
    slip = corrected(word, knowledge().vocabulary)
    return slip if slip and (len(word) > 7 or set(slip) == set(word) or len(slip) > len(word) > 4) else None


def _other_forms(word: str) -> list[str]:
    """Other forms of the same word: pad for "padded", handle for "handl" (the stem of handling)."""
    root = re.sub(r"(?<=...)(?:ed|ing|ly)$", "", word)
    short = root.removesuffix("e")
    forms = [root + "e", root, re.sub(r"(.)\1$", r"\1", root), short + "ed", short]
    return [form for form in forms if len(form) > 2] if len(word) > 3 else []


def terms_of(words: Sequence[str]) -> list[Term]:
    """Tokens with synonyms replaced and numbers joined to their units."""
    words = _packs(_fractions(_numerals(_articles(rewritten(words, knowledge().same)))))
    terms: list[Term] = []
    at = 0
    while at < len(words):
        word, following = words[at], words[at + 1 : at + 5]
        if not word[0].isdecimal():
            terms.append(word)
        elif _counts_batteries(float(word), following) and not _ends_a_model(terms):
            terms.append(Amount(float(word), BATTERIES, float(word)))
        else:
            said = amount(float(word), following[0] if following else "")
            terms.append(replace(said, after=words[at - 1]) if at and not said.unit else said)
            at += bool(said.unit)
        at += 1
    return terms


@lru_cache(maxsize=4096)
def content(text: str) -> tuple[Term, ...]:
    """The terms of a catalogue's name or value that say something."""
    return tuple(meaningful(terms_of(tokens(text))))


def meaningful(terms: Iterable[Term]) -> list[Term]:
    """The terms without stop words and punctuation."""
    return [t for t in terms if isinstance(t, Amount) or (t.isalpha() and t not in knowledge().stop)]


def _articles(words: Sequence[str]) -> list[str]:
    """The words with those that stand for a number replaced by it: "under a kilo", "twin 6 Ah"."""
    result = list(words)
    for at, word in enumerate(words):
        before, following = words[at - 1] if at else "", words[at + 1 : at + 5]
        if word in ("a", "an") and following and following[0] in _ONE_OF and before not in (*_FRACTIONS, "times"):
            result[at] = "1"
        elif word in ("twin", "dual", "double") and following[1:2] == ["ah"]:
            result[at] = "2"
    return result


def _fractions(words: Sequence[str]) -> list[str]:
    """The words with "3 quarters of a litre" as "0.75 litre". Eighths, and the sizes of drives, are of an inch."""
    result = list(words)
    for at in reversed([at for at, word in enumerate(words) if word in _FRACTIONS]):
        parts = _FRACTIONS[words[at]]
        end = next((i for i in range(at + 1, len(result)) if result[i] not in ("of", "a", "an", "1")), len(result))
        following, before = "".join(result[end : end + 1]), words[at - 1] if at else ""
        count = float(before) if before[:1].isdecimal() and float(before) < parts else float(before == "one")
        sized = following in knowledge().units
        if sized or count > 1 or parts > 4 or following == "drive":
            result[at - bool(count) : end] = [f"{(count or 1) / parts:f}", *([] if sized else ["inch"])]
    return result


def _packs(words: Sequence[str]) -> list[str]:
    """The words with "pack of 4" turned into "4 piece"."""
    result = list(words)
    for at in range(len(result) - 3, -1, -1):
        if result[at] in _PACKS and result[at + 1] == "of":
            end = at + 2 + (result[at + 2] == "a")
            count, following = "".join(result[end : end + 1]), result[end + 1 : end + 5]
            sized = following and (following[0] in knowledge().units or following[0] == "x")
            if count[:1].isdecimal() and not (sized or _counts_batteries(float(count), following)):
                result[at : end + 1] = [count, "piece"]
    return result


def _numerals(words: Sequence[str]) -> list[str]:
    """Number words as digits: "twenty five", "two hundred and forty", "two point five"."""
    numbers = knowledge().numbers
    result: list[str] = []
    total: float | None = None
    for at, word in enumerate(words):
        value, following = numbers.get(word), words[at + 1 : at + 5]
        joins = total is not None and (word == "point" or (word == "and" and total % 100 == 0))
        if joins and following and following[0] in numbers:
            continue
        if value is None or (word == "one" and total is None and not _counts(following)):
            result.append(word)
            total = None
        elif total is not None and (joined := _joined(total, word, words[at - 1])) is not None:
            result[-1] = f"{(total := joined):f}"
        else:
            result.append(f"{(total := value):f}")
    return result


def _joined(total: float, word: str, between: str) -> float | None:
    value = knowledge().numbers[word]
    if between == "point":
        return total + value / 10
    if between == "hundred" and value < 10:  # a hundred eight-millimetre plugs
        return None
    if value >= 100 or word == "dozen":
        return total - total % 100 + total % 100 * value
    return total + value if total >= 20 and total % (10 if value < 10 else 100) == 0 else None


def _counts(following: Sequence[str]) -> bool:
    """Whether a "one" before these words is a number, unlike that of "the big one"."""
    known = knowledge()
    starts = bool(following) and (following[0] in known.units or following[0] in _MULTIPLES)
    return starts or _counts_batteries(1, following)


def _counts_batteries(number: float, following: Sequence[str]) -> bool:
    known = knowledge()
    rest = [word for word in following if word != "x" and word not in known.scales]
    if number > 4 or not rest:
        return False
    return rest[0] == "battery" or (
        len(rest) > 1 and rest[1] == "ah" and (rest[0][0].isdecimal() or rest[0] in known.numbers)
    )


def _ends_a_model(before: Sequence[Term]) -> bool:
    """Whether the next number belongs to a model code, like the 3 of "XD3 battery kit"."""
    last = before[-1] if before else ""
    return isinstance(last, str) and last.isalpha() and len(last) < 4 and last not in knowledge().vocabulary
