"""Words whose sense depends on the family: "small" of gloves, "battery" of a pump, "cuts 8 cm" of a saw."""

from collections.abc import Sequence
from itertools import pairwise

from bitgn_agent.shop.resolver.description import BOUNDS, DIMENSIONS, EXACTLY, NON, Description
from bitgn_agent.shop.resolver.facts import key_words
from bitgn_agent.shop.resolver.family import Family
from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.terms import Amount, Term, amount, content, meaningful, tokens

_LETTERS = {"small": "s", "medium": "m", "large": "l"}
_SIZES = frozenset({"xs", "xl", "xxl", *_LETTERS.values()})
_ONLY = frozenset(tokens("only purely pure solely exclusively"))
_ABLE = frozenset(
    tokens(
        """can could able cope handle manage reach go get open cut lift raise hold take carry support bear clamp grip
        span cover extend heat measure split shred pump push drill fit mow enough"""
    )
)


def sensed(description: Description, family: Family) -> list[Term]:
    """The description's terms, in the words that this family's records would use."""
    terms = description.terms
    lettered = any(_SIZES.intersection(content(v.traits.get("size", ""))) for v in family.variants)
    result: list[Term] = []
    for at, term in enumerate(terms):
        before, following = terms[max(at - 6, 0) : at], terms[at + 1] if terms[at + 1 :] else ""
        if isinstance(term, Amount):
            if following not in ("ormore", "orless") and (relation := _relation(term, before, following, family)):
                result[-1:] = [relation] if before[-1:] == ["atmost"] else [*result[-1:], relation]
            result.append(term)
        elif term in DIMENSIONS and _follows_a_size(result):
            result += [term] if result[-2:-1] and result[-2] in BOUNDS else []
        elif lettered and term in _LETTERS and not family.firm_holders(term):
            result.append(_LETTERS[term])
        elif term == "battery" and _means_cordless(description, following, family):
            result.append("cordless")
        elif term == "electric" and not family.holders(term) and family.rivals("corded") == family.variants:
            result.append("corded")
        elif (
            term == "one"
            and before[-1:] in (["just"], ["only"])
            and 0 < len(family.holders("single")) < len(family.variants)
        ):
            result.append("single")
        elif term in knowledge().scales and _qualifies_a_part(term, following, family):
            continue
        elif term == "bulk" and family.compares(term) and any(v.support(amount(1, "piece")) for v in family.variants):
            result += ["above", amount(1, "piece")]
        elif term == "body" and before[-1:] and before[-1] in knowledge().materials:
            result.append("housing")
        elif _ONLY.intersection([*before[-1:], following]):
            result += [term, *(word for other in _companions(term, family) for word in (NON, other))]
        else:
            result.append(term)
    return result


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
    capacity = any(known.capacities.intersection(label.split()) for label in labels)
    if size.unit == "cent" or any(a == "fit" and b in ("in", "into", "inside") for a, b in pairwise(before)):
        return "" if before[-1:] == ["atmost"] else "atmost"
    if before[-1:] == ["atmost"]:
        return "atleast" if verbs and capacity else ""
    if capacity and verbs - {"can", "could", "get"} and not family.firm_holders(size):
        return "atleast"
    return EXACTLY if following in DIMENSIONS and any(following in known.cues(label) for label in labels) else ""


def _means_cordless(description: Description, following: Term, family: Family) -> bool:
    """Whether "battery" says what powers the goods, in a family where something else may."""
    apart = "battery" in description.attached or "battery" in description.denied or following in knowledge().loose
    return not apart and bool(family.rivals("cordless"))


def _companions(term: Term, family: Family) -> list[str]:
    """The rivals that some variant has beside this term, as a tape may be imperial beside metric."""
    rivals = sorted({word for group in knowledge().rivals if term in group for word in group if word != term})
    return [word for word in rivals if set(family.firm_holders(word)) & set(family.firm_holders(term))]
