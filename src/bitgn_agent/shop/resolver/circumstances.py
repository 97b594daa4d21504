"""What a customer's circumstances say about the variant: "I have my own screws", "my tiles are 90 cm long"."""

import re
from collections.abc import Iterator, Sequence

from bitgn_agent.shop.resolver.description import BOUNDS, COVERS, NON, NOT, OPEN, Bound
from bitgn_agent.shop.resolver.family import Family, Unclear
from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.scales import Pool, within
from bitgn_agent.shop.resolver.story import narrates, owns
from bitgn_agent.shop.resolver.terms import Amount, Term, content, meaningful, respelt, terms_of, tokens

_ALREADY = re.compile(r"(?i)\b(?:I|we) (?:already (?:have|own)|have [\w ]{1,30} already)\b")  # Its terms say "without".
_ROOM = frozenset(tokens("gap space niche alcove recess clearance headroom"))


def suited(
    pool: Pool,
    clauses: Sequence[str],
    said: Sequence[Term],
    family: Family,
    words: frozenset[str],
    *,
    firmly: bool = False,
) -> Pool:
    """The variants of the pool that suit the clauses. `firmly` heeds only what cannot be overruled.

    Raises `Unclear` if a clause bears on them in no plain way.
    """
    for clause in clauses:
        terms = terms_of(respelt(tokens(clause), words))
        owned = owns(clause) and not _ALREADY.search(clause)
        if OPEN in terms:
            continue
        if owns(clause) and family.variants[0].name[0] in terms:
            terms = [term for term in terms if isinstance(term, str)]  # The size of the one that they have is no wish.
        for fitting, firm in sorted(_hints(terms, owned, said, family), key=lambda hint: not hint[1]):
            if (firm or not firmly) and (narrowed := [v for v in pool if v in fitting]):
                pool = narrowed
            elif firm:
                raise Unclear
    return pool


def may_be_a_detail(clause: str, family: Family) -> bool:
    """Whether a clause may ask for what the family lacks, as a lone "camouflage" or a "pink" anywhere does."""
    known, terms = knowledge(), content(clause)
    idle = known.everyday | known.settings
    strays = [term for term in terms if term not in idle and not family.accounts_for(term)]
    lone = len(clause.split()) < 3 and not narrates(clause)
    return any(lone or family.rivals(term) for term in strays)


def _hints(terms: list[Term], owned: bool, said: Sequence[Term], family: Family) -> Iterator[tuple[Pool, bool]]:
    """The variants that each term speaks for, and whether it is too plain to be overruled."""
    known = knowledge()
    for at, term in enumerate(terms):
        denied = not {NOT, NON}.isdisjoint(terms[:at])
        if term in said or not meaningful([term]):
            continue
        if isinstance(term, Amount):
            yield from _sizes(term, terms[:at], [*terms, *said], family, plain=not denied)
            continue
        having, firm = [v for v in family.variants if v.support(term)], family.firm_holders(term)
        if term in known.features | known.demands and not having:
            raise Unclear
        idle = term in known.vague | known.everyday | known.activities | family.kind or term in known.scales
        if idle or not 0 < len(having) < len(family.variants) or (term in known.loose and term != "battery"):
            continue
        thing = term not in known.settings or firm in map(family.firm_holders, terms[at + 1 : at + 2])  # a blow gun
        if owned and firm and thing and not family.rivals(term):
            # Who has batteries needs none, and who has none needs some.
            yield (firm if denied else [v for v in family.variants if v not in firm]), False
        elif denied:
            # "No flat tyres" does not rule out the barrow that "flat" points at.
            if firm or term in known.goods:
                yield [v for v in family.variants if v not in (firm or having)], False
        elif firm or term not in known.settings:
            yield having, bool(firm and family.rivals(term))


def _sizes(
    size: Amount, before: Sequence[Term], said: Sequence[Term], family: Family, plain: bool
) -> Iterator[tuple[Pool, bool]]:
    """A size of the job is the size of the goods, or else the least that they must manage."""
    known = knowledge()
    exact = family.firm_holders(size)
    labels = {label for v in family.variants for label, own in v.measures.items() if own.unit == size.unit}
    cramped = _ROOM.intersection(before) or ("only" in before and "fit" in said)
    relation = next((str(term) for term in before[-2:] if term in BOUNDS), "atmost" if cramped else "")
    if not size.unit:
        yield from [(exact, False)] if exact and size.number > 12 else []
    elif size.unit == "cent":
        yield within(Bound("atmost", size), family.variants, family.variants, ()) or [], True
    elif labels and size.unit != "piece":
        able = any(known.capacities.intersection(label.split()) for label in labels)
        if not plain or not (exact or able or relation):
            yield [], True
        elif exact and not relation and not any(label.startswith("min ") for label in labels):
            yield exact, True
        else:
            yield within(Bound(relation or COVERS, size), family.variants, family.variants, said) or [], True
