"""Words that a family cannot account for: which are harmless, and which may name something that it lacks."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import groupby, pairwise, takewhile

from bitgn_agent.shop.resolver.description import Description
from bitgn_agent.shop.resolver.facts import NAMED, Facts
from bitgn_agent.shop.resolver.family import Family
from bitgn_agent.shop.resolver.index import Index
from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.scales import Pool
from bitgn_agent.shop.resolver.terms import Amount, Term, meaningful, tokens

_RELATIVES = frozenset(tokens("that thats which where you"))
_COURTESIES = frozenset(
    tokens(
        """I we you me is are in the your have has got do sell stock carry offer can could buy get order need want
        please available tell know send give look up check help catalogue range shop store one ones would recommend"""
    )
)
_OPENERS = frozenset(tokens("that thats which where with and plus but include in for to , . ; :"))
_OWN = frozenset(tokens("my our a the"))
_INSISTS = frozenset(tokens("be have come include"))
_JOINTS = frozenset(tokens("with and plus but include . , ; : ! ?"))


class Weight(IntEnum):
    """How much some strays could change an answer."""

    NONE = 0
    LIGHT = 1
    """They may name something that the goods lack, but hardly another variant."""
    HEAVY = 2


def weigh(
    strays: Sequence[Term], description: Description, family: Family, chosen: Pool, index: Index, explained: bool
) -> Weight:
    """The weight of the strays in a customer's own words, where `explained` says that circumstances chose."""
    known = knowledge()
    telling = set().union(*(_telling(description, family, variant) for variant in chosen))
    others = [
        v
        for v in family.variants
        if v not in chosen and all(v in family.holders(t) for t in telling if not family.compares(t))
    ]
    telling |= {bound.limit for bound in description.wanted.bounds}
    singled = len(chosen) < len(family.variants)
    make = family.variants[0].name[0]
    branded = any(
        term == make or (term not in known.vocabulary and family.firm_holders(term)) for term in description.mentioned
    )
    used = {term for use in description.uses for term in use}
    stated = {term for term in telling if not family.compares(term)}
    ranked = bool(others) and any(map(family.compares, description.mentioned))
    if (strays and family.digital) or not known.demands.isdisjoint(strays):
        return Weight.HEAVY

    def weight(term: Term, phrase: Sequence[Term]) -> Weight:
        anchored = explained or not telling.isdisjoint(phrase)
        if term in known.everyday:
            return Weight.NONE
        # A use may pick another kind of bit, or rule out the cheapest pump.
        familiar = len(chosen) == 1 and term in known.vocabulary and not _is_substantial(term)
        decides = (_is_chosen_by_use(family) and not familiar) or (ranked and term not in known.settings)
        if term in used and decides and not (explained or _beside(term, stated, description)):
            return Weight.HEAVY
        if isinstance(term, Amount):
            return Weight.LIGHT if len(chosen) == 1 and not term.unit and term.number < 10 else Weight.HEAVY
        if term in known.features or (term in index.brands and term not in known.vocabulary) or family.rivals(term):
            return Weight.HEAVY
        if anchored and (term in known.parts or ("my", term) in pairwise(phrase)):
            return Weight.NONE
        if (
            anchored
            and singled
            and _beside(term, telling, description)
            and term in known.vocabulary
            and not _is_substantial(term)
        ):
            return Weight.NONE
        if _may_be_a_feature(term, family, index):
            return Weight.LIGHT if singled and (anchored or (term in used and len(chosen) == 1)) else Weight.HEAVY
        if not (branded or term in known.vocabulary or term in used or term in description.attached):
            # It may be another maker's name, unless it is a pet name for this one.
            return Weight.LIGHT if len(chosen) == 1 and term[:3] == str(make)[:3] else Weight.HEAVY
        if term not in known.vocabulary and make in phrase[phrase.index(term) :] and term not in used:
            return Weight.HEAVY  # A "camouflage Acme drill" is not any Acme drill.
        if term in known.settings and term not in description.attached and not _is_chosen_by_use(family):
            return Weight.NONE if len(chosen) == 1 else Weight.LIGHT if anchored or phrase[0] == "for" else Weight.HEAVY
        if term in description.attached and not (anchored or term in used or telling & description.attached):
            return Weight.HEAVY
        return Weight.LIGHT if singled and (anchored or len(chosen) == 1) else Weight.HEAVY

    phrases = [list(run) for joint, run in groupby(description.terms, _JOINTS.__contains__) if not joint]
    weights = {term: weight(term, phrase) for phrase in phrases for term in phrase if term in strays}
    doubtful = {term for term in weights if weights[term] == Weight.LIGHT or term in known.parts}
    return (
        Weight.HEAVY
        if _asks_for_more(doubtful, description, family, telling)
        else max(weights.values(), default=Weight.NONE)
    )


def _asks_for_more(strays: set[Term], description: Description, family: Family, telling: set[Term]) -> bool:
    """Whether a stray stands where a further wish would: "in camouflage", "that runs on gas", "for atex zones".

    It does not in a clause on what chose the variant, nor in a use that is the customer's own or in known words.
    """
    known, terms, make = knowledge(), description.terms, family.variants[0].name[0]
    starts = [at for at, term in enumerate(terms) if not at or term in _OPENERS]
    if any(a in strays and a in known.distinctions and b == make for a, b in pairwise(terms)):
        return True  # a washable Acme mask
    named, subject = False, False
    for start, end in pairwise([*starts, len(terms)]):
        clause = terms[start:end]
        said = meaningful(clause)
        if named and (found := strays.intersection(clause)):
            own = not _OWN.isdisjoint(clause) or (found <= known.vocabulary and not any(map(_is_a_sort, found)))
            use = clause[0] in ("for", "to") and own and _INSISTS.isdisjoint(clause[1:2])
            if not (use or (subject and clause[0] in _RELATIVES) or telling.intersection(clause)):
                return True
        elif any(_may_qualify(term, make) for term in strays.intersection(said)):
            return True
        subject = named and (bool(telling.intersection(said)) or (subject and not said))
        named |= any(term in family.kind or term == make for term in clause)
    return False


def are_harmless(strays: Sequence[Term], description: Description, family: Family, chosen: Facts, index: Index) -> bool:
    """Whether the variant that the other words chose stands, whatever these words mean.

    They must single it out, and each stray must be an everyday word, a setting, or part of a use that suits it.
    """
    telling = _telling(description, family, chosen)
    if not (telling or description.unwanted or description.wanted.bounds):
        return False
    anchors = _anchors(description, family, chosen, telling)
    explained = {term for use in description.uses if anchors.intersection(use) for term in use}
    if not _is_chosen_by_use(family):
        explained |= knowledge().settings - description.attached
    if not _is_chosen_by_use(family) and _names_kind(description, family):
        explained |= {term for use in description.uses if use[0] == "for" for term in use} & knowledge().vocabulary
    return all(
        term in knowledge().everyday or (term in explained and not _may_be_a_feature(term, family, index))
        for term in strays
    )


def has_idle_clause(description: Description, family: Family, chosen: Pool) -> bool:
    """Whether a clause like "that does it for you" was meant to choose, and none of its words did."""
    ranked = any(map(family.compares, description.mentioned))
    if not chosen or (len(chosen) == 1 and not ranked):
        return False
    known, terms = knowledge(), description.terms

    def counts(term: Term) -> bool:
        if isinstance(term, Amount) or term in description.denied or family.compares(term):
            return True
        if term in known.vague:
            return False
        if known.goods.isdisjoint(description.mentioned):
            return bool(family.holders(term))
        return term not in family.kind and any(v.support(term) for v in family.variants)

    for at, term in enumerate(terms):
        if at > 1 and term in _RELATIVES:
            clause = list(takewhile(lambda t: t not in (",", ".", "?"), terms[at + 1 :]))
            if set(clause) - _COURTESIES and not any(map(counts, clause)):
                return True
    return False


def _beside(term: Term, telling: set[Term], description: Description) -> bool:
    return any(term in use and not telling.isdisjoint(use) for use in description.uses)


def _may_qualify(term: Term, make: Term) -> bool:
    """Whether a word beside the name of the goods may be a feature: a strange word but a pet name, or a material."""
    known = knowledge()
    strange = term not in known.vocabulary and str(term)[:3] != str(make)[:3]
    return strange or term in known.materials


def _is_a_sort(term: Term) -> bool:
    return any(term in group for group in knowledge().rivals)


def _is_substantial(term: Term) -> bool:
    return term in knowledge().goods or term in knowledge().materials


def _names_kind(description: Description, family: Family) -> bool:
    return not family.kind.isdisjoint(description.mentioned)


def _is_chosen_by_use(family: Family) -> bool:
    return bool(family.kind & knowledge().consumables or family.digital)


def _telling(description: Description, family: Family, chosen: Facts) -> set[Term]:
    """The terms that speak for this variant and against some other."""
    said, known = description.mentioned, knowledge()
    holders = {term: family.holders(term, said) for term in family.filters(said) if term not in known.loose}
    own = {term for term, pool in holders.items() if chosen in pool and len(pool) < len(family.variants)}
    # In "that slides under low cars" it is the cars that are low.
    relative = {word for word, scale in known.scales.items() if not scale.extreme}
    astray = relative & {term for use in description.uses for term in use}
    return own | {term for term in said if family.means_plain(term) or (family.compares(term) and term not in astray)}


def _anchors(description: Description, family: Family, chosen: Facts, telling: set[Term]) -> set[Term]:
    """The terms which show that a phrase around them describes this variant."""
    known = knowledge()
    if chosen.digital:
        # Its topic is all that a course is: plumbing a bathroom is not tiling one.
        topic = [term for term in chosen.name if len(family.firm_holders(term)) < len(family.variants)]
        return telling if len(telling) >= min(2, len(topic)) else set()
    if _is_chosen_by_use(family):
        return telling
    # Many tools cut, so "for cutting rebar" shows nothing unless the tool is named too.
    job = [term for term in description.mentioned if family.holders(term) and not known.is_slight(term)]
    return telling | {term for term in job if _names_kind(description, family) or term not in known.activities}


def _may_be_a_feature(term: Term, family: Family, index: Index) -> bool:
    """Whether a term is a figure, a material, other goods, a word that records use, or in a name of this make."""
    known = knowledge()
    if (
        not isinstance(term, str)
        or term in known.goods | known.materials | known.features | known.demands | index.brands
    ):
        return True
    if frozenset([term]) in known.suggests and term not in known.settings:
        return True
    make = index.holders(family.variants[0].name[0])
    return bool(family.rivals(term)) or any(firm == NAMED and sku in make for sku, firm in index.holders(term).items())
