"""Which family a description in free words is about, and whether every word of it is accounted for."""

import re
from collections.abc import Collection, Sequence, Set

from bitgn_agent.shop.resolver.description import Description, parse
from bitgn_agent.shop.resolver.facts import Facts
from bitgn_agent.shop.resolver.family import Family
from bitgn_agent.shop.resolver.index import Index
from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.resolution import NoMatch, One, Resolution, unsure
from bitgn_agent.shop.resolver.spelling import unaccented
from bitgn_agent.shop.resolver.strays import are_harmless
from bitgn_agent.shop.resolver.terms import Amount, Term, content
from bitgn_agent.shop.resolver.variants import choose

_NEAR_TIE = 0.25
_MODEL_CODE = re.compile(r"\b(?:[a-z]{1,6}-?\d{1,6}[a-z]{0,3}|[b-df-hj-np-tv-xz]{3,4})\b")


def resolve_prose(text: str, families: Sequence[Family], index: Index, excluded: Collection[str]) -> Resolution:
    """The variants that a description means among these families."""
    stated = {word for f in families for v in f.variants for word in v.words}
    stated.update(*(v.background for f in families for v in f.variants))
    description = parse(text, index.vocabulary | stated, index.brands)
    scores = [_score(description, family, excluded) for family in families]
    best = [family for family, score in zip(families, scores, strict=True) if score > max(scores) - _NEAR_TIE]
    doubt = unsure(v.sku for family in best for v in family.variants if v.sku not in excluded)
    if _is_absent(text, description, best, index):
        return NoMatch()
    if len(best) != 1 or not _identifies(description, best[0]):
        return doubt
    [family] = best
    if _kinship(set(description.mentioned) - description.attached, family) < 0 and not _names_line(description, family):
        return doubt
    if not all(_is_understood(term, family) for term in description.denied):
        return doubt
    answer = choose(description, family, excluded)
    strays = [term for term in description.mentioned if not family.accounts_for(term)]
    chosen = [v for v in family.variants if answer == One(v.sku)]
    return answer if not strays or (chosen and are_harmless(strays, description, family, chosen[0], index)) else doubt


def _score(description: Description, family: Family, excluded: Collection[str]) -> float:
    """How well the best variant fits, less what the family can't account for."""
    said = set(description.mentioned)
    fit = max(sum(_evidence(term, variant) for term in said) for variant in family.variants)
    # A size that the family lacks leaves it the right family; a strange word does not.
    strays = [term for term in said if not family.accounts_for(term)]
    strange = sum(2 if isinstance(term, str) and term not in knowledge().everyday else 0.5 for term in strays)
    denied = sum(0 < len(family.holders(term)) < len(family.variants) for term in set(description.denied))
    hinted = any(v.sku in excluded for v in family.variants)
    return fit - strange + 0.3 * denied + _kinship(said - description.attached, family) + hinted


def _evidence(term: Term, variant: Facts) -> float:
    support = max(variant.support(term), 0.4 * (term in variant.background))
    return 0.3 * support if knowledge().is_slight(term) else support


def _kinship(said: Set[Term], family: Family) -> float:
    """Whether the goods named are the family's kind: "the Acme drill" is not the drill bits, nor its bits the drill."""
    goods = family.kind & knowledge().goods
    if not goods:
        return 0.4 * bool(family.kind & said)
    named = {kind for kind in goods for term in said & knowledge().goods if kind.endswith(str(term))}
    if named:  # A chainsaw is a saw.
        return (0.8 if named & said else 0.4) * len(named) / len(goods)
    parts = [term for term in said & knowledge().goods if family.firm_holders(term)]
    return -1 if parts and not family.firm_holders("digital") else 0


def _identifies(description: Description, family: Family) -> bool:
    """Whether some word points at this family at all, beyond "the big kit"."""
    telling = [term for term in description.mentioned if not knowledge().is_slight(term)]
    return any(v.support(term) or term in v.background for term in telling for v in family.variants)


def _names_line(description: Description, family: Family) -> bool:
    """Whether two of the words that open the family's names are said, as a brand and a model are."""
    name = family.variants[0].name
    proper = {term for term in name if isinstance(term, str) and term not in knowledge().vocabulary}
    opening = (set(name[:4]) - knowledge().goods) | proper.intersection(*(v.name for v in family.variants))
    return len(opening.intersection(description.mentioned)) > 1


def _is_understood(denied: Term, family: Family) -> bool:
    """A denial may name what the family never has, if the word itself is known."""
    return isinstance(denied, Amount) or denied in knowledge().vocabulary or family.accounts_for(denied)


def _is_absent(text: str, description: Description, best: Sequence[Family], index: Index) -> bool:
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
    if any(term in family.kind - sorts for family in best for term in said):
        return False
    brands = [index.holders(term) for term in said if term in index.brands and term not in goods]
    return not any(all(sku in brand for brand in brands) for term in goods for sku in index.holders(term))


def _is_size(terms: Sequence[Term]) -> bool:
    """Whether these are the figures of a size such as 6x100."""
    return all(isinstance(term, Amount) for term in terms)


def _contradicts(description: Description, family: Family, index: Index) -> bool:
    """Whether the family is the one meant, and has no such size, model number or sort."""
    said = description.wanted.terms
    missing = [term for term in said if not family.accounts_for(term) and term not in knowledge().everyday]
    units = {size.unit for v in family.variants for size in v.amounts}

    def refuted(term: Term) -> bool:
        if isinstance(term, str):
            return family.rivals(term) == family.variants or (term in knowledge().features and family.is_legible())
        if term.unit:
            return term.unit in units
        # A small number that opens the description may be how many are wanted.
        return description.wanted.definite or term != said[0] or term.number > 20 or _is_size(said[:2])

    # With brand and line both right, other strange words can't point elsewhere.
    elsewhere = any(term in knowledge().goods or term in index.brands for term in missing)
    certain = _names_line(description, family) and not elsewhere
    return any(map(refuted, missing)) and (certain or all(map(refuted, missing))) and _identifies(description, family)
