"""The branch that a scan names."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process

from bitgn_agent.shop.records import Store
from bitgn_agent.shop.scans.text import Line, words

NAME_FOUND = 72
ADDRESS_FOUND = 90
"""Similarities out of 100."""
LEAD = 20
"""By how much the best branch's name and address together must beat the next one's."""


def find_branch(lines: Sequence[Line], stores: Sequence[Store]) -> Store | None:
    """The one branch whose name or street is on these lines, or None."""
    said = [word for line in lines for word in words(line.text)]
    names = {store: set(words(store.name)) for store in stores}
    brand = set.intersection(*names.values()) if len(names) > 1 else set()
    vocabulary, text, scores = set(said), "".join(said), {}
    for store, name in names.items():
        by_name = min((_nearest(word, vocabulary) for word in name - brand or name), default=0)
        street = "".join(words(store.address))
        by_address = fuzz.partial_ratio(street, text) if len(text) >= len(street) else 0
        if by_name >= NAME_FOUND or by_address >= ADDRESS_FOUND:
            scores[store] = by_name + by_address
    # "Northgate" is found wherever "Northgate Docks" is.
    rivals = [s for s in scores if not any(names[s] < names[other] and scores[other] >= scores[s] for other in scores)]
    rivals.sort(key=scores.__getitem__, reverse=True)
    if not rivals or (rivals[1:] and scores[rivals[0]] - scores[rivals[1]] < LEAD):
        return None
    return rivals[0]


def _nearest(word: str, vocabulary: set[str]) -> float:
    found = process.extractOne(word, vocabulary, scorer=fuzz.ratio)
    return found[1] if found else 0
