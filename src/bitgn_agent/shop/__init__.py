"""The shop's records."""

from bitgn_agent.shop.layout import Layout
from bitgn_agent.shop.shop import Shop

__all__ = ["Layout", "Shop"]
