"""Words that a family cannot account for: which are harmless, and which may name something that it lacks."""

from collections.abc import Sequence

from bitgn_agent.shop.resolver.description import Description
from bitgn_agent.shop.resolver.facts import NAMED, Facts
from bitgn_agent.shop.resolver.family import Family
from bitgn_agent.shop.resolver.index import Index
from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.terms import Term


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


def _names_kind(description: Description, family: Family) -> bool:
    return not family.kind.isdisjoint(description.mentioned)


def _is_chosen_by_use(family: Family) -> bool:
    return bool(family.kind & knowledge().consumables or family.firm_holders("digital"))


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
    if chosen.support("digital"):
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
    if not isinstance(term, str) or term in known.goods | known.materials | known.features | index.brands:
        return True
    if frozenset([term]) in known.suggests and term not in known.settings:
        return True
    make = index.holders(family.variants[0].name[0])
    return bool(family.rivals(term)) or any(firm == NAMED and sku in make for sku, firm in index.holders(term).items())
