"""Words whose sense depends on the family: "small" of gloves, "battery" of a pump, "cuts 8 cm" of a saw."""

from collections.abc import Sequence
from itertools import pairwise

from bitgn_agent.shop.resolver.description import BOUNDS, COVERS, DIMENSIONS, EXACTLY, EXTENTS, NON, Description
from bitgn_agent.shop.resolver.facts import IMPLIED, LETTER_SIZES, key_words
from bitgn_agent.shop.resolver.family import Family
from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.terms import Amount, Term, amount, content, meaningful, tokens

_LETTERS = {"small": "s", "medium": "m", "large": "l"}
_COUNTS: dict[Term, float] = {"one": 1, "single": 1, "twin": 2, "double": 2, "dual": 2, "triple": 3}
_PEAKS = frozenset({"top", "best", "max", "maximum", "peak"})
_LIMITS = {"least": "atleast", "min": "atleast", "minimum": "atleast", "max": "atmost", "maximum": "atmost"}
_RIGID = frozenset(tokens("fixed rigid permanent"))
_HOLDERS = frozenset(tokens("sack bag coil roll reel drum tin tub bucket pot bottle jar canister sheet tube"))
_ROMAN: dict[float, str] = {2: "ii", 3: "iii", 4: "iv"}
_POSTFIXES = ("ormore", "orless", "atleast", "atmost")
_ONLY = frozenset(tokens("only purely pure solely exclusively"))
_ABLE = frozenset(
    tokens(
        """can could do able cope handle manage reach go get open cut lift raise hold take carry support bear clamp grip
        span cover extend heat measure split shred pump push drill fit mow enough survive withstand
        stand tolerate resist deliver run produce make tighten read see detect chop fell weld dry cool"""
    )
)


def sensed(description: Description, family: Family) -> list[Term]:
    """The description's terms, in the words that this family's records would use."""
    terms = description.terms
    result: list[Term] = []
    for at, term in enumerate(terms):
        before, after = terms[max(at - 6, 0) : at], [*terms[at + 1 : at + 3], ".", "."]
        if counted := _count(term, before, after[0], family):
            result += counted
        elif _is_span(term, after[0], family):
            result += ["between", term]
        elif extent := _extent(terms, at, family):
            result += [EXACTLY, term, extent]
        elif isinstance(term, Amount):
            spanned = "between" in result[-3:]
            relation = "" if spanned or after[0] in _POSTFIXES else _relation(term, before, after[0], family)
            if relation and before[-1:] == ["atmost"]:
                result.pop()
            result += [relation, term] if relation else [_numeral(term, family)]
        elif term in _LIMITS and (limit := _limit(term, terms[at + 1 : at + 5], family)) is not None:
            result += limit
        elif term == "atmost" and not any(isinstance(t, Amount) for t in [*before[-2:], *after]):
            result.append("to")  # hooks up to a compressor
        elif term in DIMENSIONS and _follows_a_size(result):
            result += [term] if result[-2:-1] and result[-2] in BOUNDS else []
        elif term == "battery" and _means_cordless(description, after[0], family):
            result.append("cordless")
        else:
            result += _word(term, before, after[0], family)
    return result


def _word(word: str, before: Sequence[Term], following: Term, family: Family) -> list[Term]:
    known, last = knowledge(), before[-1] if before else ""
    sizes = (term for v in family.variants for term in content(v.traits.get("size", "")))
    if word in _LETTERS and any(size in LETTER_SIZES for size in sizes) and not family.firm_holders(word):
        return ["size", _LETTERS[word]]
    if word == "electric" and not family.holders(word) and family.rivals("corded") == family.variants:
        return ["corded"]
    if word in _PEAKS and not family.firm_holders(word) and _names_a_measure(following, family):
        return ["most"]
    if following == "free" and not family.holders(following) and 0 < len(family.holders(word)) < len(family.variants):
        return [NON, word]
    if word in _RIGID and not family.holders(word) and _is_optional(following, family):
        return [NON]  # Fixed sleeves are what a jacket without `detachable_sleeves` has.
    if word in _HOLDERS and not family.holders(word) and "with" not in before and family.kind & known.supplies:
        return []
    if word == "free" and not family.holders(word) and 0 < len(family.holders(last)) < len(family.variants):
        return []
    if word == "one" and last in ("", "just", "only") and 0 < len(family.holders("single")) < len(family.variants):
        return ["single"]
    if word == "bulk" and family.compares(word) and any(v.support(amount(1, "piece")) for v in family.variants):
        return ["above", amount(1, "piece")]
    if word in known.scales and _qualifies_a_part(word, following, family):
        return []
    if word == "box" and list(before[-2:]) == ["in", "the"] and not family.firm_holders(word):
        return []
    if word == "body" and last in known.materials:
        return [*tokens("housing")]
    goods = word in family.kind or word == "gun"
    if goods and last == "the" and before[-2:-1] in (["just"], ["only"]) and family.holders("alone"):
        return [word, "alone"] if following not in ("with", "that", "and") and following not in known.loose else [word]
    if _ONLY.intersection([last, following]):
        return [word, *(term for other in _companions(word, family) for term in (NON, other))]
    return [word]


def _extent(terms: Sequence[Term], at: int, family: Family) -> str:
    """The measure that is named beside a figure, as in "height 90 cm", where some variant is 90 cm in another way."""
    size, named = terms[at], [i for i, term in enumerate(terms) if term in EXTENTS]
    if not (isinstance(size, Amount) and size.unit and named) or set(BOUNDS).intersection(terms[:at][-2:]):
        return ""
    leads = any(isinstance(term, Amount) for term in meaningful(terms[named[-1] + 1 :])[:1])
    word = str(next(iter(meaningful(terms[:at])[-1:] if leads else terms[at + 1 : at + 2]), ""))
    sizes = [own for v in family.firm_holders(size) for label, own in v.measures.items() if word in label.split()]
    return word if word in EXTENTS and any(own.value != size.value for own in sizes) else ""


def _limit(word: str, following: Sequence[Term], family: Family) -> list[Term] | None:
    """The bound in "max 500 lm", or nothing in "max torque below 100 Nm". None where it is no such cue."""
    if set(BOUNDS).intersection(following[:2]):
        return []
    if not following or not isinstance(size := following[0], Amount) or any(word in v.name for v in family.variants):
        return None
    labels = [label for v in family.variants for label, own in v.measures.items() if own.unit == size.unit != ""]
    return [_LIMITS[word]] if labels and not any(label.startswith(word[:3]) for label in labels) else None


def _is_optional(part: Term, family: Family) -> bool:
    """Whether some records deny a feature of this part, and others state it."""
    return bool(family.firm_holders(part)) and any(
        part in lack and len(lack) > 1 for v in family.variants for lack in v.lacks
    )


def _names_a_measure(word: Term, family: Family) -> bool:
    return any(word in {*label.split(), *knowledge().cues(label)} for v in family.variants for label in v.measures)


def _is_span(low: Term, high: Term, family: Family) -> bool:
    """Whether two sizes are the ends of "250 to 300 mm", rather than sizes that a variant has."""
    if not (isinstance(low, Amount) and isinstance(high, Amount) and low.unit == high.unit != ""):
        return False
    alike = low.value < high.value and low.value * high.number == high.value * low.number
    ranges = any(firm == IMPLIED and own.unit == low.unit for v in family.variants for own, firm in v.amounts.items())
    return alike and not ranges and not any(v.support(low) and v.support(high) for v in family.variants)


def _count(term: Term, before: Sequence[Term], following: Term, family: Family) -> list[Term]:
    """The terms for the number of "two wheels", where the records count wheels."""
    number = term.number if isinstance(term, Amount) and not term.unit else _COUNTS.get(term)
    if number is None or not any(f"{following} count" in v.measures for v in family.variants):
        return []
    size = amount(number, "piece")
    return [size] if set(BOUNDS).intersection(before[-1:]) else [EXACTLY, size]


def _numeral(number: Amount, family: Family) -> Term:
    """A model's number, as a Roman numeral where the names have it so."""
    roman = _ROMAN.get(number.number, "") if not number.unit else ""
    return roman if roman and family.firm_holders(roman) and not family.firm_holders(number) else number


def misfit(description: Description, family: Family) -> bool | None:
    """Whether a property is given a value that no variant has, as in "class H" or "wooden handle".

    None if a material is asked for, and the records don't say what that part is made of.
    """
    known, verdict = knowledge(), False
    said = [term for term in description.wanted.terms if isinstance(term, str)]
    supported = {word for v in family.variants for word in v.words}
    doubtful = False
    for first, second in pairwise(meaningful(description.terms)):
        for value, key in ((first, second), (second, first)):
            if not (isinstance(value, str) and value in said and key in said):
                continue
            stated = [text for v in family.variants for name, text in v.traits.items() if key in key_words(name)]
            if len(value) == 1 and stated and all(len(text) < 3 for text in stated):
                verdict |= value not in stated
            elif value == first and key in known.parts and value in known.materials - supported:
                verdict, doubtful = verdict or bool(stated), True
    return verdict or (None if doubtful else False)


def _qualifies_a_part(word: Term, following: Term, family: Family) -> bool:
    """Whether this is said of what only some variants have and none measures, like the "little" of "little screen"."""
    known = knowledge()
    labels = {label for v in family.variants for label in v.measures}
    if not family.compares(word) or known.scales[str(word)].extreme or following in known.loose:
        return False
    measured = any(following in label.split() or following in known.cues(label) for label in labels)
    return following in known.parts and not measured and 0 < len(family.holders(following)) < len(family.variants)


def _follows_a_size(before: Sequence[Term]) -> bool:
    return bool(before) and isinstance(before[-1], Amount) and before[-1].unit == "mm"


def _relation(size: Amount, before: Sequence[Term], following: Term, family: Family) -> str:
    """How a figure is to be compared. What "cuts 8 cm" may cut more; what is "8 cm long" is not 8 cm wide."""
    known = knowledge()
    labels = {label for v in family.variants for label, own in v.measures.items() if size.unit == own.unit}
    if not size.unit or not labels or (before[-1:] != ["atmost"] and set(BOUNDS).intersection(before[-2:])):
        return ""
    verbs: frozenset[Term] = _ABLE.intersection(before) - set(family.variants[0].name)
    if "for" in before[-2:] and not family.kind & known.consumables:
        verbs |= {"for"}
    ranged = any(label.startswith("min ") for label in labels)
    capacity = any(known.capacities.intersection(label.split()) for label in labels)
    if size.unit == "cent" or any(a == "fit" and b in ("in", "into", "inside") for a, b in pairwise(before)):
        return "" if before[-1:] == ["atmost"] else "atmost"
    if before[-1:] == ["atmost"]:
        return COVERS if verbs and capacity else ""
    if ranged or (
        capacity and (verbs - {"can", "could", "get", "do"} or before[-1:] == ["do"]) and not family.firm_holders(size)
    ):
        return COVERS
    return EXACTLY if following in DIMENSIONS and any(following in known.cues(label) for label in labels) else ""


def _means_cordless(description: Description, following: Term, family: Family) -> bool:
    """Whether "battery" says what powers the goods, in a family where something else may."""
    apart = "battery" in description.attached or "battery" in description.denied or following in knowledge().loose
    return not apart and bool(family.rivals("cordless"))


def _companions(term: Term, family: Family) -> list[str]:
    """The rivals that some variant has beside this term, as a tape may be imperial beside metric."""
    rivals = sorted({word for group in knowledge().rivals if term in group for word in group if word != term})
    return [word for word in rivals if set(family.firm_holders(word)) & set(family.firm_holders(term))]
