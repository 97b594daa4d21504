"""Record ids of any shape, known by the workspace's own."""

import re
from functools import cached_property
from typing import get_args

from bitgn_agent.core.request import Kind
from bitgn_agent.reading.lexicon import load
from bitgn_agent.shop.layout import Layout

_PREFIXED = re.compile(r"([^\W\d_]{1,12})([-_]?)([\w-]{1,40})")
_SKU_LIKE = re.compile(r"[A-Z0-9]{2,8}(?:[-_][A-Z0-9]{1,12}){1,8}")


class Ids:
    """Tells which kind of record a word names. One that is shaped like an id counts even if no record has it."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def kind_of(self, word: str) -> Kind | None:
        """The kind of record that this word is an id of, or None."""
        if word.isalpha() or word.isdigit():
            return None
        if found := self.layout.locate(word):
            return found[0]
        parts = _PREFIXED.fullmatch(word)
        if parts and parts[2] and re.search(r"\d", parts[3]) and parts[1].lower() in self._prefixes:
            return self._prefixes[parts[1].lower()]
        return "product" if _SKU_LIKE.fullmatch(word) and _sku_shape(word) in self._sku_shapes else None

    def numbered(self, noun: str, digits: str) -> tuple[Kind, str] | None:
        """The one record meant by a loose spelling such as "basket 0004"."""
        kind = self._prefixes.get(noun.lower())
        if kind is None or len(digits) < 3:
            return None
        found = [id for id in self.layout.ids(kind) if id.endswith(digits) and not id[: -len(digits)][-1:].isdigit()]
        return (kind, found[0]) if len(found) == 1 else None

    @cached_property
    def _prefixes(self) -> dict[str, Kind]:
        prefixes: dict[str, Kind] = dict(load("language")["id_prefixes"])
        for kind in get_args(Kind):
            if kind != "product":
                matches = map(_PREFIXED.fullmatch, self.layout.ids(kind)[:3])
                prefixes |= {match[1].lower(): kind for match in matches if match}
        return prefixes

    @cached_property
    def _sku_shapes(self) -> set[tuple[str, int]]:
        return set(map(_sku_shape, self.layout.ids("product")))


def _sku_shape(sku: str) -> tuple[str, int]:
    """A SKU's first part, and its length if it has only two parts, since a model number often has two as well."""
    head, *rest = sku.replace("_", "-").split("-")
    return head, len(sku) if len(rest) < 2 else 0
