"""Conditions on a change that its workflow checks anyway, and what a request wants said if they fail."""

from collections.abc import Iterable

from bitgn_agent.reading.lexicon import shared, word_set
from bitgn_agent.reading.patterns import MARKS
from bitgn_agent.reading.sheet import Line, Sheet

_IDS = ("@basket", "@payment", "@return")


def take_provisos(sheet: Sheet) -> None:
    """Tick off the conditions that only ask whether the job is allowed, with their fallbacks."""
    checks = (f"$if $checked{{0,6}} ({check}) $checked{{0,4}} $clause_end" for check in sheet.entry.checks)
    for hit in sheet.hits(*shared("proviso"), *checks):
        is_bare = sheet.at(hit.span.start, "$if") and _end(sheet, hit.span.start + 1) >= hit.span.stop
        if not _is_foreign(sheet, hit.span) and (not is_bare or _is_affirmed(sheet.part(hit.span))):
            _take(sheet, hit.span)
    questions = [hit.span for hit in sheet.hits("$leading_question") if _asks_what_is_checked(sheet, hit.value)]
    for span in questions:
        _take(sheet, span)
    _take_by_polarity(sheet, True if questions else None)


def _take(sheet: Sheet, span: Iterable[int]) -> None:
    sheet.take(index for index in span if sheet.words[index] not in _IDS)


def _is_foreign(sheet: Sheet, span: range) -> bool:
    """Whether a condition is about another job, or about something that no workflow checks."""
    others = word_set("$job_name") - sheet.entry.vocabulary
    return sheet.part(span).has("$second_order", "$say_so") or any(sheet.words[index] in others for index in span)


def _is_affirmed(condition: Line) -> bool:
    return sum(1 for _ in condition.hits("$reversal")) % 2 == 0


def _asks_what_is_checked(sheet: Sheet, span: range) -> bool:
    """Whether a question before an order only asks if the job can be done, as "Is it eligible?" does."""
    known = sheet.entry.vocabulary | sheet.entry.cue_words | word_set(" ".join(("$checked yet", *sheet.entry.limits)))
    known |= set(_IDS)
    is_plain = all(sheet.taken[index] or sheet.words[index] in known for index in span)
    return is_plain and sheet.part(span).has(
        "$permitted", "^ (could|may)", "$limit (left|remain*)", *sheet.entry.checks
    )


def _take_by_polarity(sheet: Sheet, last: bool | None) -> None:
    """A condition that the job is allowed passes. One that it is not passes only with a fallback that does nothing."""
    for hit in sheet.hits("$supposing"):
        span = range(hit.span.start, _end(sheet, hit.span.stop))
        if sheet.at(span.start, "$or_else"):
            span, allowed = hit.span, last is False
        elif (verdict := _verdict(sheet, span, hit.span.stop, last)) is None:
            last = True if sheet.taken[span.start] else last
            continue
        else:
            allowed = verdict
        if allowed:
            _take(sheet, span)
        elif (last is not None or len(span) > len(hit.span)) and (fallback := _fallback(sheet, span)):
            _take(sheet, [*span, *fallback])
        else:
            continue
        last = allowed


def _end(sheet: Sheet, start: int) -> int:
    return next(index for index in range(start, len(sheet.words)) if sheet.at(index, "$condition_end") is not None)


def _verdict(sheet: Sheet, span: range, start: int, last: bool | None) -> bool | None:
    """Whether a condition says that the job is allowed or that it is not. None if it is about anything else."""
    line, words = sheet.part(span), sheet.words[start : span.stop]
    if not words or _is_foreign(sheet, span):
        return None
    is_kept = _is_affirmed(line)
    if word_set("$echo").issuperset(words):
        # "If it is not" repeats the condition before it.
        return None if last is None else is_kept == last
    known = word_set(" ".join(("$condition_talk", *sheet.entry.limits))) | set(_IDS)
    is_on_limits = bool(sheet.entry.limits) and line.has("$limit") and line.has("$limit_verdict")
    return is_kept if known.issuperset(words) and (is_on_limits or line.has("$verdict")) else None


def _fallback(sheet: Sheet, condition: range) -> range | None:
    """The clause before or after a condition, if all that it asks for is to stop or to say something."""
    start = condition.stop + (sheet.words[condition.stop] == ",")
    after = sheet.at(start, "$fallback")
    if after and not sheet.part(after).has("$no_fallback"):
        return after
    # A condition that closes its sentence belongs to the clause before it.
    stop = condition.start - (sheet.words[condition.start - 1] == ",")
    if sheet.words[condition.stop] == "," or sheet.words[stop - 1] in MARKS:
        return None
    before = range(sheet.around(stop - 1).start, stop)
    line = sheet.part(before)
    is_whole = line.at(1, "(and|but|or)? $fallback") == range(1, len(before) + 1)
    return before if is_whole and not line.has("$no_fallback") else None
