"""An instruction as a list of plain words, entities and punctuation, each tied to its place in the text."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from bitgn_agent.core.decision import Abstain
from bitgn_agent.reading.formats import shapes
from bitgn_agent.reading.ids import Ids
from bitgn_agent.reading.lexicon import known_words, load, remark_words, word_set
from bitgn_agent.reading.patterns import MARKS

_AMOUNT = r"\d{1,9}(?:[.,]\d{3}){0,3}(?:[.,]\d{1,2})?"
_DAY = r"\d{4}-\d\d-\d\d"
_SCAN = re.compile(
    rf"""(?P<heading>\b[a-zA-Z]\w{{0,30}}(?:\t[a-zA-Z]\w{{0,30}}){{2,12}}\b(?!\t))
    |(?P<row>(?<![^\n])(?:\S{{1,40}}(?:\t[^\t\n]{{0,600}}){{2,12}}
        |[^|\n`]{{0,20}}(?:\|[^|\n]{{0,600}}){{2,12}}(?![^\n])(?<=[\d|])))
    |(?P<columns>\b\w{{1,20}}(?:[ ]?,[ ]?{_DAY}){{1,60}})
    |(?P<url>\bhttps?://\S{{1,300}})
    |(?P<email>(?<![\w.+-])[\w.+-]{{1,64}}@[\w-]{{1,63}}(?:\.[\w-]{{1,63}}){{1,5}})
    |(?P<path>(?<![\w/>)])/[a-zA-Z][\w./*-]{{0,300}}(?:\#row=\S{{1,20}})?(?<![.-]))
    |(?P<suffix>(?<![\w.?!)])\*?(?:\.[a-z][a-z0-9]{{0,7}}){{1,2}}\b)
    |(?P<day>\b{_DAY}\b)
    |(?P<money>(?:€|\b(?i:eur|euros?))[ ]?{_AMOUNT}|(?<![\w.,-]){_AMOUNT}[ -]?(?:€|(?i:euros?|eur|cents)\b))
    |(?P<percent>(?<![\w.,-])\d{{1,3}}(?:[.,]\d{{1,2}})?[ -]?(?:%|(?i:percent|per[ ]cent|pct)\b))
    |(?P<bullet>(?<![^\n])[ ]{{0,8}}(?:[-*•]|\d{{1,2}}[.)])[ ])
    |(?P<chunk>\w{{1,80}}(?:(?:[-/'+]|\.(?![A-Z][a-z])|(?<=\d),(?=\d\d?\b))\w{{1,80}}){{0,12}})
    |(?P<token><[A-Za-z]{{2,3}}>)
    |(?P<arrow>[-=]{{1,2}}>|→)
    |(?P<smiley>[:;]-?[)D(](?!\w))
    |(?P<sign>[<>]=?|\+/?-|[±≤≥+&#=$£%])
    |(?P<mark>[.!?;\n,:()—–|…]|(?<!\w)-)""",
    re.X,
)
_QUOTE = re.compile(r"\"([^\"\n]{1,600})\"|`([^`\n]{1,600})`|(?<!\w)'((?:[^'\n]|(?<=\w)'(?=\w)){1,600})'(?!\w)")
# A large catalogue's way to describe a product: "the Kind from Brand in the ... line that has ...".
_BY_LINE = re.compile(
    r"\b[Tt]he [A-Z](?:(?! the | from )[\w -]){1,60} from [^\n?]{1,40}? in the [^\n?]{1,120}? line"
    r"(?: (?:that|which|with) [^\n\t?]{1,400}?)?"
    r"(?=[?\n\t;)\"]|'(?!\w)|\.(?!\d)|$|, ?(?:and )?the "
    r"|(?<! and) (?:is|are|at|exists?|available|(?:in|to|into) (?:the|y?our|my|stock|catalog\w*|basket))\b)"
)
# An id in brackets does not interrupt its clause.
_ASIDE = re.compile(r"(?<= )\(((?:(?!not? )[a-z]{2,8} ){0,2}[a-z]{2,12}[-_]\d\w{0,20})\)(?= [a-z]|\?)")
_ABBREVIATION = re.compile(r"\b(excl|incl|ex|approx|e\.g|i\.e|vs|qty|Mrs?|Ms|Dr)\.(?= )")
_KEY = re.compile(r"[a-zA-Z]\w*_\w+|(?:properties|three_ds|discount)(?:\.\w+)+|Role[A-Z]\w+|is[A-Z]\w+")
_MODEL = re.compile(r"[a-z]+\d\w*|\d[\d.x]*(?!st$|nd$|rd$|th$|ds$|d$|am$|pm$|x$)[a-z]+\d*")


class Token(NamedTuple):
    """A lower-case word, a mark, or an entity such as `@basket` with its value."""

    word: str
    start: int
    end: int
    value: Any = None
    quoted: bool = False
    typed: str = ""
    """The word before a slip was mended in it. In a name there was none: "Greta" is not "great"."""


def is_goods(word: str) -> bool:
    """Whether a word belongs to product talk in any tool shop: a kind of goods, a measure or a model number."""
    return word in word_set("$goods") or _MODEL.fullmatch(word) is not None


def tokenise(text: str, ids: Ids, limit: int) -> list[Token]:
    """The tokens of a tidy text, between two stops. Raises Abstain if there are more than `limit`."""
    text = _ABBREVIATION.sub(r"\1 ", text)
    text = _ASIDE.sub(lambda aside: f" {aside[1]} ", text)
    tokens = [Token(".", 0, 0), *islice(_in_order(text, ids), limit + 1), Token(".", len(text), len(text))]
    if len(tokens) - 2 > limit:
        raise Abstain(f"The instruction has too many words and marks; the limit is {limit:,}.")
    quoted = {place for match in _QUOTE.finditer(text) for place in range(*match.span())}
    return [token._replace(quoted=True) if token.start in quoted else token for token in _joined(tokens, text, ids)]


def _in_order(text: str, ids: Ids) -> Iterator[Token]:
    at = 0
    for whole in sorted(_wholes(text, ids), key=lambda token: token.start):
        if whole.start >= at:
            yield from _scan(text, at, whole.start, ids)
            yield whole
            at = whole.end
    yield from _scan(text, at, len(text), ids)


def _wholes(text: str, ids: Ids) -> Iterator[Token]:
    """What is one token however many words it has: a format, a name in backticks, a description in quotes."""
    for shape in shapes(text):
        yield Token(f"@{shape.field}", shape.start, shape.end, shape.value)
    for match in _QUOTE.finditer(text):
        inner = match[match.lastindex or 0].strip()
        if match[2] and re.fullmatch(r"[a-zA-Z][\w.]*", inner) and not ids.kind_of(inner):
            yield Token("@key", *match.span(), inner)
        elif (
            " " in inner
            and not inner.startswith("/")
            and any(map(is_goods, re.split(r"[ ,:;!?()-]|\.(?!\d)", inner.lower())))
        ):
            yield Token("@quote", *match.span(), inner)
    if " line" in text and "\t" not in text:
        yield from (Token("@quote", *match.span(), match[0]) for match in _BY_LINE.finditer(text))


def _scan(text: str, start: int, end: int, ids: Ids) -> Iterator[Token]:
    for match in _SCAN.finditer(text, start, end):
        kind, found = match.lastgroup, match[0]
        if kind == "chunk":
            yield from _chunk(found, match.start(), ids)
        elif kind in ("mark", "bullet", "arrow", "smiley"):
            yield Token("?" if found == "?" else "." if found in ".!;\n" or kind == "smiley" else ",", *match.span())
        elif kind == "sign":
            yield from (Token(word, *match.span()) for word in _spelt(found))
        elif kind in ("heading", "row"):
            cells = found.split("\t") if "\t" in found else found.strip("| ").split("|")
            yield Token("@row", *match.span(), tuple(cell.strip() for cell in cells))
        elif kind == "path":
            yield Token(_path_word(found), *match.span(), found.rstrip("/") or "/")
        else:
            yield Token(f"@{kind}", *match.span(), _value(kind, found))


def _path_word(path: str) -> str:
    if path.startswith("/bin/"):
        return "bin_" + path.removeprefix("/bin/")
    name = path.rsplit("/", 1)[-1]
    if "#" in path or "*" in path:
        return "@rowref" if "#" in path else "@glob"
    return "@file" if "." in name.strip(".") else "@folder"


def _value(kind: str | None, text: str) -> object:
    if kind == "columns":
        return tuple(cell.strip() for cell in text.split(","))
    if kind not in ("money", "percent"):
        return text.lstrip("*")
    digits = re.sub(r"[^\d.,]|[.,](?=\d{3})", "", text).replace(",", ".")
    return Decimal(digits) * (100 if kind == "money" and "cents" not in text.lower() else 1)


def _chunk(chunk: str, start: int, ids: Ids) -> Iterator[Token]:
    end, lower = start + len(chunk), chunk.lower()
    numbers = load("language")["numbers"]
    if lower.endswith("'s") and ids.kind_of(chunk[:-2]):
        yield from _chunk(chunk[:-2], start, ids)
    elif kind := ids.kind_of(chunk):
        yield Token("@sku" if kind == "product" else f"@{kind}", start, end, chunk)
    elif (loose := re.fullmatch(r"([a-z]+)(\d+)", lower)) and (found := ids.numbered(loose[1], loose[2])):
        yield Token(f"@{found[0]}", start, end, found[1])
    elif re.fullmatch(r"fam[-_].+", lower):
        yield Token("@family", start, end, chunk)
    elif _KEY.fullmatch(chunk):
        yield Token("@key", start, end, chunk)
    elif lower in numbers or re.fullmatch(r"[0-9]{1,9}([.,][0-9]{1,2})?", lower):
        yield Token("@n", start, end, Decimal(numbers.get(lower, lower.replace(",", "."))))
    elif times := re.fullmatch(r"([0-9]{1,4})x|x([0-9]{1,4})", lower):
        yield Token("@times", start, end, Decimal(times[1] or times[2]))
    elif len(chunk) == 1 and chunk.isupper() and chunk != "U":
        yield Token(lower, start, end)
    elif lower in load("language")["spellings"]:
        yield from (Token(word, start, end) for word in _spelt(lower))
    else:
        for part in re.finditer(r"[^-/+]+", lower):
            for piece in re.split(r"(?=n't$)|(?<!n)(?=')|(?='s)|(?<=[a-z])\.(?=[a-z])", part[0]):
                typed = piece if _mended(piece) != piece else ""
                span = start + part.start(), start + part.end()
                yield from (Token(word, *span, typed=typed) for word in _spelt(piece))


def _spelt(word: str) -> list[str]:
    spellings: dict[str, str] = load("language")["spellings"]
    word = word if word in spellings else _mended(word.replace(".", "_"))
    return spellings.get(word, word).split()


@lru_cache(maxsize=4096)
def _mended(word: str) -> str:
    """The known word that this is one slip away from. An inflection or a short word is no slip: it means otherwise."""
    if len(word) < 4 or not word.isalpha() or word in known_words() or word in load("language")["spellings"]:
        return word
    if word in _verbs_by_gerund() or word in remark_words():
        return word
    near = process.extract(word, _mendable(word[0]), scorer=OSA.distance, score_cutoff=1, limit=None)
    slips = [known for known, _, _ in near if _is_slip(word, known)]
    return max(slips, key=lambda known: (sorted(known) == sorted(word), len(known)), default=word)


def _is_slip(word: str, known: str) -> bool:
    if word[:-1] == known and word[-1] in "sdrny" and word[-1] != known[-1]:
        return False
    if max(len(word), len(known)) <= 5 and word[-1] != known[-1] and sorted(word) != sorted(known):
        return False
    if len(word) == len(known):
        return sorted(word) == sorted(known) or (len(word) >= 6 and word[-1] == known[-1])
    return len(known) >= 5


@cache
def _mendable(initial: str) -> list[str]:
    words = known_words() | set(load("language")["spellings"])
    # A short name of a system is a slip away from common words: "sack" is not Slack.
    words -= {word for word in word_set("$system") if len(word) < 7}
    return sorted(word for word in words if word.startswith(initial))


def merged_marks(tokens: list[Token]) -> list[Token]:
    """Tokens with each run of marks made one: the strongest."""
    merged: list[Token] = []
    for token in tokens:
        if merged and token.word in MARKS and (last := merged[-1]).word in MARKS:
            merged[-1] = last._replace(word=max(last.word, token.word, key=",.?".index), end=token.end)
        else:
            merged.append(token)
    return merged


def _joined(tokens: list[Token], text: str, ids: Ids) -> list[Token]:
    """Tokens with runs of marks merged, "basket 0004" and "ten percent" made entities, and "the one" no number."""
    joined: list[Token] = []
    for token in merged_marks(tokens):
        last = joined[-1] if joined else Token("", 0, 0)
        if token.word == "@n" and (found := _numbered(joined[-2:], text[token.start : token.end], ids)):
            joined.append(token._replace(word=f"@{found[0]}", value=found[1]))
        elif last.word == "@n" and token.word in ("percent", "euro", "euros"):
            word, scale = ("@percent", 1) if token.word == "percent" else ("@money", 100)
            joined[-1] = Token(word, last.start, token.end, last.value * scale)
        elif token.word == "then" and last.word in word_set("less fewer more cheaper lower"):
            joined.append(token._replace(word="than"))
        elif last.word in word_set("mind need~") and token.word in _verbs_by_gerund():
            joined.append(token._replace(word=_verbs_by_gerund()[token.word]))
        elif token.value == 1 and text[token.start].isalpha() and last.word in word_set("$before_one"):
            joined.append(token._replace(word="one", value=None))
        else:
            joined.append(token)
    return joined


@cache
def _verbs_by_gerund() -> dict[str, str]:
    """So that "mind pushing it" and "it needs closing" are read as the orders that they are."""
    verbs = sorted(word_set("$imperative"))
    return {f"{stem}ing": verb for verb in verbs for stem in (verb.removesuffix("e"), verb + verb[-1])}


def _numbered(before: list[Token], digits: str, ids: Ids) -> tuple[str, str] | None:
    nouns = [token.word for token in before if token.word not in ("number", "id", "no")]
    return ids.numbered(nouns[-1], digits) if nouns else None
