"""The proof that a reading left nothing out: each clause is understood word by word, or is harmless background."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from bitgn_agent.reading.lexicon import known_words, shared, word_set
from bitgn_agent.reading.patterns import MARKS
from bitgn_agent.reading.remarks import is_harmless
from bitgn_agent.reading.sheet import Line, Sheet, Unread


class Clause(NamedTuple):
    """A clause: its place on the sheet, itself as a line, and its unexplained tokens."""

    span: range
    line: Line
    strange: list[int]
    has_cue: bool


def account(sheet: Sheet, changes: bool) -> None:
    """Raise Unread unless the job is really asked for and every other word is harmless."""
    for hit in sheet.hits(*sheet.entry.alarms, *(shared("never_in_a_change") if changes else ())):
        if not all(sheet.taken[index] for index in hit.value):
            raise _unread(sheet, hit.value[0], sheet.around(hit.value[0]))
    # A report, whose entry has a tolerance, may well be told to leave the records alone.
    for hit in sheet.hits(*shared("hands_off") if changes and not sheet.entry.tolerance else ()):
        raise Unread(f'"{sheet.source(hit.span)[:160]}" forbids the change')
    _take_reply_talk(sheet, changes)
    if sheet.entry.settled and not changes:
        _check_settled(sheet)
    else:
        _check_clauses(sheet, changes)


def require_no_bar(sheet: Sheet, changes: bool) -> None:
    """Raise Unread for words that make it another question, even where they could pass for a description or a story."""
    for hit in sheet.hits(*sheet.entry.bars, *(() if changes else shared("another_question"))):
        if not all(sheet.tokens[index].quoted for index in hit.span):
            raise Unread(f'"{sheet.source(hit.span)[:160]}" asks something else')


def _take_reply_talk(sheet: Sheet, changes: bool) -> None:
    """Beside the request, a clause on the reply or its citations may use any word that asks for no other answer."""
    cues = sheet.cues()
    topics = shared("reply_order") if changes else shared("reply_order", "reply_remark")
    alarms = shared("reply_alarm", "alarm", "change_alarm", "second_thought") if changes else shared("reply_alarm")
    for span in _spans(sheet):
        strange = [index for index in span if sheet.is_strange(index)]
        if not strange or all(cue.start in span for cue in cues) or not (line := sheet.part(span)).has(*topics):
            continue
        alarming = {span.start + place - 1 for hit in line.hits(*alarms) for place in hit.value}
        if not any(index in alarming or _is_name(sheet, index) for index in strange):
            sheet.take(strange)
            sheet.unexamined += len(strange)


def _check_settled(sheet: Sheet) -> None:
    """Where the entities settle a question, any word passes that does not narrow it, deny it or ask for more."""
    asked, is_closed = False, sheet.entry.tolerance > 0
    for clause in _clauses(sheet, changes=False):
        asked |= clause.has_cue
        tells = not clause.has_cue and _tells(clause, changes=False, may_be_fragment=not asked)
        is_aside = tells or (not clause.has_cue and clause.line.has("@rowref"))
        for hit in clause.line.hits(*shared("unsettling"), *(() if is_aside else shared("unsettling_in_a_request"))):
            for index in (clause.span.start + place - 1 for place in hit.value):
                if index in clause.strange:
                    raise _unread(sheet, index, clause.span)
        for index in clause.strange:
            denies = sheet.at(index, "$denial") and any(0 < cue.start - index <= 4 for cue in sheet.cues())
            is_odd = clause.has_cue and (denies or (is_closed and not _is_passable(sheet, clause, index)))
            if is_odd or (not tells and _is_name(sheet, index)):
                raise _unread(sheet, index, clause.span)
        sheet.unexamined += len(clause.strange)


def _check_clauses(sheet: Sheet, changes: bool) -> None:
    asked = tells = named = False
    for clause in _clauses(sheet, changes):
        is_remark = changes and bool(clause.strange) and _is_harmless(sheet, clause)
        if changes and not is_remark and clause.line.at(1, "$question") and not sheet.taken[clause.span.start]:
            raise Unread(f'"{sheet.source(clause.span)[:160]}" is a question')
        continues = tells and sheet.words[clause.span.start - 1] not in (".", "?")
        tells = _tells(clause, changes, may_be_fragment=continues or not asked)
        if asked and not changes and sheet.words[clause.span.start - 1] == "," and clause.line.has("@store END"):
            tells = False  # the end of the question, as in "do you have it (not the red one) on order at X?"
        may_pass = clause.has_cue or not (tells or is_remark)
        understood = not clause.strange or (may_pass and _tolerate(sheet, clause, changes))
        named |= clause.has_cue
        asks = clause.has_cue or (named and clause.line.has("$go_ahead"))
        if asks and understood and (not changes or _is_order(sheet, clause, tells)):
            asked, tells = True, False
        elif is_remark:
            sheet.unexamined += len(clause.strange)
        elif not (tells or understood):
            raise _unread(sheet, clause.strange[0], clause.span)
        else:
            if tells:
                _check_background(sheet, clause, changes)
            if changes and (clause.strange or not _is_harmless(sheet, clause)):
                sheet.remarks.append(clause.span)
    if not asked:
        where = sheet.around(next((cue.start for cue in sheet.cues()), 1))
        raise Unread(f'"{sheet.source(where)[:160]}" does not ask for it plainly')


def _is_harmless(sheet: Sheet, clause: Clause) -> bool:
    """Whether a clause beside a change cannot take it back."""
    is_detail = not clause.strange
    return (is_detail or sheet.words[clause.span.stop] != "?") and is_harmless(sheet, clause.span, is_detail)


def _clauses(sheet: Sheet, changes: bool) -> Iterator[Clause]:
    cues = sheet.cues()
    # Words in a cue's gaps still have to be explained.
    spelt = {index for cue in cues for index in cue if sheet.words[index] in sheet.entry.cue_words}
    for span in _spans(sheet):
        line = sheet.part(span)
        has_cue = any(cue[0] < span.stop and cue[-1] >= span.start for cue in cues)
        allowed = word_set("$reply_words" if line.has("$about_reply") and not (has_cue and changes) else "")
        strange = [i for i in span if sheet.is_strange(i) and i not in spelt and sheet.words[i] not in allowed]
        yield Clause(span, line, strange, has_cue)


def _spans(sheet: Sheet) -> Iterator[range]:
    marks = {index for index, word in enumerate(sheet.words) if word in MARKS}
    marks -= {index for hit in sheet.hits(*shared("in_a_list")) for index in hit.value}
    joints = {hit.span.start for hit in sheet.hits("$joint")}
    return (range(before + 1, after) for before, after in pairwise(sorted(marks | joints)) if after > before + 1)


def _tells(clause: Clause, changes: bool, may_be_fragment: bool) -> bool:
    """Whether a clause only tells something. Before the request, or inside a story, it needs no verb."""
    if not (clause.has_cue or clause.strange):
        return False
    if clause.line.at(1, "$opener{0,3} $statement"):
        return True
    is_headline = changes and bool(clause.strange) and not clause.line.has("$entity")
    return may_be_fragment and (is_headline or not clause.has_cue) and not clause.line.has("$no_fragment")


def _tolerate(sheet: Sheet, clause: Clause, changes: bool) -> bool:
    """Pass over unknown words if they are few, no names, and by kind and place no restriction."""
    strange = clause.strange
    if len(sheet.passed) + len(strange) > sheet.entry.tolerance:
        return False
    narrowing = {index for hit in sheet.hits(*shared("narrowing_place")) for index in hit.value}
    for index in strange:
        if _is_name(sheet, index) or index in narrowing or sheet.at(index, "$qualifier"):
            return False
        if not changes and not _is_passable(sheet, clause, index):
            return False
    sheet.take(strange)
    sheet.passed.update(strange)
    if changes:
        sheet.remarks.append(clause.span)
    sheet.unexamined += len(strange)
    return True


def _is_passable(sheet: Sheet, clause: Clause, index: int) -> bool:
    """Any unknown word may turn a question into another, so from the question on only the listed ones pass."""
    is_before = not clause.has_cue and all(index < cue.start for cue in sheet.cues())
    return is_before or sheet.words[index] in word_set("$passable")


def _is_name(sheet: Sheet, index: int) -> bool:
    """Whether a word that the data does not know has a capital in the middle of its clause."""
    is_known = sheet.words[index] in known_words() and not sheet.tokens[index].typed
    return sheet.is_capital(index) and sheet.words[index - 1] not in MARKS and not (is_known and sheet.entry.settled)


def _check_background(sheet: Sheet, clause: Clause, changes: bool) -> None:
    """Background may use any words but those that ask for something, hold back, or name another thing."""
    for hit in clause.line.hits(*shared("alarm", "change_alarm" if changes else "question_alarm")):
        # A word of the job's own vocabulary is an alarm only in company, as "approve" is after "not".
        for index in (clause.span.start + place - 1 for place in hit.value):
            if index in clause.span and (sheet.is_strange(index) or (len(hit.span) > 1 and not sheet.taken[index])):
                raise _unread(sheet, index, clause.span)
    sheet.unexamined += sum(map(sheet.is_strange, clause.span))


def _is_order(sheet: Sheet, clause: Clause, tells: bool) -> bool:
    """Whether a clause orders or politely requests, as opposed to telling or asking about."""
    if clause.line.has("$only_informs") and not sheet.taken[clause.span.start]:
        return False
    if (tells or clause.line.has("$someone_to")) and not clause.line.has("$wanting", "^ $opener{0,3} $imperative"):
        return False
    sentence = sheet.part(sheet.around(clause.span.start, (".", "?")))
    return sheet.words[clause.span.stop] != "?" or sentence.has("$request", "please")


def _unread(sheet: Sheet, index: int, clause: range) -> Unread:
    return Unread(f'"{sheet.source(range(index, index + 1))[:60]}" in "{sheet.source(clause)[:160]}" is not understood')
