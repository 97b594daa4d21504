"""Where a product's description begins and ends."""

import re

from bitgn_agent.reading.lexicon import word_set
from bitgn_agent.reading.sheet import Sheet, Unread
from bitgn_agent.reading.tokens import MARKS, is_goods
from bitgn_agent.shop import Shop


async def product(sheet: Sheet, shop: Shop) -> str | None:
    """The one product that the request names: by SKU, in quotes, or in running text."""
    named = [i for i, word in enumerate(sheet.words) if word in ("@sku", "@quote") and not sheet.taken[i]]
    if named:
        first = sheet.tokens[named[0]]
        sheet.take(index for index in named if sheet.tokens[index].value == first.value)
        return str(first.value)
    free = [index for index in range(len(sheet.words)) if _is_content(sheet, index)]
    anchors = [index for index in free if is_goods(sheet.words[index]) or sheet.tokens[index].quoted]
    if free and not anchors:
        names = {word for each in await shop.product_names(sheet.text) for word in each.name.lower().split()}
        anchors = [index for index in free if sheet.words[index] in names - word_set("$chatter $place")]
    if not anchors:
        return None
    return sheet.lift(_best(sheet, anchors), "@product").strip(" .")


async def products(sheet: Sheet, shop: Shop) -> tuple[str, ...] | None:
    """A list of products: every SKU and every description that is set apart."""
    named = [index for index, word in enumerate(sheet.words) if word in ("@sku", "@quote")]
    sheet.take(named)
    return tuple(sheet.tokens[index].value for index in named) or None


def _best(sheet: Sheet, anchors: list[int]) -> range:
    """The stretch with the most product talk. A story may mention a drill, but not a second model."""
    spans: list[range] = []
    for anchor in anchors:
        if not spans or anchor not in spans[-1]:
            spans.append(range(_start(sheet, anchor), _stop(sheet, anchor)))
    models = [span for span in spans if any(re.search(r"\d", sheet.words[index]) for index in span)]
    if len(models) > 1:
        raise Unread(f'"{sheet.source(models[0])[:80]}" and "{sheet.source(models[1])[:80]}" may be two products')
    return max(models or spans, key=lambda span: (sum(index in span for index in anchors), len(span)))


def _is_content(sheet: Sheet, index: int) -> bool:
    """Whether a token can be the first or the last of a description."""
    word = sheet.words[index]
    if _is_wall(sheet, index) or word in MARKS:
        return False
    return is_goods(word) or word not in sheet.entry.vocabulary or word == "@n"


def _is_wall(sheet: Sheet, index: int) -> bool:
    word = sheet.words[index]
    if sheet.taken[index] or word in ".?" or (word.startswith("@") and word not in ("@n", "@times")):
        return True
    if sheet.tokens[index].quoted or (word != "," and _in_name(sheet, index)):
        return False
    return sheet.at(index, "$wall") is not None


def _in_name(sheet: Sheet, index: int) -> bool:
    """Whether a word stands among capitalised ones, or is hyphenated to the next, as in "Watering Can"."""
    before, token, after = (sheet.tokens[index + step] for step in (-1, 0, 1))
    if before.word in MARKS or after.word in MARKS or len(token.word) < 3:
        return False
    return all(sheet.text[each.start].isupper() for each in (before, token)) and token.word not in word_set("$code")


def _start(sheet: Sheet, anchor: int) -> int:
    start = anchor
    while True:
        before = start - 1
        if _is_content(sheet, before) and not sheet.at(before, "$lead_in"):
            start = before
        elif (linked := _linked(sheet, start)) is not None:
            start = linked
        else:
            return before if sheet.words[before] == "the" else start


def _linked(sheet: Sheet, start: int) -> int | None:
    """The noun that a link joins on at the left, as in "set with the drill"."""
    for index in (start - 2, start - 3):
        if index > 0 and _is_content(sheet, index) and sheet.at(index + 1, "$link") == range(index + 1, start):
            return None if sheet.at(index, "(*ing|*ed|help)") else index
    return None


def _stop(sheet: Sheet, anchor: int) -> int:
    stop = index = anchor + 1
    while index < len(sheet.words) - 1:
        if note := sheet.at(index, "$product_note"):
            stop = index = note.stop
        elif _is_wall(sheet, index):
            break
        else:
            index += 1
            if _is_content(sheet, index - 1) or (index - 1 == stop and sheet.words[stop] == "only"):
                stop = index
    return stop
