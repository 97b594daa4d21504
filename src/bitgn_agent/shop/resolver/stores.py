"""Stores, by id, name or nickname."""

import re
from collections.abc import Sequence
from functools import lru_cache

from bitgn_agent.shop.records import Store
from bitgn_agent.shop.resolver.knowledge import rewritten, table
from bitgn_agent.shop.resolver.resolution import NoMatch, One, Resolution, Unsure, found, unsure
from bitgn_agent.shop.resolver.spelling import MAX_LENGTH, corrected, name_words

_PLACES = table("places")
_SAME = {
    tuple(name_words(other)): tuple(name_words(usual))
    for usual, others in _PLACES["same"].items()
    for other in others.split(",")
}
_FILLER = frozenset(name_words(_PLACES["filler"]))
_DENIALS = frozenset(name_words(_PLACES["denials"]))
_GENERAL = _FILLER | _DENIALS | {word for rule in _SAME.items() for words in rule for word in words}
_MAX_NOTES = 50_000


def resolve_store(mention: str, stores: Sequence[Store], notes: str = "") -> Resolution:
    """The stores that a mention fits. `notes` is prose that may explain nicknames."""
    if len(mention) > MAX_LENGTH:
        return Unsure(())
    chunks = re.findall(r"[\w-]+", mention.lower())
    if by_id := [store.id for store in stores if store.id.lower() in chunks]:
        return unsure(by_id) if _DENIALS.intersection(chunks) else found(by_id)
    return _directory(tuple(stores), notes[:_MAX_NOTES]).resolve(mention)


def _words(text: str) -> set[str]:
    return set(rewritten(name_words(text), _SAME)) - _FILLER


def _parts(word: str) -> set[str]:
    cuts = range(3, len(word))
    return {word + "s", word + "es", *(word[:cut] for cut in cuts), *(word[cut:] for cut in cuts)}


class _Directory:
    """The words that each store goes by."""

    def __init__(self, stores: Sequence[Store], notes: str) -> None:
        names = {store.id: _words(store.name) for store in stores}
        self.cities = {store.id: _words(store.city) for store in stores}
        towns = set().union(*self.cities.values())
        self.chain = (set.intersection(*names.values()) if len(names) > 1 else set()) - towns
        self.names = {id: (words - self.chain) | self.cities[id] for id, words in names.items()}
        # A chain called HomeFix is also "home fix" and "homefixes".
        self.chain |= {part for word in self.chain for part in _parts(word)} - set().union(*self.names.values())
        self.titles = {store.id: set(name_words(store.name)) for store in stores}
        self.streets = {store.id: _words(store.address) for store in stores}
        self.nicknames = self._nicknames(notes)
        self.spellings = {word for store in stores for word in name_words(f"{store.name} {store.city} {store.address}")}

    def _nicknames(self, notes: str) -> dict[str, set[str]]:
        """The words of each clause that is about one store alone, up to any "not"."""
        words: dict[str, set[str]] = {id: set() for id in self.names}
        for clause in re.split(r"[.;!?]\s|\n\s*[-*|\n]", notes):
            said = _words(re.split(r"(?i)\b(?:not|never|rather than|unlike)\b", clause)[0])
            # "Center" names a store only beside its city.
            about = [
                id for id, name in self.names.items() if (name - self.cities[id] - _GENERAL) & said or name <= said
            ]
            about = about or [id for id, city in self.cities.items() if city and city <= said]
            if len(about) == 1:
                words[about[0]] |= said
        return words

    def _verbatim(self, ids: Sequence[str], spelt: Sequence[str]) -> list[str]:
        """The stores whose names have the very words, where translations fit several."""
        return [id for id in ids if set(spelt) - _FILLER - self.chain <= self.titles[id] | self.cities[id]]

    def resolve(self, mention: str) -> Resolution:
        """The stores that account for every word: by name, else with the notes, else with the address."""
        known = self.spellings | _GENERAL | set().union(*self.nicknames.values())
        spelt = [word if word in known else corrected(word, known) or word for word in name_words(mention)]
        said = _words(" ".join(spelt)) - self.chain
        partly = [id for id, name in self.names.items() if name & said]
        if not said or said & _DENIALS:
            return unsure(self.names)
        in_town = [id for id, city in self.cities.items() if city and city <= said] or list(self.names)
        for more in ({}, self.nicknames, self.streets):
            if ids := [id for id in in_town if said <= self.names[id] | more.get(id, set())]:
                return found(self._verbatim(ids, spelt) or ids)
        # Whatever its district, a town's only store is its central one.
        if len(in_town) == 1 and said - self.names[in_town[0]] == {"center"}:
            return One(in_town[0])
        return unsure(partly) if partly else NoMatch()


@lru_cache(maxsize=16)
def _directory(stores: tuple[Store, ...], notes: str) -> _Directory:
    return _Directory(stores, notes)
