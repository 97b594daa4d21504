"""From an instruction to the one Request that accounts for all of it."""

import re
from functools import cache
from operator import itemgetter
from typing import NamedTuple, cast, get_args, get_origin

from pydantic import ValidationError

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.request import CHANGES, Job, Request
from bitgn_agent.reading.accounting import account, require_no_bar
from bitgn_agent.reading.descriptions import is_cut_short
from bitgn_agent.reading.figures import require_whole_figures
from bitgn_agent.reading.ids import Ids
from bitgn_agent.reading.lexicon import Entry, entries, known_words
from bitgn_agent.reading.paraphrases import plainer
from bitgn_agent.reading.provisos import take_provisos
from bitgn_agent.reading.sheet import Line, Sheet, Unread
from bitgn_agent.reading.slots import fill
from bitgn_agent.reading.text import MAX_CHARACTERS, tidy
from bitgn_agent.reading.tokens import Token, tokenise
from bitgn_agent.shop import Shop

MAX_TOKENS = 1_000
"""A pasted row and a quoted description count as one each."""


class Attempt(NamedTuple):
    """What came of reading the instruction as one entry: a Request, or why not."""

    sheet: Sheet
    request: Request | None
    fault: str = ""

    @property
    def is_certain(self) -> bool:
        """Whether it gave a Request, and left no remark that could take it back."""
        return self.request is not None and not self.sheet.remarks


class Unproven(Abstain):
    """A change is ordered beside a remark that is not understood. The Request may be refused, but not carried out."""

    def __init__(self, request: Request, remark: str) -> None:
        super().__init__(f'The instruction looks like {request.job}, but "{remark[:160]}" may hold it back.')
        self.request = request


async def read(instruction: str, shop: Shop) -> Request:
    """What the instruction asks for. Raises Abstain, quoting what was not understood, unless that is certain."""
    line = _line(instruction, shop)
    attempts = await _attempts(_cued({entry.plainer: line for entry in entries()}), shop)
    if not any(each.is_certain for each in attempts):
        cued = _cued({groups: plainer(line, groups) for groups in {entry.plainer for entry in entries()}})
        attempts += await _attempts([(each, entry) for each, entry in cued if each.words != line.words], shop)
        if not any(each.request for each in attempts):
            attempts += [await _attempt(Sheet(each, entry, whole=True), shop) for each, entry in cued if entry.frames]
    if not attempts:
        raise Abstain(f'No known job is asked for in "{line.text[:160]}".')
    return _best(attempts)


def _cued(lines: dict[tuple[str, ...], Line]) -> list[tuple[Line, Entry]]:
    """The entries that are asked for, each with its line. Those with the same paraphrases share one."""
    named = {line: _with_file_names(line) for line in set(lines.values())}
    pairs = ((lines[entry.plainer], entry) for entry in entries())
    return [(line, entry) for line, entry in pairs if line.has(*entry.cues) and all(map(named[line].has, entry.needs))]


async def _attempts(cued: list[tuple[Line, Entry]], shop: Shop) -> list[Attempt]:
    attempts = [await _attempt(Sheet(line, entry), shop) for line, entry in cued]
    if not any(each.request for each in attempts) and any(each.sheet.lacks_product for each in attempts):
        names = await shop.product_names(cued[0][0].text)
        catalogue = frozenset(word for each in names for word in each.name.lower().split()) - known_words()
        attempts = [await _attempt(Sheet(line, entry, catalogue), shop) for line, entry in cued]
    return attempts


def _line(instruction: str, shop: Shop) -> Line:
    # Tidying can lengthen a text, since one character may stand for many.
    text = instruction if len(instruction) > MAX_CHARACTERS else tidy(instruction)
    if len(text) > MAX_CHARACTERS:
        raise Abstain(f"The instruction has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    if not text:
        raise Abstain("The instruction is empty.")
    return Line(text, tokenise(text, Ids(shop.layout), MAX_TOKENS))


def _with_file_names(line: Line) -> Line:
    """The line, followed by the words of its files' paths: /uploads/receipt_7.txt says "receipt"."""
    paths = " ".join(token.value for token in line.tokens if token.word == "@file")
    return Line(line.text, [*line.tokens, *(Token(word, 0, 0) for word in re.findall("[a-z]+", paths.lower()))])


async def _attempt(sheet: Sheet, shop: Shop) -> Attempt:
    try:
        return Attempt(sheet, await _request(sheet, shop))
    except Unread as unread:
        return Attempt(sheet, None, str(unread))


async def _request(sheet: Sheet, shop: Shop) -> Request:
    entry = sheet.entry
    model = _models()[entry.job]
    plural = {name for name, field in model.model_fields.items() if get_origin(field.annotation) is tuple}
    changes = issubclass(model, CHANGES)
    if any(int in (field.annotation, *get_args(field.annotation)) for field in model.model_fields.values()):
        require_whole_figures(sheet)
    require_no_bar(sheet, changes)
    if changes:
        take_provisos(sheet)
    values = await fill(sheet, shop, plural)
    require_no_bar(sheet, changes)  # now that the store and the product are tokens
    for names in map(str.split, entry.one_of):
        if sum(name in values for name in names) != 1:
            raise Unread(f"it has to name exactly one {' or '.join(names)}")
    account(sheet, changes)
    if entry.frames and not sheet.whole and is_cut_short(sheet):
        raise Unread("more of it may describe the product")
    try:
        return cast(Request, model.model_validate({**entry.defaults, **values}))
    except ValidationError as error:
        raise Unread(f"its {error.errors()[0]['loc'][0]} is missing or not valid") from error


def _best(attempts: list[Attempt]) -> Request:
    """The reading that understood the most. A tie is a doubt, and so is any rival to a change."""
    readings = sorted(((each.sheet.unexamined, each.request) for each in attempts if each.request), key=itemgetter(0))
    if not readings:
        nearest = min(attempts, key=lambda each: each.sheet.unexplained())
        raise Abstain(f"The instruction looks like {nearest.sheet.entry.job}, but {nearest.fault}.")
    least, best = readings[0]
    for unexamined, other in readings:
        if other != best and (unexamined == least or isinstance(best, CHANGES)):
            raise Abstain(f"The instruction has two readings: {best.job} and {other.job}.")
    agreeing = [each for each in attempts if each.request == best]
    if not any(each.is_certain for each in agreeing):
        sheet = agreeing[-1].sheet
        raise Unproven(best, sheet.source(sheet.remarks[0]))
    return best


@cache
def _models() -> dict[str, type[Job]]:
    return {model.model_fields["job"].default: model for model in get_args(get_args(Request)[0])}
