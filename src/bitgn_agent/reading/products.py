"""Where a product's description begins and ends."""

import re

from bitgn_agent.reading.descriptions import whole
from bitgn_agent.reading.lexicon import word_set
from bitgn_agent.reading.patterns import MARKS
from bitgn_agent.reading.sheet import Sheet, Unread
from bitgn_agent.reading.tokens import is_goods
from bitgn_agent.shop import Shop


async def product(sheet: Sheet, shop: Shop) -> str | None:
    """The one product that the request names: by SKU, in quotes, or in running text."""
    if sheet.whole:
        return await whole(sheet, shop)
    named = [i for i, word in enumerate(sheet.words) if word in ("@sku", "@quote") and not sheet.taken[i]]
    if named:
        first = sheet.tokens[named[0]]
        sheet.take(index for index in named if sheet.tokens[index].value == first.value)
        return str(first.value)
    # The ends of a cue belong to the carrier.
    ends = (end for cue in sheet.cues() for end in (cue[0], cue[-1]))
    sheet.take(end for end in ends if sheet.words[end] not in word_set("$goods $link_word"))
    free = [index for index in range(len(sheet.words)) if _is_content(sheet, index)]
    anchors = [index for index in free if _is_anchor(sheet, index)]
    anchors = anchors or [index for index in free if sheet.words[index] in sheet.catalogue]
    sheet.lacks_product = bool(free) and not anchors
    if not anchors:
        return None
    span = _quoted(sheet, anchors) or _widened(sheet, _best(sheet, anchors))
    if sheet.part(span).has("$two_products"):
        raise Unread(f'"{sheet.source(span)[:160]}" may be two products')
    if sheet.words[span.start] == "no" or sheet.part(span).has("$no_goods"):
        raise Unread(f'"{sheet.source(span)[:160]}" is more than a description')
    return sheet.lift(span, "@product").strip(" .")


async def products(sheet: Sheet, shop: Shop) -> tuple[str, ...] | None:
    """A list of products: every SKU and every description that is set apart."""
    named = [index for index, word in enumerate(sheet.words) if word in ("@sku", "@quote")]
    sheet.take(named)
    return tuple(sheet.tokens[index].value for index in named) or None


def _quoted(sheet: Sheet, anchors: list[int]) -> range | None:
    """The quotation that holds all the product talk, whole, unless the request itself is in it."""
    start = stop = anchors[0]
    while stop < len(sheet.tokens) - 1 and sheet.tokens[stop].quoted:
        stop += 1
    while sheet.tokens[start - 1].quoted:
        start -= 1
    while stop > start and sheet.words[stop - 1] in MARKS:
        stop -= 1
    span = range(start, stop)
    is_whole = anchors[-1] in span and not all(cue.start in span for cue in sheet.cues())
    return span if is_whole and not sheet.part(span).has("$entity") else None


def _widened(sheet: Sheet, span: range) -> range:
    """After a lead-in such as "code for", all up to the end of the sentence or a courtesy, whatever its words."""
    start = max((hit.span.stop for hit in sheet.hits("$product_lead") if hit.span.stop <= span.start), default=0)
    if not start or any(_ends_frame(sheet, index) for index in range(start, span.start)):
        return span
    if not any(_is_content(sheet, index) for index in range(start, span.start)):
        start = span.start
    elif sheet.part(range(start, span.start)).has("$another_product"):
        return span
    stop = next(index for index in range(span.stop, len(sheet.words)) if _ends_frame(sheet, index))
    if not sheet.taken[stop] and sheet.at(stop, "$frame_end") is None:
        stop = span.stop
    return range(start, max([span.stop, *(index + 1 for index in range(span.stop, stop) if _is_content(sheet, index))]))


def _ends_frame(sheet: Sheet, index: int) -> bool:
    return _is_wall(sheet, index) and (sheet.taken[index] or not sheet.at(index, "$soft_wall"))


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


def _is_anchor(sheet: Sheet, index: int) -> bool:
    """Whether a token is surely part of a description."""
    token = sheet.tokens[index]
    return is_goods(token.word) or token.quoted or bool(sheet.at(index + 1, "$product_note"))


def _is_content(sheet: Sheet, index: int) -> bool:
    """Whether a token can be the first or the last of a description."""
    word = sheet.words[index]
    if _is_wall(sheet, index) or word in MARKS:
        return False
    if is_goods(word) or word in word_set("$descriptive") or sheet.tokens[index].typed:
        return True
    if any(hit.value.start == index for hit in sheet.hits("$attachment")):
        return True
    return not (word in sheet.entry.vocabulary or word in word_set("$preposition")) or sheet.is_hyphenated(index)


def _is_wall(sheet: Sheet, index: int) -> bool:
    word = sheet.words[index]
    if sheet.taken[index] or word in (".", "?") or (word.startswith("@") and word not in ("@n", "@times")):
        return True
    if sheet.tokens[index].quoted or _in_name(sheet, index):
        return False
    return sheet.at(index, "$wall") is not None


def _in_name(sheet: Sheet, index: int) -> bool:
    """Whether a capitalised word follows another, as in "Watering Can"."""
    word = sheet.words[index]
    return len(word) > 2 and word not in word_set("$code") and sheet.is_capital(index - 1) and sheet.is_capital(index)


def _start(sheet: Sheet, anchor: int) -> int:
    """A stray word of the carrier costs less than a lost word of the name, so only a clear lead-in ends the walk."""
    start = anchor
    for index in range(anchor - 1, 0, -1):
        if _is_wall(sheet, index) or _leads_in(sheet, index):
            break
        if _is_content(sheet, index):
            start = index
    if (verb := sheet.at(start, "$carrier")) and verb.stop <= anchor:
        start = next(index for index in range(verb.stop, anchor + 1) if _is_content(sheet, index))
    return start - 1 if sheet.words[start - 1] == "the" else start


def _leads_in(sheet: Sheet, index: int) -> bool:
    """Whether a word introduces what follows. "List" does so in "list a drill", but not in "deck cut list"."""
    if sheet.is_hyphenated(index) or sheet.at(index - 1, "(and|that|which) has"):
        return False
    return bool(sheet.at(index, "$lead_in") or (sheet.at(index, "$verb_in") and not _is_content(sheet, index - 1)))


def _is_measure(sheet: Sheet, clause: range) -> bool:
    """Whether a clause is only a size or a pack, as "2x2ah" is between brackets."""
    return clause.stop < len(sheet.words) and all(
        not sheet.taken[index] and not sheet.words[index].isalpha() and is_goods(sheet.words[index]) for index in clause
    )


def _stop(sheet: Sheet, anchor: int) -> int:
    stop = index = anchor + 1
    while index < len(sheet.words) - 1:
        if note := sheet.at(index, "$product_note"):
            stop = index = note.stop
        elif sheet.words[index] == "," and _is_measure(sheet, sheet.around(index + 1)):
            stop = index = sheet.around(index + 1).stop
        elif _is_wall(sheet, index):
            break
        else:
            index += 1
            if _is_content(sheet, index - 1) or (index - 1 == stop and sheet.words[stop] in ("only", "true", "false")):
                stop = index
    return stop
