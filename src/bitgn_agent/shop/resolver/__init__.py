"""The one resolver: from the words people use to products, stores and names. Pure functions, no I/O."""

from bitgn_agent.shop.resolver.names import resolve_name
from bitgn_agent.shop.resolver.products import resolve_product, shortlist
from bitgn_agent.shop.resolver.resolution import Many, NoMatch, One, Resolution, Unsure
from bitgn_agent.shop.resolver.stores import resolve_store

__all__ = [
    "Many",
    "NoMatch",
    "One",
    "Resolution",
    "Unsure",
    "resolve_name",
    "resolve_product",
    "resolve_store",
    "shortlist",
]
