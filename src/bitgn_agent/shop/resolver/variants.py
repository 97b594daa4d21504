"""Choosing among the variants of one family."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from bitgn_agent.shop.resolver.description import Description, Wish
from bitgn_agent.shop.resolver.facts import NAMED, STATED, Facts, key_words
from bitgn_agent.shop.resolver.family import ALONE, PLAIN, Conflict, Family, Unclear
from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.resolution import NoMatch, Resolution, found, unsure
from bitgn_agent.shop.resolver.scales import Pool, extras, plainest, standard
from bitgn_agent.shop.resolver.terms import Amount, Term, content


def choose(
    description: Description, family: Family, excluded: Collection[str], among: Pool | None = None
) -> Resolution:
    """The variants that a description means, but the excluded ones. Comparisons are made `among` some, or all."""
    try:
        pool = _meant(description, family, excluded, among or family.variants)
        if pool and all(v.sku in excluded for v in pool):
            raise Unclear
    except Unclear as unclear:
        leaning = NoMatch() if isinstance(unclear, Conflict) else None
        return unsure((v.sku for v in family.variants if v.sku not in excluded), leaning)
    return found(v.sku for v in pool if v.sku not in excluded)


def _meant(description: Description, family: Family, excluded: Collection[str], among: Pool) -> Pool:
    """A description that leads with the brand or model browses the line, and keeps whatever fits.

    One that leads with a detail has one product in mind: it has all that is mentioned, and the fewest other extras.
    """
    wanted, either = description.wanted, description.either
    wanted = replace(wanted, terms=[PLAIN if family.means_plain(term) else term for term in wanted.terms])
    qualified = description.open or bool(description.unwanted)
    # "Acme axe, the long one" has one length in mind.
    pointed = any(a == "the" and b in wanted.terms and family.compares(b) for a, b in pairwise(description.terms))
    leads = _leads_with_line(wanted, family) and not description.denial_first
    literal = description.literal or (leads and pointed)
    browsing = leads and not literal
    several = description.open or (browsing and (qualified or PLAIN not in wanted.terms))
    if several and "both" not in description.terms and (topics := _topics(wanted, family)):
        wanted = replace(wanted, terms=[term for term in wanted.terms if term not in topics])
        either = [Wish([topic]) for topic in topics]
    pool = family.fitting(wanted, [v for v in _allowed(description.unwanted, family, several) if v in among], several)
    if either:
        return [v for option in either for v in _option(option, pool, family)]
    if not several:
        pool = [v for v in pool if v.sku not in excluded] or pool
        # Taken literally, a size is the same size in a name or in a property.
        words = [term for term in wanted.terms if isinstance(term, str)]
        return _firmest(pool, words, family) if literal else _single(pool, wanted.terms, family)
    for wish in description.unmentioned:
        rest = [v for v in pool if v not in family.ruled_out(wish)]
        pool = rest if len(rest) == 2 else pool
    whole = [] if qualified or excluded or wanted.bounds else _named_in_full(pool, wanted.terms, family)
    return whole or _closest(pool, wanted.terms, family)


def _leads_with_line(wanted: Wish, family: Family) -> bool:
    """Whether the brand or model comes first. After "the" it takes a model: "the Acme drill with ..." is prose."""
    names = [v.name for v in family.variants]
    shared = [term for term in names[0] if all(term in name for name in names)]

    def of_line(term: Term) -> bool:
        proper = term not in knowledge().vocabulary or term in shared[:3]
        in_all = term in shared or (isinstance(term, str) and family.firm_holders(term) == family.variants)
        return proper and in_all and term not in family.kind

    opening = wanted.terms[: 2 if wanted.definite else 1]
    return bool(opening) and all(map(of_line, opening))


def _topics(wanted: Wish, family: Family) -> tuple[Term, ...]:
    """Two words joined by "and" that no variant has together, as in "red and green lasers": either is meant."""
    for pair in wanted.pairs:
        first, second = (set(family.holders(term)) for term in pair)
        sorts = family.digital or family.rivals(pair[0]) or family.kind & knowledge().consumables
        if sorts and first and second and not first & second and len(family.filters(pair)) == 2:
            return pair
    return ()


def _allowed(unwanted: Sequence[Wish], family: Family, several: bool) -> Pool:
    pool = family.variants
    for wish in unwanted:
        named = [v for v in family.ruled_out(wish) if v in pool]
        if named == pool and wish.terms == ["accessory"]:
            # "No extras" leaves the plain one, though it too has some attachment.
            named = [v for v in pool if v not in plainest(pool, ())]
        if several and wish.definite and len(pool) - len(named) < 2:
            # "Not the 20 l one" names one variant, though a richer sibling has the same tank.
            named = [v for v in named if not extras(v, named, wish.terms)] or named
        pool = [v for v in pool if v not in named]
    if not pool:
        flagged = {term for v in family.variants for key in v.traits for term in key_words(key)} - family.kind
        plain = all(term in flagged and family.firm_holders(term) for wish in unwanted for term in wish.terms)
        raise Conflict if plain else Unclear
    return pool


def _option(option: Wish, pool: Pool, family: Family) -> Pool:
    fitting = family.fitting(option, pool)
    return plainest(fitting, option.terms) if PLAIN in option.terms else _single(fitting, option.terms, family)


def _named_in_full(pool: Pool, said: Sequence[Term], family: Family) -> Pool:
    """The variant whose whole name is all that was said."""
    qualifiers = {term for term in family.filters(said) if 0 < len(family.holders(term, said)) < len(family.variants)}
    whole = [v for v in pool if qualifiers <= set(v.name) <= set(said)]
    return [v for v in whole if len(v.name) == max(len(other.name) for other in whole)]


def _closest(pool: Pool, said: Sequence[Term], family: Family) -> Pool:
    """Prefer the variants that have the description's very words, so long as a choice remains."""
    pool = quoted if len(quoted := _quoted(pool, said)) > 1 else pool
    for term in family.filters(said):
        for firmness in (STATED, NAMED) if _tells(term, family) else ():
            firm = [v for v in pool if v.support(term) >= firmness]
            pool = firm if len(firm) > 1 else pool
    if PLAIN in said and len(pool) > 2:
        first = plainest(pool, said)
        rest = [v for v in pool if v not in first]
        usual = [v for v in rest if v in standard(family.variants)]
        return first if len(first) > 1 else first + plainest(usual or rest, said)
    return pool


def _firmest(pool: Pool, said: Sequence[Term], family: Family) -> Pool:
    """The variants whose records bear the description out best."""
    telling = [term for term in family.filters(said) if _tells(term, family)]
    loose = knowledge().loose

    def firmness(v: Facts) -> tuple[float, int]:
        exact = sum(v.support(term) for term in telling if term not in loose)
        return round(exact, 2), sum(v.support(term) >= STATED for term in telling if term in loose)

    firmest = max(map(firmness, pool), default=None)
    pool = _quoted([v for v in pool if firmness(v) == firmest], said)
    return plainest(pool, said) if PLAIN in said or ALONE in said else pool


def _single(pool: Pool, said: Sequence[Term], family: Family) -> Pool:
    """The one variant in mind, or all that the description leaves open."""
    pool = _firmest(pool, said, family)
    if len(pool) < 2 or PLAIN in said:
        return pool
    telling = [term for term in family.filters(said) if _tells(term, family)]
    ranked = sorted(pool, key=lambda v: len(extras(v, pool, said)))
    least, next_least = (extras(v, pool, said) for v in ranked[:2])
    if next_least and not least:
        return ranked[:1]
    if len(by_name := [v for v in pool if extras(v, pool, said).isdisjoint(v.name)]) == 1:
        return by_name
    detailed = len(pool) < len(family.variants) or any(family.firm_holders(term) for term in telling)
    if not detailed or any(isinstance(term, Amount) for term in least) or len(least) == len(next_least):
        return pool
    if len(next_least) - len(least) < 2:
        raise Unclear
    return ranked[:1]


def _quoted(pool: Pool, said: Sequence[Term]) -> Pool:
    """The variants with the most values that are said word for word: a "metal case" is not a case for metal."""
    runs = {tuple(said[at : at + size]) for size in (2, 3, 4) for at in range(len(said) - size + 1)}
    counts = [sum(content(value) in runs for value in v.traits.values()) for v in pool]
    return [v for v, count in zip(pool, counts, strict=True) if count == max(counts)]


def _tells(term: Term, family: Family) -> bool:
    """Whether firmer support for a term speaks for a variant. It doesn't where a name repeats what is true of all."""
    first, *others = family.variants
    constant = [value for key, value in first.traits.items() if all(v.traits.get(key) == value for v in others)]
    in_every_name = all(v.support(term) == NAMED for v in family.variants)
    return not (
        in_every_name
        or family.is_flagged(term)
        or term in family.kind
        or any(term in value.split() for value in constant)
    )
