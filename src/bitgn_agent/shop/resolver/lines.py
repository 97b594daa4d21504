"""Products named by line and attributes: "the Kind from Brand in the Brand Series line that has colour red"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bitgn_agent.shop.records import Named, Product
from bitgn_agent.shop.resolver.attributes import holds, statements
from bitgn_agent.shop.resolver.resolution import Resolution, found, unsure
from bitgn_agent.shop.resolver.spelling import unaccented

_LINE = re.compile(
    r"(?i)\b(?:in|from|of) the ((?:(?!\b(?:in|from) the ).){3,200}?) (?:line|range)"
    r",? (?:(?:that|which) has|with|having) (.+)"
)


@dataclass(frozen=True, slots=True)
class Line:
    """The start of a family's names, and the attributes that pick its variants."""

    title: str
    attributes: str

    def members(self, names: Sequence[Named]) -> list[str]:
        """The SKUs of the line."""
        return [named.id for named in names if self._begins(named.name)]

    def resolve(self, products: Sequence[Product]) -> Resolution:
        """The variants that have every attribute."""
        members = [product for product in products if self._begins(product.name)]
        if re.search(r"[.?!] +\S", self.attributes):
            return unsure(product.sku for product in members)
        wanted = statements(self.attributes, members)
        return found(p.sku for p in members if all(holds(statement, p) for statement in wanted))

    def _begins(self, name: str) -> bool:
        return f"{_plain(name)} ".startswith(f"{self.title} ")


def line_of(description: str) -> Line | None:
    """The line that a description names in this form, if it does."""
    match = _LINE.search(description)
    return Line(_plain(match[1]), match[2]) if match else None


def _plain(text: str) -> str:
    return " ".join(unaccented(text).lower().split())
