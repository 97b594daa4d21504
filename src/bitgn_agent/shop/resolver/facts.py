"""What a product's record says of it, as terms that a description can be held against."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from math import isclose
from typing import Any

from bitgn_agent.shop.records import Product
from bitgn_agent.shop.resolver.knowledge import knowledge, phrase
from bitgn_agent.shop.resolver.spelling import stem, unaccented
from bitgn_agent.shop.resolver.terms import BATTERIES, Amount, Term, amount, content

NAMED, STATED, IMPLIED = 1.0, 0.8, 0.5
"""How firmly a record supports a term: in its name, in a property, or by general knowledge."""

LETTER_SIZES = ("xs", "s", "m", "l", "xl", "xxl")

_FLAGS = {"true": True, "yes": True, "false": False, "no": False, "none": False}
_DENIAL = re.compile(r"(?i)(?<=\w),? \(?(?:no|without) ([a-z ]+)\)?$")
_FITNESS = {"compatible", "capable", "mountable"}


@dataclass(eq=False, slots=True)
class Facts:
    """One product's terms."""

    sku: str
    name: tuple[Term, ...]
    words: dict[str, float] = field(default_factory=dict)
    amounts: dict[Amount, float] = field(default_factory=dict)
    background: set[str] = field(default_factory=set)
    """Words that are in order when speaking of this product, but tell no variant from another."""
    details: set[Term] = field(default_factory=set)
    """The terms of its name and of its properties in words."""
    measures: dict[str, Amount] = field(default_factory=dict)
    """Sizes by label, those of the name first."""
    traits: dict[str, str] = field(default_factory=dict)
    """The properties that hold no figure."""
    lacks: set[frozenset[str]] = field(default_factory=set)
    """The features that its record denies, each as its words."""
    kind: frozenset[str] = frozenset()
    digital: bool = False

    def support(self, term: Term) -> float:
        """How firmly the record supports a term; 0 for not at all."""
        if isinstance(term, str):
            return self.words.get(term, 0)
        return max(
            (min(firm, _agreement(term, own)) for own, firm in self.amounts.items() if term.unit or firm > IMPLIED),
            default=0,
        )

    def add(self, terms: Iterable[Term], firmness: float) -> None:
        """Record terms, keeping the firmest support for each."""
        for term in terms:
            if isinstance(term, str):
                self.words[term] = max(firmness, self.words.get(term, 0))
            else:
                self.amounts[term] = max(firmness, self.amounts.get(term, 0))


def _agreement(asked: Amount, own: Amount) -> float:
    if asked.unit == own.unit or (asked.unit, own.unit) in (("piece", BATTERIES), ("amp", "ah")):
        # Nine inches is the trade's word for 230 mm.
        near = isclose(asked.value, own.value, rel_tol=0.025)
        return NAMED if asked.value == own.value else IMPLIED * (near and asked.is_imperial)
    if asked.number != own.number or (asked.unit and own.unit) or asked.unit == BATTERIES:
        return 0
    return IMPLIED if asked.unit else NAMED


def facts_of_name(sku: str, name: str) -> Facts:
    """What a name alone says."""
    facts = _from_name(sku, name)
    _infer(facts)
    return facts


def facts_of(product: Product) -> Facts:
    """What a whole record says. The result is shared between calls: don't change it."""
    groups = (product.brand, product.kind_id, product.family_id, product.category_id)
    properties = tuple(flattened(product.properties))
    return _facts_of(product.sku, product.name, groups, properties, product.price_cents, product.digital)


@lru_cache(maxsize=2048)
def _facts_of(
    sku: str, name: str, groups: tuple[str, ...], properties: tuple[tuple[str, str], ...], price: int, digital: bool
) -> Facts:
    facts = _from_name(sku, name)
    brand, kind, family, category = (_words(text) for text in groups)
    facts.kind = frozenset(kind - {"kind"} - knowledge().loose)
    facts.add(facts.kind | ({"digital"} if digital else set()), STATED)
    facts.digital = digital
    facts.background |= brand | kind | family | category
    for key, value in properties:
        _add_property(facts, key, value)
    facts.measures["price"] = amount(price, "cent")
    _infer(facts)
    return facts


def flattened(properties: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Each key with each of its values as text; a nested key is joined to its parent's."""
    for key, value in properties.items():
        if isinstance(value, Mapping):
            yield from ((f"{key} {inner}", text) for inner, text in flattened(value))
        elif value is not None:
            yield from ((key, str(item)) for item in (value if isinstance(value, list | tuple) else [value]))


def key_words(key: str) -> tuple[str, ...]:
    """The stems of a property's key, in snake case or camel case."""
    return phrase(re.sub(r"(mm?)2$", r"sq\1", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", key)))


def unit_of(key: str) -> str:
    """The unit that a key names, as `mm` in `blade_mm` and `l` in `flow_l_min`, or ""."""
    words = key_words(key)
    if words[-1:] == ("c",):
        return "degree"
    if words[-1:] == ("h",) and knowledge().units.keys().isdisjoint(words):
        return "hour"
    # `bar_length_cm` is in cm, and `tooth_count` in teeth.
    ranked = [*(word for word in words[1:] if word != "count"), *words]
    return next((word for word in ranked if word in knowledge().units), "")


def flag(value: str) -> bool | None:
    """A yes or a no in any spelling, else None."""
    return _FLAGS.get(value.strip().lower())


def _words(text: str) -> set[str]:
    return {term for term in content(text) if isinstance(term, str)}


def _from_name(sku: str, name: str) -> Facts:
    facts = Facts(sku, content(name))
    facts.add(facts.name, NAMED)
    facts.add(_compound_parts(name), STATED)
    facts.details.update(facts.name)
    facts.add(["pair"] if amount(2, "piece") in facts.name else [], NAMED)
    _add_measures(facts, facts.name)
    return facts


def _compound_parts(name: str) -> Iterator[str]:
    """For "QuickTurfCut": quick, turf, cut, quickturf and turfcut."""
    for compound in re.findall(r"\b(?:[A-Z][a-z]{2,20}){2,4}\b", unaccented(name)):
        parts = [part.lower() for part in re.findall(r"[A-Z][a-z]+", compound)]
        for start in range(len(parts)):
            for end in range(start, len(parts)):
                yield from _words(stem("".join(parts[start : end + 1])))


def _add_measures(facts: Facts, terms: tuple[Term, ...]) -> None:
    word = ""
    for term in terms:
        if isinstance(term, str):
            word = term
            continue
        if term.unit:
            facts.measures.setdefault(term.unit, term)
        if not term.unit or (word and word not in knowledge().vocabulary):
            label = f"after {word}"
            while label in facts.measures:
                label += " next"
            facts.measures[label] = amount(term.number)


def _add_property(facts: Facts, key: str, value: str) -> None:
    about, unit = _words(" ".join(key_words(key))), unit_of(key)
    if denial := _DENIAL.search(value):
        facts.lacks.add(frozenset(_words(denial[1])))
        value = value[: denial.start()]
    value = "no" if value == "0" and unit in ("", "piece") else value
    terms = tuple(amount(t.number, unit) if isinstance(t, Amount) and not t.unit else t for t in content(value))
    figures = [term for term in terms if isinstance(term, Amount)]
    if not figures:
        facts.traits[key] = value.lower()
    if key == "size" and value.lower() in LETTER_SIZES:
        facts.measures["letter size"] = amount(LETTER_SIZES.index(value.lower()))
    if (holds := flag(value)) is not None:
        if holds:
            # A saw that is `rail_compatible` has no rail.
            stated = about & _FITNESS or about
            facts.add(stated, STATED)
            facts.details |= stated
            facts.background |= about
        else:
            facts.lacks.add(frozenset(about - knowledge().vague - {"function"}))
        return
    facts.background |= about
    if figures and len(figures) == len(terms):
        # The ends of a range are easily mistaken for a count or a model number.
        facts.add(figures, STATED if len(figures) == 1 else IMPLIED)
        facts.add([] if unit else about, IMPLIED)  # What has 22 compartments has compartments.
        facts.background |= knowledge().cues(" ".join(key_words(key)))
        facts.measures[" ".join(key_words(key))] = figures[-1]
    else:
        facts.add(terms, STATED)
        facts.add(["alone"] if terms[-1:] == ("only",) and key == "kit" else [], IMPLIED)
        facts.details.update(terms)
        _add_measures(facts, tuple(figure for figure in figures if figure.unit))


def _infer(facts: Facts) -> None:
    units = {own.unit for own in facts.amounts}
    if "ah" in units:
        facts.add(["battery"], STATED)
    if "battery" in facts.traits.get("power_source", ""):
        facts.add(["cordless"], STATED)
    if "battery" in facts.words and BATTERIES not in units:
        facts.add([Amount(1, BATTERIES, 1)], IMPLIED)
    if facts.support("twin") == NAMED:
        facts.add([amount(2)], NAMED)
    elif not any(own.unit in ("piece", BATTERIES) and own.value > 1 for own in facts.amounts):
        facts.add(["single"], IMPLIED)
    said = set(facts.words)
    # A splitting axe is a splitter.
    facts.add((form for word in said - facts.kind for form in _agents(word)), IMPLIED)
    for cause, effects in knowledge().suggests.items():
        if cause <= said:
            facts.add(effects, IMPLIED)
    said |= facts.background
    for cause, effects in knowledge().explains.items():
        if cause <= said:
            facts.background |= effects
    facts.background |= {form for word in said for form in _relatives(word)}


@lru_cache(maxsize=4096)
def _agents(word: str) -> frozenset[str]:
    """The known names for what does this: splitter for split."""
    forms = {word.removesuffix("e") + "er", word + word[-1] + "er"} if len(word) > 3 else set()
    return frozenset(forms & knowledge().goods)


@lru_cache(maxsize=4096)
def _relatives(word: str) -> frozenset[str]:
    """Known words of the same root: spray and sprayer, protect and protection, light and floodlight."""
    root = re.sub(r"(?<=....)(?:er|or|ion|ed|able)$", "", word)
    forms = {root, root + "e", *(root.removesuffix("e") + ending for ending in ("er", "or", "ion", "ed"))}
    for cut in range(3, len(word) - 3):
        if word[:cut] in knowledge().vocabulary and word[cut:] in knowledge().vocabulary:
            forms |= {word[cut:], word[:cut]} - ({word[:cut]} & knowledge().goods)
    return frozenset(forms & knowledge().vocabulary) - {word} if len(word) > 3 else frozenset()
