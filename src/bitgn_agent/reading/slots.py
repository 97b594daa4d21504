"""Filling an entry's slots from a sheet."""

from typing import Any

from bitgn_agent.reading.finders import FINDERS
from bitgn_agent.reading.harmless import take_courtesies
from bitgn_agent.reading.lexicon import known_words, load
from bitgn_agent.reading.patterns import MARKS
from bitgn_agent.reading.sheet import Hit, Sheet, Unread
from bitgn_agent.shop import Shop

_LEAST_MODEL = 100


async def fill(sheet: Sheet, shop: Shop, plural: set[str]) -> dict[str, Any]:
    """The fields that the sheet gives. Patterns go first, then finders; a name with a leading _ is not a field."""
    values: dict[str, Any] = {"format": _format(sheet)}
    slots = load("language")["slots"] | dict(sheet.entry.slots)
    for name, rules in slots.items():
        if isinstance(rules, list) and (found := _by_rules(sheet, rules)):
            if len(found) > 1 and name not in plural:
                raise Unread(f"it names more than one {name.strip('_')}: {found[0]} and {found[1]}")
            values[name] = tuple(found) if name in plural else found[0]
    take_courtesies(sheet)
    for name, finder in slots.items():
        if isinstance(finder, str) and (value := await FINDERS[finder](sheet, shop)) is not None:
            values[name] = value
    return values


def _format(sheet: Sheet) -> dict[str, Any]:
    """The format's fields. Whether the job can honour them is for its vocabulary to say."""
    found: dict[str, Any] = {}
    for token in sheet.tokens:
        is_shape = token.word in ("@template", "@date", "@yes_no") and token.value
        if is_shape and found.setdefault(token.word[1:], token.value) != token.value:
            raise Unread("it asks for two formats")
    return found


def _by_rules(sheet: Sheet, rules: list[str]) -> list[Any]:
    """The distinct values of rules such as `more than [@n] => +1`. No token gives a value twice."""
    found = []
    hits = [(rule, hit) for rule in rules for hit in sheet.hits(rule.partition(" => ")[0])]
    # Where a number stands free, one amid a description's words is a part of that.
    has_free = any(_is_number(sheet, hit) and not _is_amid_a_name(sheet, hit) for _, hit in hits)
    for rule, hit in hits:
        source, _, result = rule.partition(" => ")
        if has_free and _is_amid_a_name(sheet, hit):
            continue
        if all(_is_unclaimed(sheet, index) for index in hit.value):
            found.append(_value(sheet, hit, result))
            sheet.take(hit.value if ".." in source or result == "true" else hit.span)
    return list({str(value).lower(): value for value in found}.values())


def _is_number(sheet: Sheet, hit: Hit) -> bool:
    at = hit.value.start
    return sheet.words[at] in ("@n", "@times") and _is_unclaimed(sheet, at)


def _is_unclaimed(sheet: Sheet, index: int) -> bool:
    return not (sheet.taken[index] or _is_describing(sheet, index))


def _is_amid_a_name(sheet: Sheet, hit: Hit) -> bool:
    """Whether a number ends a model's name, as in "Acme Air 240", or counts its parts, as in "with two 3.0Ah"."""
    at = hit.value.start
    if sheet.words[at] != "@n":
        return False
    before, after = sheet.words[at - 1], sheet.words[at + 1]
    ends_it = sheet.is_strange(at - 1) and before[0] != "@" and sheet.tokens[at].value >= _LEAST_MODEL
    return ends_it or (before == "with" and after[0].isdigit())


def _is_describing(sheet: Sheet, index: int) -> bool:
    """Whether a number belongs to a description: it is quoted, or ends a name or "not the quiet one"."""
    if sheet.words[index] != "@n":
        return False
    is_pronoun = sheet.source(range(index, index + 1)) == "one" and sheet.words[index - 3 : index - 1] == ["not", "the"]
    is_model = sheet.words[index - 1] not in known_words() and sheet.is_capital(index - 1)
    return sheet.tokens[index].quoted or is_pronoun or (is_model and sheet.words[index + 1] in MARKS)


def _value(sheet: Sheet, hit: Hit, result: str) -> Any:
    if result and result[0] not in "+*":
        return result
    value = sheet.tokens[hit.value[0]].value
    if value is None:
        return sheet.source(hit.value).removesuffix("'s")
    if not result:
        return value
    return value + int(result[1:]) if result[0] == "+" else value * int(result[1:])
