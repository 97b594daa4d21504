"""What a basket holds, and what that is worth."""

from collections import Counter

from bitgn_agent.core.decision import Abstain
from bitgn_agent.shop.catalogue import rows_of, whole_number
from bitgn_agent.shop.records import Record, lookup
from bitgn_agent.shop.shop import Shop


def quantities(basket: Record) -> Counter[str]:
    """The units of each SKU in a basket."""
    units = Counter[str]()
    for line in rows_of(basket.data, "lines", basket.path):
        units[str(lookup(line, "sku"))] += whole_number(lookup(line, "quantity"), f"a quantity in {basket.path}")
    return units


async def subtotal(shop: Shop, basket: Record) -> int:
    """The basket at today's prices, in cents."""
    units = quantities(basket)
    prices = {product.sku: product.price_cents for product in await shop.products(units)}
    if unknown := units.keys() - prices.keys():
        raise Abstain(f"{basket.id} holds {min(unknown)}, which is not in the catalogue")
    return sum(prices[sku] * count for sku, count in units.items())
