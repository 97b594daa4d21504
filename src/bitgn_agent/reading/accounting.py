"""The proof that a reading left nothing out: each clause is understood word by word, or is harmless background."""

from collections.abc import Iterator
from itertools import pairwise

from bitgn_agent.reading.sheet import Line, Sheet, Unread
from bitgn_agent.reading.tokens import MARKS, Token


def take_harmless(sheet: Sheet) -> None:
    """Tick off courtesy, pressure, and conditions that the workflow checks anyway."""
    for patterns in (("$courtesy",), ("$pressure",), ("$proviso",), ("$reporting",), sheet.entry.phrases):
        for hit in sheet.hits(*patterns):
            sheet.take(hit.span)
    for check in sheet.entry.checks:
        for hit in sheet.hits(f"$if $checked{{0,6}} ({check}) $checked{{0,4}} $clause_end"):
            sheet.take(hit.span)


def account(sheet: Sheet, changes: bool) -> None:
    """Raise Unread unless the job is really asked for and every other word is harmless."""
    for hit in sheet.hits(*sheet.entry.alarms):
        if not all(sheet.taken[index] for index in hit.value):
            raise _unread(sheet, hit.value[0], sheet.around(hit.value[0]))
    cues = [hit.span for hit in sheet.hits(*sheet.entry.cues)]
    cued = {index for span in cues for index in _cue_words(sheet, span)}
    asked = in_story = False
    for clause in _clauses(sheet):
        line = _alone(sheet, clause)
        strange = [index for index in clause if sheet.is_strange(index) and index not in cued]
        has_cue = any(span[0] < clause.stop and span[-1] >= clause.start for span in cues)
        follows = in_story and sheet.words[clause.start - 1] not in ".?"
        leads = not changes and not asked and not has_cue
        in_story = (has_cue or bool(strange)) and _is_background(line, fragment=not has_cue and (follows or leads))
        if changes and line.has("^ $asking") and not line.has("^ $request") and not sheet.taken[clause.start]:
            raise Unread(f'"{sheet.source(clause)[:160]}" is a question')
        if has_cue and not strange and (not changes or _is_order(sheet, clause, line, in_story)):
            asked, in_story = True, False
            sheet.take(cued.intersection(clause))
        elif in_story:
            _check_background(sheet, clause, line, changes)
        elif strange:
            raise _unread(sheet, strange[0], clause)
    if not asked:
        raise Unread(f'"{sheet.source(sheet.around(cues[0][0] if cues else 1))[:160]}" does not ask for it plainly')


def _cue_words(sheet: Sheet, cue: range) -> list[int]:
    """The tokens of a cue that its patterns spell out. Those in a gap still have to be explained."""
    return [index for index in cue if sheet.words[index] in sheet.entry.cue_words]


def _clauses(sheet: Sheet) -> Iterator[range]:
    marks = {index for index, word in enumerate(sheet.words) if word in MARKS}
    joints = {hit.span.start for hit in sheet.hits("$joint")}
    for before, after in pairwise(sorted(marks | joints)):
        if after > before + 1:
            yield range(before + 1, after)


def _alone(sheet: Sheet, clause: range) -> Line:
    """A clause as a line of its own, which keeps its closing mark."""
    closing = sheet.tokens[clause.stop]
    end = closing if closing.word in MARKS else Token(".", 0, 0)
    return Line(sheet.text, [Token(".", 0, 0), *sheet.tokens[clause.start : clause.stop], end])


def _is_background(line: Line, fragment: bool) -> bool:
    """Whether a clause only tells something. Where a fragment may stand, it needs no verb."""
    if line.has("^ $opener{0,3} $statement"):
        return True
    return fragment and not line.has("^ $opener{0,3} ($imperative|$asking|$setting)", "QUERY")


def _check_background(sheet: Sheet, clause: range, line: Line, changes: bool) -> None:
    """Background may use any words but those that ask for something, hold back, or name another thing."""
    for alarm in ("$alarm", "$change_alarm" if changes else "$question_alarm"):
        for hit in line.hits(alarm):
            for index in (clause.start + place - 1 for place in hit.value):
                if index in clause and (sheet.is_strange(index) or (len(hit.value) > 1 and not sheet.taken[index])):
                    raise _unread(sheet, index, clause)
    sheet.unexamined += sum(map(sheet.is_strange, clause))


def _is_order(sheet: Sheet, clause: range, line: Line, tells: bool) -> bool:
    """Whether a clause orders or politely requests, as opposed to telling or asking about."""
    if tells and not line.has("$wanting"):
        return False
    return sheet.words[clause.stop] != "?" or _alone(sheet, sheet.around(clause.start, ".?")).has("$request", "please")


def _unread(sheet: Sheet, index: int, clause: range) -> Unread:
    return Unread(f'"{sheet.source(range(index, index + 1))[:60]}" in "{sheet.source(clause)[:160]}" is not understood')
