"""Which catalogue SKUs a token of a scan may stand for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz import process
from rapidfuzz.distance import LCSseq, Levenshtein

from bitgn_agent.shop.scans.text import dropped, fold

SHORTEST_DAMAGED = 8
"""A shorter token must be a SKU as it stands."""
SHORTEST_CUT = 10
CROWD = 200
"""A token that so many SKUs hold says too little to be worth a closer look."""

_TOKEN = re.compile(r"(-?[^\W_][\w/-]*)(\.|~)?")


@dataclass(frozen=True, slots=True)
class Printed:
    """A SKU as a scan has it."""

    text: str
    candidates: dict[str, int]
    """Each SKU that it may be, and how many characters were damaged if so."""
    garbled: bool = False
    """Only damage of an unusual kind explains it, so it may well be a SKU that the catalogue lacks."""
    alone: bool = False
    """A garbled SKU's candidate has no siblings that it could be confused with."""


class SkuIndex:
    """Finds the catalogue's SKUs in noisy text, whatever their shape."""

    def __init__(self, skus: Iterable[str]) -> None:
        self._skus = list(skus)
        self._folded = list(map(fold, self._skus))
        self._exact = set(self._folded)
        self.searches = 0
        """How many tokens have been sought in the whole catalogue."""
        self._separated = all("-" in sku for sku in self._skus)

    def find(self, text: str) -> Printed | None:
        """The SKU on a line, if there is one."""
        # A leading hyphen is a bullet, or all that is left of the SKU's first part.
        tokens = dict.fromkeys((t, stop) for token, stop in _TOKEN.findall(text) for t in (token, token.lstrip("-")))
        found = [self._match(token, bool(stop)) for token, stop in tokens if self._may_be_sku(token)]
        return min(filter(None, found), key=lambda p: (p.garbled, -len(p.text)), default=None)

    def _may_be_sku(self, token: str) -> bool:
        if fold(token) in self._exact:
            return True
        coded = "-" in token or (not self._separated and not token.isalpha())
        return len(token) >= SHORTEST_DAMAGED and coded and any(map(str.isalpha, token))

    def _match(self, token: str, stopped: bool) -> Printed | None:
        """A token that ends in a stop may have been cut to fit the paper."""
        folded, cut, slips = fold(token), stopped and len(token) >= SHORTEST_CUT, min(len(token) // 6, 2)
        self.searches += 1
        near = process.extract(
            folded, self._folded, scorer=LCSseq.similarity, score_cutoff=len(folded) - slips, limit=CROWD
        )
        skus = [self._skus[at] for sku, _, at in near if cut or len(sku) <= 1.5 * len(token)]
        whole = [sku for sku in skus if LCSseq.similarity(folded, fold(sku)) == len(folded)]
        if len(whole) == CROWD:
            return Printed(token, dict.fromkeys(whole, 0))
        losses = {sku: dropped(token, sku, cut=cut) for sku in whole}
        if explained := {sku: lost for sku, lost in losses.items() if lost is not None and lost <= len(token) // 3}:
            return Printed(token, _fewest(explained))
        edits = {sku: Levenshtein.distance(folded, fold(sku)[: len(folded) if cut else None]) for sku in skus}
        close = {sku: count for sku, count in edits.items() if count <= slips}
        if not close:
            return None
        like = process.extract(folded, self._folded, scorer=Levenshtein.distance, score_cutoff=len(token) // 3, limit=2)
        return Printed(token, _fewest(close), garbled=True, alone=len(like) == 1)


def _fewest(damage: dict[str, int]) -> dict[str, int]:
    least = min(damage.values())
    return {sku: damage[sku] for sku in sorted(damage, key=damage.__getitem__) if damage[sku] <= least + 2}
