"""Ticking off what is understood and changes nothing about a request."""

from bitgn_agent.reading.lexicon import known_words, shared
from bitgn_agent.reading.sheet import Sheet


def take_courtesies(sheet: Sheet) -> None:
    """Tick off courtesy, pressure, words on the answer's form, the job's own set phrases and a signature."""
    described = {index for hit in sheet.hits("$plain_goods") for index in hit.value}
    for hit in sheet.hits(*shared("courtesy", "pressure", "reporting"), *sheet.entry.phrases):
        if described.isdisjoint(hit.span):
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
