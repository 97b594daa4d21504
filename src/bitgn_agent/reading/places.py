"""Mentions of a store or a city, known by the names of the workspace's stores."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from rapidfuzz import process
from rapidfuzz.distance import OSA

from bitgn_agent.reading.lexicon import known_words, load, word_set
from bitgn_agent.reading.sheet import Sheet, Unread
from bitgn_agent.shop import Shop


async def store(sheet: Sheet, shop: Shop) -> str | None:
    """The request's own name for the one store that it mentions."""
    if "@store" in sheet.words:
        index = sheet.words.index("@store")
        sheet.take([index])
        return str(sheet.tokens[index].value)
    span = await _mention(sheet, shop)
    return sheet.lift(span, "@store") if span else None


async def city(sheet: Sheet, shop: Shop) -> str | None:
    """The one city that the request mentions, unless it names a branch there."""
    if "@store" in sheet.words or not _may_mention(sheet, shop):
        return None
    stores = await shop.stores()
    cities = {_fold(each.city): each.city for each in stores}
    named = {index: name for index, word in _strange(sheet).items() if (name := _nearest(word, cities))}
    districts = _words(each.name for each in stores) - _words(cities) - word_set("$place") | word_set("$bearing")
    if len(set(named.values())) != 1 or districts.intersection(_strange(sheet).values()):
        return None
    for index in named:
        sheet.lift(range(index, index + 1), "@city")
    return cities[next(iter(named.values()))]


async def _mention(sheet: Sheet, shop: Shop) -> range | None:
    if not _may_mention(sheet, shop):
        return None
    stores = await shop.stores()
    chain = set.intersection(*(_words([each.name]) for each in stores)) if len(stores) > 1 else set()
    names = _words(f"{each.name} {each.city}" for each in stores) - chain - word_set("$place $filler")
    proper = {index for index, word in _strange(sheet).items() if _nearest(word, names)}
    general = word_set("$place $bearing $place_link") | chain
    inside = [index in proper or (word in general and not sheet.taken[index]) for index, word in enumerate(sheet.words)]
    runs = [list(run) for within, run in groupby(range(len(inside)), inside.__getitem__) if within]
    spans = [_trimmed(sheet, run) for run in runs if proper.intersection(run)]
    # "Center" alone may be a centre punch; beside a fuller mention it is not a second store.
    spans = [s for s in spans if any(sheet.words[i] not in word_set("$bearing") for i in proper & set(s))] or spans
    if len(spans) == 2 and spans[1].start - spans[0].stop <= 2 and sheet.words[spans[0].stop] == ",":
        return range(spans[0].start, spans[1].stop)
    if len({frozenset(sheet.words[index] for index in proper.intersection(span)) for span in spans}) > 1:
        raise Unread(f'"{sheet.source(spans[0])}" and "{sheet.source(spans[1])}" may be two stores')
    sheet.take(index for span in spans[1:] for index in span)
    return spans[0] if spans else None


def _may_mention(sheet: Sheet, shop: Shop) -> bool:
    """Whether the stores' names are worth a round trip. Their ids usually tell, unless they are mere numbers."""
    hints = {word for word in _words(shop.layout.ids("store")) if word.isalpha()} - word_set("$place")
    return any(
        _nearest(word, hints)
        or sheet.words[index - 1] in word_set("$place at in near across")
        or sheet.words[index + 1] in word_set("$place")
        or (not hints and sheet.is_capital(index))
        for index, word in _strange(sheet).items()
    )


def _strange(sheet: Sheet) -> dict[int, str]:
    """The words that could be names, as they were typed."""
    return {
        index: token.typed or token.word
        for index, token in enumerate(sheet.tokens)
        if token.word[0].isalpha() and not sheet.taken[index] and (token.typed or sheet.is_strange(index))
    }


def _trimmed(sheet: Sheet, run: list[int]) -> range:
    if tail := next((sheet.at(index, "$place_tail") for index in run if sheet.at(index, "$place_tail")), None):
        run = [index for index in run if index < tail.start] or run
    kept = [index for index in run if sheet.words[index] not in word_set("$place_link")]
    return range(kept[0], kept[-1] + 1)


def _nearest(word: str, names: Iterable[str]) -> str | None:
    """The name that a word is, allowing for another language and, in a long one, a slip."""
    word, names = _fold(word), set(names)
    for spelling in (word, load("language")["places"].get(word), word.removesuffix("s")):
        if spelling in names:
            return str(spelling)
    if len(word) < 6 or word in known_words():
        return None
    found = process.extractOne(word, sorted(names), scorer=OSA.distance, score_cutoff=1)
    return found[0] if found else None


def _words(names: Iterable[str]) -> set[str]:
    return set(re.findall(r"[^\W_]+", _fold(" ".join(names))))


def _fold(name: str) -> str:
    if name.isascii():
        return name.lower()
    name = name.lower().translate({ord("ä"): "ae", ord("ö"): "oe", ord("ü"): "ue", ord("ß"): "ss"})
    return "".join(letter for letter in unicodedata.normalize("NFD", name) if letter.isascii())
