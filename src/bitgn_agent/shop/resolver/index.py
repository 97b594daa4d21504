"""A catalogue's names, indexed to find the few products worth reading."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from bitgn_agent.shop.records import Named
from bitgn_agent.shop.resolver.description import Description
from bitgn_agent.shop.resolver.facts import IMPLIED, NAMED, facts_of_name
from bitgn_agent.shop.resolver.knowledge import knowledge
from bitgn_agent.shop.resolver.terms import Term, tokens

MAX_SHORTLIST = 24
"""No further family is added to a shortlist of this many SKUs."""

_USUAL_FAMILY = 8
_NEAR_BEST, _RIVAL = 0.7, 0.5


class Index:
    """Which names hold each word and number."""

    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        self._titles = {sku: name.split() or [""] for sku, name in names}
        self._holders: dict[str | float, dict[str, float]] = defaultdict(dict)
        self._makes: dict[str, list[str]] = defaultdict(list)
        brands: set[str] = set()
        spellings: set[str] = set()
        for sku, title in self._titles.items():
            facts = facts_of_name(sku, " ".join(title))
            for word in facts.background:
                self._holders[word][sku] = IMPLIED
            for word, firmness in facts.words.items():
                self._holders[word][sku] = firmness
            for size, firmness in facts.amounts.items():
                self._holders[size.number][sku] = firmness
            self._makes[title[0].lower()].append(sku)
            brands.update(word for word in facts.name[:1] if isinstance(word, str))
            spellings.update(tokens(" ".join(title)), (word for word, firm in facts.words.items() if firm > IMPLIED))
        self.brands = frozenset(brands)
        """The first word of each name."""
        self.vocabulary = frozenset(word for word in spellings if word.isalpha())

    def holders(self, term: Term) -> dict[str, float]:
        """The SKUs whose names support a term, and how firmly."""
        return self._holders.get(term if isinstance(term, str) else term.number, {})

    def candidates(self, description: Description, hints: Iterable[str]) -> list[str]:
        """The best-fitting names with their likely siblings, after the families of the hinted SKUs."""
        shares = dict.fromkeys(description.denied, 0.3) | dict.fromkeys(description.mentioned, 1.0)
        scores: dict[str, float] = defaultdict(float)
        for term, share in shares.items():
            weight = share * self._weight(term)
            for sku, firmness in self.holders(term).items():
                scores[sku] += weight * firmness
        ranked = sorted(scores, key=lambda sku: (-scores[sku], sku))
        top = max(scores.values(), default=0)
        best = [sku for sku in ranked if scores[sku] >= _NEAR_BEST * top]
        # A word that the best name lacks may be in its properties, or may point at another family.
        for term in description.mentioned:
            holders = self.holders(term)
            if holders and holders.get(ranked[0], 0) < max(holders.values()) and not knowledge().is_slight(term):
                rival = max(holders, key=lambda sku: (holders[sku], scores[sku], sku))
                best[1:1] = [rival] if scores[rival] >= _RIVAL * top else []
        chosen: dict[str, None] = {}
        for sku in [*(hint for hint in hints if hint in self._titles), *best]:
            if len(chosen) < MAX_SHORTLIST:
                chosen |= dict.fromkeys(self._siblings(sku))
        return list(chosen)

    def _weight(self, term: Term) -> float:
        """Rare words weigh most, but a brand always weighs much, and words like "kit" never do."""
        if knowledge().is_slight(term):
            return 0.5
        firm = sum(firmness == NAMED for firmness in self.holders(term).values())
        rarity = math.log(1 + len(self._titles) / max(firm, 3))
        return rarity + 2 if term in self.brands else rarity

    def _siblings(self, sku: str) -> list[str]:
        """Names show no family, but variants begin alike, or under a house brand end alike ("... online course")."""
        title = self._titles[sku]
        make = self._makes[title[0].lower()]
        alike = [other for other in make if self._titles[other][1:2] == title[1:2]]
        if len(title) > 1 and title[1].islower():
            return [other for other in make if other in alike or self._titles[other][-1] == title[-1]][:MAX_SHORTLIST]
        for at, word in enumerate(title[2:5], start=2):
            narrower = [other for other in alike if self._titles[other][at : at + 1] == [word]]
            if len(alike) <= _USUAL_FAMILY or (len(alike) <= MAX_SHORTLIST and (word.islower() or len(narrower) < 2)):
                break
            alike = narrower
        return alike


def index_of(names: Sequence[Named]) -> Index:
    """The index of these names, built once for each content."""
    return _index(tuple((named.id, named.name) for named in names))


@lru_cache(maxsize=32)
def _index(names: tuple[tuple[str, str], ...]) -> Index:
    return Index(names)
