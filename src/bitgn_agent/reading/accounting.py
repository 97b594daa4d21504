"""The proof that a reading left nothing out: each clause is understood word by word, or is harmless background."""

from collections.abc import Iterator
from itertools import pairwise

from bitgn_agent.reading.lexicon import known_words, load, word_set
from bitgn_agent.reading.sheet import Line, Sheet, Unread
from bitgn_agent.reading.patterns import MARKS


def take_provisos(sheet: Sheet) -> None:
    """Tick off the conditions that a change's workflow checks anyway, and what to say if they fail."""
    checks = (f"$if $checked{{0,6}} ({check}) $checked{{0,4}} $clause_end" for check in sheet.entry.checks)
    for hit in sheet.hits(*load("language")["patterns"]["proviso"], *checks):
        sheet.take(index for index in hit.span if sheet.words[index] not in ("@basket", "@payment", "@return"))


def take_harmless(sheet: Sheet) -> None:
    """Tick off courtesy, pressure, words on the answer's form, and the job's own set phrases."""
    shared = load("language")["patterns"]
    for hit in sheet.hits(*shared["courtesy"], *shared["pressure"], *shared["reporting"], *sheet.entry.phrases):
        sheet.take(hit.span)
    last = sheet.around(max(len(sheet.words) - 2, 1))
    if last.start > 1 and len(last) <= 3 and all(_is_name(sheet, index) for index in last):
        sheet.take(last)


def _is_name(sheet: Sheet, index: int) -> bool:
    """Whether a closing word can only be a signature."""
    token = sheet.tokens[index]
    is_own_line = "\n" in sheet.text[: token.start][-40:] or "-" in sheet.text[: token.start][-20:].split(" ")
    return (
        is_own_line and token.word.isalpha() and sheet.text[token.start].isupper() and token.word not in known_words()
    )


def account(sheet: Sheet, changes: bool) -> None:
    """Raise Unread unless the job is really asked for and every other word is harmless."""
    for hit in sheet.hits(*sheet.entry.alarms, *(load("language")["patterns"]["never_in_a_change"] if changes else ())):
        if not all(sheet.taken[index] for index in hit.value):
            raise _unread(sheet, hit.value[0], sheet.around(hit.value[0]))
    cues = sheet.cues()
    cued = {index for span in cues for index in _cue_words(sheet, span)}
    asked = in_story = False
    for clause in _clauses(sheet):
        line = sheet.part(clause)
        strange = [index for index in clause if sheet.is_strange(index) and index not in cued]
        has_cue = any(span[0] < clause.stop and span[-1] >= clause.start for span in cues)
        if line.has("$about_reply") and not (has_cue and changes):
            strange = [index for index in strange if sheet.words[index] not in word_set("$reply_words")]
        follows = in_story and sheet.words[clause.start - 1] not in ".?"
        leads, is_aside = not asked, changes and bool(strange) and not line.has("$entity")
        in_story = (has_cue or bool(strange)) and _is_background(
            line, fragment=(follows or leads) and (not has_cue or is_aside)
        )
        if changes and line.at(1, "(?! $request|_ not|$resumed) $asking") and not sheet.taken[clause.start]:
            raise Unread(f'"{sheet.source(clause)[:160]}" is a question')
        if strange and (has_cue or not in_story) and _are_tolerable(sheet, strange):
            sheet.take(strange)
            sheet.tolerated += len(strange)
            sheet.unexamined += len(strange)
            strange = []
        if has_cue and not strange and (not changes or _is_order(sheet, clause, line, in_story)):
            asked, in_story = True, False
            sheet.take(cued.intersection(clause))
        elif in_story:
            _check_background(sheet, clause, line, changes)
        elif strange:
            raise _unread(sheet, strange[0], clause)
    if not asked:
        raise Unread(f'"{sheet.source(sheet.around(cues[0][0] if cues else 1))[:160]}" does not ask for it plainly')


def _are_tolerable(sheet: Sheet, strange: list[int]) -> bool:
    """Whether these unknown words may be passed over: few, no names, and by kind and place no restriction."""
    if sheet.tolerated + len(strange) > sheet.entry.tolerance:
        return False
    names = (i for i in strange if sheet.is_capital(i) and sheet.words[i - 1] not in MARKS)
    narrowing = {index for hit in sheet.hits(*load("language")["patterns"]["narrowing_place"]) for index in hit.value}
    return not any(names) and not any(index in narrowing or sheet.at(index, "$qualifier") for index in strange)


def _cue_words(sheet: Sheet, cue: range) -> list[int]:
    """The tokens of a cue that its patterns spell out. Those in a gap still have to be explained."""
    return [index for index in cue if sheet.words[index] in sheet.entry.cue_words]


def _clauses(sheet: Sheet) -> Iterator[range]:
    marks = {index for index, word in enumerate(sheet.words) if word in MARKS}
    marks -= {index for hit in sheet.hits(*load("language")["patterns"]["in_a_list"]) for index in hit.value}
    joints = {hit.span.start for hit in sheet.hits("$joint")}
    for before, after in pairwise(sorted(marks | joints)):
        if after > before + 1:
            yield range(before + 1, after)


def _is_background(line: Line, fragment: bool) -> bool:
    """Whether a clause only tells something. Where a fragment may stand, it needs no verb."""
    if line.at(1, "$opener{0,3} $statement"):
        return True
    return fragment and not line.has("^ $opener{0,3} (?! $purpose) ($imperative|$asking|$setting)", "QUERY")


def _check_background(sheet: Sheet, clause: range, line: Line, changes: bool) -> None:
    """Background may use any words but those that ask for something, hold back, or name another thing."""
    shared = load("language")["patterns"]
    for hit in line.hits(*shared["alarm"], *shared["change_alarm" if changes else "question_alarm"]):
        # A word of the job's own vocabulary is an alarm only in company, as "approve" is after "not".
        for index in (clause.start + place - 1 for place in hit.value):
            if index in clause and (sheet.is_strange(index) or (len(hit.span) > 1 and not sheet.taken[index])):
                raise _unread(sheet, index, clause)
    sheet.unexamined += sum(map(sheet.is_strange, clause))


def _is_order(sheet: Sheet, clause: range, line: Line, tells: bool) -> bool:
    """Whether a clause orders or politely requests, as opposed to telling or asking about."""
    if tells and not line.has("$wanting", "^ $opener{0,3} $imperative"):
        return False
    return sheet.words[clause.stop] != "?" or sheet.part(sheet.around(clause.start, ".?")).has("$request", "please")


def _unread(sheet: Sheet, index: int, clause: range) -> Unread:
    return Unread(f'"{sheet.source(range(index, index + 1))[:60]}" in "{sheet.source(clause)[:160]}" is not understood')
