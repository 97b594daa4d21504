"""The slots that take more than a pattern. An entry names one of FINDERS in place of a list of patterns."""

import re
from collections.abc import Awaitable, Callable
from itertools import groupby
from typing import Any, cast

from bitgn_agent.reading import places, products
from bitgn_agent.reading.lexicon import known_words, load, shared, word_set
from bitgn_agent.reading.patterns import MARKS
from bitgn_agent.reading.sheet import Sheet, Unread
from bitgn_agent.shop import Shop


async def person(sheet: Sheet, shop: Shop) -> str | None:
    """A staff id, or the first run of two to four unknown words that reads as a name."""
    for index, word in enumerate(sheet.words):
        if word == "@staff" and not sheet.taken[index]:
            sheet.take([index])
            return str(sheet.tokens[index].value)
    runs = [list(run) for named, run in groupby(range(len(sheet.words)), lambda i: _is_name(sheet, i)) if named]
    runs = [run for run in runs if 2 <= len(run) <= 5]
    runs.sort(key=lambda run: not sheet.is_capital(run[-1]))
    if not runs:
        return None
    capitals = [index for index in runs[0] if sheet.is_capital(index)]
    name = capitals if len(capitals) > 1 else runs[0]
    return sheet.lift(range(name[0], name[-1] + 1), "@person").removesuffix("'s").rstrip("'")


def _is_name(sheet: Sheet, index: int) -> bool:
    token = sheet.tokens[index]
    if not token.word.isalpha() or sheet.taken[index] or token.word in word_set("i am s is have would will"):
        return False
    if sheet.is_capital(index) and sheet.words[index - 1] not in MARKS and sheet.words[index] not in word_set("$code"):
        return sheet.is_strange(index) or sheet.is_strange(index + 1) or bool(token.typed)
    return token.word in word_set("$particle") or (token.typed or token.word) not in known_words()


async def days(sheet: Sheet, shop: Shop) -> int | None:
    """Days from today: a named day, moved by a stretch of time, as in "a week from tomorrow"."""
    language = load("language")
    named = {language["days"][word] for word in sheet.words if word in language["days"]} - {0}
    moves = [hit for hit in sheet.hits("$stretch") if not sheet.taken[hit.span[-1]]]
    if len(named) > 1 or len(moves) > 1:
        raise Unread("it names more than one day")
    total = sum(named)
    for hit in moves:
        tokens = [sheet.tokens[index] for index in hit.span]
        count = next((token.value for token in tokens if token.word == "@n"), 1)
        unit = next(language["units"][token.word] for token in tokens if token.word in language["units"])
        total += count * unit * (-1 if any(token.word in word_set("$backwards") for token in tokens) else 1)
        sheet.take(hit.span)
    if total != int(total):
        raise Unread("it names a part of a day")
    return int(total)


async def fields(sheet: Sheet, shop: Shop) -> tuple[str, ...] | None:
    """The keys that the request names, literally or in plain words, in its order."""
    keys = {i: str(token.value) for i, token in enumerate(sheet.tokens) if token.word == "@key" and not sheet.taken[i]}
    sheet.take(keys)
    dotted = " ".join(key for key in keys.values() if "." in key).lower()
    for key, phrase in load("language")["fields"][sheet.entry.defaults["kind"]].items():
        for hit in sheet.hits(phrase):
            if not any(sheet.taken[index] for index in hit.value):
                sheet.take(hit.span)
                # "`properties.kit_status`, just the status" names one field twice.
                keys |= {} if key in dotted else {hit.span.start: key}
    # A layout comes after the words that lead up to it, so a key's last mention sets its place.
    return tuple(dict.fromkeys(keys[index] for index in sorted(keys, reverse=True)))[::-1] or None


async def separator(sheet: Sheet, shop: Shop) -> str | None:
    """What stands between the keys in a layout such as `name | title`."""
    spans = [hit.span for hit in sheet.hits("_ , _") if sheet.taken[hit.span[0]] and sheet.taken[hit.span[2]]]
    between = {sheet.text[sheet.tokens[span[0]].end : sheet.tokens[span[2]].start].strip("`") for span in spans}
    if any("|" in each for each in between):
        return next(each for each in sorted(between) if "|" in each)
    return ", " if sheet.has("comma~") else None


async def rows(sheet: Sheet, shop: Shop) -> list[dict[str, str]] | None:
    """The rows of a pasted table that hold an id, a description and a quantity."""
    found = [i for i, token in enumerate(sheet.tokens) if token.word == "@row" and token.value[-1].isdigit()]
    if any(len(sheet.tokens[index].value) != 3 for index in found):
        raise Unread("a pasted row has other cells than an id, a description and a quantity")
    sheet.take(found)
    return [dict(zip(("row_id", "product", "quantity"), sheet.tokens[i].value, strict=True)) for i in found] or None


async def heading(sheet: Sheet, shop: Shop) -> tuple[str, ...] | None:
    """The four column names that the answer's table is to have. A heading of three describes the input."""
    found = {i: token.value for i, token in enumerate(sheet.tokens) if token.word == "@row" and not sheet.taken[i]}
    wanted = [cells for cells in found.values() if len(cells) == 4 and "sku" in cells[1].lower()]
    described = [cells for cells in found.values() if len(cells) == 3 and cells[2].lower() in ("quantity", "qty")]
    sheet.take(index for index, cells in found.items() if cells in wanted[:1] + described)
    return wanted[0] if wanted else None


async def columns(sheet: Sheet, shop: Shop) -> tuple[str, ...] | None:
    """A heading followed by dates."""
    return cast(tuple[str, ...] | None, _first(sheet, "@columns"))


async def folder(sheet: Sheet, shop: Shop) -> str | None:
    """A folder, named alone or as the front of a pattern such as /tmp/x/*.tmp."""
    path = _first(sheet, "@folder") or _first(sheet, "@glob")
    if path and "*" in path and not re.fullmatch(r"[^*]+/\*(\.\w+)*", path):
        raise Unread(f'the pattern "{path[:80]}" is not understood')
    if path and "*." in path and "suffixes" not in sheet.entry.slots:
        raise Unread(f'"{path[:80]}" does not mean every file')
    return path.split("/*")[0] if path else None


async def suffixes(sheet: Sheet, shop: Shop) -> tuple[str, ...] | None:
    """The endings of the files to delete. An ending that a clause wants kept is not among them."""
    found = {i: t.value.rpartition("*")[2] for i, t in enumerate(sheet.tokens) if t.word in ("@suffix", "@glob")}
    kept = {index for hit in sheet.hits("$spared") for index in hit.span}
    doomed = {suffix for index, suffix in found.items() if suffix and index not in kept}
    for hit in sheet.hits("$kept_nearby"):
        if hit.value[0] not in kept:
            raise Unread(f'"{sheet.source(hit.span)[:160]}" may keep those files')
    if any(suffix.endswith(tuple(doomed)) for index, suffix in found.items() if index in kept):
        raise Unread("it both deletes and keeps files of one ending")
    sheet.take([*kept, *(index for index in found if sheet.words[index] == "@suffix")])
    return tuple(sorted(doomed)) or None


async def export(sheet: Sheet, shop: Shop) -> str | None:
    """The file to write: the one that is named as a table and does not exist yet."""
    return cast(str | None, _first(sheet, "@file", lambda path: path.endswith(".tsv") and not shop.layout.spelt(path)))


async def scan(sheet: Sheet, shop: Shop) -> str | None:
    """The file to read, or its folder."""
    return cast(str | None, _first(sheet, "@file") or _first(sheet, "@folder"))


def _first(sheet: Sheet, word: str, fits: Callable[[Any], bool] = bool) -> Any:
    """The value of the first unexplained entity of a type that fits. Its repeats are explained too."""
    free = {i: t.value for i, t in enumerate(sheet.tokens) if t.word == word and not sheet.taken[i] and fits(t.value)}
    first = next(iter(free.values()), None)
    sheet.take(index for index, value in free.items() if value == first)
    return first


async def kind_name(sheet: Sheet, shop: Shop) -> str | None:
    """A kind of product, such as "Nut Bolt and Washer": the first unknown words of the counting sentence."""
    sentence = sheet.around(sheet.cues()[0].start, ".?")
    sheet.take(index for cue in sheet.cues() for index in cue)
    strange = [index for index in sentence if sheet.is_strange(index)]
    if not strange:
        return None
    first = next((index for index in strange if sheet.is_capital(index)), strange[0])
    if sheet.words[first] == "@quote":
        sheet.take([first])
        return str(sheet.tokens[first].value)
    stop = first
    while (sheet.is_strange(stop) and not sheet.at(stop, "$wall", "$not_a_kind")) or _joins(sheet, stop):
        stop += 1
    return sheet.lift(range(first, stop), "@kind") if stop > first else None


def _joins(sheet: Sheet, index: int) -> bool:
    return sheet.words[index] == "and" and sheet.is_strange(index + 1)


async def question(sheet: Sheet, shop: Shop) -> str | None:
    """The clause that holds the cue, whole, for a workflow that reads it or has no need to."""
    cues = sheet.cues()
    clause = sheet.around(cues[-1][-1])
    if aside := next((hit.span for hit in sheet.hits("$named_aside") if hit.span.stop == clause.start), None):
        clause = range(sheet.around(aside.start - 1).start, clause.stop)
    tail = (hit.span.start for hit in sheet.hits("$question_tail") if cues[-1][-1] < hit.span.start < clause.stop)
    clause = range(clause.start, min(tail, default=clause.stop))
    words = [index for index in clause if not sheet.taken[index]]
    for index in words:
        if sheet.at(index, "$not_in_question"):
            raise Unread(f'"{sheet.words[index]}" in "{sheet.source(clause)[:160]}" is not understood')
    if not words:
        return None
    if sheet.words[clause.start] == "of":
        raise Unread(f'"{sheet.source(clause)[:160]}" is only the end of a question')
    leads = [hit.span.stop for hit in sheet.hits("$question_lead") if words[0] < hit.span.stop <= cues[-1].start]
    start = max(leads, default=words[0])
    span = range(start + (start < words[-1] and sheet.words[start] in word_set("only solely just")), words[-1] + 1)
    sheet.take(span)
    sheet.unexamined += len(span)
    # In "Where was the first shop? City only." the second sentence is part of the question.
    details = [word for word in sheet.words[span.stop :] if word in word_set("$detail")]
    idle = {index for hit in sheet.hits(*shared("idle_in_a_question")) for index in hit.value}
    runs = [list(run) for is_idle, run in groupby(span, idle.__contains__) if not is_idle]
    asked = " ".join(sheet.source(range(run[0], run[-1] + 1)) for run in runs)
    return " ".join([asked + ("?" if sheet.words[clause.stop] == "?" else ""), *details])


FINDERS: dict[str, Callable[[Sheet, Shop], Awaitable[object]]] = {
    finder.__name__: finder
    for finder in (
        *(products.product, products.products, places.store, places.city),
        *(person, days, fields, separator, rows, heading, kind_name, question),
        *(columns, folder, suffixes, export, scan),
    )
}
