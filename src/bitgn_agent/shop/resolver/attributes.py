"""Statements of the form "attribute value unit", tested on a product's properties."""

import re
from collections.abc import Iterable, Sequence

from bitgn_agent.shop.records import Product
from bitgn_agent.shop.resolver.facts import flag, flattened, key_words, unit_of
from bitgn_agent.shop.resolver.knowledge import Phrase, knowledge, phrase, rewritten, synonyms, table
from bitgn_agent.shop.resolver.terms import Amount, amount

_SPELLINGS = synonyms(table("language")["attributes"])
_ENDING = re.compile(r"(?i)\b(?:with|whose|has|have|having) (?:the |an? )?(\w+(?: \w+){2,6})(?:\W{0,3}$|\. )")
_DENIES = re.compile(r"(?i)\b(?:not?|without|except|excluding|or|than)\b|n't")


def holds(statement: str, product: Product) -> bool | None:
    """Whether a statement such as "cutting width 42 cm" is true of a product; None if it names none of its keys."""
    said = _spelt(phrase(statement))
    readings = [
        (len(label), _equal(said[len(label) :], value, unit_of(key)))
        for key, value in flattened(product.properties)
        for label in _labels(key)
        if said[: len(label)] == label
    ]
    return max(readings)[1] if readings else None


def statements(text: str, products: Sequence[Product]) -> list[str]:
    """A list of statements, parted at each comma or "and" that a property's key follows."""
    pieces = re.split(r"(,? and |, )", text)
    parted = pieces[:1]
    for joint, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        if names_a_key(piece, products):
            parted.append(piece)
        else:
            parted[-1] += joint + piece
    return parted


def spelt_out(text: str, products: Sequence[Product]) -> list[str]:
    """The statement that ends a sentence, as in "… with case type tin", if some product has just that value."""
    ending = _ENDING.search(text)
    if not ending or _DENIES.search(text[: ending.end()]):
        return []
    return [ending[1]] if any(holds(ending[1], product) for product in products) else []


def names_a_key(statement: str, products: Iterable[Product]) -> bool:
    """Whether a statement begins with a property of any of these products."""
    return any(holds(statement, product) is not None for product in products)


def _spelt(words: Phrase) -> Phrase:
    return tuple(rewritten(words, _SPELLINGS))


def _labels(key: str) -> set[Phrase]:
    """A key as people say it: with its unit, and without."""
    words, unit = key_words(key), unit_of(key)
    labels = {words, words[: words.index(unit, 1)] if unit in words[1:] else words}
    return {_spelt(label) for label in labels if label}


def _equal(said: Phrase, value: str, unit: str) -> bool:
    said = said[1:] if said[:1] in (("of",), ("is",)) else said
    own = _spelt(phrase(value))
    said = _without_tail(said, len(own))
    if flag(value) is not None and said != own:
        return flag(value) == flag(" ".join(said) or "yes")
    if len(own) == 1 and own[0][0].isdecimal() and said and said[0][0].isdecimal():
        return _same_amount(said, amount(float(own[0]), unit))
    return _figures(said) == _figures(own) or (said[:-1] == own and said[-1] in knowledge().units)


def _without_tail(said: Phrase, length: int) -> Phrase:
    """The words without an idle ending, such as "in the catalogue"."""
    known = knowledge()
    for at in range(length, len(said)):
        if said[at] in known.stop and all(word in known.stop or word in known.vague for word in said[at:]):
            return said[:at]
    return said


def _same_amount(said: Phrase, actual: Amount) -> bool:
    if any(word[0].isdecimal() for word in said[1:]):
        return False
    stated = amount(float(said[0]), said[1] if said[1:] else "")
    if stated.unit and actual.unit:
        return (stated.unit, stated.value) == (actual.unit, actual.value)
    return stated.number == actual.number


def _figures(words: Phrase) -> list[str | float]:
    return [float(word) if word[0].isdecimal() else word for word in words]
