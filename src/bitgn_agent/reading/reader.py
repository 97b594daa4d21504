"""From an instruction to the one Request that accounts for all of it."""

from functools import cache
from typing import NamedTuple, cast, get_args, get_origin

from pydantic import ValidationError

from bitgn_agent.core.decision import Abstain
from bitgn_agent.core.request import CHANGES, Job, Request
from bitgn_agent.reading.accounting import account
from bitgn_agent.reading.ids import Ids
from bitgn_agent.reading.lexicon import Entry, entries
from bitgn_agent.reading.sheet import Line, Sheet, Unread
from bitgn_agent.reading.slots import fill
from bitgn_agent.reading.tokens import tidy, tokenise
from bitgn_agent.shop import Shop

MAX_CHARACTERS = 20_000
MAX_TOKENS = 1_000
"""A pasted row and a quoted description count as one each."""


class Reading(NamedTuple):
    """A Request, and how many words it passed on or over without understanding them."""

    request: Request
    unexamined: int


async def read(instruction: str, shop: Shop) -> Request:
    """What the instruction asks for. Raises Abstain, quoting what was not understood, unless that is certain."""
    line = _line(instruction, shop)
    readings: list[Reading] = []
    failures: list[tuple[float, str]] = []
    for entry in entries():
        if line.has(*entry.cues) and all(map(line.has, entry.needs)):
            sheet = Sheet(line, entry)
            try:
                readings.append(Reading(await _read_as(entry, sheet, shop), sheet.unexamined))
            except Unread as unread:
                strange = sum(map(sheet.is_strange, range(len(sheet.words))))
                failures.append((strange, f"The instruction looks like {entry.job}, but {unread}."))
    if not readings:
        raise Abstain(min(failures)[1] if failures else f'No known job is asked for in "{line.text[:160]}".')
    return _best(readings)


def _line(instruction: str, shop: Shop) -> Line:
    if len(instruction) > MAX_CHARACTERS:
        raise Abstain(f"The instruction has {len(instruction):,} characters; the limit is {MAX_CHARACTERS:,}.")
    text = tidy(instruction)[: 2 * MAX_CHARACTERS]
    if not text:
        raise Abstain("The instruction is empty.")
    tokens = tokenise(text, Ids(shop.layout))
    if len(tokens) > MAX_TOKENS:
        raise Abstain(f"The instruction has {len(tokens):,} words and marks; the limit is {MAX_TOKENS:,}.")
    return Line(text, tokens)


async def _read_as(entry: Entry, sheet: Sheet, shop: Shop) -> Request:
    model = _models()[entry.job]
    plural = {name for name, field in model.model_fields.items() if get_origin(field.annotation) is tuple}
    values = await fill(sheet, shop, plural)
    for names in map(str.split, entry.one_of):
        if sum(name in values for name in names) != 1:
            raise Unread(f"it has to name exactly one {' or '.join(names)}")
    account(sheet, changes=issubclass(model, CHANGES))
    try:
        return cast(Request, model.model_validate({**entry.defaults, **values}))
    except ValidationError as error:
        raise Unread(f"its {error.errors()[0]['loc'][0]} is missing or not valid") from error


def _best(readings: list[Reading]) -> Request:
    """The reading that understood the most. A tie is a doubt, and so is any rival to a change."""
    best = min(readings, key=lambda reading: reading.unexamined)
    for other in readings:
        close = other.unexamined == best.unexamined or isinstance(best.request, CHANGES)
        if close and other.request != best.request:
            raise Abstain(f"The instruction can be read as {best.request.job} and as {other.request.job}.")
    return best.request


@cache
def _models() -> dict[str, type[Job]]:
    return {model.model_fields["job"].default: model for model in get_args(get_args(Request)[0])}
