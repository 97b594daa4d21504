"""Whether a description plainly names what the catalogue lacks."""

import re
from collections.abc import Sequence

from bitgn_agent.shop.resolver.description import Description
from bitgn_agent.shop.resolver.family import Family
from bitgn_agent.shop.resolver.index import Index
from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.naming import identifies, names_line
from bitgn_agent.shop.resolver.spelling import unaccented
from bitgn_agent.shop.resolver.terms import Amount, Term, content

_MODEL_CODE = re.compile(r"\b(?:[a-z]{1,6}-?\d{1,6}[a-z]{0,3}|[b-df-hj-np-tv-xz]{3,4})\b")


def is_absent(text: str, description: Description, best: Sequence[Family], index: Index) -> bool:
    """Whether the description plainly names something that the catalogue lacks."""
    said = description.mentioned
    codes = [content(code) for code in _MODEL_CODE.findall(unaccented(text).lower())]
    if not index.brands:  # With no names to go by, E27 or IP44 may well be in stock.
        codes = [code for code in codes if knowledge().standards.isdisjoint(code[:1])]
    models = [term for code in codes for term in code if term in said and term not in knowledge().vocabulary]
    if any(not index.holders(term) and not any(f.accounts_for(term) for f in best) for term in models):
        return True
    if _lacks_goods(said, best, index):
        return True
    return bool(best) and all(_contradicts(description, family, index) for family in best)


def _lacks_goods(said: Sequence[Term], best: Sequence[Family], index: Index) -> bool:
    """Whether no name, or none of the brand asked for, is of any kind of goods that the description names."""
    goods = [term for term in said if term in knowledge().goods]
    if not goods or not index.brands or any(family.accounts_for(term) for family in best for term in goods):
        return False
    sorts = set().union(*knowledge().rivals)
    if any(str(term).endswith(kind) for family in best for kind in family.kind for term in goods):
        return False  # A floodlight may be sold as a work light.
    if any(term in family.kind - sorts for family in best for term in said):
        return False
    brands = [index.holders(term) for term in said if term in index.brands and term not in goods]
    return not any(all(sku in brand for brand in brands) for term in goods for sku in index.holders(term))


def _is_size(terms: Sequence[Term]) -> bool:
    """Whether these are the figures of a size such as 6x100."""
    return all(isinstance(term, Amount) for term in terms)


def _is_other_material(term: str, description: Description, family: Family) -> bool:
    """Whether the goods are to be made of this, and every record says what else they are made of."""
    said, terms = description.wanted.terms, description.terms
    before_goods = not family.kind.isdisjoint(said[said.index(term) :]) and term not in description.attached
    made_of = before_goods or not {"of", "in"}.isdisjoint(terms[: terms.index(term)][-2:])
    stated = (
        all({"material", "body_material"} & set(v.traits) for v in family.variants)
        and not family.kind & knowledge().consumables
    )
    return term in knowledge().materials and made_of and stated


def _contradicts(description: Description, family: Family, index: Index) -> bool:
    """Whether the family is the one meant, and has no such size, model number or sort."""
    said = description.wanted.terms
    idle = knowledge().everyday | knowledge().settings - description.attached
    missing = [term for term in said if not family.accounts_for(term) and term not in idle]
    units = {size.unit for v in family.variants for size in v.amounts}

    def refuted(term: Term) -> bool:
        if isinstance(term, str):
            if family.denies(term, said) or _is_other_material(term, description, family):
                return True
            return family.rivals(term) == family.variants or (term in knowledge().features and family.is_legible())
        if term.unit:
            return term.unit in units
        # A small number that opens the description may be how many are wanted.
        return description.wanted.definite or term != said[0] or term.number > 20 or _is_size(said[:2])

    # With brand and line both right, other strange words can't point elsewhere.
    elsewhere = any(term in knowledge().goods or term in index.brands for term in missing)
    certain = names_line(description, family) and not elsewhere
    return any(map(refuted, missing)) and (certain or all(map(refuted, missing))) and identifies(description, family)
