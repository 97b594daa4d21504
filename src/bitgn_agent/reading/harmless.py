"""Ticking off what is understood and changes nothing about a request."""

from bitgn_agent.reading.lexicon import known_words, shared, word_set
from bitgn_agent.reading.sheet import Sheet

_IDS = ("@basket", "@payment", "@return")


def take_provisos(sheet: Sheet) -> None:
    """Tick off the conditions that a change's workflow checks anyway, and what to say if they fail."""
    checks = (f"$if $checked{{0,6}} ({check}) $checked{{0,4}} $clause_end" for check in sheet.entry.checks)
    for hit in sheet.hits(*shared("proviso"), *checks):
        if not sheet.part(hit.span).has("$second_order"):
            sheet.take(index for index in hit.span if sheet.words[index] not in _IDS)
    for hit in sheet.hits("$leading_question"):
        if _asks_what_is_checked(sheet, hit.value):
            sheet.take(index for index in hit.span if sheet.words[index] not in _IDS)


def _asks_what_is_checked(sheet: Sheet, span: range) -> bool:
    """Whether a question before an order only asks if the job can be done, as "Is it eligible?" does."""
    known = sheet.entry.vocabulary | sheet.entry.cue_words | word_set("$checked") | set(_IDS)
    is_plain = all(sheet.taken[index] or sheet.words[index] in known for index in span)
    return is_plain and sheet.part(span).has("$permitted", "^ (could|may)", *sheet.entry.checks)


def take_courtesies(sheet: Sheet) -> None:
    """Tick off courtesy, pressure, words on the answer's form, the job's own set phrases and a signature."""
    for hit in sheet.hits(*shared("courtesy", "pressure", "reporting"), *sheet.entry.phrases):
        sheet.take(hit.span)
    last = sheet.around(max(len(sheet.words) - 2, 1))
    if last.start > 1 and len(last) <= 3 and _is_signature(sheet, last):
        sheet.take(last)


def _is_signature(sheet: Sheet, span: range) -> bool:
    """Whether these are capitalised unknown words, on a line of their own, after a dash or after a farewell."""
    before = sheet.source(range(span.start - 1, span.start))
    if len(span) > 1 and sheet.at(span.start, "$farewell"):
        before, span = "-", span[1:]
    names = (sheet.is_capital(index) and sheet.words[index].isalpha() for index in span)
    return bool({"\n", "-"} & set(before)) and all(names) and known_words().isdisjoint(sheet.words[span.start :])
